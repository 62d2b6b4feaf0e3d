#include "sm/program/m_key_keeper.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "election/credentials.hpp"
#include "fabric/names.hpp"

namespace weft::sm {
namespace {

constexpr Duration pause_between_lease_starts = 10s;
constexpr int renewals_in_a_lease = 3;

void add_end_ports(const Device& device, std::vector<PortId>& ports) {
    for (const PortNumber number : device.port_numbers()) {
        if (device[number].guid != Guid{} && device[number].info) ports.push_back({device.guid(), number});
        if (device.is_switch()) break;
    }
}

bool leads_to_running_twin(const PortRecord& port) {
    return port.far.dead_end == DeadEnd::duplicate && port.is_active();
}

// Discovery has left out the twin that runs, so the one that it kept may be the impostor.
std::set<Guid> guids_with_running_twins(const Inventory& inventory) {
    std::set<Guid> guids;
    for (const Device* relay :
         inventory.where([](const Device& one) { return one.has_port_that(leads_to_running_twin); })) {
        for (const PortRecord& port : relay->ports) {
            if (leads_to_running_twin(port)) guids.insert(port.far.duplicate);
        }
    }
    return guids;
}

// By the tables that the switches have confirmed, since a host can show any LID that it likes.
std::optional<PortId> end_port_reached_by(const Inventory& inventory, Lid lid) {
    std::optional<PortId> at = inventory.local_port();
    if (!at || !inventory[*at].info) return std::nullopt;
    if (inventory[*at].info->lid == lid) return at;
    if (!inventory[at->node].is_switch()) at = inventory[*at].far.peer;
    for (std::size_t hop = 0; at && hop <= wire::most_hops; ++hop) {
        const Device& device = inventory[at->node];
        if (!device.is_switch()) return at;
        const PortNumber exit = device.lft.exit_for(lid).value_or(wire::no_route);
        if (exit == PortNumber{0}) return PortId{at->node, exit};
        at = exit.value() < device.ports.size() ? device[exit].far.peer : std::nullopt;
    }
    return std::nullopt;
}

bool has_dropped_its_m_key(const PortRecord& port) {
    return port.acknowledged && port.acknowledged->written.m_key == port.planned_m_key &&
           port.acknowledged->answered.m_key != port.planned_m_key;
}

bool is_any(const PortRecord& /*port*/) {
    return true;
}

bool is_unplanned(const PortRecord& port) {
    return !port.planned_m_key;
}

bool is_to_be_opened(const PortRecord& port) {
    return port.is_locked() && port.planned_m_key && !port.is_silent();
}

// Its lease has run out.
bool is_exposed(const PortRecord& port) {
    const MKey planned = port.planned_m_key.value_or(MKey{});
    return planned.level == hidden_m_key && planned.value == port.shown_m_key() &&
           port.info->m_key_protection == 0 && !has_dropped_its_m_key(port);
}

bool is_locked(const PortRecord& port) {
    return port.is_locked();
}

bool has_open_port(const Device& device) {
    return device.has_port_that([](const PortRecord& port) {
        return port.guid != Guid{} && !port.is_locked() && has_dropped_its_m_key(port);
    });
}

template <bool (*Test)(const PortRecord&)>
std::vector<PortId> end_ports_where(const Inventory& inventory) {
    static constexpr auto is_one = [](const PortRecord& port) {
        return port.guid != Guid{} && port.info && Test(port);
    };
    std::vector<PortId> ports;
    for (const Device* device : inventory.where([](const Device& one) { return one.has_port_that(is_one); }))
        add_end_ports(*device, ports);
    std::erase_if(ports, [&](PortId id) { return !is_one(inventory[id]); });
    return ports;
}

std::string way_to_unlock(const PortRecord& port) {
    if (!port.planned_m_key) return "not tried while another port runs with its GUID";
    if (port.info->m_key_lease_seconds == 0) return "it has no lease, so reboot it";
    return fmt::format("it opens when its lease of {} s ends", port.info->m_key_lease_seconds);
}

}  // namespace

std::uint64_t MKeyKeeper::derive(const SecretKey& secret, PortId id) const {
    return election::derive_m_key(secret, inventory_[id].guid, inventory_[id.node].is_switch());
}

bool MKeyKeeper::is_ours(const PortRecord& end_port, bool is_of_a_switch) const {
    return end_port.shown_m_key() != 0 &&
           std::ranges::any_of(policy_.old_secrets, [&](const SecretKey& secret) {
               return election::derive_m_key(secret, end_port.guid, is_of_a_switch) == end_port.shown_m_key();
           });
}

void MKeyKeeper::plan_keys(MKeyPolicy policy) {
    const bool plans_are_stale = policy != policy_;
    policy_ = std::move(policy);
    if (!is_in_use() && !plans_are_stale) return;
    const std::set<Guid> contested = guids_with_running_twins(inventory_);
    const auto lease = std::chrono::ceil<std::chrono::seconds>(policy_.lease);
    for (const PortId id :
         plans_are_stale ? end_ports_where<is_any>(inventory_) : end_ports_where<is_unplanned>(inventory_)) {
        PortRecord& port = inventory_.edit(id);
        if (!port.planned_m_key && (contested.contains(id.node) || contested.contains(port.guid))) continue;
        port.planned_m_key = MKey{};
        if (!policy_.secret) continue;
        port.planned_m_key = {derive(*policy_.secret, id), static_cast<std::uint8_t>(policy_.level),
                              static_cast<std::uint16_t>(lease.count())};
    }
}

Task<> MKeyKeeper::unlock(MKeyPolicy policy) {
    plan_keys(std::move(policy));
    if (!is_in_use()) co_return;
    const std::vector<PortId> locked = end_ports_where<is_to_be_opened>(inventory_);
    const auto step = [this](PortId id) { return open(id); };
    co_await for_each_concurrently(locked, task_width, step);
}

// A Get with the wrong key is no violation at this level. Any Get shows the key once the lease has ended.
Task<> MKeyKeeper::open(PortId id) {
    std::vector<std::uint64_t> keys;
    keys.reserve(policy_.old_secrets.size());
    for (const SecretKey& secret : policy_.old_secrets) keys.push_back(derive(secret, id));
    if (keys.empty()) keys.push_back(0);
    PortRecord& port = inventory_.edit(id);
    // It may have taken another host's cable just as that one was sent its key.
    if (port.far.peer && inventory_[*port.far.peer].m_key_in_doubt != 0)
        keys.push_back(inventory_[*port.far.peer].m_key_in_doubt);
    for (const std::uint64_t key : keys) {
        const Result<> tried = co_await access_.try_m_key(id, key);
        // Whoever had the key has been running it since it was read.
        if (tried && !port.is_locked() && id.number == PortNumber{0} && port.next_lease_start != TimePoint{})
            inventory_.distrust();
        if (!tried || !port.is_locked()) co_return;
    }
    if (loop_.now() < port.next_lease_start) co_return;
    port.next_lease_start = loop_.now() + pause_between_lease_starts;
    co_await access_.start_m_key_lease(id);
}

void MKeyKeeper::record_exposure() {
    if (!policy_.secret) return;
    std::vector<std::string> exposed;
    for (const PortId id : end_ports_where<is_exposed>(inventory_))
        exposed.push_back(to_string(inventory_[id].guid));
    if (exposed.empty()) return;
    events_.record({.kind = "m_key_exposed",
                    .level = LogLevel::warning,
                    .message = fmt::format("anyone could read the M_Key of {}, so change shared_secret: {}",
                                           counted(exposed.size(), "port"), listed(exposed))});
}

// As many nodes, in turn, as the time since the last call is worth.
std::vector<PortId> MKeyKeeper::next_leases() {
    const std::map<Guid, Device>& devices = inventory_.devices();
    const Duration round = policy_.lease / renewals_in_a_lease;
    const Duration for_each = std::max(round / static_cast<Duration::rep>(devices.size()), Duration{1});
    std::vector<PortId> ports;
    auto next = devices.upper_bound(last_renewed_);
    for (renewed_until_ = std::max(renewed_until_, loop_.now() - round);
         renewed_until_ + for_each <= loop_.now(); renewed_until_ += for_each) {
        if (next == devices.end()) next = devices.begin();
        add_end_ports(next->second, ports);
        last_renewed_ = (next++)->first;
    }
    return ports;
}

Task<PollResult> MKeyKeeper::renew_leases() {
    PollResult result = PollResult::quiet;
    if (!policy_.secret || policy_.level != hidden_m_key || policy_.lease == Duration::zero() ||
        inventory_.devices().empty())
        co_return result;
    const std::vector<PortId> ports = next_leases();
    const auto step = [&](PortId id) { return renew(id, result); };
    co_await for_each_concurrently(ports, task_width, step);
    co_return result;
}

Task<> MKeyKeeper::renew(PortId id, PollResult& result) {
    const PortRecord& port = inventory_[id];
    if (port.shown_m_key() == 0 || port.stale) co_return;
    const std::pair before{PortSettings::of(*port.info), port.state()};
    const Result<> read = co_await access_.read_port(id);
    if (!read || !port.info || before != std::pair{PortSettings::of(*port.info), port.state()})
        result = PollResult::changed;
}

std::optional<std::uint64_t> m_key_at(const Inventory& inventory, Lid lid) {
    // The first trap comes before the local port has been read, and an earlier run may have left keys.
    if (!inventory.has_seen_m_keys() && inventory.local_port()) return 0;
    const std::optional<PortId> port = end_port_reached_by(inventory, lid);
    if (!port || inventory[*port].is_locked()) return std::nullopt;
    return inventory[*port].shown_m_key();
}

std::vector<Problem> MKeyKeeper::problems(const fabric::Fabric& fabric) const {
    std::vector<Problem> problems;
    if (!is_in_use()) return problems;
    std::vector<std::string> locked;
    for (const PortId id : end_ports_where<is_locked>(inventory_))
        locked.push_back(
            fmt::format("{} ({})", port_label(fabric, *fabric.find_port(id)), way_to_unlock(inventory_[id])));
    report(
        problems,
        {"m_key_unknown", "ports cannot be configured, because they hold an M_Key that no secret here gives"},
        locked);

    // On a simulator these are all of the nodes, at every sweep.
    const std::set<Guid>& open = inventory_.nodes_where(has_open_port);
    if (open.empty() || !policy_.secret) return problems;
    std::vector<std::string> labels;
    for (const Guid node : std::views::take(open, usually_listed))
        labels.push_back(node_label(fabric[*fabric.find_node(node)]));
    problems.push_back({"m_key_not_kept",
                        "devices did not keep their M_Keys, so anyone can configure them: " +
                            listed_first(labels, open.size()),
                        Problem::Severity::warning});
    return problems;
}

}  // namespace weft::sm
