#include "policy/cards.hpp"

namespace weft::policy {

void update(Cards& cards, std::span<const Card> changes) {
    for (const Card& card : changes) {
        if (card == Card{card.port}) {
            cards.erase(card.port);
        } else {
            cards[card.port] = card;
        }
    }
}

CardsPtr updated(const CardsPtr& cards, std::span<const Card> changes) {
    if (changes.empty()) return cards;
    Cards copy = *cards;
    update(copy, changes);
    return std::make_shared<const Cards>(std::move(copy));
}

std::vector<Card> changes_between(const Cards& before, const Cards& after) {
    std::vector<Card> changes;
    for (const Guid port : differences(before, after))
        changes.push_back(after.contains(port) ? after.at(port) : Card{port});
    return changes;
}

std::optional<fabric::PortId> switch_port_of(const fabric::Fabric& fabric, fabric::PortIndex end_port) {
    const std::optional<fabric::PortIndex> peer = fabric[end_port].peer;
    return peer ? std::optional{fabric.id_of(*peer)} : std::nullopt;
}

std::map<Guid, Guid> taken_cables(const fabric::Fabric& fabric, const Cards& cards) {
    std::vector<const Card*> holders;
    for (const auto& [port, card] : cards) {
        if (!fabric.find_end_port(port)) holders.push_back(&card);
    }
    std::map<Guid, Guid> taken;
    while (!holders.empty()) {
        const Card& holder = *holders.back();
        holders.pop_back();
        const auto near = holder.pin != Pin::none && holder.switch_port
                              ? fabric.find_port(*holder.switch_port)
                              : std::nullopt;
        if (!near || !fabric[*near].peer || !fabric[*fabric[*near].peer].is_end_port()) continue;
        const Guid occupant = fabric[*fabric[*near].peer].guid;
        const auto known = cards.find(occupant);
        if (known != cards.end() && known->second.switch_port == holder.switch_port) continue;
        if (taken.emplace(occupant, holder.port).second && known != cards.end())
            holders.push_back(&known->second);
    }
    return taken;
}

}  // namespace weft::policy
