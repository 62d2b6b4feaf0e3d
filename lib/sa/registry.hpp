// All that ports have registered, and the rules that tie it to the fabric: what a port has ends when it
// reboots, leaves the partition or stays away, and the subnet manager and the subscribers hear of each
// change.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "config/policy.hpp"
#include "config/settings.hpp"
#include "sa/aliases.hpp"
#include "sa/groups.hpp"
#include "sa/refusals.hpp"
#include "sa/reporter.hpp"
#include "sa/services.hpp"
#include "sa/subnet.hpp"
#include "sa/subscriptions.hpp"

namespace weft::sa {

// All of these outlive the administrator.
struct Context {
    EventLoop& loop;
    mad::Dispatcher& dispatcher;
    store::StateStore& store;
    Worker& disk;  // the only thread that uses the store
    Events& events;
    Subnet& subnet;
};

using PolicyPtr = std::shared_ptr<const config::Policy>;

std::size_t mlid_capacity(const fabric::Snapshot& snapshot);  // that of the smallest switch

class Registry {
public:
    explicit Registry(const Context& context);
    Registry(const Registry&) = delete;
    Registry& operator=(const Registry&) = delete;
    ~Registry() = default;

    Result<> load();
    void follow(View view, const PolicyPtr& policy);
    void forget(const std::vector<Guid>& ports);
    void forget_everything();
    // Linux forgets its joins at ClientReregister, and sends no leave. What these ports do not join again
    // expires.
    void await_renewals(const std::vector<Guid>& ports, TimePoint since);
    bool expire_unrenewed_joins(Guid port);  // at once; false if none are awaited
    // A standby keeps its master's rows in the journal alone, and brings them to life when it takes over.
    void adopt(const store::RegistrationChanges& changes, bool is_whole);
    void take_over();

    TimePoint now() const { return loop_.now(); }
    const View& view() const { return view_; }  // it has no snapshot unless this manager is master
    std::set<Guid> owners() const;              // the ports that have registered anything
    std::vector<Problem> problems() const;

private:
    EventLoop& loop_;
    View view_;

public:
    Subnet& subnet;
    config::SaSettings quotas;
    Journal journal;
    Aliases aliases;
    Groups groups;
    Services services;
    Subscriptions subscriptions;
    Refusals refusals;
    Reporter reporter;

private:
    void restore();
    void on_alias(Guid port, Guid alias, bool exists);
    void follow_ports(const View& before);
    void follow_policy(const PolicyPtr& policy);
    void report_ports(const View& before, const std::set<Guid>& ports);
    void note_absent_ports(const std::set<Guid>& changed);
    void forget_long_absent_ports();
    void welcome_back();
    void check_renewals();
    void tell_subnet_soon();
    void tell_subnet();

    PolicyPtr followed_policy_;
    std::vector<Gid> without_mlid_;
    std::map<Guid, TimePoint> absent_since_;
    std::map<Guid, TimePoint> reregistered_at_;
    std::set<Guid> given_up_;  // absent for so long that they were forgotten, though they may be running
    bool aliases_changed_ = false;
    bool holds_copy_ = false;
    Timer telling_;
    Timer absence_check_;
    Timer renewal_check_;
};

}  // namespace weft::sa
