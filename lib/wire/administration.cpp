#include "wire/administration.hpp"

#include "wire/layout.hpp"

namespace weft::wire {

std::uint64_t Component::read(ConstBytes record) const {
    return BitField{offset, width}.read(record);
}

void layout(auto& field, AdministrationHeader& header) {
    field(0, 8, header.rmpp_version);
    field(8, 8, header.rmpp_type);
    field(16, 5, header.rmpp_response_time);
    field(21, 3, header.rmpp_flags);
    field(24, 8, header.rmpp_status);
    field(32, 32, header.rmpp_segment);
    field(64, 32, header.rmpp_length);
    field(96, 64, header.key);
    field(160, 16, header.record_words);
    field(192, 64, header.components);
}
template struct Codec<AdministrationHeader>;

void layout(auto& field, ReportedNotice& report) {
    array_layout(field, 0, 8, report.notice);
    field(512, 64, report.issuer.high);
    field(576, 64, report.issuer.low);
}
template struct Codec<ReportedNotice>;

}  // namespace weft::wire
