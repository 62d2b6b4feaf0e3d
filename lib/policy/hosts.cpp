#include "policy/hosts.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::policy {
namespace {

using fabric::ShownName;
using partition::HostDirectory;

// The ports under every name that agrees with this one.
std::vector<Guid> ports_under(std::string_view name, const HostDirectory& directory) {
    std::vector<Guid> ports;
    const auto add = [&](const auto& entry) {
        ports.insert(ports.end(), entry.second.begin(), entry.second.end());
    };
    for (std::size_t end = 0; end != std::string_view::npos;) {
        end = name.find('.', end + 1);
        if (const auto found = directory.find(name.substr(0, end)); found != directory.end()) add(*found);
    }
    for (auto longer = directory.lower_bound(std::string{name} + '.');
         longer != directory.end() && fabric::is_short_for(name, longer->first); ++longer)
        add(*longer);
    std::ranges::sort(ports);
    ports.erase(std::ranges::unique(ports).begin(), ports.end());
    return ports;
}

}  // namespace

std::set<Guid> guids_in(const config::Policy& policy) {
    std::set<Guid> guids;
    for (const config::Partition& partition : policy.partitions) {
        for (const config::Selector& selector : partition.selectors()) {
            if (const auto* guid = std::get_if<Guid>(&selector)) guids.insert(*guid);
        }
    }
    return guids;
}

std::set<std::string> host_names_in(const config::Policy& policy) {
    std::set<std::string> names;
    for (const config::Partition& partition : policy.partitions) {
        for (config::Selector& selector : partition.selectors()) {
            if (auto* name = std::get_if<config::HostName>(&selector)) names.insert(std::move(name->text));
        }
    }
    return names;
}

Hosts::Hosts(const fabric::Fabric& fabric, CardsPtr cards, const config::NodeNames& given_names,
             const config::Policy& policy)
    : cards_(std::move(cards)),
      has_map_(!given_names.empty()),
      taken_cables_(policy::taken_cables(fabric, *cards_)) {
    add_mapped_hosts(fabric, given_names);
    add_other_hosts();
    rival_domains_ = rival_domains_in(policy);
    for (const auto& [name, ports] : rival_domains_) directory_[name] = {};
    for (const fabric::PortIndex port : fabric.end_ports()) add_running_port(fabric, port);
    find_involved_cards();
}

void Hosts::add_mapped_hosts(const fabric::Fabric& fabric, const config::NodeNames& given_names) {
    if (!has_map_) return;
    std::map<Guid, std::set<Guid>> ports_by_node;
    for (const auto& [port, card] : *cards_) ports_by_node[card.node].insert(port);
    for (const fabric::PortIndex port : fabric.end_ports()) {
        // A tenant can give its card any node GUID.
        const Card known = card(fabric[port].guid);
        if (known.pin == Pin::none || known.node == Guid{})
            ports_by_node[fabric.node_of(port).guid].insert(known.port);
    }
    for (const auto& [node, given] : given_names) {
        const std::string name = ShownName::of(given).host;
        if (name.empty()) continue;
        Host& host = hosts_[name];
        host.name = name;
        host.is_mapped = true;
        for (const Guid port : ports_by_node[node]) {
            host.ports.push_back(port);
            names_[port] = name;
        }
        // The map may give a port's GUID by mistake, and an exception must still find that port.
        if (ports_by_node[node].empty() && cards_->contains(node)) claims_[name].push_back(node);
    }
    for (const auto& [name, host] : hosts_) directory_[name] = host.ports;
}

