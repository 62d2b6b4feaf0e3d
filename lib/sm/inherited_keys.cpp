#include "sm/inherited_keys.hpp"

#include <algorithm>
#include <utility>

#include "partition/key_plan.hpp"

namespace weft::sm {
namespace {

using fabric::PKeyTable;

// The keys that a port can use: those of its own table that its guard lets through.
std::optional<PKeyTable> keys_in_effect(const Device& device, PortNumber number,
                                        std::optional<PKeyTable> filter) {
    // A port that has just come up may have forgotten its table, and a guard may never have been given one.
    const bool has_run = device.is_switch() || device[number].is_active();
    if (filter == PKeyTable::default_only()) filter.reset();
    if (!has_run || !device.knows_keys_of(number) || device.pkey_capacity_of(number) == 0) return filter;

    const PKeyTable own = device.keys_of(number);
    std::vector<PKey> keys;
    std::ranges::copy_if(own.entries(), std::back_inserter(keys),
                         [&](PKey key) { return !filter || filter->key_for(key); });
    return PKeyTable{std::move(keys)};
}

// Whom the port and its switch name as their manager. A host's owner can write what the host says.
std::vector<Lid> last_managers_of(const Inventory& inventory, PortId id) {
    const PortRecord& port = inventory[id];
    const bool has_switch = port.far.peer && inventory[port.far.peer->node].is_switch();
    std::vector<Lid> managers;
    const auto ask = [&](const PortRecord& witness) {
        if (witness.info && is_unicast(witness.info->sm_lid)) managers.push_back(witness.info->sm_lid);
    };
    if (has_switch) ask(inventory[PortId{port.far.peer->node, PortNumber{0}}]);
    if (!has_switch || port.is_active()) ask(port);
    return managers;
}

}  // namespace

InheritedKeys KeyInheritance::take(const Inventory& inventory, const fabric::Fabric& fabric, Lid own_lid,
                                   const std::function<bool(Lid)>& knows_policy_of) {
    InheritedKeys inherited;
    std::set<Guid> looked_at;
    const bool doubts_all_own = std::exchange(followed_unknown_policy_, false);
    for (const fabric::PortIndex port : fabric.end_ports()) {
        const Guid guid = fabric[port].guid;
        const PortId id = fabric.id_of(port);
        const Device& device = inventory[id.node];
        const bool is_own_in_doubt = cleared_own_ports_ && cleared_own_ports_->insert(guid).second;
        const auto is_known = [&](Lid manager) {
            return manager == own_lid ? !is_own_in_doubt && !doubts_all_own : knows_policy_of(manager);
        };
        const std::vector<Lid> managers = last_managers_of(inventory, id);
        const bool needs_a_look = !std::ranges::all_of(managers, is_known) && !looked_at_.contains(guid);
        if (auto keys =
                needs_a_look ? keys_in_effect(device, id.number, filter_of(inventory, id)) : std::nullopt)
            inherited[guid] = *std::move(keys);
        // What this manager grants it from now on is its own doing.
        if (std::cmp_less(std::ranges::count(managers, own_lid), managers.size()) &&
            (!needs_a_look || device.knows_keys_of(id.number)))
            looked_at.insert(guid);
    }
    looked_at_ = std::move(looked_at);
    note_guards_of_strangers(inventory, fabric);
    return inherited;
}

void KeyInheritance::start_afresh() {
    looked_at_.clear();
    filters_as_found_.clear();
}

std::optional<PKeyTable> KeyInheritance::filter_of(const Inventory& inventory, PortId end_port) const {
    const std::optional<PortId> guard = inventory[end_port].far.peer;
    if (inventory[end_port.node].is_switch() || !guard) return std::nullopt;
    const auto as_found = filters_as_found_.find(*guard);
    if (as_found != filters_as_found_.end() && inventory[*guard].is_active()) return as_found->second;
    const Device& device = inventory[guard->node];
    if (!device.is_switch() || device.pkey_capacity_of(guard->number) == 0 ||
        !device.knows_keys_of(guard->number))
        return std::nullopt;
    return device.keys_of(guard->number);
}

// Only while the link stays Active: after that, another machine may be on it.
void KeyInheritance::note_guards_of_strangers(const Inventory& inventory, const fabric::Fabric& fabric) {
    std::map<PortId, PKeyTable> earlier = std::exchange(filters_as_found_, {});
    for (const fabric::PortIndex port : fabric.ports().indices()) {
        if (fabric[port].peer || !fabric[port].is_active() || !partition::is_guard(fabric, port)) continue;
        const PortId id = fabric.id_of(port);
        if (earlier.contains(id)) {
            filters_as_found_.insert(earlier.extract(id));
        } else if (inventory[id.node].knows_keys_of(id.number)) {
            filters_as_found_.emplace(id, inventory[id.node].keys_of(id.number));
        }
    }
}

}  // namespace weft::sm
