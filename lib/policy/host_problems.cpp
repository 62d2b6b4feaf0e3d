#include "policy/host_problems.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "fabric/names.hpp"
#include "policy/diff.hpp"

namespace weft::policy {
namespace {

// A claim is remembered, but is no problem once its port is down or shows another name.
std::vector<Guid> still_claiming(std::string_view name, std::vector<Guid> ports,
                                 const fabric::Fabric& fabric) {
    std::erase_if(ports, [&](Guid guid) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
        if (!port) return true;
        const fabric::ShownName shown = fabric::ShownName::of(fabric.node_of(*port));
        return !shown.host.empty() && fabric::is_device_name(shown.device) &&
               !fabric::names_agree(shown.host, name);
    });
    return ports;
}

std::string describe_left_out(const std::vector<Guid>& ports, std::string_view name, const Hosts& hosts) {
    return fmt::format("{} of {} ({}; {})", counted(ports.size(), "port"), name,
                       why_left_out(ports.front(), name, hosts), how_to_admit(ports, name, hosts));
}

std::set<std::string> names_of_members(const config::Policy& policy) {
    std::set<std::string> names;
    for (const config::Partition& partition : policy.partitions) {
        for (config::Member& member : partition.mentions()) {
            if (auto* name = std::get_if<config::HostName>(&member.ports))
                names.insert(std::move(name->text));
        }
    }
    return names;
}

std::vector<std::string> ports_on_taken_cables(const fabric::Fabric& fabric, const PolicyInForce& policy) {
    std::vector<std::string> cases;
    if (policy.intent.doubts.on_cable_of.empty()) return cases;
    const Hosts& hosts = *policy.hosts;
    for (const fabric::PortIndex port : partition::resolve(policy.intent, fabric).cut_by_cable) {
        const Guid guid = fabric[port].guid;
        const std::string_view name = hosts.name_of(guid).empty() ? "HOST" : hosts.name_of(guid);
        cases.push_back(fmt::format("{} ({}; {})", port_label(fabric, port), why_left_out(guid, name, hosts),
                                    how_to_admit({&guid, 1}, name, hosts)));
    }
    return cases;
}

std::vector<std::string> partitions_closed_to_nameless(const PolicyInForce& policy) {
    std::vector<std::string> cases;
    if (policy.intent.doubts.nameless.empty()) return cases;
    for (const config::Partition& partition : policy.intent.policy.partitions) {
        const auto unknown = std::ranges::find_if(partition.except, [&](const config::Selector& selector) {
            return std::holds_alternative<config::HostName>(selector) &&
                   partition::guids_of(selector, policy.intent.hosts).empty();
        });
        const bool has_keywords = std::ranges::any_of(
            partition.mentions(), [](const config::Member& member) { return is_keyword(member.ports); });
        if (has_keywords && unknown != partition.except.end())
            cases.push_back(fmt::format("{} excepts {}", partition.name, config::to_string(*unknown)));
    }
    return cases;
}

std::vector<std::string> claims_of_non_members(const partition::Intent& intent) {
    std::vector<std::string> cases;
    for (const config::Partition& partition : intent.policy.partitions) {
        if (partition.index0_members.empty()) continue;
        const Levels levels{partition, intent.hosts};
        for (const config::Selector& claimant : partition.index0_members) {
            const auto is_member = [&](const config::Selector& port) { return levels.of(port).has_value(); };
            if (std::ranges::none_of(ports_of(claimant, intent.hosts), is_member))
                cases.push_back(fmt::format("{} in {}", config::to_string(claimant), partition.name));
        }
    }
    return cases;
}

}  // namespace

std::string why_left_out(Guid port, std::string_view name, const Hosts& hosts) {
    if (const auto taken = hosts.taken_cables().find(port); taken != hosts.taken_cables().end())
        return fmt::format("it is on the cable of {}", hosts.label_of(taken->second));
    if (const Host* host = hosts.find(name); host != nullptr && host->is_mapped)
        return "the node-name map does not list it";
    const Card card = hosts.card(port);
    if (card.pin == Pin::by_name) return fmt::format("it belongs to {}", card.host);
    if (card.pin == Pin::by_card) return "it was in a tenant before it took this name";
    return "another card has the same description";
}

