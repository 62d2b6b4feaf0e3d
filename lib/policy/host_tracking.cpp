#include "policy/host_tracking.hpp"

#include <algorithm>

#include "policy/edits.hpp"

namespace weft::policy {
namespace {

using config::Keyword;
using config::Selector;
using fabric::PortIndex;
using fabric::ShownName;

bool is_keyword_tenant(const config::Partition& partition) {
    return partition.pkey != default_partition && (partition.exclusive || !partition.except.empty()) &&
           std::ranges::any_of(partition.mentions(), [](const config::Member& member) {
               return member.membership != config::Membership::limited &&
                      (member.ports == Selector{Keyword::all} || member.ports == Selector{Keyword::hosts});
           });
}

bool goes_by(const Card& card, const std::string& name) {
    return !card.host.empty() && (card.host == name || card.aliases.contains(name));
}

void leave_host(Card& card) {
    card.host.clear();
    card.aliases.clear();
    card.stands_in_for = {};
}

class Tracker {
public:
    Tracker(HostsPtr hosts, const Revision& revision, const fabric::Fabric& fabric,
            const config::NodeNames& given_names)
        : fabric_(fabric),
          revision_(revision),
          given_names_(given_names),
          hosts_(std::move(hosts)),
          cards_(hosts_->cards()),
          policy_(combine(revision.base, revision.edits, hosts_->directory())) {}

    HostsPtr run(const std::set<Guid>& written_anew) && {
        // First, since a card may have got its keys and another name since the last look.
        const HostsPtr before = hosts_;
        const ListedPorts listed{policy_, *before};
        pin_what_is_granted(*before, listed);
        for (const auto& [port, holder] : taken_cables(fabric_, cards_))
            pass_cable_on(holder, port, listed, written_anew.contains(port));
        const partition::HostDirectory newcomers = look_at_ports();
        for (const auto& [port, card] : Cards{cards_}) {
            if (card.stands_in_for != Guid{}) leave_if_clone(cards_[port]);
        }
        if (!newcomers.empty()) admit(newcomers);
        const HostsPtr after = hosts();
        if (after != before) pin_what_is_granted(*after, ListedPorts{policy_, *after});
        pin_claims_on_exceptions(*after);
        return hosts();
    }

private:
    // As the cards stand.
    const HostsPtr& hosts() {
        if (cards_ != hosts_->cards())
            hosts_ = hosts_of(revision_, fabric_,
                              updated(hosts_->shared_cards(), changes_between(hosts_->cards(), cards_)),
                              given_names_);
        return hosts_;
    }

    bool is_running(Guid port) const { return fabric_.find_end_port(port).has_value(); }

    void pin_what_is_granted(const Hosts& hosts, const ListedPorts& listed) {
        for (const std::string& name : host_names_in(policy_)) {
            const Host* host = hosts.find(name);
            if (host == nullptr || host->is_mapped || host->name == name) continue;
            for (const Guid port : host->ports) cards_[port].aliases.insert(name);
        }
        std::set<Guid> pinned_nodes;
        for (const auto& [port, card] : Cards{cards_}) {
            Pin pin = listed.by_name.contains(port) ? Pin::by_name : card.pin;
            if (listed.by_guid.contains(port) ||
                (listed.has_keyword_tenant && !card.is_switch && !hosts.name_of(port).empty()))
                pin = std::max(pin, Pin::by_card);
            if (pin != card.pin) cards_[port].pin = pin;
            if (pin != Pin::none && card.node != Guid{}) pinned_nodes.insert(card.node);
        }
        for (const auto& [port, card] : Cards{cards_}) {
            if (card.pin == Pin::none && pinned_nodes.contains(card.node)) cards_[port].pin = Pin::by_card;
        }
    }

    void pin_claims_on_exceptions(const Hosts& hosts) {
        for (const config::Partition& partition : policy_.partitions) {
            for (const Selector& selector : partition.except) pin_claims_on(selector, hosts);
        }
    }

    // What may be a card of an excepted host must not get in by taking another name.
    void pin_claims_on(const Selector& excepted, const Hosts& hosts) {
        const auto* name = std::get_if<config::HostName>(&excepted);
        for (const Guid port : name != nullptr ? hosts.strays(name->text) : std::vector<Guid>{}) {
            if (!cards_.contains(port)) continue;
            Card& card = cards_[port];
            if (card.pin != Pin::none && !card.claim.empty()) continue;
            card.claim = name->text;
            card.pin = std::max(card.pin, Pin::by_card);
        }
    }

