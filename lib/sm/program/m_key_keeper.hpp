// For a term: decides which M_Key each end port is to hold, finds out which one it holds, and keeps its lease
// running.
//
// A host's owner sees every SMP that is sent to it. So discovery uses no key at all, a port is sent only what
// it has shown or what is made from its own GUID, and that only once the whole fabric has been searched for
// another port with the same GUID. Nothing is stored: the secret and a GUID give the key.
#pragma once

#include <optional>
#include <vector>

#include "base/events.hpp"
#include "base/problem.hpp"
#include "base/secret_key.hpp"
#include "sm/discover/light_sweep.hpp"

namespace weft::sm {

struct MKeyPolicy {
    std::optional<SecretKey> secret;     // nothing: the ports are to have no M_Keys
    std::vector<SecretKey> old_secrets;  // all that a port's key may have been made from
    unsigned level = hidden_m_key;
    Duration lease{};

    bool operator==(const MKeyPolicy&) const = default;
};

// For a TrapRepress. Nothing if it is not known which port the LID leads to, or what its key is.
std::optional<std::uint64_t> m_key_at(const Inventory& inventory, Lid lid);

class MKeyKeeper {
public:
    MKeyKeeper(const EventLoop& loop, DeviceAccess& access, Events& events)
        : loop_(loop), access_(access), inventory_(access.inventory()), events_(events) {}

    // After each discovery.
    Task<> unlock(MKeyPolicy policy);
    void record_exposure();  // of the keys whose leases have run out
    // The writing stages then give each port its planned key.
    void plan_keys(MKeyPolicy policy);
    // Anyone can start a port's lease, and its trap may be lost. So each is shown its key thrice in a lease.
    Task<PollResult> renew_leases();

    bool is_ours(const PortRecord& end_port, bool is_of_a_switch) const;  // the key that it has shown
    std::vector<Problem> problems(const fabric::Fabric& fabric) const;

private:
    bool is_in_use() const { return policy_.secret || inventory_.has_seen_m_keys(); }

    std::uint64_t derive(const SecretKey& secret, PortId id) const;
    Task<> open(PortId id);
    std::vector<PortId> next_leases();
    Task<> renew(PortId id, PollResult& result);

    const EventLoop& loop_;
    DeviceAccess& access_;
    Inventory& inventory_;
    Events& events_;
    MKeyPolicy policy_;
    Guid last_renewed_;
    TimePoint renewed_until_ = loop_.now();
};

}  // namespace weft::sm
