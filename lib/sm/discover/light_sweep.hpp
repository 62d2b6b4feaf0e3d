// The light sweep, and the other ways of finding out that something has changed. Each puts part of the
// inventory in doubt, and leaves the rest to discovery.
#pragma once

#include <cstdint>
#include <vector>

#include "sm/smp/device_access.hpp"

namespace weft::sm {

enum class PollResult : std::uint8_t { quiet, changed };

class LightSweep {
public:
    explicit LightSweep(DeviceAccess& access) : access_(access), inventory_(access.inventory()) {}

    // One light sweep: one SMP for each switch, and one for the local port.
    Task<PollResult> poll();

    // Polls the switches whose links have just come up, to see that nothing changed while they did.
    Task<PollResult> prove_new_links();
    Task<PollResult> poll_running_switches();

    // Some hosts send no trap when their NodeDescription changes. These are end ports.
    Task<PollResult> look_for_new_names(std::vector<PortId> ports);
    // Lets the next sweep try again what devices have refused, where the time for that has come.
    PollResult retry_workarounds(TimePoint now);

    // For a new master: clears the PortStateChange bits that it had to leave standing until now.
    Task<> acknowledge_changes();

    // A trap named this end port.
    void doubt_links_of(PortId id);
    void doubt_description_of(PortId id);
    void doubt_path_to(PortId id);

    // Beside another master, traps go elsewhere and PortStateChange bits are cleared before they are seen. So
    // at every poll a share of the switches, with their cables and hosts, is put in doubt in turn.
    void doubt_next_share();

    // Silent nodes, duplicates and links that did not come up are otherwise left alone, so that they slow
    // down nothing else.
    void doubt_what_failed();

private:
    Task<PollResult> poll_switches(std::vector<Guid> switches);
    Task<> poll_switch(Guid node);
    Task<bool> compare_port_states(const Device& device);
    Task<> look_for_new_name(PortId id, PollResult& result);
    Task<> acknowledge(Guid node);
    bool is_known(PortId id);

    DeviceAccess& access_;
    Inventory& inventory_;
    Guid last_doubted_;
};

}  // namespace weft::sm
