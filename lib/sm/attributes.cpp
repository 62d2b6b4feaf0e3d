#include "sm/attributes.hpp"

#include <algorithm>
#include <map>
#include <span>

namespace weft::sm {
namespace {

using SharedArbitration = std::shared_ptr<const wire::VlArbBlock>;
using SharedAttributes = std::shared_ptr<const fabric::NodeAttributes>;

// A fabric has only a few different blocks, so each is worked out once.
class ArbitrationBlocks {
public:
    SharedArbitration of(const PortRecord& port) {
        if (!port.info || !port.lanes->shares || !port.lanes->other_blocks_are_empty) return nullptr;
        const std::size_t capacity = capacity_of(*port.info, wire::VlArbBlock::Part::low_first);
        if (capacity == 0) return nullptr;
        SharedArbitration& block = blocks_[{*port.lanes->shares, capacity}];
        if (!block) {
            block =
                std::make_shared<const wire::VlArbBlock>(partition::arbitrate(*port.lanes->shares, capacity));
        }
        return block;
    }

private:
    std::map<std::pair<partition::LaneShares, std::size_t>, SharedArbitration> blocks_;
};

// M_Keys go no further than the inventory.
std::optional<wire::PortInfo> without_m_key(std::optional<wire::PortInfo> info) {
    if (info) info->m_key = 0;
    return info;
}

bool still_shows(const Device& device, const fabric::NodeAttributes& node, ArbitrationBlocks& blocks) {
    const auto is_same = [&](const PortRecord& record, const fabric::PortAttributes& port) {
        const SharedArbitration block = blocks.of(record);
        return (record.info == port.info || without_m_key(record.info) == port.info) &&
               (block && port.arbitration ? *block == *port.arbitration : block == port.arbitration);
    };
    return device.info == node.info && device.raw_description == node.description &&
           device.switch_info == node.switch_info && std::ranges::equal(device.ports, node.ports, is_same);
}

SharedAttributes attributes_of_device(const Device& device, ArbitrationBlocks& blocks) {
    fabric::NodeAttributes node{
        .info = device.info, .description = device.raw_description, .switch_info = device.switch_info};
    node.ports.reserve(device.ports.size());
    for (const PortRecord& port : device.ports)
        node.ports.push_back({without_m_key(port.info), blocks.of(port)});
    return std::make_shared<const fabric::NodeAttributes>(std::move(node));
}

}  // namespace

fabric::Attributes attributes_of(const fabric::Fabric& fabric, const Inventory& inventory,
                                 const std::set<Guid>& edited, const fabric::Snapshot& previous) {
    // A fabric that has been renumbered may be smaller, and has only edited nodes.
    fabric::Attributes attributes;
    if (previous.attributes->size() <= fabric.nodes().size()) attributes = *previous.attributes;
    attributes.grow(fabric.nodes().size());

    ArbitrationBlocks blocks;
    for (const Guid guid : edited) {
        const std::optional<fabric::NodeIndex> slot = fabric.slot_of(guid);
        const Device* device = inventory.find(guid);
        const std::optional<fabric::NodeIndex> old_slot = previous.fabric->find_node(guid);
        SharedAttributes node = old_slot && device != nullptr ? (*previous.attributes)[*old_slot] : nullptr;
        if (device != nullptr && !(node && still_shows(*device, *node, blocks)))
            node = attributes_of_device(*device, blocks);
        if (slot) attributes.set(*slot, std::move(node));
    }
    return attributes;
}

std::shared_ptr<const fabric::Attributes> with_switch_info(
    std::shared_ptr<const fabric::Attributes> attributes, const fabric::Fabric& fabric,
    const Inventory& inventory) {
    std::shared_ptr<fabric::Attributes> changed;
    for (const fabric::NodeIndex node : fabric.switches()) {
        const std::optional<wire::SwitchInfo>& info = inventory[fabric[node].guid].switch_info;
        if (info == (*attributes)[node]->switch_info) continue;
        auto renewed = std::make_shared<fabric::NodeAttributes>(*(*attributes)[node]);
        renewed->switch_info = info;
        if (!changed) changed = std::make_shared<fabric::Attributes>(*attributes);
        changed->set(node, std::move(renewed));
    }
    return changed ? std::move(changed) : std::move(attributes);
}

}  // namespace weft::sm
