// What Weft remembers of each end port: whose it is, and where it was seen. It is part of the log.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/paged_map.hpp"
#include "fabric/fabric.hpp"

namespace weft::policy {

// What keeps a card from following the name that it shows.
enum class Pin : std::uint8_t {
    none,
    by_card,  // the card has been in a tenant, but not by its host's name
    by_name,  // the name has granted something, or an administrator has pinned it
};

// A card with two cables has two of these.
struct Card {
    Guid port;
    Guid node;  // zero until it is seen, and fixed once the card is pinned
    bool is_switch = false;
    std::string host;               // empty if it belongs to none
    std::set<std::string> aliases;  // that name with or without a domain, as it has been shown or written
    std::string device;             // "mlx5_0"
    Pin pin = Pin::none;
    std::string claim;  // a host name that its description showed, and that it was refused
    std::optional<fabric::PortId> switch_port;
    Guid stands_in_for;  // a card of the same host and device name, which was down when this one came

    bool operator==(const Card&) const = default;
};

using Cards = PagedMap<Guid, Card>;
using CardsPtr = std::shared_ptr<const Cards>;

// A card with nothing but its port is forgotten.
void update(Cards& cards, std::span<const Card> changes);
CardsPtr updated(const CardsPtr& cards, std::span<const Card> changes);
std::vector<Card> changes_between(const Cards& before, const Cards& after);

std::optional<fabric::PortId> switch_port_of(const fabric::Fabric& fabric, fabric::PortIndex end_port);

// By the ports that are now on the cables of pinned cards, those cards. A tenant can give its card any GUID,
// so a cable is free only once its card has turned up on a free one, or cards have traded theirs.
std::map<Guid, Guid> taken_cables(const fabric::Fabric& fabric, const Cards& cards);

}  // namespace weft::policy
