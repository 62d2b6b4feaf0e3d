#include "wire/blanking.hpp"

#include <algorithm>

#include "wire/administration.hpp"
#include "wire/congestion.hpp"
#include "wire/notice.hpp"

namespace weft::wire {
namespace {

constexpr std::size_t data_offset = 64;  // in every class but the SA's

// In bytes.
struct Span {
    std::size_t offset = 0;
    std::size_t length = 0;
};

void blank(Bytes bytes, Span span) {
    if (span.offset >= bytes.size()) return;
    std::ranges::fill(bytes.subspan(span.offset, std::min(span.length, bytes.size() - span.offset)), 0);
}

// Trap 256 repeats the M_Key that was tried.
Span key_in_notice(ConstBytes notice) {
    return Codec<Notice>::decode(notice).number == TrapNumber::bad_m_key ? Span{24, 8} : Span{};
}

void blank_smp(Bytes smp, AttributeId attribute) {
    blank(smp, {mad_header_size, 8});
    const Bytes data = smp.subspan(data_offset, 64);
    if (attribute == AttributeId::port_info) blank(data, {0, 8});
    if (attribute == AttributeId::notice) blank(data, key_in_notice(data));
    if (attribute != AttributeId::sm_info) return;
    blank(data, {8, 8});
    blank(data, {21, data.size()});  // the SmInfoExtension, with its proof of the secret
}

Span key_in_record(AttributeId attribute, ConstBytes record) {
    constexpr AttributeId service_association_record{
        0x3b};  // which hosts may ask for, though it is not served
    if (attribute == service_association_record) return {0, 16};
    switch (attribute) {
        case AttributeId::port_info_record: return {4, 8};
        case AttributeId::sm_info_record: return {12, 8};
        case AttributeId::service_record: return {32, 16};
        case AttributeId::notice: return record.size() < 64 ? Span{0, 64} : key_in_notice(record);
        default: return {};
    }
}

void blank_administration(Bytes message, const Header& header) {
    blank(message, {36, 8});
    const auto envelope = Codec<AdministrationHeader>::decode(message.subspan(mad_header_size));
    const bool is_table = header.method == Method::get_table_response && envelope.record_words > 0;
    const std::size_t stride = is_table ? std::size_t{envelope.record_words} * 8 : message.size();
    for (std::size_t start = record_offset; start < message.size(); start += stride)
        blank(message.subspan(start), key_in_record(header.attribute, message.subspan(start)));
}

}  // namespace

void blank_keys(Bytes message) {
    const Header header = Codec<Header>::decode(message);
    switch (header.mad_class) {
        case MadClass::subnet:
        case MadClass::subnet_directed: blank_smp(message, header.attribute); break;
        case MadClass::subnet_administration: blank_administration(message, header); break;
        case MadClass::performance: break;
        case MadClass::nvidia: blank(message, {mad_header_size, 8}); break;
        case MadClass::congestion_control:
            blank(message, {mad_header_size, 8});
            if (header.attribute == CongestionKeyInfo::id) blank(message, {data_offset, 8});
            if (header.attribute == AttributeId::notice) blank(message, {data_offset, message.size()});
            break;
        default: blank(message, {mad_header_size, message.size()});
    }
}

}  // namespace weft::wire
