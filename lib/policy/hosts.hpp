// The hosts of a fabric, each with its name and its cards, whether or not those are up. Immutable.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "config/node_names.hpp"
#include "fabric/host_names.hpp"
#include "partition/grants.hpp"
#include "policy/cards.hpp"

namespace weft::policy {

struct Host {
    std::string name;
    std::vector<Guid> ports;
    bool is_mapped = false;  // the node-name map says which cards are its own

    bool operator==(const Host&) const = default;
};

class Hosts {
public:
    Hosts() = default;
    // The policy tells only which short names could mean hosts of several domains.
    Hosts(const fabric::Fabric& fabric, CardsPtr cards, const config::NodeNames& given_names,
          const config::Policy& policy);

    const partition::HostDirectory& directory() const { return directory_; }
    const Cards& cards() const { return *cards_; }
    const CardsPtr& shared_cards() const { return cards_; }
    Card card(Guid port) const;  // blank if it is unknown

    const Host* find(std::string_view name) const;  // null if it is unknown or ambiguous
    Result<> check_unambiguous(std::string_view name) const;
    // Of a host that shows no domain, if the policy has its name in this domain and in another.
    std::span<const Guid> ports_of_unclear_domain(std::string_view name) const;

    // Ports that show the name, or are remembered to have claimed it, and are no part of that host.
    std::vector<Guid> claimants(std::string_view name) const;
    // Those of them that are not known to be another host's.
    std::vector<Guid> strays(std::string_view name) const;
    // What people mean by the name, which is more than it grants to.
    std::vector<Guid> ports_called(std::string_view name) const;

    std::string_view name_of(Guid port) const;  // of its host, for people; empty if it has no name yet
    std::string label_of(Guid port) const;      // "gpu001 mlx5_0", or else its GUID
    std::set<Guid> mapped_ports() const;
    const fabric::HostNames& names_by_node() const { return names_by_node_; }
    const std::map<Guid, Guid>& taken_cables() const { return taken_cables_; }

    partition::Doubts doubts(const config::Policy& policy) const;

    // Whether they would come out the same with this policy.
    bool are_also_those_of(const config::Policy& policy) const;

    bool has_rival_domains() const { return !rival_domains_.empty(); }

    // These two are in plain_cards.cpp, and cost as much as what has changed. Each may fail to tell.
    bool are_also_those_on(const fabric::Fabric& before, const fabric::Fabric& after) const;
    std::shared_ptr<const Hosts> with_pins(CardsPtr cards, const fabric::Fabric& fabric) const;  // or null

    // Cards count as equal only if they are shared.
    bool operator==(const Hosts&) const = default;

private:
    void add_mapped_hosts(const fabric::Fabric& fabric, const config::NodeNames& given_names);
    void add_other_hosts();
    partition::HostDirectory rival_domains_in(const config::Policy& policy) const;
    void add_running_port(const fabric::Fabric& fabric, fabric::PortIndex port);
    bool is_part_of(Guid port, std::string_view name) const;
    bool is_claimed(std::string_view name) const;
    void find_involved_cards();
    bool is_plain(const Card& card) const;

    CardsPtr cards_ = std::make_shared<const Cards>();
    bool has_map_ = false;
    PagedMap<std::string, Host> hosts_;
    PagedMap<std::string, std::string> host_by_alias_;
    partition::HostDirectory directory_;
    partition::HostDirectory claims_;
    partition::HostDirectory rival_domains_;  // names that could mean these ports, and grant them nothing
    PagedMap<Guid, std::string> names_;       // by port, where its card does not say it
    fabric::HostNames names_by_node_;
    std::vector<Guid> nameless_;
    std::map<Guid, Guid> taken_cables_;
    std::vector<Guid> involved_;  // in order, the ports whose standing depends on other cards
};

using HostsPtr = std::shared_ptr<const Hosts>;

std::set<Guid> guids_in(const config::Policy& policy);
std::set<std::string> host_names_in(const config::Policy& policy);

}  // namespace weft::policy