    void pass_cable_on(Guid holder_port, Guid port, const ListedPorts& listed, bool is_written_anew) {
        const Card holder = cards_.at(holder_port);
        const auto known = cards_.find(port);
        if (is_running(holder_port) || (known != cards_.end() && known->second.switch_port)) return;
        const fabric::Node& node = fabric_.node_of(*fabric_.find_end_port(port));
        const bool is_same_host = known != cards_.end() ? goes_by(holder, known->second.host)
                                                        : goes_by(holder, ShownName::of(node).host);
        // A GUID that was listed before it came here may be one that the holder's owner has copied.
        const bool has_replaced_it_in_policy = is_written_anew && !listed.contains(holder_port);
        // What the policy says of either by GUID is for an administrator to pass on.
        const bool is_by_name_alone = !listed.by_guid.contains(port) && !listed.by_guid.contains(holder_port);
        if (!has_replaced_it_in_policy && !(is_same_host && is_by_name_alone)) return;

        Card card = known != cards_.end() ? known->second : Card{.pin = Pin::by_card, .claim = holder.claim};
        if (is_same_host) card = holder;
        card.port = port;
        card.node = {};
        cards_[port] = std::move(card);
        cards_.erase(holder_port);
    }

    // Returns the ports that show a name and belong to no host, by that name.
    partition::HostDirectory look_at_ports() {
        const std::map<Guid, Guid> taken = taken_cables(fabric_, cards_);
        partition::HostDirectory newcomers;
        for (const PortIndex port : fabric_.end_ports()) {
            if (taken.contains(fabric_[port].guid)) continue;
            const fabric::Node& node = fabric_.node_of(port);
            const ShownName shown = ShownName::of(node);
            Card& card = card_at(port);
            const bool is_loose = card.pin == Pin::none && !shown.host.empty();
            if (is_loose && !goes_by(card, shown.host)) leave_host(card);
            if (is_loose && card.claim != shown.host) card.claim.clear();
            if (is_loose || card.node == Guid{} ||
                (!shown.host.empty() && (card.host.empty() || fabric::names_agree(card.host, shown.host))))
                card.device = shown.device;
            if (card.pin == Pin::none || card.node == Guid{}) card.node = node.guid;
            card.is_switch = node.is_switch();
            if (const auto cable = switch_port_of(fabric_, port)) card.switch_port = cable;
            if (is_loose && card.host.empty()) newcomers[shown.host].push_back(card.port);
        }
        forget_replaced_cards();
        return newcomers;
    }

    // Or a host could fill the log by changing its GUID over and over.
    void forget_replaced_cards() {
        cards_.erase_if([&](const auto& entry) {
            const Card& card = entry.second;
            if (card.pin != Pin::none || !card.switch_port || is_running(card.port)) return false;
            const std::optional<PortIndex> near = fabric_.find_port(*card.switch_port);
            return near && fabric_[*near].peer && fabric_[*fabric_[*near].peer].is_end_port();
        });
    }

    // A second port of a pinned card starts as the first one stands.
    Card& card_at(PortIndex port) {
        const Guid guid = fabric_[port].guid;
        if (cards_.contains(guid)) return cards_[guid];
        Card card;
        if (const fabric::Node& node = fabric_.node_of(port); !node.is_switch() && node.port_count > 1) {
            if (pinned_by_node_.empty()) {
                for (const auto& [other, known] : cards_)
                    pinned_by_node_.emplace(known.pin != Pin::none ? known.node : Guid{}, other);
            }
            if (const auto first = pinned_by_node_.find(node.guid); first != pinned_by_node_.end())
                card = cards_.at(first->second);
        }
        card.port = guid;
        return cards_[guid] = std::move(card);
    }

    void leave_if_clone(Card& card) {
        const auto first = cards_.find(card.stands_in_for);
        if (first == cards_.end() || first->second.host != card.host || first->second.device != card.device) {
            card.stands_in_for = {};
        } else if (const auto port = fabric_.find_end_port(first->first);
                   port && switch_port_of(fabric_, *port) == first->second.switch_port) {
            card.claim = card.host;
            card.pin = std::min(card.pin, Pin::by_card);
            leave_host(card);
        }
    }

