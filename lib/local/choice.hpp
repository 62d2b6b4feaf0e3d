// Which of this machine's ports to use. The ports come sorted by name, and earlier ones win.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "local/port.hpp"

namespace weft::local {

struct PortFilter {
    std::string device;  // "mlx5_0", "mlx5_0/1" or a port's GUID; empty for any
    PortNumber number;   // 0 for any

    bool allows(const Port& port) const;
};

// Some adapters have two devices for one port, and both show its GUID.
struct ManagementPort {
    Port smi;                 // for subnet management
    std::optional<Port> gsi;  // for the general services, if they are on another device

    std::string name() const;  // "smi0 port 1 with mlx5_0 port 1"
    // Names are no proof: a device may come back under another.
    bool is_same_port(const ManagementPort& other) const {
        return smi.guid == other.smi.guid && smi.number == other.smi.number;
    }
};

// Of the ports that can manage a fabric: the first whose link is up, or else the first. The wish may name
// either half of a split port.
Result<ManagementPort> choose_management_port(std::span<const Port> ports, const PortFilter& filter);

// The same port after its device was away, which may have changed its name.
Result<ManagementPort> find_again(std::span<const Port> ports, const ManagementPort& lost);

// The first Active port, InfiniBand before Ethernet.
Result<Port> choose_traffic_port(std::span<const Port> ports, const PortFilter& filter);

}  // namespace weft::local
