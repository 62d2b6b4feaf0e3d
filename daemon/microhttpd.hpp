// libmicrohttpd's calls about one connection, in Weft's types.
#pragma once

#include <microhttpd.h>

#include "api/http.hpp"
#include "tls/identity.hpp"

namespace weft::daemon {

int socket_of(MHD_Connection* handle);
gnutls_session_int* session_of(MHD_Connection* handle);
api::NamedValues values_of(MHD_Connection* handle, MHD_ValueKind kind);

// The body is not copied, so the response must stay until the library says that the request is complete.
MHD_Result send_response(MHD_Connection* handle, const api::Response& response);
// The status and the headers. The library then asks `read` for the body.
MHD_Result begin_stream(MHD_Connection* handle, const api::Response& response, MHD_ContentReaderCallback read,
                        void* context);

}  // namespace weft::daemon