void Hosts::add_other_hosts() {
    const HostDirectory mapped = directory_;
    const auto add_alias = [this](const std::string& alias, const std::string& host) {
        if (!host_by_alias_.contains(alias)) host_by_alias_[alias] = host;
    };
    for (const auto& [port, card] : *cards_) {
        if (!card.claim.empty()) claims_[card.claim].push_back(port);
        if (card.host.empty() || mapped.contains(card.host)) continue;
        Host& host = hosts_[card.host];
        host.name = card.host;
        host.ports.push_back(port);
        for (const std::string& alias : card.aliases) add_alias(alias, card.host);
        if (card.pin == Pin::by_name && card.node != Guid{}) names_by_node_[card.node] = card.host;
    }
    // No host that names itself can make the short form of a mapped name ambiguous.
    for (const auto& [name, ports] : mapped) {
        const std::string first_label = name.substr(0, name.find('.'));
        if (partition::hosts_called(first_label, mapped).size() == 1) add_alias(first_label, name);
    }
    host_by_alias_.erase_if([&](const auto& alias) { return hosts_.contains(alias.first); });
    for (const auto& [name, host] : hosts_) directory_[name] = host.ports;
    for (const auto& [alias, name] : host_by_alias_) directory_[alias] = hosts_.at(name).ports;
}

// A host that shows "n02" is neither of "n02.lab" and "n02.prod" if the policy has both.
HostDirectory Hosts::rival_domains_in(const config::Policy& policy) const {
    std::map<const Host*, std::vector<std::string>> by_host;
    for (const std::string& name : host_names_in(policy)) {
        const Host* host = directory_.contains(name) ? nullptr : find(name);
        if (host != nullptr) by_host[host].push_back(name);
    }
    HostDirectory rivals;
    for (const auto& [host, names] : by_host) {
        if (std::ranges::all_of(
                names, [&, &all = names](const auto& one) { return fabric::names_agree(one, all.back()); }))
            continue;
        for (const std::string& name : names) rivals[name] = host->ports;
    }
    return rivals;
}

bool Hosts::are_also_those_of(const config::Policy& policy) const {
    return rival_domains_.empty() && rival_domains_in(policy).empty();
}

void Hosts::add_running_port(const fabric::Fabric& fabric, fabric::PortIndex port) {
    const fabric::Node& node = fabric.node_of(port);
    const Card known = card(fabric[port].guid);
    const ShownName shown = ShownName::of(node);
    // Nearly every card shows its host's name, which then needs no look-up.
    const bool shows_own_name = shown.host == known.host && !has_map_;
    const bool is_claimant = !shown.host.empty() && !shows_own_name && !is_part_of(known.port, shown.host);
    if (is_claimant) claims_[shown.host].push_back(known.port);
    if (names_.contains(known.port) || known.pin == Pin::by_name) return;

    const Host* owner = is_claimant ? find(shown.host) : nullptr;
    const bool is_owned =
        owner != nullptr && std::ranges::any_of(owner->ports, [&](Guid other) {
            return fabric.find_end_port(other) && (owner->is_mapped || card(other).pin != Pin::none);
        });
    if (is_owned) names_by_node_[node.guid] = "";
    // A name that came too late to grant anything still tells people which host this is.
    const bool came_late = known.pin != Pin::none || taken_cables_.contains(known.port);
    if (is_claimant && came_late && !is_owned && (node.is_switch() || fabric::is_device_name(shown.device)))
        names_[known.port] = shown.host;
    if (node.type == wire::NodeType::host && name_of(known.port).empty()) nameless_.push_back(known.port);
}

bool Hosts::is_part_of(Guid port, std::string_view name) const {
    const Host* host = find(name);
    if (host != nullptr) return std::ranges::count(host->ports, port) > 0;
    return !card(port).host.empty() && fabric::names_agree(card(port).host, name);
}

bool Hosts::is_claimed(std::string_view name) const {
    return !claims_.empty() && !ports_under(name, claims_).empty();
}

Card Hosts::card(Guid port) const {
    const auto found = cards_->find(port);
    return found != cards_->end() ? found->second : Card{port};
}

const Host* Hosts::find(std::string_view name) const {
    const auto found = partition::hosts_called(name, directory_);
    if (found.size() != 1) return nullptr;
    const auto alias = host_by_alias_.find(found.front()->first);
    const auto host = hosts_.find(alias != host_by_alias_.end() ? alias->second : found.front()->first);
    return host != hosts_.end() ? &host->second : nullptr;
}

