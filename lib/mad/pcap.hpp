// MADs as a pcap file that Wireshark decodes. The kernel shows no packet headers, so they are made up from
// the addresses, with the default P_Key and without checksums. Keys are blanked.
#pragma once

#include <string>

#include "mad/transport.hpp"

namespace weft::mad {

enum class Direction : std::uint8_t { sent, received };

struct CapturedMad {
    WallTime at;
    Direction direction{};
    Lid own_lid;
    Address peer;
};

class PcapFile {
public:
    static constexpr std::size_t largest = std::size_t{64} << 20;  // bytes; what does not fit is left out

    PcapFile();

    void add(const CapturedMad& captured, wire::Mad mad);
    // Its first records, each as a segment of its own: Wireshark misreads a record that is cut in two.
    void add_table(const CapturedMad& captured, wire::ConstBytes message);
    std::string take() { return std::move(bytes_); }

    static std::size_t packets_in(std::size_t file_size);
    static bool is_full(std::size_t file_size);

private:
    void add_packet(const CapturedMad& captured, const wire::Mad& blanked);

    std::string bytes_;
};

}  // namespace weft::mad
