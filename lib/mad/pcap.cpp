#include "mad/pcap.hpp"

#include <algorithm>

#include "wire/administration.hpp"
#include "wire/blanking.hpp"

namespace weft::mad {
namespace {

constexpr std::size_t file_header_size = 24;
constexpr std::size_t erf_header_size = 16;
constexpr std::size_t record_header_size = 16 + erf_header_size;
constexpr std::size_t vcrc_size = 2;
constexpr std::size_t packet_size =
    8 + 12 + 8 + wire::mad_size + 4 + vcrc_size;  // LRH, BTH, DETH, MAD and CRCs
constexpr std::size_t most_records_of_a_table = 4'096;

// Big-endian, which the magic number tells a reader of the pcap headers too.
template <std::size_t size>
void put(std::string& bytes, std::uint64_t value) {
    for (std::size_t index = size; index-- > 0;) bytes.push_back(static_cast<char>(value >> (8 * index)));
}

}  // namespace

PcapFile::PcapFile() {
    constexpr std::uint32_t magic_for_nanoseconds = 0xa1b2'3c4d;
    constexpr std::uint32_t version_2_4 = 0x0002'0004;
    constexpr std::uint32_t linktype_erf =
        197;  // as ibdump has it: Wireshark 4.0 does not know 247, InfiniBand
    put<4>(bytes_, magic_for_nanoseconds);
    put<4>(bytes_, version_2_4);
    put<8>(bytes_, 0);
    put<4>(bytes_, erf_header_size + packet_size);
    put<4>(bytes_, linktype_erf);
}

std::size_t PcapFile::packets_in(std::size_t file_size) {
    return (std::max(file_size, file_header_size) - file_header_size) / (record_header_size + packet_size);
}

bool PcapFile::is_full(std::size_t file_size) {
    return file_size + record_header_size + packet_size > largest;
}

void PcapFile::add(const CapturedMad& captured, wire::Mad mad) {
    wire::blank_keys(mad.bytes);
    add_packet(captured, mad);
}

void PcapFile::add_table(const CapturedMad& captured, wire::ConstBytes message) {
    constexpr std::uint8_t rmpp_first = 2;
    constexpr std::uint8_t rmpp_last = 4;
    const auto header =
        wire::Codec<wire::AdministrationHeader>::decode(message.subspan(wire::mad_header_size));
    const wire::ConstBytes records = message.subspan(wire::record_offset);
    const std::size_t size = std::min(std::size_t{header.record_words} * 8, records.size());
    const std::size_t count = size == 0 ? 1 : records.size() / size;
    for (std::size_t index = 0; index < std::min(count, most_records_of_a_table); ++index) {
        wire::Mad mad;
        std::copy_n(message.data(), wire::record_offset, mad.bytes.data());
        std::copy_n(records.data() + (index * size), size, mad.bytes.data() + wire::record_offset);
        wire::AdministrationHeader segment = header;
        segment.rmpp_segment = static_cast<std::uint32_t>(index + 1);
        if (index == 0) segment.rmpp_flags |= rmpp_first;
        if (index + 1 == count) segment.rmpp_flags |= rmpp_last;
        mad.set_payload(segment);
        add(captured, mad);
    }
}

void PcapFile::add_packet(const CapturedMad& captured, const wire::Mad& blanked) {
    if (is_full(bytes_.size())) return;
    const auto since_1970 = std::chrono::nanoseconds{captured.at.time_since_epoch()};
    put<4>(bytes_, since_1970 / 1s);
    put<4>(bytes_, since_1970 % 1s / 1ns);
    put<4>(bytes_, erf_header_size + packet_size);
    put<4>(bytes_, erf_header_size + packet_size);

    // ERF's time alone is little-endian, in units of 2^-32 s.
    const auto fraction = (static_cast<std::uint64_t>(since_1970 % 1s / 1ns) << 32) / (1s / 1ns);
    put<8>(bytes_, __builtin_bswap64(static_cast<std::uint64_t>(since_1970 / 1s) << 32 | fraction));
    constexpr unsigned infiniband_of_varying_length = 0x1504;
    put<2>(bytes_, infiniband_of_varying_length);
    put<2>(bytes_, erf_header_size + packet_size);
    put<2>(bytes_, 0);
    put<2>(bytes_, packet_size);

    const wire::Header header = blanked.header();
    const Lid own_lid =
        header.mad_class == wire::MadClass::subnet_directed ? permissive_lid : captured.own_lid;
    std::pair lids{own_lid, captured.peer.lid};  // source and destination
    std::pair<std::uint32_t, std::uint32_t> queue_pairs{header.is_smp() ? 0 : 1, captured.peer.queue_pair};
    if (captured.direction == Direction::received) {
        std::swap(lids.first, lids.second);
        std::swap(queue_pairs.first, queue_pairs.second);
    }
    constexpr unsigned vl15 = 0xf0;
    constexpr unsigned bth_follows = 2;
    put<1>(bytes_, header.is_smp() ? vl15 : 0);
    put<1>(bytes_, unsigned{captured.peer.service_level} << 4 | bth_follows);
    put<2>(bytes_, lids.second.value());
    put<2>(bytes_, (packet_size - vcrc_size) / 4);
    put<2>(bytes_, lids.first.value());

    constexpr unsigned datagram_send_only = 0x6400;
    put<2>(bytes_, datagram_send_only);
    put<2>(bytes_, default_partition.as_full().value());
    put<4>(bytes_, queue_pairs.second);
    put<4>(bytes_, 0);
    put<4>(bytes_, captured.peer.qkey);
    put<4>(bytes_, queue_pairs.first);
    bytes_.append(blanked.bytes.begin(), blanked.bytes.end());
    put<4 + vcrc_size>(bytes_, 0);
}

}  // namespace weft::mad
