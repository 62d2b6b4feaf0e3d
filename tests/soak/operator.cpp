#include "soak/operator.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "admin/health.hpp"
#include "admin/jobs.hpp"
#include "config/policy_writer.hpp"

namespace weft::soak {
namespace {

constexpr unsigned first_bystander = 0x100;
constexpr std::size_t amended_tenant = 2;
constexpr std::size_t created_tenant = 3;
static_assert(tenants[amended_tenant].kept == Tenant::Kept::amended &&
              tenants[created_tenant].kept == Tenant::Kept::through_api);

config::Member member_of(const Host& host, Level level) {
    return {host.selector, level == Level::full ? config::Membership::full : config::Membership::limited};
}

bool says_that_nothing_changed(const Error& error) {
    return error.code == ErrorCode::not_found || error.code == ErrorCode::conflict ||
           error.code == ErrorCode::io_error;
}

}  // namespace

Operator::Operator(World& world, Promises& promises)
    : world_(world), promises_(promises), files_(world.hosts.size()) {
    for (std::size_t host = 0; host < files_.size(); ++host) {
        move_between_tenants(host);
        files_[host][amended_tenant] = random_level();
    }
    for (const Seat seat : world_.seats) promises_.ask(seat, files_[seat.host].at(seat.tenant));
    written_ = files_;
    write_files();
}

Level Operator::random_level() {
    return world_.random.one_of({Level::none, Level::limited, Level::full, Level::full});
}

void Operator::move_between_tenants(std::size_t host) {
    files_[host][0] = files_[host][1] = Level::none;
    const Level level = random_level();
    files_[host].at(world_.random.below(2)) = level;
}

void Operator::write_files() {
    std::string text = "partitions:\n";
    for (std::size_t index = 0; index < created_tenant; ++index) {
        const Tenant& tenant = tenants.at(index);
        std::map<Level, std::vector<std::string>> members;
        std::string summary;
        for (std::size_t host = 0; host < files_.size(); ++host) {
            const Level level = files_[host].at(index);
            members[level].push_back(config::to_string(world_.hosts[host].selector));
            if (level != Level::none)
                summary +=
                    fmt::format(" {}{}", world_.hosts[host].name, level == Level::full ? "" : "(limited)");
            if (std::exchange(written_[host].at(index), level) == level) continue;
            unread_[{host, index}] = promises_.ask({host, index}, level);
            edited_hosts_.insert(host);
        }
        text += fmt::format("  - {{name: {}, pkey: {}, ipoib: true, full: [{}], limited: [{}]}}\n",
                            tenant.name, tenant.key, fmt::join(members[Level::full], ", "),
                            fmt::join(members[Level::limited], ", "));
        world_.trail.note("the files say {}:{}", tenant.name, summary);
    }
    for (unsigned key = first_bystander; key < first_bystander + world_.bystanders; ++key)
        text += fmt::format("  - {{name: bystander-{0}, pkey: {0:#x}, limited: [hosts]}}\n", key);
    for (const Machine& machine : world_.machines) machine.write_policy(text);
    if (forced_reloads_.use_count() > 1) let_files_win();
}

void Operator::edit_files() {
    for (std::size_t moves = 1 + world_.random.below(3); moves > 0; --moves)
        move_between_tenants(world_.random.below(files_.size()));
    if (world_.random.happens(0.3)) world_.random.among(files_)[amended_tenant] = random_level();
    write_files();
    const bool reloads_standbys = world_.random.happens(0.5);
    for (Machine& machine : world_.machines) {
        if (machine.is_running() && (reloads_standbys || machine.has_role(sm::Role::master)))
            machine.run(reload_with_care(machine, world_.random.happens(0.6)));
    }
}

// Mostly one that says that it is master, as a frozen one would.
Machine* Operator::machine_for_the_api() {
    Machine* machine = nullptr;
    for (int tries = 0; tries < 6 && (machine == nullptr || !machine->has_role(sm::Role::master)); ++tries)
        machine = &world_.random.among(world_.machines);
    return machine->is_running() ? machine : nullptr;
}

void Operator::change_member() {
    Machine* machine = machine_for_the_api();
    if (machine == nullptr) return;
    const Seat seat{world_.random.below(world_.hosts.size()),
                    world_.random.one_of({amended_tenant, amended_tenant, created_tenant})};
    const Level level = world_.random.happens(0.4) ? Level::none : random_level();
    const Host& host = world_.hosts[seat.host];
    const std::string tenant{tenants.at(seat.tenant).name};
    policy::Change command = policy::RemoveMembers{tenant, {host.selector}};
    if (level != Level::none)
        command = policy::AddMembers{tenant, {host.selector}, member_of(host, level).membership};
    machine->run(change(*machine, std::move(command), {{seat, level}}));
}

void Operator::create_or_delete_tenant() {
    Machine* machine = machine_for_the_api();
    if (machine == nullptr) return;
    const Tenant& tenant = tenants[created_tenant];
    const bool creates = world_.random.happens(0.6);
    config::Partition partition{
        .name = std::string{tenant.name}, .pkey = tenant.key, .ipoib = config::Ipoib{}};
    Wishes wishes;
    for (std::size_t host = 0; host < world_.hosts.size(); ++host) {
        const Level level = creates ? random_level() : Level::none;
        if (level != Level::none) partition.members.push_back(member_of(world_.hosts[host], level));
        wishes.push_back({{host, created_tenant}, level});
    }
    policy::Change command = policy::DeletePartition{partition.name};
    if (creates) command = policy::CreatePartition{partition};
    machine->run(change(*machine, std::move(command), std::move(wishes)));
}

void Operator::drain_or_enable_link() {
    std::vector<sim::PortIndex> cables;
    const sim::Hardware& hardware = world_.hardware();
    for (const sim::PortIndex port : hardware.ports().indices()) {
        if (hardware[port].peer > port && hardware.node_of(port).is_switch()) cables.push_back(port);
    }
    Machine* machine = machine_for_the_api();
    if (machine == nullptr || cables.empty()) return;
    const sim::PortIndex port = world_.random.among(cables);
    machine->run(change_link(*machine, port,
                             drains_.contains(port) || world_.random.happens(0.2)
                                 ? links::LinkAction::enable
                                 : links::LinkAction::drain));
}

void Operator::start_or_end_job() {
    Machine* machine = machine_for_the_api();
    if (machine == nullptr) return;
    std::vector<std::string> ranks(world_.random.happens(0.7) ? 2 + world_.random.below(world_.hosts.size())
                                                              : 0);
    for (std::string& host : ranks) host = config::to_string(world_.random.among(world_.hosts).selector);
    machine->run(change_job(*machine, std::to_string(world_.random.below(3)),
                            fmt::format("{}", fmt::join(ranks, ","))));
}

Task<> Operator::change_job(Machine& machine, std::string id, std::string hosts) {
    world_.trail.note("{} is told that job {} has the hosts \"{}\"", machine.name(), id, hosts);
    admin::Jobs& jobs = *machine.manager().jobs().value();
    Task<Result<admin::JobOutcome>> change = hosts.empty() ? jobs.end(id) : jobs.start(id, hosts, "operator");
    const Result<admin::JobOutcome> reply = co_await change;
    world_.trail.note("{} answers about job {}: {}", machine.name(), id,
                      reply ? "done" : reply.error().message);
}

void Operator::hand_over() {
    for (Machine& machine : world_.machines) {
        if (machine.has_role(sm::Role::master)) machine.run(hand_over_from(machine));
    }
}

Task<> Operator::hand_over_from(Machine& machine) {
    world_.trail.note("{} is asked to hand over", machine.name());
    world_.storm.has_ordered_handover = true;
    const sm::HandoverRequest request{.requested_by = "operator"};
    const Result<election::SmRecord> reply = co_await machine.manager().hand_over(request);
    world_.trail.note("{} answers \"hand over\": {}", machine.name(), reply ? "done" : reply.error().message);
}

// For every host that they have changed, in every tenant.
void Operator::let_files_win() {
    for (const Seat seat : world_.seats) {
        if (edited_hosts_.contains(seat.host)) promises_.ask(seat, files_[seat.host].at(seat.tenant));
    }
}

// False if it is refused for a reason that force overcomes.
Task<bool> Operator::reload(Machine& machine, bool force) {
    world_.trail.note("{} is asked to reload{}", machine.name(), force ? " by force" : "");
    // It reads the files when its turn comes, so it also forces the edits that are made until then.
    const std::shared_ptr<bool> forcing = force ? forced_reloads_ : nullptr;
    if (force) let_files_win();
    Wishes wishes;
    for (const auto& [seat, wish] : unread_) {
        if (tenants.at(wish.seat.tenant).is_in_files()) wishes.push_back(wish);
    }
    const Promises::UnderWay under_way{promises_, wishes, machine};
    const policy::Requester who{"operator"};
    const Result<admin::ReloadReport> report = co_await machine.manager().reload(who, force);
    take_reply(machine, "reload", wishes,
               report.map([](const admin::ReloadReport& all) { return all.policy; }));
    co_return report ||
        (report.error().code != ErrorCode::conflict && report.error().code != ErrorCode::unavailable);
}

Task<> Operator::reload_with_care(Machine& machine, bool forces_conflicts) {
    const bool is_done = co_await reload(machine, false);
    if (!is_done && forces_conflicts) co_await reload(machine, true);
}

Task<> Operator::change(Machine& machine, policy::Change change, Wishes wishes) {
    const std::string command = policy::describe(change);
    world_.trail.note("{} is asked to {}", machine.name(), command);
    for (Wish& wish : wishes) wish = promises_.ask(wish.seat, wish.level);
    const Promises::UnderWay under_way{promises_, wishes, machine};
    // An addition that the files say too leaves no edit, so their next word on that seat is no conflict.
    for (const Wish& wish : wishes) {
        const auto unread = unread_.find({wish.seat.host, wish.seat.tenant});
        if (unread != unread_.end() && wish.level != Level::none)
            promises_.ask(wish.seat, unread->second.level);
    }
    const policy::Requester who{"operator"};
    const Result<policy::Outcome> reply = co_await machine.manager().change_policy(change, who);
    if (!reply && says_that_nothing_changed(reply.error())) promises_.refused(wishes);
    take_reply(machine, command, wishes, reply);
}

void Operator::take_reply(const Machine& machine, const std::string& command, const Wishes& wishes,
                          const Result<policy::Outcome>& reply) {
    if (!reply) {
        world_.trail.note("{} fails \"{}\": {}", machine.name(), command, reply.error().message);
        return;
    }
    world_.trail.note("{} acknowledges \"{}\": revision {}, {}, pending [{}], unreplicated [{}]",
                      machine.name(), command, reply->revision, reply->written ? "written" : "not written",
                      fmt::join(reply->pending, ", "), fmt::join(reply->unreplicated, ", "));
    promises_.acknowledged(wishes, machine, *reply);
    promises_.follow_hardware();
}

void Operator::share_secret() {
    world_.trail.note("the managers are given a secret");
    for (Machine& machine : world_.machines) {
        machine.write_secret();
        if (machine.is_running()) machine.run(reload_with_care(machine, true));
    }
}

// Only those of hosts that were swapped. Any other fault of the cabling is a defect.
Task<> Operator::accept_moved_cables(Machine& master) {
    const std::optional<Problem> moved = master.problem("cable_moved");
    if (!moved) co_return;
    health::AcceptRequest request{.requested_by = "the operator"};
    for (const Problem::Subject& cable : moved->subjects) {
        const auto is_swapped = [&](const Host& host) {
            return !host.former_cables.empty() && cable.peer.starts_with(host.name);
        };
        if (std::ranges::any_of(world_.hosts, is_swapped)) request.names.push_back(cable.name);
    }
    if (request.names.empty()) co_return;
    const Result<health::CablingFaults> reply = co_await master.manager().health().value()->accept(request);
    world_.trail.note("{} accepts the moved cables: {}", master.name(),
                      reply ? "done" : reply.error().message);
}

Task<> Operator::put_right(Machine& master) {
    std::vector<policy::Change> changes;
    if (master.problem("policy_on_hold")) {
        promises_.overruled();
        changes = {policy::AcceptFiles{}};
        if (!world_.storm.has_stranger_written && world_.random.happens(0.5))
            changes = {policy::AcceptPorts{.is_confirmed = true}, policy::DropEdits{.is_confirmed = true}};
    }
    const Wishes none;
    for (const policy::Change& one : changes) {
        promises_.are_ports_being_accepted = std::holds_alternative<policy::AcceptPorts>(one);
        co_await change(master, one, none);
        promises_.are_ports_being_accepted = false;
    }
    co_await reload_with_care(master, true);
    if (master.problem("changes_lost")) co_await change(master, policy::AcceptLosses{}, none);
    co_await accept_moved_cables(master);
    if (!std::ranges::all_of(world_.machines, &Machine::is_running)) co_return;
    unread_.clear();
    edited_hosts_.clear();
}

Task<> Operator::change_link(Machine& machine, sim::PortIndex port, links::LinkAction action) {
    const links::LinkRequest request{.action = action, .port = world_.hardware().name_of(port)};
    const std::string command = (action == links::LinkAction::drain ? "drain " : "enable ") + request.port;
    world_.trail.note("{} is asked to {}", machine.name(), command);
    drains_.erase(port);
    const unsigned number = ++link_commands_[port];
    const Result<links::LinkOutcome> reply = co_await machine.manager().change_link(request);
    world_.trail.note("{} answers \"{}\": {}", machine.name(), command,
                      reply ? "done" : reply.error().message);
    // The checker does not follow which standby has it.
    const bool is_promised = world_.machines.size() == 1 && number == link_commands_[port];
    if (reply && action == links::LinkAction::drain && is_promised) drains_.insert(port);
}

}  // namespace weft::soak
