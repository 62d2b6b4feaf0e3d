#include "wire/mad.hpp"

#include <fmt/format.h>

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, Header& header) {
    field(0, 8, header.base_version);
    field(8, 8, header.mad_class);
    field(16, 8, header.class_version);
    field(24, 8, header.method);
    if (header.mad_class == MadClass::subnet_directed) {
        field(32, 1, header.returning);
        field(33, 15, header.status);
        field(48, 8, header.hop_pointer);
        field(56, 8, header.hop_count);
    } else {
        field(32, 16, header.status);
    }
    field(64, 64, header.transaction);
    field(128, 16, header.attribute);
    field(160, 32, header.modifier);
}
template struct Codec<Header>;

Method method_answering(Method request) {
    if (request == Method::trap) return Method::trap_repress;
    if (request == Method::set) return Method::get_response;
    // A trace is answered as a table.
    if (request == Method::get_trace_table) return Method::get_table_response;
    return static_cast<Method>(static_cast<unsigned>(request) | 0x80U);
}

Mad response_to(const Mad& request, Status status) {
    Header header = request.header();
    header.method = method_answering(header.method);
    header.returning = true;
    header.status = status;
    Mad response = request;
    response.set_header(header);
    return response;
}

std::string to_string(Status status) {
    switch (status) {
        case Status::ok: return "ok";
        case Status::busy: return "busy";
        case Status::redirect: return "redirected";
        case Status::bad_version: return "unsupported version";
        case Status::unsupported_method: return "unsupported method";
        case Status::unsupported_attribute: return "unsupported attribute";
        case Status::invalid_field: return "invalid field";
        case Status::no_resources: return "no resources";
        case Status::invalid_request: return "invalid request";
        case Status::no_records: return "no records";
        case Status::too_many_records: return "too many records";
        case Status::invalid_gid: return "invalid GID";
        case Status::too_few_components: return "too few components";
        case Status::denied: return "denied";
    }
    return fmt::format("status {:#06x}", static_cast<unsigned>(status));
}

}  // namespace weft::wire
