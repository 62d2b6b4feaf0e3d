#include "history/port_set.hpp"

#include <algorithm>
#include <map>

#include <fnmatch.h>

#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/values.hpp"
#include "fabric/names.hpp"

namespace weft::history {
namespace {

bool is_of_kind(const fabric::Node& node, config::Keyword keyword) {
    switch (keyword) {
        case config::Keyword::hosts: return node.type == wire::NodeType::host;
        case config::Keyword::switches: return node.is_switch();
        case config::Keyword::routers: return node.type == wire::NodeType::router;
        default: return keyword == config::Keyword::all;
    }
}

// The name as written, or else in any letter case.
template <class Named>
Result<const Named*> find_named(const std::vector<const Named*>& all, std::string_view name,
                                std::string_view kind) {
    std::vector<std::string_view> names;
    const Named* alike = nullptr;
    const std::string lower = to_lower(name);
    for (const Named* one : all) {
        if (one->name == name) return one;
        if (!alike && to_lower(one->name) == lower) alike = one;
        names.push_back(one->name);
    }
    if (alike) return alike;
    return fail(ErrorCode::not_found, "there is no {} {}; {}", kind, in_quotes(name),
                names.empty() ? "this image has none" : suggest(name, names));
}

}  // namespace

std::vector<fabric::PortIndex> PortSet::in_lid_order(const fabric::Fabric& fabric) const {
    std::vector<fabric::PortIndex> sorted = ports_;
    std::ranges::sort(sorted, {},
                      [&](fabric::PortIndex port) { return std::pair{fabric.lid_of(port), port}; });
    return sorted;
}

void PortSet::add(const fabric::Fabric& fabric, fabric::PortIndex port) {
    if (contains(port) || !fabric[port].is_active()) return;
    is_member_[port.value()] = true;
    ports_.push_back(port);
}

void PortSet::keep_only(const PortSet& others) {
    for (const fabric::PortIndex port : ports_) is_member_[port.value()] = others.contains(port);
    std::erase_if(ports_, [&](fabric::PortIndex port) { return !contains(port); });
}

PortSet PortFinder::find(const config::PortSelection& selection, std::vector<std::string>* unmatched) {
    PortSet set{fabric_};
    std::vector<config::Selector> selectors = selection.selectors;
    std::ranges::sort(selectors);
    selectors.erase(std::ranges::unique(selectors).begin(), selectors.end());
    for (const config::Selector& selector : selectors) {
        const bool found = std::visit([&](const auto& held) { return add(set, held); }, selector);
        if (!found && unmatched) unmatched->push_back(config::to_string(selector));
    }
    for (const std::string& pattern : selection.patterns) {
        if (!add_matching(set, pattern) && unmatched) unmatched->push_back(pattern);
    }
    return set;
}

// A host's first port often has the node's own GUID, and is then taken alone.
bool PortFinder::add(PortSet& set, Guid guid) const {
    const std::optional<fabric::PortIndex> port = fabric_.find_end_port(guid);
    if (port && !fabric_.node_of(*port).is_switch()) {
        set.add(fabric_, *port);
        return true;
    }
    const std::optional<fabric::NodeIndex> node = port ? fabric_[*port].node : fabric_.find_node(guid);
    if (node) add_node(set, *node);
    return node.has_value();
}

bool PortFinder::add(PortSet& set, config::Keyword keyword) const {
    if (const auto own = fabric_.manager_port(); own && keyword == config::Keyword::self)
        set.add(fabric_, *own);
    for (const fabric::NodeIndex node : fabric_.nodes().indices()) {
        if (is_of_kind(fabric_[node], keyword)) add_node(set, node);
    }
    return true;
}

// That very name, or else those that differ from it only by a domain.
std::vector<std::string_view> PortFinder::hosts_called(const std::string& name) {
    const auto from = [&](const std::string& text) {
        return std::ranges::lower_bound(names(), text, {}, &Name::first);
    };
    std::vector<std::string_view> found;
    for (std::size_t end = name.size(); end != std::string::npos && end > 0; end = name.rfind('.', end - 1)) {
        const auto shorter = from(name.substr(0, end));
        if (shorter != names_.end() && shorter->first == name.substr(0, end)) return {shorter->first};
        for (auto longer = from(name + '.');
             longer != names_.end() && fabric::is_short_for(name, longer->first); ++longer) {
            if (found.empty() || found.back() != longer->first) found.push_back(longer->first);
        }
        if (!found.empty()) break;
    }
    return found;
}

Result<> PortFinder::check_unambiguous(const config::PortSelection& selection) {
    for (const config::Selector& selector : selection.selectors) {
        const auto* name = std::get_if<config::HostName>(&selector);
        const std::vector<std::string_view> found =
            name != nullptr ? hosts_called(name->text) : std::vector<std::string_view>{};
        if (found.size() < 2) continue;
        return fail(ErrorCode::ambiguous, "{} could be any of {}; give the whole name", name->text,
                    listed(std::vector<std::string>{found.begin(), found.end()}));
    }
    return {};
}

bool PortFinder::add(PortSet& set, const config::HostName& name) {
    const std::vector<std::string_view> found = hosts_called(name.text);
    if (found.size() != 1) return false;
    for (const Name& one : std::ranges::equal_range(names_, found.front(), {}, &Name::first))
        add_node(set, one.second);
    return true;
}

// By the whole name too, so that "*mlx5_1" is one rail.
bool PortFinder::add_matching(PortSet& set, const std::string& pattern) {
    const auto matches = [&](const std::string& name) {
        return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
    };
    bool found = false;
    for (const auto& [name, node] : names()) {
        if (!matches(name) && !matches(fabric_[node].name())) continue;
        add_node(set, node);
        found = true;
    }
    return found;
}

void PortFinder::add_node(PortSet& set, fabric::NodeIndex node) const {
    for (const fabric::PortIndex port : fabric_.ports_of(node)) set.add(fabric_, port);
}

const std::vector<PortFinder::Name>& PortFinder::names() {
    if (!names_.empty()) return names_;
    for (const fabric::NodeIndex node : fabric_.nodes().indices()) {
        names_.emplace_back(to_lower(host_name_of(fabric_[node], hosts_)), node);
    }
    std::ranges::sort(names_);
    return names_;
}

PortSet all_ports(const fabric::Fabric& fabric) {
    return PortFinder{fabric, {}}.find({.selectors = {config::Keyword::all}});
}

void add_routes_between(PortSet& set, const Image& image, const fabric::HostNames& hosts) {
    if (!image.routes) return;
    const fabric::Fabric& fabric = *image.fabric;
    // A card with no name, or with the factory's, is a machine by itself.
    std::map<std::pair<std::string_view, Guid>, std::size_t> places;
    std::vector<fabric::PortList> machines;
    for (const fabric::PortIndex port : set.ports()) {
        const fabric::Node& node = fabric.node_of(port);
        if (node.is_switch()) continue;
        const std::string_view name = host_name_of(node, hosts);
        const bool is_named =
            !name.empty() && fabric::is_device_name(fabric::ShownName::of(node.name()).device);
        const auto [place, is_new] =
            places.try_emplace({name, is_named ? Guid{} : node.guid}, machines.size());
        if (is_new) machines.emplace_back();
        machines[place->second].push_back(port);
    }
    for (const fabric::PortIndex port : trunks_between(*image.routes, fabric, machines))
        set.add(fabric, port);
}

std::vector<const config::PortGroup*> all_groups(const Criteria& criteria) {
    std::vector<const config::PortGroup*> groups;
    for (const auto* list : {&config::built_in_groups(), &criteria.groups}) {
        for (const config::PortGroup& group : *list) groups.push_back(&group);
    }
    return groups;
}

Result<const config::PortGroup*> find_group(const Criteria& criteria, std::string_view name) {
    if (const config::PortGroup* built_in = config::find_built_in_group(name)) return built_in;
    return find_named(all_groups(criteria), name, "group");
}

std::span<const fabric::VirtualFabric> virtual_fabrics_of(const Image& image) {
    if (!image.virtual_fabrics) return {};
    return *image.virtual_fabrics;
}

Result<const fabric::VirtualFabric*> find_virtual_fabric(const Image& image, std::string_view name) {
    std::vector<const fabric::VirtualFabric*> tenants;
    for (const fabric::VirtualFabric& tenant : virtual_fabrics_of(image)) tenants.push_back(&tenant);
    return find_named(tenants, name, "virtual fabric");
}

bool is_in(const Image& image, const fabric::VirtualFabric& tenant, fabric::PortIndex port) {
    const fabric::Fabric& fabric = *image.fabric;
    const auto holds_key = [&](fabric::PortIndex end) {
        return image.keys && (*image.keys)[end].key_for(tenant.pkey).has_value();
    };
    if (fabric[port].is_end_port()) return holds_key(port);
    const std::optional<fabric::PortIndex> peer = fabric[port].peer;
    return peer && (!fabric[*peer].is_end_port() || holds_key(*peer));
}

PortSet ports_of(const Image& image, const fabric::VirtualFabric& tenant) {
    PortSet set{*image.fabric};
    set.share = share_of(image, tenant);
    for (const fabric::PortIndex port : image.fabric->ports().indices()) {
        if (is_in(image, tenant, port)) set.add(*image.fabric, port);
    }
    return set;
}

Share share_of(const Image& image, const fabric::VirtualFabric& tenant) {
    using enum Share::OfSharedLinks;
    const std::span<const fabric::VirtualFabric> all = virtual_fabrics_of(image);
    if (all.size() == 1 && image.former_levels == 0) return {tenant.service_level, everything, tenant.pkey};
    const auto on_level =
        std::ranges::count(all, tenant.service_level, &fabric::VirtualFabric::service_level);
    const bool had_others = (image.former_levels >> (tenant.service_level % 16) & 1U) != 0;
    return {tenant.service_level, on_level == 1 && !had_others ? its_level : nothing, tenant.pkey};
}

Sharing sharing_at(const Image& image, const fabric::VirtualFabric& tenant, fabric::PortIndex port) {
    Sharing sharing;
    for (const fabric::VirtualFabric& other : virtual_fabrics_of(image)) {
        if (other.pkey == tenant.pkey || !is_in(image, other, port)) continue;
        if (other.service_level == tenant.service_level) sharing.level.push_back(other.name);
        if (image.lane_of(port, other.service_level) == image.lane_of(port, tenant.service_level)) {
            sharing.lane.push_back(other.name);
        }
    }
    return sharing;
}

}  // namespace weft::history
