// The envelope of a subnet management packet: its key and its directed route.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

constexpr std::size_t most_hops = 63;

// The ports by which a packet leaves each node on its way. An empty route ends at the local port.
class DirectedRoute {
public:
    std::span<const PortNumber> exits() const { return std::span{exits_}.first(length_); }
    // Nothing if the route is as long as a packet can hold.
    std::optional<DirectedRoute> then(PortNumber exit) const;

    bool operator==(const DirectedRoute&) const = default;

private:
    std::array<PortNumber, most_hops> exits_{};
    std::uint8_t length_ = 0;
};

std::string to_string(const DirectedRoute& route);  // "0,1,17", as smpquery -D takes it

// What follows the header. The LIDs and paths are used by directed-route packets only.
struct SmpEnvelope {
    std::uint64_t m_key = 0;
    Lid directed_source = permissive_lid;
    Lid directed_destination = permissive_lid;
    std::array<PortNumber, most_hops + 1> initial_path{};  // entry 0 is unused
    std::array<PortNumber, most_hops + 1> return_path{};
};

template <>
inline constexpr std::size_t payload_offset<SmpEnvelope> = 0;

Mad unrouted_smp(Method method, AttributeId attribute, std::uint32_t modifier);
void set_route(Mad& smp, const DirectedRoute& route);
Mad directed_smp(const DirectedRoute& route, Method method, AttributeId attribute, std::uint32_t modifier);

}  // namespace weft::wire
