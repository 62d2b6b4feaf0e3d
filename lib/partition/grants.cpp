#include "partition/grants.hpp"

#include <algorithm>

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
    return port == fabric.manager_port();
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

class Resolver {
public:
    Resolver(const HostDirectory& hosts, const Fabric& fabric) : hosts_(hosts), fabric_(fabric) {
        grants_.ports.resize(fabric.ports().size());
    }

    void add(const config::Partition& partition) {
        for (const config::Member& member : partition.members) {
            std::visit([&](const auto& selector) { add(partition, selector, member.membership); },
                       member.ports);
        }
        if (partition.pkey == default_partition) add(partition, Keyword::self, Membership::full);
    }

    Grants take() && { return std::move(grants_); }

private:
    void add(const config::Partition& partition, Guid guid, Membership membership) {
        if (const auto port = fabric_.find_end_port(guid)) admit(grants_.ports[*port], partition, membership);
    }

    void add(const config::Partition& partition, const config::HostName& name, Membership membership) {
        const auto found = hosts_.find(name.text);
        if (found == hosts_.end()) return;
        for (const Guid guid : found->second) add(partition, guid, membership);
    }

    void add(const config::Partition& partition, Keyword keyword, Membership membership) {
        for (const PortIndex port : fabric_.end_ports()) {
            if (is_selected_by(keyword, fabric_, port)) admit(grants_.ports[port], partition, membership);
        }
        if (keyword == Keyword::all) admit(grants_.stranger, partition, membership);
    }

    const HostDirectory& hosts_;
    const Fabric& fabric_;
    Grants grants_;
};

}  // namespace

Grants resolve(const Intent& intent, const Fabric& fabric) {
    std::vector<const config::Partition*> by_key;
    for (const config::Partition& partition : intent.policy.partitions) by_key.push_back(&partition);
    std::ranges::sort(by_key, {}, &config::Partition::pkey);

    Resolver resolver{intent.hosts, fabric};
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
