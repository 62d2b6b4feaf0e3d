// The part of Hosts that tells when nothing need be worked out again.
//
// A plain card shows its own host's name on a cable of its own, and no other card claims that name. Whether
// it is running, and how it is pinned, then changes nothing for any other.
#include <algorithm>

#include "fabric/changes.hpp"
#include "policy/hosts.hpp"

namespace weft::policy {
namespace {

using fabric::Fabric;
using fabric::PortIndex;

bool has_empty_cable(const Card& card, const Fabric& fabric) {
    const std::optional<PortIndex> near =
        card.switch_port ? fabric.find_port(*card.switch_port) : std::nullopt;
    return !near || !fabric[*near].peer;
}

bool shows_as(const Card& card, const Fabric& fabric, PortIndex port) {
    const fabric::Node& node = fabric.node_of(port);
    const fabric::ShownName shown = fabric::ShownName::of(node);
    return card.node == node.guid && card.is_switch == node.is_switch() && card.device == shown.device &&
           card.switch_port == switch_port_of(fabric, port) &&
           (card.host == shown.host || card.aliases.contains(shown.host));
}

bool is_same_end_port(const Fabric& before, const Fabric& after, PortIndex port) {
    return before[port].guid == after[port].guid &&
           switch_port_of(before, port) == switch_port_of(after, port) &&
           before.node_of(port).description == after.node_of(port).description &&
           before.node_of(port).system_guid == after.node_of(port).system_guid;
}

}  // namespace

void Hosts::find_involved_cards() {
    std::set<Guid> ports{nameless_.begin(), nameless_.end()};
    for (const auto& [name, claimants] : claims_) ports.insert(claimants.begin(), claimants.end());
    for (const auto& [occupant, holder] : taken_cables_) ports.insert({occupant, holder});

    std::vector<const Card*> cards;
    for (const auto& [port, card] : *cards_) {
        cards.push_back(&card);
        if (card.stands_in_for != Guid{}) ports.insert({port, card.stands_in_for});
    }
    std::ranges::stable_sort(cards, {}, &Card::switch_port);
    for (std::size_t at = 1; at < cards.size(); ++at) {
        if (cards[at]->switch_port && cards[at]->switch_port == cards[at - 1]->switch_port)
            ports.insert({cards[at]->port, cards[at - 1]->port});
    }
    std::ranges::stable_sort(cards, {}, &Card::node);
    for (auto first = cards.begin(); first != cards.end();) {
        const auto end =
            std::find_if(first, cards.end(), [&](const Card* card) { return card->node != (*first)->node; });
        if (std::any_of(first, end, [&](const Card* card) { return card->host != (*first)->host; }))
            std::transform(first, end, std::inserter(ports, ports.end()), std::mem_fn(&Card::port));
        first = end;
    }
    involved_.assign(ports.begin(), ports.end());
}

bool Hosts::is_plain(const Card& card) const {
    return card.node != Guid{} && !card.host.empty() &&
           (card.is_switch || fabric::is_device_name(card.device)) &&
           !std::ranges::binary_search(involved_, card.port) && !is_claimed(card.host) &&
           !is_claimed(name_of(card.port));
}

bool Hosts::are_also_those_on(const Fabric& before, const Fabric& after) const {
    const std::optional<fabric::FabricDelta> delta = delta_between(before, after);
    return delta && std::ranges::all_of(delta->ports, [&](PortIndex port) {
               const bool was_there = before.ports().at_or_blank(port).is_end_port();
               if (was_there == after[port].is_end_port())
                   return !was_there || is_same_end_port(before, after, port);
               const Fabric& running = was_there ? before : after;
               const Card known = card(running[port].guid);
               return is_plain(known) && shows_as(known, running, port) &&
                      (!was_there || has_empty_cable(known, after));
           });
}

HostsPtr Hosts::with_pins(CardsPtr cards, const Fabric& fabric) const {
    Hosts next = *this;
    for (const Card& pinned : changes_between(*cards_, *cards)) {
        Card known = card(pinned.port);
        const std::optional<PortIndex> port = fabric.find_end_port(known.port);
        const bool is_raised = std::exchange(known.pin, pinned.pin) < pinned.pin;
        if (!is_raised || known != pinned || !is_plain(known) ||
            !(port ? shows_as(known, fabric, *port) : has_empty_cable(known, fabric)))
            return nullptr;
        if (known.pin == Pin::by_name && !hosts_.at(known.host).is_mapped)
            next.names_by_node_[known.node] = known.host;
    }
    next.cards_ = std::move(cards);
    return std::make_shared<const Hosts>(std::move(next));
}

}  // namespace weft::policy
