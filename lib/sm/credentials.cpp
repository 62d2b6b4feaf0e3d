#include "sm/credentials.hpp"

#include <algorithm>

namespace weft::sm {
namespace {

constexpr std::uint8_t card_version = 1;

// The GUID is sealed, and a directed route leads to the port that has it, so a copied card is of no use.
std::uint64_t seal_of(const SecretKey& secret, const wire::SmInfoWithCard& shown, std::optional<Order> use) {
    const wire::ManagerCard& card = shown.card;
    const Order order = use.value_or(Order{});
    const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
    return secret.derive_number(
        "manager card",
        {shown.info.guid.value(), shown.info.priority, number(card.state), number(card.declines),
         number(card.has_copy), card.policy_changes, card.policy_change_id, card.policy_digest,
         number(order.control), order.recipient.value()});
}

}  // namespace

bool Credentials::lists(Guid port) const {
    return std::ranges::binary_search(listed, port);
}

bool Credentials::shows_key_to(std::optional<Guid> port) const {
    return secrets.sm_key == config::well_known_key || listed.empty() || (port && lists(*port));
}

wire::SmInfoWithCard Credentials::present(const ManagerRecord& self, std::optional<Order> use) const {
    wire::SmInfoWithCard shown{.info = {.guid = self.guid,
                                        .activity = self.activity,
                                        .priority = self.priority,
                                        .state = self.state},
                               .card = {.mark = wire::ManagerCard::weft,
                                        .version = card_version,
                                        .state = self.state,
                                        .has_secret = secrets.shared.has_value(),
                                        .declines = self.declines,
                                        .has_copy = self.has_copy,
                                        .policy_changes = self.stamp.changes,
                                        .policy_change_id = self.stamp.id,
                                        .policy_digest = self.policy_digest}};
    if (secrets.shared) shown.card.seal = seal_of(*secrets.shared, shown, use);
    return shown;
}

ManagerRecord Credentials::examine(const wire::SmInfoWithCard& shown, std::optional<Order> use) const {
    const auto& [info, card] = shown;
    ManagerRecord record{
        .guid = info.guid, .priority = info.priority, .state = info.state, .activity = info.activity};
    if (card.mark == wire::ManagerCard::weft && card.state <= wire::SmState::master) {
        const bool is_peer = secrets.shared && card.seal == seal_of(*secrets.shared, shown, use);
        record.kin = is_peer ? Kin::peer : Kin::weft;
        record.state = card.state;
        record.has_secret = card.has_secret;
        record.declines = card.declines;
        record.has_copy = card.has_copy;
        record.policy_digest = card.policy_digest;
        if (is_peer) record.stamp = {card.policy_changes, card.policy_change_id};
    }
    // A manager hides its key from those that it does not know yet, but gives no orders to those.
    const bool has_the_key =
        info.key == secrets.sm_key || record.kin == Kin::peer || (!use && info.key == 0 && lists(info.guid));
    if (!has_the_key) record.standing = Standing::other_key;
    if (!admits(info.guid)) record.standing = Standing::unlisted;
    return record;
}

}  // namespace weft::sm
