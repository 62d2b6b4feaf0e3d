#include "state/merge.hpp"

#include <algorithm>

#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"
#include "policy/merge.hpp"

namespace weft::state {
namespace {

constexpr std::size_t most_losses = 256;

bool are_related(const State& ours, const State& theirs) {
    return std::ranges::any_of(ours.included,
                               [&](const auto& entry) { return theirs.included.contains(entry.first); });
}

bool wins(const State& ours, const State& theirs, bool runs_the_fabric) {
    if (ours.includes(theirs.revised_at)) return true;
    if (theirs.includes(ours.revised_at)) return false;
    if (!are_related(ours, theirs))
        return runs_the_fabric || ours.revision->number >= theirs.revision->number;
    return std::pair{ours.revised_in, ours.revised_at.writer} >
           std::pair{theirs.revised_in, theirs.revised_at.writer};
}

// The loser's cards fill the winner's gaps, and one that an administrator took from its host stays out.
std::vector<policy::Card> cards_to_add(const policy::Cards& winners, const Branch& loser) {
    std::set<fabric::PortId> held_cables;
    std::map<std::pair<std::string, std::string>, Guid> node_by_description;
    for (const auto& [port, card] : winners) {
        if (card.pin != policy::Pin::none && card.switch_port) held_cables.insert(*card.switch_port);
        if (!card.host.empty()) node_by_description.emplace(std::pair{card.host, card.device}, card.node);
    }
    std::vector<policy::Card> cards;
    for (auto [port, card] : *loser.state.cards) {
        const auto known = winners.find(port);
        const bool is_gap = known == winners.end()
                                ? !(card.switch_port && held_cables.contains(*card.switch_port))
                                : known->second.pin == policy::Pin::none && card.pin != policy::Pin::none;
        if (!is_gap) continue;
        const auto twin = node_by_description.find({card.host, card.device});
        const bool is_member = known != winners.end() && known->second.host == card.host;
        if (twin != node_by_description.end() && twin->second != card.node && !is_member) {
            card.claim = std::exchange(card.host, "");
            card.pin = std::min(card.pin, policy::Pin::by_card);
        }
        cards.push_back(std::move(card));
    }
    for (const Audit& audit : loser.trail) {
        for (const policy::Card& pinned : audit.pinned) {
            const auto last = loser.state.cards->find(pinned.port);
            if (pinned.host.empty() && last != loser.state.cards->end() && last->second.host.empty())
                cards.push_back(last->second);
        }
    }
    return cards;
}

// A link that either has taken out of use stays out.
std::optional<fabric::LinkHolds> holds_of_both(const State& winner, const State& loser) {
    if (winner.includes(loser.holds_changed_at)) return std::nullopt;
    if (loser.includes(winner.holds_changed_at)) return loser.holds;
    const auto strength = [](const fabric::LinkHold& hold) {
        return std::pair{hold.kind == fabric::HoldKind::disabled, hold.kind == fabric::HoldKind::drained};
    };
    fabric::LinkHolds holds = winner.holds;
    for (const fabric::LinkHold& hold : loser.holds) {
        const auto same =
            std::ranges::find_if(holds, [&](const auto& other) { return other.port.id == hold.port.id; });
        if (same == holds.end()) {
            holds.push_back(hold);
        } else if (strength(hold) > strength(*same)) {
            *same = hold;
        }
    }
    return holds;
}

// A token that one log has seen made and no longer has was revoked there.
void merge_tokens(Command& command, const State& winner, const State& loser) {
    for (const auto& [hash, token] : *winner.tokens) {
        const auto other = loser.tokens->find(hash);
        if (other == loser.tokens->end()) {
            if (loser.includes(token.logged_at)) command.revoked_tokens.push_back(hash);
        } else if (other->second.logged_at != token.logged_at) {
            // A certificate's name was given a role anew.
            if (loser.includes(token.logged_at)) command.tokens.push_back(other->second);
        } else if (other->second.keys != token.keys && token.keys && other->second.keys) {
            std::erase_if(command.tokens.emplace_back(token).keys->ranges,
                          [&](const auto& range) { return !other->second.keys->contains(range.first); });
        }
    }
    for (const auto& [hash, token] : *loser.tokens) {
        if (!winner.tokens->contains(hash) && !winner.includes(token.logged_at))
            command.tokens.push_back(token);
    }
}

// A tenant's token is for the partitions that its keys had in its own log. The other log may have given a key
// to somebody else, and the merge may have lost the partition.
void narrow_tenants_tokens(Merge& result, const Branch& winner, const Branch& loser,
                           const policy::Revision& merged) {
    const auto policy_of = [](const policy::Revision& revision) {
        return policy::combine(revision.base, revision.edits, {});
    };
    policy::Tokens tokens = *winner.state.tokens;
    for (const std::string& hash : result.command.revoked_tokens) tokens.erase(hash);
    std::map<std::string, policy::Token> changed;
    for (const policy::Token& token : result.command.tokens) changed[token.hash] = tokens[token.hash] = token;

    for (const auto& [own, other] : {std::pair{&winner, &loser}, std::pair{&loser, &winner}}) {
        policy::Diff changes = policy::diff(policy_of(*own->state.revision), policy_of(merged), {});
        for (const Audit& audit : other->trail) {
            for (const policy::PartitionDiff& change : audit.diff) {
                if (change.is_deletion()) changes.push_back(change);
            }
        }
        for (const policy::Token& token : tokens_narrowed_by(changes, tokens)) {
            if (own->state.includes(token.logged_at)) changed[token.hash] = tokens[token.hash] = token;
        }
    }
    result.command.tokens.clear();
    for (auto& [hash, token] : changed) result.command.tokens.push_back(std::move(token));
}

// Likewise a job. Of two on the same hosts, the later stands.
void merge_jobs(Command& command, const State& winner, const State& loser) {
    for (const fabric::JobPtr& job : winner.jobs) {
        const auto is_it = [&](const fabric::JobPtr& other) { return other->logged_at == job->logged_at; };
        if (loser.includes(job->logged_at) && std::ranges::none_of(loser.jobs, is_it))
            command.ended_jobs.push_back(job->id);
    }
    for (const fabric::JobPtr& job : loser.jobs) {
        const auto is_later = [&](const fabric::JobPtr& other) { return other->started > job->started; };
        if (!winner.includes(job->logged_at) &&
            std::ranges::none_of(jobs_replaced_by(*job, winner.jobs), is_later))
            command.started_jobs.push_back(job);
    }
}

// What was taken from a partition does not concern one that was made later with the same key.
policy::Diff without_older_removals(const Audit& audit, const Branch& winner) {
    policy::Diff changes = audit.diff;
    const auto was_made_later = [&](PKey key) {
        return partition_with_key(winner.state.revision->edits.created, key) != nullptr &&
               std::ranges::any_of(winner.trail, [&](const Audit& other) {
                   return other.time > audit.time &&
                          std::ranges::any_of(other.diff, [&](const policy::PartitionDiff& change) {
                              return change.pkey == key && change.is_creation();
                          });
               });
    };
    std::erase_if(changes, [&](const policy::PartitionDiff& change) {
        return !change.is_creation() && was_made_later(change.pkey);
    });
    return changes;
}

policy::Revision merge_policies(Merge& result, const Branch& winning, const Branch& loser,
                                partition::HostDirectory hosts) {
    const State& winner = result.base;
    policy::Cards cards = *winner.cards;
    update(cards, result.command.cards);
    const policy::Hosts of_cards{{}, std::make_shared<const policy::Cards>(cards), {}, {}};
    for (const auto& [name, ports] : of_cards.directory()) {
        if (!hosts.contains(name)) hosts[name] = ports;
    }
    policy::Diff changes;
    std::vector<std::string> losses = winner.losses;
    for (const Audit& audit : loser.trail) {
        std::ranges::move(without_older_removals(audit, winning), std::back_inserter(changes));
        const auto is_lost = [&](const policy::Card& card) {
            return !card.host.empty() && cards[card.port].host != card.host;
        };
        if (std::ranges::any_of(audit.pinned, is_lost)) losses.push_back(audit.what);
    }
    policy::Merged merged = policy::merge(*winner.revision, *loser.state.revision, changes, hosts);
    for (const std::vector<std::string>& more : {loser.state.losses, describe(merged.lost)}) {
        std::ranges::copy_if(more, std::back_inserter(losses),
                             [&](const std::string& loss) { return std::ranges::count(losses, loss) == 0; });
    }
    losses.resize(std::min(losses.size(), most_losses));
    merged.revision.number = std::max(winner.revision->number, loser.state.revision->number) + 1;
    result.command.revision = patch_between(*winner.revision, merged.revision);
    result.command.losses = std::move(losses);
    result.removals = std::move(merged.removals);
    return std::move(merged.revision);
}

}  // namespace

Merge merge(const Branch& ours, const Branch& theirs, bool runs_the_fabric, partition::HostDirectory hosts) {
    const bool ours_wins = wins(ours.state, theirs.state, runs_the_fabric);
    const Branch& winning = ours_wins ? ours : theirs;
    const State& winner = winning.state;
    const Branch& loser = ours_wins ? theirs : ours;
    Merge result{
        .base = winner, .ours_wins = ours_wins, .is_contested = !winner.includes(loser.state.revised_at)};
    result.is_a_guess = result.is_contested && !runs_the_fabric && !are_related(ours.state, theirs.state);
    result.command.cards = cards_to_add(*winner.cards, loser);
    result.command.holds = holds_of_both(winner, loser.state);
    result.command.managers = loser.state.managers;
    merge_tokens(result.command, winner, loser.state);
    merge_jobs(result.command, winner, loser.state);
    // Every manager's files are then compared with the base afresh.
    result.command.reads_files = !winner.includes(loser.state.files_read_at);
    const policy::Revision revision =
        result.is_contested ? merge_policies(result, winning, loser, std::move(hosts)) : *winner.revision;
    narrow_tenants_tokens(result, winning, loser, revision);

    State& base = result.base;
    for (const auto& [writer, index] : loser.state.included)
        base.included[writer] = std::max(base.included[writer], index);
    base.head = {{}, std::max(winner.head.index, loser.state.head.index)};
    base.term = std::max(winner.term, loser.state.term);
    return result;
}

}  // namespace weft::state
