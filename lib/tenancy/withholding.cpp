#include "tenancy/withholding.hpp"

#include <algorithm>

#include "fabric/names.hpp"

namespace weft::tenancy {
namespace {

// Such a membership moves with the mastership.
bool is_granted_to_managers(const config::Policy& policy, PKey key) {
    if (key.base() == default_partition) return true;
    const auto found = std::ranges::find(policy.partitions, key.base(), &config::Partition::pkey);
    return found != policy.partitions.end() &&
           std::ranges::count(found->mentions(), config::Selector{config::Keyword::self},
                              &config::Member::ports) > 0;
}

// Another manager may have given a running port its key, and taken it away, while this one was down.
fabric::PKeyTable earlier_keys(const fabric::Fabric& fabric, fabric::PortIndex port,
                               const partition::KeyPasts& pasts,
                               const std::optional<partition::Grants>& handed_down) {
    std::vector<PKey> keys;
    if (const auto past = pasts.find(fabric[port].guid); past != pasts.end())
        std::ranges::copy(past->second.entries(), std::back_inserter(keys));
    if (handed_down && fabric[port].is_active())
        std::ranges::copy(handed_down->ports[port].keys, std::back_inserter(keys));
    return fabric::PKeyTable{std::move(keys)};
}

}  // namespace

Withhold find_lost_memberships(const partition::Intent& intent, const fabric::Fabric& fabric,
                               const Inheritance& inheritance) {
    const partition::Grants grants = partition::resolve(intent, fabric);
    std::optional<partition::Grants> handed_down;
    if (inheritance.handed_down != nullptr)
        handed_down = partition::resolve(*inheritance.handed_down, fabric);
    Withhold lost;
    for (const auto& [guid, keys] : inheritance.held) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
        if (!port) continue;
        const fabric::PKeyTable earlier = earlier_keys(fabric, *port, inheritance.pasts, handed_down);
        const bool is_manager = port == fabric.manager_port() || fabric[*port].is_listed_manager;
        std::optional<PKey> last_partition;
        for (const PKey granted : grants.ports[*port].keys) {
            const std::optional<PKey> has = keys.key_for(granted);
            const bool was_full = earlier.index_of(granted.as_full()).has_value();
            const bool is_lost =
                has ? granted.is_full() && was_full && !has->is_full() : granted.base() != default_partition;
            if (std::exchange(last_partition, granted.base()) == granted.base() || !is_lost ||
                !earlier.key_for(granted) || (is_manager && is_granted_to_managers(intent.policy, granted)))
                continue;
            lost.memberships.push_back({guid, port_label(fabric, *port), granted.base(), has.has_value()});
        }
    }
    return lost;
}

}  // namespace weft::tenancy
