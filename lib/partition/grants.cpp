#include "partition/grants.hpp"

#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "fabric/changes.hpp"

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
}

void claim_index0(Grant& grant, PKey partition) {
    const auto key = std::ranges::find(grant.keys, partition, &PKey::base);
    if (key != grant.keys.end() && std::ranges::count(grant.index0_claims, *key) == 0)
        grant.index0_claims.push_back(*key);
}

void revoke(Grant& grant, PKey partition) {
    const auto is_its_key = [&](PKey key) { return key.base() == partition; };
    std::erase_if(grant.keys, is_its_key);
    std::erase_if(grant.index0_claims, is_its_key);
}

// A full key admits all that a limited one does.
Grant within(const Grant& grant, const Grant& limit) {
    const auto cut = [&](const std::vector<PKey>& keys) {
        std::vector<PKey> left;
        for (const PKey key : keys) {
            const std::optional<Membership> most = limit.membership_of(key.base());
            const PKey allowed = most == Membership::limited ? key.as_limited() : key;
            if (most && std::ranges::count(left, allowed) == 0) left.push_back(allowed);
        }
        return left;
    };
    return {cut(grant.keys), cut(grant.index0_claims)};
}

class Resolver {
public:
    Resolver(const Intent& intent, const Fabric& fabric, fabric::PortList scope)
        : intent_(intent), fabric_(fabric), is_in_scope_(fabric.ports().size()) {
        for (const PortIndex port : scope) {
            is_in_scope_[port] = true;
            if (fabric[port].is_end_port()) grants_.end_ports.push_back(port);
        }
        std::ranges::stable_sort(grants_.end_ports, {}, [&](PortIndex port) { return fabric[port].guid; });
        for (const auto& [guid, holder] : intent.doubts.on_cable_of) {
            if (const auto port = find(guid))
                holders_.emplace(holder, Holder{PortIndex{fabric.ports().size() + holders_.size()}, *port});
        }
        grants_.scope = std::move(scope);
        grants_.ports.grow(fabric.ports().size() + holders_.size());
        excepted_from_.grow(grants_.ports.size());
        grants_.leaves_strangers_alone = intent.is_on_hold;
    }

    std::vector<Guid> guids() const {
        std::vector<Guid> all(grants_.end_ports.size());
        std::ranges::transform(grants_.end_ports, all.begin(),
                               [this](PortIndex port) { return fabric_[port].guid; });
        std::ranges::copy(std::views::keys(holders_), std::back_inserter(all));
        return all;
    }

    void add(const config::Partition& partition) {
        for (const config::Selector& selector : partition.except) {
            const auto except = [&](PortIndex port) { excepted_from_.set(port, partition.pkey); };
            for_each_port(selector, except);
            for_each_port(guids_of(selector, intent_.doubts.namesakes), except);
        }
        const bool excepts_unknown = std::ranges::any_of(
            partition.except, [this](const config::Selector& selector) { return is_unknown_name(selector); });
        const std::vector<PortIndex> nameless = excepts_unknown ? nameless_ports() : std::vector<PortIndex>{};
        for (const config::Member& member : partition.members) {
            for_each_selected(partition, member.ports, nameless, [&](PortIndex port) {
                admit(grants_.ports.edit(port), partition, member.membership);
            });
            // A stranger may be one of the exceptions.
            if (member.ports == config::Selector{Keyword::all} && partition.except.empty()) {
                admit(grants_.stranger, partition, member.membership);
            }
        }
        for (const config::Member& step : partition.in_order) take_step(partition, step, nameless);
        if (partition.pkey == default_partition) {
            for_each_port(Keyword::self, [&](PortIndex port) {
                admit(grants_.ports.edit(port), partition, Membership::full);
            });
        }
        add_claims_on_index0(partition);
        if (partition.exclusive) exclusive_.insert(partition.pkey);
    }

    Grants take() && {
        for (const auto& [guid, holder] : holders_) {
            Grant cut = within(grants_.ports[holder.occupant], grants_.ports[holder.slot]);
            grants_.ports.set(holder.slot, {});
            if (cut.keys == grants_.ports[holder.occupant].keys) continue;
            grants_.ports.set(holder.occupant, std::move(cut));
            grants_.cut_by_cable.push_back(holder.occupant);
        }

        if (!exclusive_.empty()) keep_exclusives_apart();
        return std::move(grants_);
    }

private:
    // A port whose cable another has taken. Its grant is worked out in a slot past the fabric's ports.
    struct Holder {
        PortIndex slot;
        PortIndex occupant;
    };

    std::optional<PortIndex> find(Guid guid) const {
        const std::optional<PortIndex> port = fabric_.find_end_port(guid);
        return port && is_in_scope_[*port] ? port : std::nullopt;
    }

    bool is_unknown_name(const config::Selector& selector) const {
        return std::holds_alternative<config::HostName>(selector) &&
               guids_of(selector, intent_.hosts).empty();
    }

    std::vector<PortIndex> nameless_ports() const {
        std::vector<PortIndex> ports;
        for (const Guid guid : intent_.doubts.nameless) {
            if (const auto port = find(guid)) ports.push_back(*port);
        }
        std::ranges::sort(ports);
        return ports;
    }

    void for_each_selected(const config::Partition& partition, const config::Selector& selector,
                           std::span<const PortIndex> nameless, const auto& visit) const {
        const bool spares_nameless =
            std::holds_alternative<Keyword>(selector) && selector != config::Selector{Keyword::self};
        for_each_port(selector, [&](PortIndex port) {
            if (excepted_from_[port] != partition.pkey &&
                !(spares_nameless && std::ranges::binary_search(nameless, port)))
                visit(port);
        });
    }

