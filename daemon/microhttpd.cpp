#include "daemon/microhttpd.hpp"

#include <vector>

namespace weft::daemon {
namespace {

MHD_Result queue_reply(MHD_Connection* handle, const api::Response& response, MHD_Response* reply) {
    if (reply == nullptr) return MHD_NO;
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response.content_type.c_str());
    for (const auto& [name, value] : response.headers)
        MHD_add_response_header(reply, name.c_str(), value.c_str());
    const MHD_Result queued = MHD_queue_response(handle, response.status, reply);
    MHD_destroy_response(reply);
    return queued;
}

}  // namespace

int socket_of(MHD_Connection* handle) {
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

gnutls_session_int* session_of(MHD_Connection* handle) {
    return static_cast<gnutls_session_int*>(
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_GNUTLS_SESSION)->tls_session);
}

api::NamedValues values_of(MHD_Connection* handle, MHD_ValueKind kind) {
    const auto add = [](void* query, MHD_ValueKind, const char* name, std::size_t name_size,
                        const char* value, std::size_t value_size) {
        static_cast<api::NamedValues*>(query)->emplace_back(std::string_view{name, name_size},
                                                            std::string_view{value, value_size});
        return MHD_YES;
    };
    api::NamedValues values;
    MHD_get_connection_values_n(handle, kind, add, &values);
    return values;
}

MHD_Result send_response(MHD_Connection* handle, const api::Response& response) {
    std::vector<MHD_IoVec> pieces{{response.body.data(), response.body.size()}};
    for (const auto& piece : response.shared_tail) pieces.push_back({piece->data(), piece->size()});
    return queue_reply(handle, response,
                       MHD_create_response_from_iovec(pieces.data(), static_cast<unsigned>(pieces.size()),
                                                      nullptr, nullptr));
}

MHD_Result begin_stream(MHD_Connection* handle, const api::Response& response, MHD_ContentReaderCallback read,
                        void* context) {
    constexpr std::size_t block_bytes = 16U << 10;
    return queue_reply(
        handle, response,
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, block_bytes, read, context, nullptr));
}

}  // namespace weft::daemon