std::string how_to_admit(std::span<const Guid> ports, std::string_view name, const Hosts& hosts) {
    constexpr std::size_t most_named = 16;
    const Host* host = hosts.find(name);
    if (host != nullptr && host->is_mapped && std::ranges::count(host->ports, ports.front()) == 0)
        return fmt::format("add {} to the map and reload", hosts.card(ports.front()).node);
    return fmt::format("if that is right, run `weftctl partition pin {} {}`", name,
                       fmt::join(ports.first(std::min(ports.size(), most_named)), " "));
}

std::vector<Problem> host_problems(const fabric::Fabric& fabric, const PolicyInForce& policy) {
    const Hosts& hosts = *policy.hosts;
    const std::set<std::string> members = names_of_members(policy.intent.policy);
    std::vector<std::string> ambiguous;
    std::vector<std::string> contested;
    std::vector<std::string> left_out;
    std::vector<std::string> borrowed;
    std::vector<std::string> unknown;
    for (const std::string& name : host_names_in(policy.intent.policy)) {
        const Host* host = hosts.find(name);
        const std::vector<Guid> claimants = still_claiming(name, hosts.claimants(name), fabric);
        if (const Result<> clear = hosts.check_unambiguous(name); !clear) {
            if (ambiguous.empty() || ambiguous.back() != clear.error().message)
                ambiguous.push_back(clear.error().message);
        } else if (claimants.empty() || !members.contains(name)) {
            if (host == nullptr && claimants.empty()) unknown.push_back(name);
        } else if (host == nullptr) {
            contested.push_back(describe_left_out(claimants, name, hosts));
        } else if (const std::vector<Guid> strays = still_claiming(name, hosts.strays(name), fabric);
                   !strays.empty()) {
            left_out.push_back(describe_left_out(strays, name, hosts));
        } else {
            borrowed.push_back(fmt::format("{} shows {}", hosts.label_of(claimants.front()), name));
        }
    }
    std::vector<Problem> problems;
    using enum Problem::Severity;
    report(problems,
           {"name_ambiguous", "names in the policy match several hosts, so none of those gets their keys",
            error},
           ambiguous);
    report(
        problems,
        {"name_contested", "ports do not get the keys of the host that their NodeDescription names", error},
        contested);
    report(problems, {"card_left_out", "cards do not get the keys of the hosts that they name", error},
           left_out);
    report(problems,
           {"cable_taken", "ports are on another card's cable, so they get only keys which that card has too",
            error},
           ports_on_taken_cables(fabric, policy));
    report(problems,
           {"name_borrowed",
            "ports show the name of another host in their NodeDescription, and do not get its keys", warning},
           borrowed);
    report(problems, {"name_unknown", "the policy names hosts that have never been seen", warning},
           config::fold_words(unknown));
    report(problems, {"index0_unused", "index0 is given for hosts that are no members", warning},
           claims_of_non_members(policy.intent));
    report(
        problems,
        {"nameless_kept_out",
         fmt::format(
             "keywords such as all skip {} with no host name yet, because an excepted host has not been seen",
             counted(policy.intent.doubts.nameless.size(), "port")),
         warning},
        partitions_closed_to_nameless(policy));
    return problems;
}

bool bears_on_host_problems(const partition::MemberDelta& delta, const fabric::Fabric& fabric,
                            const PolicyInForce& after) {
    config::Partition of_those_named;
    for (const std::vector<config::Selector>* selectors : {&delta.dropped, &delta.added}) {
        for (const config::Selector& selector : *selectors) of_those_named.members.push_back({selector});
    }
    const partition::HostDirectory& hosts = after.intent.hosts;
    const PolicyInForce alone{.intent = {{{of_those_named}}, hosts, after.intent.doubts},
                              .hosts = after.hosts};
    return !host_problems(fabric, alone).empty() ||
           claims_of_non_members({delta.before, hosts}) != claims_of_non_members({delta.after, hosts});
}

std::vector<Event> renamings_into_tenants(const Cards& before, std::span<const Card> changes,
                                          const fabric::Fabric& fabric) {
    std::vector<Event> events;
    for (const Card& card : changes) {
        const auto old = before.find(card.port);
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(card.port);
        if (card.pin != Pin::by_name || !port || old == before.end() || old->second.host.empty() ||
            fabric::names_agree(old->second.host, card.host))
            continue;
        events.push_back(
            {.kind = "host_renamed",
             .level = LogLevel::warning,
             .message = fmt::format("the HCA {} of {} now shows the name {}, and gets that host's keys",
                                    card.port, printable(old->second.host), printable(card.host)),
             .ports = {event_port(fabric, *port)}});
    }
    return events;
}

}  // namespace weft::policy