Result<> Hosts::check_unambiguous(std::string_view name) const {
    constexpr std::size_t most_choices = 8;
    std::vector<std::string> choices;
    if (const auto rival = rival_domains_.find(name); rival != rival_domains_.end()) {
        for (const auto& [other, ports] : rival_domains_) {
            if (ports == rival->second) choices.push_back(other);
        }
        return fail(ErrorCode::ambiguous,
                    "{} could be any of {}; run `weftctl partition pin` with one of those",
                    name_of(rival->second.front()), listed(choices, most_choices));
    }
    for (const auto& entry : partition::hosts_called(name, directory_)) choices.push_back(entry->first);
    if (choices.size() < 2) return {};
    return fail(ErrorCode::ambiguous, "{} could be any of {}; give the whole name", name,
                listed(choices, most_choices));
}

std::span<const Guid> Hosts::ports_of_unclear_domain(std::string_view name) const {
    const auto found = rival_domains_.find(name);
    return found != rival_domains_.end() ? found->second : std::span<const Guid>{};
}

std::vector<Guid> Hosts::claimants(std::string_view name) const {
    std::vector<Guid> ports = ports_under(name, claims_);
    if (const Host* host = find(name))
        std::erase_if(ports, [&](Guid port) { return std::ranges::count(host->ports, port) > 0; });
    return ports;
}

std::vector<Guid> Hosts::strays(std::string_view name) const {
    std::vector<Guid> ports = claimants(name);
    std::erase_if(ports, [&](Guid port) {
        const Host* own = name_of(port).empty() ? nullptr : find(name_of(port));
        return own != nullptr && std::ranges::count(own->ports, port) > 0 &&
               (own->is_mapped || card(port).pin == Pin::by_name);
    });
    return ports;
}

std::vector<Guid> Hosts::ports_called(std::string_view name) const {
    const Host* host = find(name);
    std::vector<Guid> ports = host != nullptr ? host->ports : std::vector<Guid>{};
    std::ranges::copy(strays(name), std::back_inserter(ports));
    return ports.empty() ? claimants(name) : ports;
}

std::string_view Hosts::name_of(Guid port) const {
    if (const auto found = names_.find(port); found != names_.end()) return found->second;
    const auto found = cards_->find(port);
    if (found == cards_->end()) return {};
    const Card& known = found->second;
    const bool is_name = known.pin == Pin::by_name || known.is_switch || fabric::is_device_name(known.device);
    return is_name ? std::string_view{known.host} : std::string_view{};
}

std::string Hosts::label_of(Guid port) const {
    const Card known = card(port);
    if (name_of(port).empty()) return to_string(port);
    const bool has_device = !known.is_switch && !known.device.empty() && fabric::is_device_name(known.device);
    return fmt::format("{} {}", name_of(port), has_device ? known.device : to_string(port));
}

std::set<Guid> Hosts::mapped_ports() const {
    std::set<Guid> ports;
    for (const auto& [name, host] : hosts_) {
        if (host.is_mapped) ports.insert(host.ports.begin(), host.ports.end());
    }
    return ports;
}

partition::Doubts Hosts::doubts(const config::Policy& policy) const {
    partition::Doubts doubts{.nameless = nameless_, .on_cable_of = taken_cables_};
    const auto add = [&](const config::Selector& selector) {
        const auto* name = std::get_if<config::HostName>(&selector);
        if (name == nullptr || doubts.namesakes.contains(name->text)) return;
        std::vector<Guid>& ports = doubts.namesakes[name->text] = ports_under(name->text, claims_);
        // Only a whole name that has its host cannot mean another.
        if (name->text.find('.') == std::string::npos || find(name->text) == nullptr)
            std::ranges::copy(ports_under(name->text, directory_), std::back_inserter(ports));
    };
    for (const config::Partition& partition : policy.partitions) {
        std::ranges::for_each(partition.except, add);
        for (const config::Member& step : partition.in_order) add(step.ports);
    }
    return doubts;
}

}  // namespace weft::policy
