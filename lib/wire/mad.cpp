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

Mad response_to(const Mad& request, Status status) {
    Header header = request.header();
    header.method = header.method == Method::trap ? Method::trap_repress : Method::get_response;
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
    }
    return fmt::format("status {:#06x}", static_cast<unsigned>(status));
}

}  // namespace weft::wire