    // Two cards with one description are of two machines, unless the hardware says otherwise. Where hosts
    // show only their names, cards on different switches pass for rails until the name has granted something.
    bool are_twins(const Card& one, const Card& other) const {
        if (one.is_switch != other.is_switch) return true;
        const bool are_told_apart =
            one.device != other.device && !one.device.empty() && !other.device.empty();
        if (are_told_apart || one.node == other.node || other.node == Guid{}) return false;
        const auto system_of = [&](const Card& card) {
            const std::optional<PortIndex> port = fabric_.find_end_port(card.port);
            return port ? fabric_.node_of(*port).system_guid : Guid{};
        };
        if (system_of(one) != Guid{} && system_of(one) == system_of(other)) return false;
        const bool are_rails = one.device == other.device && one.device.empty() && one.pin == Pin::none &&
                               other.pin == Pin::none && one.switch_port && other.switch_port &&
                               one.switch_port->node != other.switch_port->node;
        return !are_rails;
    }

    void admit(const partition::HostDirectory& newcomers) {
        const HostsPtr latest = hosts();
        const Hosts& known = *latest;
        // The lists of the directory only tell hosts apart here, so they are not kept up to date.
        partition::HostDirectory directory = known.directory();
        std::map<std::string, std::vector<Guid>> members_by_host;
        for (const auto& [name, ports] : newcomers) {
            if (const Host* host = known.find(name); host != nullptr && host->is_mapped) continue;
            const auto found = partition::hosts_called(name, directory);
            std::vector<Guid> identity = found.size() == 1 ? found.front()->second : std::vector<Guid>{};
            std::string host = identity.empty() ? name : cards_[identity.front()].host;
            members_by_host.try_emplace(host, identity);
            // "n02.lab" beside a running "n02" with the same cards is another machine.
            if (!directory.contains(name) && has_running_twins(ports, members_by_host[host])) {
                host = name;
                identity.clear();
            }
            std::vector<Guid>& members = members_by_host[host];
            join(name, host, ports, members);
            if (!members.empty()) directory[name] = identity.empty() ? members : identity;
        }
    }

    bool has_running_twins(std::span<const Guid> ports, std::span<const Guid> others) const {
        return std::ranges::any_of(others, [&](Guid other) {
            return is_running(other) && std::ranges::any_of(ports, [&](Guid port) {
                       return port != other && are_twins(cards_.at(port), cards_.at(other));
                   });
        });
    }

    void join(const std::string& name, const std::string& host, std::span<const Guid> ports,
              std::vector<Guid>& members) {
        // Where machines share a name from the start, nothing shows which cards go together.
        // Beside a clone, a further rail may as well be the clone's.
        const bool is_contested =
            has_running_twins(ports, members.empty() ? ports : std::span<const Guid>{members});
        for (const Guid port : ports) {
            Card& card = cards_[port];
            const auto twin =
                std::ranges::find_if(members, [&](Guid other) { return are_twins(card, cards_.at(other)); });
            // A clone that was turned away must not get in when the original reboots.
            if (is_contested || members.size() >= most_ports_of_a_host ||
                has_running_twins({&port, 1}, members) ||
                (twin != members.end() &&
                 (card.claim == name || card.is_switch != cards_.at(*twin).is_switch)) ||
                has_running_twins({&port, 1}, ports)) {
                card.claim = name;
                continue;
            }
            card.host = host;
            card.claim.clear();
            if (name != host) card.aliases.insert(name);
            if (twin != members.end()) card.stands_in_for = *twin;
            members.push_back(port);
        }
    }

    static constexpr std::size_t most_ports_of_a_host = 1024;

    const fabric::Fabric& fabric_;
    const Revision& revision_;
    const config::NodeNames& given_names_;
    HostsPtr hosts_;
    Cards cards_;
    const config::Policy policy_;
    std::map<Guid, Guid> pinned_by_node_;  // made when it is first needed
};

}  // namespace

ListedPorts::ListedPorts(const config::Policy& policy, const Hosts& hosts)
    : by_guid(guids_in(policy)),
      has_keyword_tenant(std::ranges::any_of(policy.partitions, is_keyword_tenant)) {
    for (const std::string& name : host_names_in(policy)) {
        if (const Host* host = hosts.find(name))
            (host->is_mapped ? by_guid : by_name).insert(host->ports.begin(), host->ports.end());
    }
}

HostsPtr track_hosts(const HostsPtr& hosts, const Revision& revision, const fabric::Fabric& fabric,
                     const config::NodeNames& given_names, const std::set<Guid>& written_anew) {
    return Tracker{hosts, revision, fabric, given_names}.run(written_anew);
}

}  // namespace weft::policy
