#include "election/credentials.hpp"

#include <algorithm>

namespace weft::election {
namespace {

// The GUID is sealed, and a directed route leads to the port that has it, so a copied extension is of no use.
std::uint64_t seal_of(const SecretKey& secret, const wire::ExtendedSmInfo& shown, std::optional<Order> use) {
    const wire::SmInfoExtension& extension = shown.extension;
    const Order order = use.value_or(Order{});
    const auto number = [](auto value) { return static_cast<std::uint64_t>(value); };
    return secret.derive_number(
        "manager card",
        {shown.info.guid.value(), shown.info.priority, number(extension.state), number(extension.declines),
         number(extension.has_copy), number(extension.has_claim), number(extension.applies_policy),
         extension.head.writer.value(), extension.head.index.value(), extension.policy_digest,
         number(order.control), order.recipient.value()});
}

}  // namespace

bool Credentials::lists_other_than(Guid own) const {
    return listed.size() > (lists(own) ? 1U : 0U);
}

bool Credentials::knows_other_than(Guid own) const {
    return lists_other_than(own) || known_peers.size() > known_peers.count(own);
}

bool Credentials::lists(Guid port) const {
    return std::ranges::binary_search(listed, port);
}

bool Credentials::shows_key_to(std::optional<Guid> port) const {
    return secrets.sm_key == config::well_known_key || listed.empty() || (port && lists(*port));
}

wire::ExtendedSmInfo Credentials::present(const SmRecord& self, std::optional<Order> use) const {
    wire::ExtendedSmInfo shown{.info = {.guid = self.guid,
                                        .activity = self.activity,
                                        .priority = self.priority,
                                        .state = self.state},
                               .extension = {.mark = wire::SmInfoExtension::weft,
                                             .state = self.state,
                                             .has_given_secret = self.has_given_secret,
                                             .declines = self.declines,
                                             .has_copy = self.has_copy,
                                             .has_claim = self.has_claim,
                                             .applies_policy = self.applies_policy,
                                             .head = self.head,
                                             .policy_digest = self.policy_digest}};
    if (secrets.shared) shown.extension.seal = seal_of(*secrets.shared, shown, use);
    return shown;
}

SmRecord Credentials::examine(const wire::ExtendedSmInfo& shown, std::optional<Order> use) const {
    const auto& [info, extension] = shown;
    SmRecord record{.guid = info.guid,
                    .priority = info.priority,
                    .state = info.state,
                    .activity = info.activity,
                    .sm_key = info.key,
                    .was_heard = true};
    if (extension.mark == wire::SmInfoExtension::weft && extension.state <= wire::SmState::master) {
        const bool is_peer = secrets.shared && extension.seal == seal_of(*secrets.shared, shown, use);
        record.kind = is_peer ? PeerKind::peer : PeerKind::weft;
        record.state = extension.state;
        record.has_given_secret = extension.has_given_secret;
        record.declines = extension.declines;
        record.has_copy = extension.has_copy;
        record.has_claim = extension.has_claim;
        record.applies_policy = extension.applies_policy;
        record.policy_digest = extension.policy_digest;
        if (is_peer) record.head = extension.head;
    }
    classify(record, use.has_value());
    return record;
}

void Credentials::classify(SmRecord& other, bool gives_order) const {
    const bool is_peer = other.was_heard ? other.kind == PeerKind::peer : known_peers.contains(other.guid);
    other.is_enrolled = is_peer || lists(other.guid);
    // A manager hides its key from those that it does not know yet, but gives no orders to those.
    const bool has_the_key = !other.was_heard || is_peer || other.sm_key == secrets.sm_key ||
                             (!gives_order && other.sm_key == 0 && lists(other.guid));
    other.standing = has_the_key ? Standing::accepted : Standing::other_key;
    const bool keeps_fabric = has_tenants && (has_claim || (is_master && other.kind == PeerKind::foreign));
    if (!other.is_enrolled && (!listed.empty() || keeps_fabric)) other.standing = Standing::unlisted;
}

// Ports keep their keys across upgrades, so this recipe is permanent.
std::uint64_t derive_m_key(const SecretKey& secret, Guid end_port, bool is_of_a_switch) {
    const std::string_view purpose = is_of_a_switch ? "M_Key of a switch" : "M_Key of a port";
    return std::max<std::uint64_t>(secret.derive_number(purpose, {end_port.value()}), 1);
}

}  // namespace weft::election
