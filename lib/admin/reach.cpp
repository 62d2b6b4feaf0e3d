#include "admin/reach.hpp"

#include "admin/host_list.hpp"
#include "config/partition_lookup.hpp"
#include "fabric/names.hpp"
#include "partition/adoption.hpp"

namespace weft::admin {

std::vector<api::Reach> describe_reach(fabric::Snapshot snapshot, const sm::Verification& found,
                                       const policy::PolicyInForce& policy) {
    const fabric::Fabric& fabric = *snapshot.fabric;
    fabric::PKeyTables keys = *snapshot.keys;
    for (const sm::Drift& drift : found.drift) {
        if (const auto port = fabric.find_port(drift.id)) keys.set(*port, drift.found);
    }
    snapshot.keys = std::make_shared<const fabric::PKeyTables>(std::move(keys));
    // A switch port that had drifted in its settings may not have been enforcing.
    std::set<fabric::PortId> in_doubt;
    for (const sm::Drift& drift : found.drift) {
        if (drift.settings_differ) in_doubt.insert(drift.id);
    }

    std::vector<fabric::PortIndex> ports;
    std::map<std::string_view, std::size_t> ports_by_host;
    for (const fabric::PortIndex port : fabric.end_ports()) {
        if (fabric.node_of(port).is_switch() || !fabric[port].is_active()) continue;
        ports.push_back(port);
        ++ports_by_host[policy.hosts->name_of(fabric[port].guid)];
    }
    struct Members {
        HostList full;
        HostList limited;
    };
    std::map<PKey, Members> by_key;
    for (const fabric::PortIndex port : ports) {
        const std::string_view host = policy.hosts->name_of(fabric[port].guid);
        const bool is_unenforced = fabric[port].peer && in_doubt.contains(fabric.id_of(*fabric[port].peer));
        const fabric::PKeyTable usable =
            is_unenforced ? (*snapshot.keys)[port] : partition::usable_keys(snapshot, port);
        for (const PKey key : std::set<PKey>{usable.entries().begin(), usable.entries().end()}) {
            if (!key.is_valid() || usable.key_for(key) != key) continue;
            Members& members = by_key[key.base()];
            (key.is_full() ? members.full : members.limited)
                .add(
                    {fabric[port].guid, port_label(fabric, port), std::string{host}, ports_by_host.at(host)});
        }
    }
    return api::list_of(by_key, [&](const auto& entry) {
        const config::Partition* known = partition_with_key(policy.intent.policy, entry.first);
        return api::Reach{api::if_any(known, &config::Partition::name), entry.first,
                          entry.second.full.describe(), entry.second.limited.describe()};
    });
}

}  // namespace weft::admin
