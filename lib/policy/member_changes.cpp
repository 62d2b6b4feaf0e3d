#include "policy/member_changes.hpp"

#include <algorithm>

#include "policy/edits.hpp"
#include "policy/host_problems.hpp"

namespace weft::policy {
namespace {

using config::Selector;
using partition::MemberDelta;

// A name with another domain than its host shows would have to be remembered for that host.
bool is_known_as_written_or_unknown(const Selector& selector, const Hosts& hosts) {
    const auto* name = std::get_if<config::HostName>(&selector);
    if (name == nullptr || partition::hosts_called(name->text, hosts.directory()).empty()) return true;
    const Host* host = hosts.find(name->text);
    return host != nullptr && host->name == name->text;
}

void raise_pin(Cards& cards, Guid port, Pin pin) {
    const auto found = cards.find(port);
    if (found != cards.end() && found->second.pin < pin) cards[port].pin = pin;
}

void pin_member(Cards& cards, const Selector& member, const Hosts& hosts) {
    const auto* name = std::get_if<config::HostName>(&member);
    const Host* host = name != nullptr ? hosts.find(name->text) : nullptr;
    for (const Guid port : partition::guids_of(member, hosts.directory())) {
        raise_pin(cards, port, host != nullptr && !host->is_mapped ? Pin::by_name : Pin::by_card);
        const Card card = hosts.card(port);
        for (const Guid other : hosts.ports_called(card.host)) {
            if (card.node != Guid{} && hosts.card(other).node == card.node)
                raise_pin(cards, other, Pin::by_card);
        }
    }
}

std::optional<CheckedPolicy> revised(const CheckedPolicy& earlier, Revision revision,
                                     const fabric::Fabric& fabric, const auto& cards_for) {
    const Hosts& hosts = *earlier.policy->hosts;
    config::Policy policy = recombine(revision, *earlier.policy);
    const std::optional<MemberDelta> delta = partition::member_delta(earlier.policy->intent.policy, policy);
    const auto is_clear = [&](const Selector& member) {
        return is_known_as_written_or_unknown(member, hosts);
    };
    if (!delta || !hosts.taken_cables().empty() || hosts.has_rival_domains() ||
        !std::ranges::all_of(delta->added, is_clear))
        return std::nullopt;

    HostsPtr pinned = hosts.with_pins(cards_for(*delta), fabric);
    if (!pinned) return std::nullopt;
    CheckedPolicy next{
        put_in_force(std::move(revision), std::move(policy), std::move(pinned), &earlier.policy->intent)};
    next.host_problems = bears_on_host_problems(*delta, fabric, *next.policy)
                             ? host_problems(fabric, *next.policy)
                             : earlier.host_problems;
    return next;
}

}  // namespace

std::optional<CheckedPolicy> with_members_pinned(const CheckedPolicy& earlier, Revision revision,
                                                 const fabric::Fabric& fabric) {
    const Hosts& hosts = *earlier.policy->hosts;
    return revised(earlier, std::move(revision), fabric, [&](const MemberDelta& delta) {
        Cards cards = hosts.cards();
        for (const Selector& member : delta.added) pin_member(cards, member, hosts);
        return shared_if_same(std::move(cards), hosts.shared_cards());
    });
}

std::optional<CheckedPolicy> with_members_of(const CheckedPolicy& earlier, Revision revision, CardsPtr cards,
                                             const fabric::Fabric& fabric) {
    return revised(earlier, std::move(revision), fabric, [&](const MemberDelta& /*delta*/) { return cards; });
}

}  // namespace weft::policy
