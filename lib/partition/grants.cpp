#include "partition/grants.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::partition {
namespace {

using config::Keyword;
using config::Membership;
using fabric::Fabric;
using fabric::PortIndex;

config::Partition default_partition_of_all(Membership membership) {
    return {.name = "default", .pkey = default_partition, .members = {{Keyword::all, membership}}};
}

bool is_selected_by(Keyword keyword, const Fabric& fabric, PortIndex port) {
    switch (keyword) {
        case Keyword::all: return true;
        case Keyword::hosts: return fabric.node_of(port).type == wire::NodeType::host;
        case Keyword::switches: return fabric.node_of(port).is_switch();
        case Keyword::routers: return fabric.node_of(port).type == wire::NodeType::router;
        case Keyword::self: break;
    }
    return port == fabric.manager_port() || fabric[port].is_listed_manager;
}

// Partitions are added in the order of their keys, so the keys of the one in hand are the last of the grant.
void admit(Grant& grant, const config::Partition& partition, Membership membership) {
    unsigned keys_held = 0;
    bool holds_full = false;
    for (; !grant.keys.empty() && grant.keys.back().base() == partition.pkey; grant.keys.pop_back()) {
        ++keys_held;
        holds_full = holds_full || grant.keys.back().is_full();
    }
    if (keys_held > 0 && holds_full) {
        membership = std::max(membership, keys_held == 2 ? Membership::both : Membership::full);
    }
    if (membership != Membership::limited) grant.keys.push_back(partition.pkey.as_full());
    if (membership != Membership::full) grant.keys.push_back(partition.pkey.as_limited());

    if (!partition.index0) return;
    if (keys_held > 0) grant.index0_claims.pop_back();
    grant.index0_claims.push_back(membership == Membership::limited ? partition.pkey
                                                                    : partition.pkey.as_full());
}

// Undoes admit, for the partition in hand.
void dismiss(Grant& grant, PKey partition) {
    const auto is_its_key = [&](PKey key) { return key.base() == partition; };
    std::erase_if(grant.keys, is_its_key);
    std::erase_if(grant.index0_claims, is_its_key);
}

class Resolver {
public:
    Resolver(const Intent& intent, const Fabric& fabric)
        : intent_(intent), fabric_(fabric), excepted_from_(fabric.ports().size()) {
        grants_.ports.resize(fabric.ports().size());
        grants_.leaves_strangers_alone = intent.is_on_hold;
    }

    void add(const config::Partition& partition) {
        for (const config::Selector& selector : partition.except) {
            const auto except = [&](PortIndex port) { excepted_from_[port] = partition.pkey; };
            for_each_port(selector, except);
            for (const Guid guid : guids_of(selector, intent_.namesakes)) for_each_port(guid, except);
        }
        for (const config::Member& member : partition.members) {
            for_each_port(member.ports, [&](PortIndex port) {
                if (excepted_from_[port] != partition.pkey)
                    admit(grants_.ports[port], partition, member.membership);
            });
            // A stranger may be one of the exceptions.
            if (member.ports == config::Selector{Keyword::all} && partition.except.empty()) {
                admit(grants_.stranger, partition, member.membership);
            }
        }
        for (const config::Member& step : partition.in_order) take_step(partition, step);
        if (partition.pkey != default_partition) return;
        for_each_port(Keyword::self,
                      [&](PortIndex port) { admit(grants_.ports[port], partition, Membership::full); });
    }

    Grants take() && { return std::move(grants_); }

private:
    void take_step(const config::Partition& partition, const config::Member& step) {
        for_each_port(step.ports, [&](PortIndex port) {
            if (excepted_from_[port] == partition.pkey) return;
            dismiss(grants_.ports[port], partition.pkey);
            admit(grants_.ports[port], partition, step.membership);
        });
        // Any step may be about a stranger, so it keeps no more than the weakest would leave it.
        const std::optional<Membership> held = grants_.stranger.membership_of(partition.pkey);
        const bool selects_all = step.ports == config::Selector{Keyword::all} && partition.except.empty();
        if (!selects_all && (!held || *held <= step.membership)) return;
        dismiss(grants_.stranger, partition.pkey);
        admit(grants_.stranger, partition, step.membership);
    }

    void for_each_port(const config::Selector& selector, const auto& visit) const {
        for (const Guid guid : guids_of(selector, intent_.hosts)) {
            if (const auto port = fabric_.find_end_port(guid)) visit(*port);
        }
        if (const auto* keyword = std::get_if<Keyword>(&selector)) {
            for (const PortIndex port : fabric_.end_ports()) {
                if (is_selected_by(*keyword, fabric_, port)) visit(port);
            }
        }
    }

    const Intent& intent_;
    const Fabric& fabric_;
    fabric::PerPort<PKey> excepted_from_;  // the last partition that made an exception of the port
    Grants grants_;
};

}  // namespace

std::span<const Guid> guids_of(const config::Selector& selector, const HostDirectory& hosts) {
    if (const auto* guid = std::get_if<Guid>(&selector)) return {guid, 1};
    const auto* name = std::get_if<config::HostName>(&selector);
    const auto found = name != nullptr ? hosts.find(name->text) : hosts.end();
    return found != hosts.end() ? found->second : std::span<const Guid>{};
}

std::optional<Membership> Grant::membership_of(PKey partition) const {
    const bool full = std::ranges::count(keys, partition.as_full()) > 0;
    const bool limited = std::ranges::count(keys, partition.as_limited()) > 0;
    if (full) return limited ? Membership::both : Membership::full;
    return limited ? std::optional{Membership::limited} : std::nullopt;
}

config::Policy with_default_partition(config::Policy policy) {
    if (std::ranges::count(policy.partitions, default_partition, &config::Partition::pkey) > 0) return policy;
    config::Partition implied = default_partition_of_all(Membership::limited);
    while (std::ranges::any_of(policy.partitions,
                               [&](const auto& other) { return to_lower(other.name) == implied.name; })) {
        implied.name += "-0x7fff";
    }
    policy.partitions.insert(policy.partitions.begin(), std::move(implied));
    return policy;
}

Grants resolve(const Intent& intent, const Fabric& fabric) {
    std::vector<const config::Partition*> by_key;
    by_key.reserve(intent.policy.partitions.size());
    for (const config::Partition& partition : intent.policy.partitions) by_key.push_back(&partition);
    std::ranges::sort(by_key, {}, &config::Partition::pkey);

    Resolver resolver{intent, fabric};
    for (const config::Partition* partition : by_key) resolver.add(*partition);
    if (by_key.empty() || by_key.back()->pkey != default_partition) {
        resolver.add(default_partition_of_all(Membership::limited));
    }
    return std::move(resolver).take();
}

config::Policy open_policy() {
    config::Partition everyone = default_partition_of_all(Membership::full);
    everyone.ipoib.emplace();
    return {.partitions = {std::move(everyone)}};
}

}  // namespace weft::partition
