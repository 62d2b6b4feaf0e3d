#include "sm/discover/vendor_survey.hpp"

#include <ranges>

#include "fabric/changes.hpp"
#include "wire/vendor.hpp"

namespace weft::sm {
namespace {

constexpr Duration rest_after_a_sweep = 2s;  // hosts that have just come up have more urgent business
constexpr Duration longest_wait_for_a_plan = 10s;
constexpr std::size_t nodes_at_once = 256;
constexpr std::size_t samples_of_a_kind = 4;

}  // namespace

void VendorSurvey::follow(const Inventory& inventory, std::shared_ptr<const fabric::Fabric> fabric) {
    const auto delta = followed_ ? delta_between(*followed_, *fabric) : std::nullopt;
    std::set<Guid> changed;
    for (const fabric::PortIndex port : delta ? delta->ports : all_ports(*fabric))
        changed.insert(fabric->node_of(port).guid);
    if (!delta) std::ranges::copy(std::views::keys(has_answered_), std::inserter(changed, changed.end()));
    followed_ = std::move(fabric);

    for (const Guid guid : changed) {
        if (inventory.find(guid) == nullptr) {
            has_answered_.erase(guid);
            silent_.erase(guid);
            for (auto& [feature, nodes] : features_) nodes.erase(guid);
            continue;
        }
        const Device& device = inventory[guid];
        if (device.info.vendor_id != wire::MellanoxPortInfo::vendor || has_answered_.contains(guid)) continue;
        const auto cabled = std::ranges::find_if(
            device.ports, [](const PortRecord& port) { return port.far.peer.has_value(); });
        if (cabled == device.ports.end()) continue;
        const PortNumber port{cabled - device.ports.begin()};
        const std::optional<mad::Target> target = inventory.target_of({guid, port});
        if (!target) continue;
        has_answered_[guid] = false;
        waiting_.push_back({guid, target->route, target->gate, device.info.device_id, device.info.port_count,
                            device.is_switch(), port,
                            device.capabilities_of(port).has(wire::Capability::hierarchy_info)});
    }
    if (!waiting_.empty() && !std::exchange(is_asking_, true)) asking_.spawn(ask_all());
}

void VendorSurvey::forget_answers() {
    followed_.reset();
    std::erase_if(has_answered_, [](const auto& entry) { return entry.second; });
}

Task<> VendorSurvey::finish() {
    hurry_.notify_all();
    const TimePoint deadline = loop_.now() + longest_wait_for_a_plan;
    while (!is_complete() && loop_.now() < deadline) co_await done_.wait_until(deadline);
}

Task<> VendorSurvey::ask_all() {
    co_await hurry_.wait_until(loop_.now() + rest_after_a_sweep);
    while (!waiting_.empty()) {
        const std::deque<Node> nodes = std::exchange(waiting_, {});
        const auto step = [this](const Node& node) { return ask(node); };
        co_await for_each_concurrently(nodes, nodes_at_once, step);
    }
    is_asking_ = false;
    done_.notify_all();
}

// Any error reads as all zeros: no capability, and nothing turned on.
template <class Attribute>
Task<Attribute> VendorSurvey::get(const Node& node, std::uint32_t modifier) {
    const wire::Mad request = wire::unrouted_smp(wire::Method::get, Attribute::id, modifier);
    // With no M_Key: the route may lead to another node by now.
    const mad::Target target{node.route, node.gate};
    const Result<wire::Mad> answer = co_await smp_.exchange(request, target, mad::Patience::lenient);
    if (!answer && answer.error().code == ErrorCode::timeout) silent_.insert(node.guid);
    if (!answer) co_return Attribute{};
    has_answered_[node.guid] = true;
    std::vector<VendorAnswer>& samples = samples_[{Attribute::id, node.device_id}];
    if (samples.size() < samples_of_a_kind) samples.push_back({node.guid, node.device_id, *answer});
    co_return answer->payload<Attribute>();
}

// No public source says which port shows it: the switch's own, or the last, which leads to the aggregation
// node.
Task<bool> VendorSurvey::has_sharp_on(const Node& node) {
    for (const std::uint32_t port : {std::uint32_t{0}, std::uint32_t{node.port_count}}) {
        const auto info = co_await get<wire::MellanoxPortInfo>(node, port);
        if (info.has_sharp_on) co_return true;
    }
    co_return false;
}

Task<> VendorSurvey::ask(Node node) {
    using enum wire::VendorCapability;
    const bool is_switch = node.is_switch;
    silent_.erase(node.guid);
    const auto capabilities =
        co_await get<wire::VendorCapabilities>(node, wire::VendorCapabilities::modifier);
    std::set<VendorFeature> found;
    if (is_switch && (capabilities.has(adaptive_routing) || capabilities.has(adaptive_routing_revision1))) {
        const auto info = co_await get<wire::AdaptiveRoutingInfo>(node, 0);
        if (info.is_on || info.has_fast_recovery_on) found.insert(VendorFeature::adaptive_routing);
    }
    if (!is_switch && capabilities.has(virtualization)) {
        const auto info = co_await get<wire::VirtualizationInfo>(node, 0);
        if (info.is_on && info.highest_index > 0) found.insert(VendorFeature::virtual_ports);
    }
    if (is_switch && capabilities.has(aggregation_node) && capabilities.has(extended_port_info)) {
        const bool is_on = co_await has_sharp_on(node);
        if (is_on) found.insert(VendorFeature::sharp);
    }
    if (node.has_hierarchy_info || capabilities.has(plane_filter)) {
        const auto info = co_await get<wire::HierarchyInfo>(node, node.port.value());
        if (info.has_planes()) found.insert(VendorFeature::planes);
    }
    for (auto& [feature, nodes] : features_) nodes.erase(node.guid);
    for (const VendorFeature feature : found) features_[feature].insert(node.guid);
}

std::vector<VendorAnswer> VendorSurvey::samples() const {
    std::vector<VendorAnswer> all;
    for (const auto& [kind, answers] : samples_) all.insert(all.end(), answers.begin(), answers.end());
    return all;
}

}  // namespace weft::sm
