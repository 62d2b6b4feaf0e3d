#include "sa/registry.hpp"

#include <algorithm>

#include "fabric/changes.hpp"
#include "sa/policy_groups.hpp"

namespace weft::sa {
namespace {

// A port behind a switch that went silent may be running, and would not know to register again.
constexpr Duration longest_absence = 1h;
constexpr Duration time_to_renew = 5min;  // IPoIB waits up to 16 s between tries
constexpr Duration pause_before_telling = 1ms;

// Those that have come, gone or changed, or have other keys. Nothing if any may have.
std::optional<std::set<Guid>> changed_end_ports(const View& before, const View& after) {
    const auto delta = before.snapshot ? delta_between(before.fabric(), after.fabric()) : std::nullopt;
    if (!delta || before.snapshot->has_all_keys != after.snapshot->has_all_keys) return std::nullopt;
    std::set<Guid> guids;
    for (const fabric::PortList& ports :
         {delta->ports, differences(*before.snapshot->keys, *after.snapshot->keys)}) {
        for (const PortIndex port : ports)
            guids.insert({before.fabric().ports().at_or_blank(port).guid, after.fabric()[port].guid});
    }
    guids.erase(Guid{});
    return guids;
}

std::set<Guid> end_ports_of_either(const View& one, const View& other) {
    std::set<Guid> guids;
    for (const View* view : {&one, &other}) {
        for (const PortIndex port : view->fabric().end_ports()) guids.insert(view->fabric()[port].guid);
    }
    return guids;
}

bool is_in_service(const View& view, Guid guid) {
    const std::optional<PortIndex> port = view.fabric().find_end_port(guid);
    return port && (view.fabric()[*port].is_active() || view.fabric().node_of(*port).is_switch());
}

}  // namespace

std::size_t mlid_capacity(const fabric::Snapshot& snapshot) {
    std::size_t capacity = last_multicast_lid.value() - first_multicast_lid.value() + 1U;
    for (const fabric::NodeIndex node : snapshot.fabric->switches()) {
        const std::optional<wire::SwitchInfo>& info = (*snapshot.attributes)[node]->switch_info;
        if (info && info->multicast_fdb_cap > 0)
            capacity = std::min<std::size_t>(capacity, info->multicast_fdb_cap);
    }
    return capacity;
}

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
    View before = std::exchange(view_, std::move(view));
    if (!view_.snapshot) {
        // The renewals go to another master.
        reregistered_at_.clear();
        return;
    }
    if (view_.snapshot->is_provisional) {
        groups.mlids().set_capacity(mlid_capacity(*view_.snapshot));
        return;
    }
    if (before.snapshot && before.snapshot->is_provisional) before = {};
    if (!before.snapshot || before.snapshot->fabric != view_.snapshot->fabric ||
        before.snapshot->keys != view_.snapshot->keys)
        follow_ports(before);
    if (policy) follow_policy(policy);
}

void Registry::follow_ports(const View& before) {
    const std::optional<std::set<Guid>> changed = changed_end_ports(before, view_);
    const std::set<Guid> ports = changed ? *changed : owners();
    if (!before.snapshot || before.snapshot->fabric != view_.snapshot->fabric) {
        groups.mlids().set_capacity(mlid_capacity(*view_.snapshot));
        aliases.yield_to_ports(view_);
        if (before.snapshot && !subscriptions.all().empty())
            report_ports(before, changed ? *changed : end_ports_of_either(before, view_));
        welcome_back();
        note_absent_ports(ports);
    }
    for (const Guid port : ports) groups.drop_if_no_member(view_, port);
    services.drop_non_members(view_);
}

void Registry::follow_policy(const PolicyPtr& policy) {
    const PolicyPtr followed = std::exchange(followed_policy_, policy);
    if (followed && without_mlid_.empty() &&
        (followed == policy || differ_only_in_members(*followed, *policy)))
        return;
    PolicyOutcome outcome = sa::follow_policy(groups, *policy);
    without_mlid_ = std::move(outcome.without_mlid);
    if (!outcome.must_rejoin.empty())
        subnet.ask_to_reregister({outcome.must_rejoin.begin(), outcome.must_rejoin.end()});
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

void Registry::report_ports(const View& before, const std::set<Guid>& ports) {
    const auto report_those_only_in = [&](const View& one, const View& other, bool exists) {
        for (const Guid guid : ports) {
            if (is_in_service(one, guid) && !is_in_service(other, guid))
                reporter.report_port(guid, guid, one.keys(*one.fabric().find_end_port(guid)), exists);
        }
    };
    report_those_only_in(before, view_, false);
    report_those_only_in(view_, before, true);
}

void Registry::note_absent_ports(const std::set<Guid>& changed) {
    for (const Guid port : changed) {
        if (!view_.fabric().find_end_port(port)) absent_since_.emplace(port, loop_.now());
    }
    std::erase_if(absent_since_,
                  [this](const auto& entry) { return view_.fabric().find_end_port(entry.first); });
    if (!absence_check_.is_pending()) forget_long_absent_ports();
}

void Registry::forget_long_absent_ports() {
    if (!view_.snapshot || view_.snapshot->is_provisional) return;
    std::vector<Guid> gone;
    for (const auto& [port, since] : absent_since_) {
        if (loop_.now() >= since + longest_absence) gone.push_back(port);
    }
    if (!gone.empty()) {
        const std::set<Guid> had_anything = owners();
        forget(gone);
        std::ranges::set_intersection(gone, had_anything, std::inserter(given_up_, given_up_.end()));
    }
    if (!absent_since_.empty())
        absence_check_ = loop_.after(longest_absence / 10, [this] { forget_long_absent_ports(); });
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