    void take_step(const config::Partition& partition, const config::Member& step,
                   std::span<const PortIndex> nameless) {
        const auto set = [&](Grant& grant) {
            revoke(grant, partition.pkey);
            admit(grant, partition, step.membership);
        };
        const auto lower = [&](Grant& grant) {
            if (grant.membership_of(partition.pkey) > step.membership) set(grant);
        };
        for_each_selected(partition, step.ports, nameless,
                          [&](PortIndex port) { set(grants_.ports.edit(port)); });
        // The step may be about any of these, so they keep no more than it would leave them.
        const auto lower_port = [&](PortIndex port) { lower(grants_.ports.edit(port)); };
        for_each_port(guids_of(step.ports, intent_.doubts.namesakes), lower_port);
        if (step.membership != Membership::both && is_unknown_name(step.ports))
            for_each_port(std::span{intent_.doubts.nameless}, lower_port);
        if (std::holds_alternative<Keyword>(step.ports)) std::ranges::for_each(nameless, lower_port);
        if (step.ports == config::Selector{Keyword::all} && partition.except.empty()) {
            set(grants_.stranger);
        } else {
            lower(grants_.stranger);
        }
    }

    void add_claims_on_index0(const config::Partition& partition) {
        const auto claim = [&](PortIndex port) { claim_index0(grants_.ports.edit(port), partition.pkey); };
        for (const config::Selector& selector : partition.index0_members) for_each_port(selector, claim);
        if (!partition.index0) return;
        for (const config::Member& member : partition.mentions()) for_each_port(member.ports, claim);
        if (partition.pkey == default_partition) for_each_port(Keyword::self, claim);
        claim_index0(grants_.stranger, partition.pkey);
    }

    std::vector<PKey> revoke_if_in_two_exclusive(Grant& grant) const {
        std::vector<PKey> partitions;
        for (const PKey key : grant.keys) {
            if (exclusive_.contains(key.base()) && (partitions.empty() || partitions.back() != key.base()))
                partitions.push_back(key.base());
        }
        if (partitions.size() < 2) return {};
        for (const PKey partition : partitions) revoke(grant, partition);
        return partitions;
    }

    void keep_exclusives_apart() {
        for (const PortIndex port : grants_.end_ports) {
            if (fabric_.node_of(port).type != wire::NodeType::host) continue;
            if (std::vector<PKey> both = revoke_if_in_two_exclusive(grants_.ports.edit(port)); !both.empty())
                grants_.in_two_exclusive.emplace(port, std::move(both));
        }
        revoke_if_in_two_exclusive(grants_.stranger);
    }

    void for_each_port(std::span<const Guid> guids, const auto& visit) const {
        for (const Guid guid : guids) {
            if (const auto port = find(guid)) visit(*port);
            if (const auto holder = holders_.find(guid); holder != holders_.end()) visit(holder->second.slot);
        }
    }

    void for_each_port(const config::Selector& selector, const auto& visit) const {
        for_each_port(guids_of(selector, intent_.hosts), visit);
        const auto* keyword = std::get_if<Keyword>(&selector);
        if (keyword == nullptr) return;
        for (const PortIndex port : grants_.end_ports) {
            if (is_selected_by(*keyword, fabric_, port)) visit(port);
        }
        for (const auto& [guid, holder] : holders_) {
            if (is_selected_by(*keyword, fabric_, holder.occupant)) visit(holder.slot);
        }
    }

    const Intent& intent_;
    const Fabric& fabric_;
    std::map<Guid, Holder> holders_;
    fabric::PerPort<bool> is_in_scope_;
    std::set<PKey> exclusive_;
    Paged<PortIndex, PKey> excepted_from_;  // the last partition that made an exception of the port
    Grants grants_;
};

}  // namespace

std::optional<Membership> Grant::membership_of(PKey partition) const {
    const bool full = std::ranges::count(keys, partition.as_full()) > 0;
    const bool limited = std::ranges::count(keys, partition.as_limited()) > 0;
    if (full) return limited ? Membership::both : Membership::full;
    return limited ? std::optional{Membership::limited} : std::nullopt;
}

config::Policy with_default_partition(config::Policy policy) {
    if (std::ranges::count(policy.partitions, default_partition, &config::Partition::pkey) > 0) return policy;
    config::Partition implied = default_partition_of_all(Membership::limited);
    while (std::ranges::any_of(policy.partitions, [&](const auto& other) {
        return other.name.size() == implied.name.size() && to_lower(other.name) == implied.name;
    })) {
        implied.name += "-0x7fff";
    }
    policy.partitions.splice(0, 0, {implied});
    return policy;
}

Grants resolve(const Intent& intent, const Fabric& fabric) {
    return resolve(intent, fabric, all_ports(fabric));
}

Grants resolve(const Intent& intent, const Fabric& fabric, fabric::PortList scope) {
    Resolver resolver{intent, fabric, std::move(scope)};
    const config::Policy policy = partitions_bearing_on(intent, resolver.guids());
    std::vector<const config::Partition*> by_key;
    by_key.reserve(policy.partitions.size());
    for (const config::Partition& partition : policy.partitions) by_key.push_back(&partition);
    std::ranges::sort(by_key, {}, &config::Partition::pkey);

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
