// The "observe" step. It reads whatever the inventory has in doubt, and whatever that leads to, until nothing
// is. A cold start is the case in which only the local port is known.
#pragma once

#include <cstddef>
#include <vector>

#include "sm/smp/device_access.hpp"

namespace weft::sm {

struct ObserveMode {
    bool as_master = false;  // only a master may clear a switch's PortStateChange bit
    bool reads_keys = false;
};

// A port that refuses costs only its own link, unless it is port 0.
Task<Result<>> read_switch_ports(DeviceAccess& access, const Device& device);

class Discovery {
public:
    explicit Discovery(DeviceAccess& access) : access_(access), inventory_(access.inventory()) {}

    // It fails only if the local port does not answer.
    Task<Result<>> observe(ObserveMode mode);

private:
    Task<bool> observe_round();

    std::vector<Guid> relays_to_examine() const;
    Task<> examine(Guid relay);
    Task<Result<>> read_relay(Device& relay);
    Task<Result<>> read_whole_switch(Device& device);
    Task<Result<>> clear_flag_unless_locked(Device& device);
    void note_miss(Device& relay);

    std::vector<PortId> ports_to_probe() const;
    Task<> probe_all(std::vector<PortId> ports);
    Task<> probe_briefly(PortId from, std::vector<PortId>& unanswered);
    Task<> probe_patiently(PortId from);
    Task<bool> probe(PortId from, mad::Patience patience);

    bool needs_reading(const Device& device, PortNumber number) const;
    std::vector<PortId> ports_to_read() const;
    Task<> read(PortId id);

    DeviceAccess& access_;
    Inventory& inventory_;
    ObserveMode mode_;
};

}  // namespace weft::sm
