// A cable or a whole switch that is kept out of use, by an administrator or because it is bad.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.hpp"
#include "fabric/fabric.hpp"

namespace weft::fabric {

// The names of these are stored, and are in the admin API.
enum class HoldKind : std::uint8_t {
    drained,   // up, but no route crosses it
    disabled,  // the same, and then one end's physical state is Disabled
    enabling,  // no longer held, but a port may still be Disabled
    damped,    // like drained, until it has been steady for a while
    flapping,  // only reported: a host's link, or one that a guard keeps in use
};

std::string_view to_string(HoldKind kind);
std::optional<HoldKind> stored_hold_kind(std::string_view name);  // flapping is never stored

// Enough to name a port that is no longer to be seen.
struct HeldPort {
    PortId id;
    Guid guid;  // of the end port that answers for it
    std::string name;
    bool is_switch = true;

    static HeldPort of(const Fabric& fabric, PortIndex port);
    bool operator==(const HeldPort&) const = default;
};

// It holds ports of switches, whatever is plugged into them later.
struct LinkHold {
    HoldKind kind = HoldKind::drained;
    HeldPort port;                   // a switch's; port 0 stands for the whole switch
    std::vector<HeldPort> far_ends;  // as they were cabled when the hold began, or first seen since
    std::string requested_by;        // empty if nobody did
    WallTime since;

    // These are not stored.
    std::optional<WallTime> until;  // if it flaps no more
    unsigned losses = 0;
    std::string evidence;  // empty unless Weft has found the cable bad
    int severity = 0;      // then the higher, the sooner it is drained
    bool in_use = false;   // it is the only path to somewhere, so it carries traffic after all

    bool is_whole_switch() const { return port.id.number == PortNumber{0}; }
    bool keeps_routes_off() const {
        return kind != HoldKind::enabling && kind != HoldKind::flapping && !in_use;
    }
    bool names(PortId id) const;  // as its port, or as a far end
    bool covers(PortId id) const { return names(id) || (is_whole_switch() && id.node == port.id.node); }
    bool covers_cable(const Fabric& fabric, PortIndex end) const;
    std::string label() const;  // "spine01", or "leaf01:3 - spine01:1"
    bool operator==(const LinkHold&) const = default;
};

using LinkHolds = std::vector<LinkHold>;

}  // namespace weft::fabric
