// Permission to send Sets while master. A directed route leads wherever its cables are plugged now, and
// another manager may take over at any moment, so each Set goes out only shortly after a Get has shown that
// neither has happened.
#pragma once

#include <map>

#include "base/waiting.hpp"
#include "sm/discover/inventory.hpp"

namespace weft::sm {

// The manager's own port is as it was read: its link has not restarted, and it names no other master.
class OwnPortCheck {
public:
    OwnPortCheck(const EventLoop& loop, mad::SmpClient& smp, Inventory& inventory)
        : loop_(loop), smp_(smp), inventory_(inventory) {}

    bool is_recent() const { return loop_.now() < valid_until_; }
    void expire() { valid_until_ = {}; }
    Task<Result<>> run();  // a failure makes the inventory distrusted

private:
    const EventLoop& loop_;
    mad::SmpClient& smp_;
    Inventory& inventory_;
    TimePoint valid_until_;
};

class WritePermit {
public:
    WritePermit(EventLoop& loop, mad::SmpClient& smp, Inventory& inventory, OwnPortCheck& own_port)
        : loop_(loop), smp_(smp), inventory_(inventory), own_port_(own_port) {}

    bool is_revoked() const { return is_revoked_; }
    void revoke() { is_revoked_ = true; }

    // While no request is under way.
    void begin_sweep() { checks_.clear(); }
    mad::SendCondition* for_any_set() { return &check_of(Guid{}); }
    // Keys or an address must not go to another switch's running ports, nor to another master's.
    mad::SendCondition* for_set_through(Guid relay);

private:
    struct Check final : mad::SendCondition {
        Check(WritePermit& owner, Guid node) : permit(owner), relay(node), ended(owner.loop_) {}
        bool holds() const override;
        Task<Result<>> renew() override;

        WritePermit& permit;
        Guid relay;  // zero for the manager's own port alone
        TimePoint valid_until;
        bool is_running = false;
        Result<> outcome;  // a failure lasts for the sweep
        Signal ended;
    };

    Check& check_of(Guid relay) { return checks_.try_emplace(relay, *this, relay).first->second; }
    Task<Result<>> check_switch(Guid node);

    EventLoop& loop_;
    mad::SmpClient& smp_;
    Inventory& inventory_;
    OwnPortCheck& own_port_;
    bool is_revoked_ = false;
    std::map<Guid, Check> checks_;
};

}  // namespace weft::sm
