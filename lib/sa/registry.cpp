#include "sa/registry.hpp"

#include <algorithm>

#include "sa/policy_groups.hpp"

namespace weft::sa {
namespace {

// A port behind a switch that went silent may be running, and would not know to register again.
constexpr Duration longest_absence = 1h;
constexpr Duration time_to_renew = 5min;  // IPoIB waits up to 16 s between tries
constexpr Duration pause_before_telling = 1ms;

std::size_t mlid_capacity(const fabric::Snapshot& snapshot) {
    std::size_t capacity = last_multicast_lid.value() - first_multicast_lid.value() + 1U;
    for (const fabric::NodeIndex node : snapshot.fabric->switches()) {
        const std::optional<wire::SwitchInfo>& info = (*snapshot.attributes)[node]->switch_info;
        if (info && info->multicast_fdb_cap > 0)
            capacity = std::min<std::size_t>(capacity, info->multicast_fdb_cap);
    }
    return capacity;
}

bool is_in_service(const View& view, Guid guid) {
    const std::optional<PortIndex> port = view.fabric().find_end_port(guid);
    return port && (view.fabric()[*port].is_active() || view.fabric().node_of(*port).is_switch());
}

}  // namespace

Registry::Registry(const Context& context)
    : loop_(context.loop),
      subnet(context.subnet),
      journal(loop_, context.store, context.disk),
      aliases(journal, [this](Guid port, Guid alias, bool exists) { on_alias(port, alias, exists); }),
      groups(journal, {.on_group = [this](const wire::MemberRecord& group,
                                          bool exists) { reporter.report_group(group, exists); },
                       .on_members = [this] { tell_subnet_soon(); }}),
      services(loop_, journal),
      subscriptions(journal),
      refusals(loop_, context.events),
      reporter(loop_, context.dispatcher, subscriptions, view_) {}

Result<> Registry::load() {
    WEFT_TRY(journal.load());
    restore();
    return {};
}

void Registry::restore() {
    // A copy, since a service whose lease has ended is erased.
    const store::Registrations stored = journal.rows();
    aliases.restore(stored);
    groups.restore(stored);
    services.restore(stored);
    subscriptions.restore(stored);
    aliases_changed_ = !aliases.tables().empty();
    tell_subnet();
}

void Registry::adopt(const store::RegistrationChanges& changes, bool is_whole) {
    if (is_whole) {
        forget_everything();
        while (!groups.all().empty()) groups.remove(groups.all().begin()->first);
        followed_policy_.reset();
        holds_copy_ = true;
    }
    for (const auto& [name, row] : changes) journal.note(name, row);
}

void Registry::take_over() {
    if (std::exchange(holds_copy_, false)) restore();
}

void Registry::follow(View view, const PolicyPtr& policy) {
    const View before = std::exchange(view_, std::move(view));
    if (!view_.snapshot) {
        // The renewals go to another master.
        reregistered_at_.clear();
        return;
    }
    const bool fabric_changed = !before.snapshot || before.snapshot->fabric != view_.snapshot->fabric;
    if (fabric_changed) {
        groups.mlids().set_capacity(mlid_capacity(*view_.snapshot));
        aliases.yield_to_ports(view_);
        if (before.snapshot) report_ports(before);
        welcome_back();
        note_absent_ports();
    }
    if (fabric_changed || before.snapshot->keys != view_.snapshot->keys) {
        groups.drop_non_members(view_);
        services.drop_non_members(view_);
    }
    if (policy && (policy != followed_policy_ || !without_mlid_.empty())) {
        followed_policy_ = policy;
        PolicyOutcome outcome = follow_policy(groups, *policy);
        without_mlid_ = std::move(outcome.without_mlid);
        if (!outcome.must_rejoin.empty())
            subnet.ask_to_reregister({outcome.must_rejoin.begin(), outcome.must_rejoin.end()});
    }
}

void Registry::forget(const std::vector<Guid>& ports) {
    for (const Guid port : ports) {
        groups.forget(port);
        services.forget(port);
        subscriptions.forget(port);
        aliases.forget(port);
        refusals.forget(port);
        absent_since_.erase(port);
        given_up_.erase(port);
    }
    tell_subnet();
}

void Registry::await_renewals(const std::vector<Guid>& ports, TimePoint since) {
    for (const Guid port : ports) reregistered_at_[port] = since;
    if (!renewal_check_.is_pending()) check_renewals();
}

bool Registry::expire_unrenewed_joins(Guid port) {
    const auto awaited = reregistered_at_.extract(port);
    if (awaited) groups.forget_joins_before(port, awaited.mapped());
    return !awaited.empty();
}

void Registry::check_renewals() {
    for (const auto& [port, since] : std::map{reregistered_at_}) {
        if (loop_.now() >= since + time_to_renew) expire_unrenewed_joins(port);
    }
    if (!reregistered_at_.empty())
        renewal_check_ = loop_.after(time_to_renew / 10, [this] { check_renewals(); });
}

void Registry::forget_everything() {
    if (std::exchange(holds_copy_, false)) {
        while (!journal.rows().empty()) journal.erase(journal.rows().begin()->first);
    }
    const std::set<Guid> ports = owners();
    forget({ports.begin(), ports.end()});
}

std::set<Guid> Registry::owners() const {
    std::set<Guid> ports;
    for (const auto& [mgid, group] : groups.all()) {
        for (const auto& [joined_as, member] : group.members) ports.insert(member.port);
    }
    for (const auto& [name, service] : services.all()) ports.insert(service.owner);
    for (const auto& [port, held] : subscriptions.all()) ports.insert(port);
    for (const auto& [port, table] : aliases.tables()) ports.insert(port);
    return ports;
}

void Registry::on_alias(Guid port, Guid alias, bool exists) {
    if (!exists) groups.forget(port, alias);
    if (const auto index = view_.snapshot ? view_.fabric().find_end_port(port) : std::nullopt)
        reporter.report_port(port, alias, view_.keys(*index), exists);
    aliases_changed_ = true;
    tell_subnet_soon();
}

void Registry::report_ports(const View& before) {
    if (subscriptions.all().empty()) return;
    const auto report_those_only_in = [&](const View& one, const View& other, bool exists) {
        for (const PortIndex port : one.fabric().end_ports()) {
            const Guid guid = one.fabric()[port].guid;
            if (is_in_service(one, guid) && !is_in_service(other, guid))
                reporter.report_port(guid, guid, one.keys(port), exists);
        }
    };
    report_those_only_in(before, view_, false);
    report_those_only_in(view_, before, true);
}

void Registry::note_absent_ports() {
    if (!view_.snapshot) return;
    std::map<Guid, TimePoint> absent;
    std::vector<Guid> gone;
    for (const Guid port : owners()) {
        if (view_.fabric().find_end_port(port)) continue;
        const TimePoint since = absent_since_.emplace(port, loop_.now()).first->second;
        absent.emplace(port, since);
        if (loop_.now() >= since + longest_absence) gone.push_back(port);
    }
    absent_since_ = std::move(absent);
    if (!gone.empty()) forget(gone);
    given_up_.insert(gone.begin(), gone.end());
    if (!absent_since_.empty())
        absence_check_ = loop_.after(longest_absence / 10, [this] { note_absent_ports(); });
}

void Registry::welcome_back() {
    std::vector<Guid> back;
    std::ranges::copy_if(given_up_, std::back_inserter(back),
                         [&](Guid port) { return is_in_service(view_, port); });
    for (const Guid port : back) given_up_.erase(port);
    if (!back.empty()) subnet.ask_to_reregister(back);
}

void Registry::tell_subnet_soon() {
    if (!telling_.is_pending()) telling_ = loop_.after(pause_before_telling, [this] { tell_subnet(); });
}

void Registry::tell_subnet() {
    if (auto demand = groups.mlids().take_demand()) subnet.set_multicast(std::move(demand));
    if (std::exchange(aliases_changed_, false))
        subnet.set_aliases(std::make_shared<const fabric::AliasGuids>(aliases.tables()));
}

std::vector<Problem> Registry::problems() const {
    std::vector<Problem> problems;
    if (const std::optional<Problem> problem = journal.problem()) problems.push_back(*problem);
    std::vector<std::string> names;
    names.reserve(without_mlid_.size());
    for (const Gid mgid : without_mlid_) names.push_back(to_string(mgid));
    report(problems, {"multicast_lids_used_up", "the switches have no room for groups of the policy"}, names);
    return problems;
}

}  // namespace weft::sa
