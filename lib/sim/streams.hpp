// Who sends to whom. Hosts find their partners in the P_Key tables that they hold now, so made-up traffic
// follows the tenants.
#pragma once

#include <cstdint>
#include <vector>

#include "sim/paths.hpp"

namespace weft::sim {

struct Stream {
    PacketTrace trace;
    std::uint64_t bytes_per_second = 0;  // if nothing holds it back
    PKey partition = default_partition;
    std::uint8_t service_level = 0;
};

constexpr std::uint64_t share_of(std::uint64_t amount, double share) {
    return static_cast<std::uint64_t>(static_cast<double>(amount) * share);
}

// Goes nowhere if the source is no member of the partition.
PacketTrace send_as_member(const Hardware& hardware, PortIndex source, PortIndex destination, PKey partition);

std::vector<Stream> background_streams(const Hardware& hardware, double load, std::uint64_t seed);
std::vector<Stream> streams_toward(const Hardware& hardware, PortIndex victim);

}  // namespace weft::sim
