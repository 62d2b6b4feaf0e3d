#include "policy/job_rails.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "policy/diff.hpp"

namespace weft::policy {
namespace {

struct RailCard {
    Guid port;
    std::string device;
    bool is_present = false;
};
using RailCards = std::vector<RailCard>;  // of one host

// By device name. A card that has been replaced is left out.
RailCards rail_cards_of(std::span<const Guid> ports, const Hosts& hosts, const fabric::Fabric& fabric) {
    RailCards cards;
    for (const Guid port : ports)
        cards.push_back({port, hosts.card(port).device, fabric.find_end_port(port).has_value()});
    const auto has_successor = [&, all = cards](const RailCard& card) {
        return !card.is_present && std::ranges::any_of(all, [&](const RailCard& other) {
            return other.is_present && hosts.card(other.port).stands_in_for == card.port;
        });
    };
    std::erase_if(cards, has_successor);
    std::ranges::sort(cards, {}, &RailCard::port);
    std::ranges::stable_sort(cards, reads_before, &RailCard::device);
    return cards;
}

// Cards with the same device name are a rail, so a host that lacks one leaves the others in place. Where the
// names do not tell, their order does.
std::vector<fabric::Rail> rails_of(const std::vector<RailCards>& hosts) {
    if (hosts.empty()) return {};
    const RailCards& widest = *std::ranges::max_element(hosts, {}, &RailCards::size);
    const auto rail_called = [&](const RailCard& card) {
        return std::ranges::find(widest, card.device, &RailCard::device) - widest.begin();
    };
    std::vector<fabric::Rail> rails(widest.size());
    for (const RailCards& cards : hosts) {
        const bool goes_by_names = std::ranges::adjacent_find(cards, {}, &RailCard::device) == cards.end() &&
                                   std::ranges::all_of(cards, [&](const RailCard& card) {
                                       return rail_called(card) < std::ssize(widest);
                                   });
        for (std::size_t place = 0; place < cards.size(); ++place)
            rails[goes_by_names ? rail_called(cards[place]) : place].push_back(cards[place].port);
    }
    return rails;
}

bool is_a_switch(Guid port, const Hosts& hosts, const fabric::Fabric& fabric) {
    const std::optional<fabric::PortIndex> found = fabric.find_end_port(port);
    return found ? fabric.node_of(*found).is_switch() : hosts.card(port).is_switch;
}

std::vector<Guid> ports_named(const std::string& name, const Hosts& hosts, const fabric::Fabric& fabric) {
    std::vector<Guid> ports = hosts.ports_called(to_lower(name));
    if (const Result<Guid> guid = parse_guid(name); ports.empty() && guid && fabric.find_end_port(*guid))
        ports.push_back(*guid);
    std::erase_if(ports, [&](Guid port) { return is_a_switch(port, hosts, fabric); });
    return ports;
}

std::set<Guid> member_ports(const config::Partition& partition, const PolicyInForce& policy,
                            const fabric::Fabric& fabric) {
    std::set<Guid> ports;
    for (const config::Member& member : partition.mentions()) {
        std::ranges::copy(partition::guids_of(member.ports, policy.intent.hosts),
                          std::inserter(ports, ports.end()));
        if (!std::holds_alternative<config::Keyword>(member.ports)) continue;
        for (const fabric::PortIndex port : fabric.end_ports()) ports.insert(fabric[port].guid);
    }
    const Levels levels{partition, policy.intent.hosts};
    std::erase_if(ports,
                  [&](Guid port) { return !levels.of(port) || is_a_switch(port, *policy.hosts, fabric); });
    return ports;
}

}  // namespace

JobHosts find_job_hosts(std::span<const std::string> names, const Hosts& hosts,
                        const fabric::Fabric& fabric) {
    JobHosts found;
    std::vector<RailCards> ranks;
    std::set<Guid> taken;
    for (const std::string& name : names) {
        std::vector<Guid> ports = ports_named(name, hosts, fabric);
        if (ports.empty()) found.unknown.push_back(name);
        std::erase_if(ports, [&](Guid port) { return !taken.insert(port).second; });
        if (ports.empty()) continue;
        if (std::ranges::none_of(ranks.emplace_back(rail_cards_of(ports, hosts, fabric)),
                                 &RailCard::is_present))
            found.absent.push_back(name);
    }
    found.rails = rails_of(ranks);
    return found;
}

std::vector<fabric::Job> standing_jobs(const PolicyInForce& policy, const fabric::Fabric& fabric) {
    std::vector<fabric::Job> jobs;
    for (const config::Partition& partition : policy.intent.policy.partitions) {
        if (!partition.exclusive) continue;
        std::map<std::string, std::vector<Guid>, decltype(&reads_before)> by_host{reads_before};
        for (const Guid port : member_ports(partition, policy, fabric)) {
            const std::string_view name = policy.hosts->name_of(port);
            by_host[name.empty() ? to_string(port) : std::string{name}].push_back(port);
        }
        if (by_host.size() < 2) continue;
        std::vector<RailCards> ranks;
        std::vector<config::Selector> names;
        for (const auto& [name, ports] : by_host) {
            ranks.push_back(rail_cards_of(ports, *policy.hosts, fabric));
            names.push_back(name == to_string(ports.front()) ? config::Selector{ports.front()}
                                                             : config::HostName{name});
        }
        jobs.push_back({.id = "partition:" + partition.name,
                        .hosts = fmt::format("{}", fmt::join(config::fold_selectors(names), ",")),
                        .rails = rails_of(ranks)});
    }
    return jobs;
}

}  // namespace weft::policy
