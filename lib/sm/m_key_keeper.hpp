// Decides which M_Key each end port is to hold, finds out which one it holds, and keeps its lease running.
//
// A host's owner sees every SMP that is sent to it. So discovery uses no key at all, a port is sent only what
// it has shown or what is made from its own GUID, and that only once the whole fabric has been searched for
// another port with the same GUID. Nothing is stored: the secret and a GUID give the key.
#pragma once

#include <optional>
#include <vector>

#include "base/events.hpp"
#include "base/problem.hpp"
#include "config/secrets.hpp"
#include "sm/watch.hpp"

namespace weft::sm {

class MKeyKeeper {
public:
    enum class Duty : std::uint8_t {
        none,
        elected,  // it may not write yet
        master,
    };

    MKeyKeeper(const EventLoop& loop, DeviceAccess& access, Events& events)
        : loop_(loop), access_(access), inventory_(access.inventory()), events_(events) {}

    void configure(const config::ProtectionSettings& settings, const config::Secrets& secrets);
    const config::ProtectionSettings& settings() const { return settings_; }

    // After each discovery. The writing stages then give each port its planned key.
    Task<> review(Duty duty);
    // Anyone can start a port's lease, and its trap may be lost. So each is shown its key thrice in a lease.
    Task<PollResult> renew_leases();

    // For a TrapRepress. Nothing if it is not known which port the LID leads to, or what its key is.
    std::optional<std::uint64_t> key_at(Lid lid) const;
    std::vector<Problem> problems(const fabric::Fabric& fabric) const;
    std::vector<Problem> problems_of_a_standby() const;

private:
    bool is_in_use() const { return was_turned_on_ || inventory_.has_seen_m_keys(); }
    std::vector<PortId> end_ports() const;
    std::uint64_t derive(const SecretKey& secret, PortId id) const;
    void plan_keys(const std::vector<PortId>& ports);
    Task<> open(PortId id, Duty duty);
    void record_exposure(const std::vector<PortId>& ports);
    std::vector<PortId> next_leases();
    Task<> renew(PortId id, PollResult& result);

    const EventLoop& loop_;
    DeviceAccess& access_;
    Inventory& inventory_;
    Events& events_;

    config::ProtectionSettings settings_;
    config::Secrets secrets_;
    std::optional<SecretKey> replaced_secret_;  // by a reload, while some port may have been away
    bool was_turned_on_ = false;
    bool plans_are_stale_ = false;

    Guid last_renewed_;
    TimePoint renewed_until_;
};

}  // namespace weft::sm
