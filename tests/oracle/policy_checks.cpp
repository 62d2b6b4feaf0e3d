#include <fmt/format.h>

#include "manager/policy_service.hpp"
#include "oracle/oracle.hpp"

namespace weft::test {
namespace {

// Equal hosts need not share their cards.
bool are_same(const policy::Hosts& one, const policy::Hosts& other) {
    const auto has_same_name = [&](const auto& card) {
        return one.name_of(card.first) == other.name_of(card.first);
    };
    return one.cards() == other.cards() && one.directory() == other.directory() &&
           one.names_by_node() == other.names_by_node() && one.taken_cables() == other.taken_cables() &&
           std::ranges::all_of(one.cards(), has_same_name);
}

std::string text_of(const policy::Card& card) {
    const fabric::PortId cable = card.switch_port.value_or(fabric::PortId{});
    return fmt::format("[{} on {}, {} of '{}', claim '{}', at {}:{}, pin {}, for {}]", card.port, card.node,
                       card.device, card.host, card.claim, cable.node, cable.number,
                       fmt::underlying(card.pin), card.stands_in_for);
}

std::string text_of(const policy::Outcome& outcome) {
    std::string text = fmt::format("{} {} {} {} {} {}", outcome.revision, outcome.summary,
                                   outcome.changes_lanes, fmt::join(outcome.changes, ";"),
                                   fmt::join(outcome.pending, ";"), fmt::join(outcome.notes, ";"));
    for (const policy::PortChange& port : outcome.ports) {
        text += fmt::format(" [{} {} {}", port.name, port.host, port.ports_of_host);
        for (const auto* keys : {&port.gained, &port.lost, &port.moved}) {
            text += " /";
            for (const policy::KeyChange& key : *keys) text += fmt::format(" {} {}", key.key, key.partition);
        }
    }
    for (const policy::LeftOut& card : outcome.left_out)
        text += fmt::format(" [{} {}", card.name, card.reason);
    return text;
}

policy::PolicyPtr without_index(const policy::PolicyPtr& policy) {
    if (!policy) return nullptr;
    policy::PolicyInForce plain = *policy;
    plain.intent.index.reset();
    return std::make_shared<const policy::PolicyInForce>(std::move(plain));
}

}  // namespace

void Oracle::compare(const policy::PolicyInForce& policy, const policy::PolicyInForce& full) const {
    expect(policy.revision == full.revision, "revisions");
    expect(policy.intent.policy == full.intent.policy && policy.digest == full.digest, "partitions");
    expect(policy.intent.hosts == full.intent.hosts && are_same(*policy.hosts, *full.hosts), "hosts");
    expect(policy.intent.doubts == full.intent.doubts, "doubts");
}

void Oracle::check_preview(policy::Situation situation, bool tracks_hosts,
                           const manager::PolicyPreview& preview) {
    situation.cards = preview.cards;
    const manager::PolicyPreview full = manager::preview_of(situation, nullptr, tracks_hosts, false);
    for (const policy::Card& card : policy::changes_between(*preview.cards, *full.cards))
        expect(false, fmt::format("cards: {} in place of {}",
                                  text_of(preview.cards->contains(card.port) ? preview.cards->at(card.port)
                                                                             : policy::Card{}),
                                  text_of(card)));
    compare(*preview.stored, *full.stored);
    compare(preview.host_problems, full.host_problems, "problems of hosts");
}

void Oracle::check_proposal(const policy::Change& change, const policy::Situation& situation,
                            const Result<policy::Proposal>& proposal) {
    policy::Situation plain = situation;
    plain.hosts.reset();
    plain.tracked.reset();
    plain.running = without_index(situation.running);
    const Result<policy::Proposal> full = propose(change, plain);

    if (!proposal || !full) {
        expect(!proposal && !full && proposal.error() == full.error(), "refusals");
        return;
    }
    compare(*proposal->policy, *full->policy);
    expect(proposal->cards == full->cards && proposal->pinned == full->pinned &&
               proposal->unpinned == full->unpinned,
           "changes of cards");
    expect(describe(proposal->diff) == describe(full->diff), "differences");
    const std::string outcome = text_of(proposal->outcome);
    const std::string full_outcome = text_of(full->outcome);
    expect(outcome == full_outcome, fmt::format("outcomes: {} in place of {}", outcome, full_outcome));
    compare(proposal->host_problems, full->host_problems, "problems of hosts after a change");
}

}  // namespace weft::test
