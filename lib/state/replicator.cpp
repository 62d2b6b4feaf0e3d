#include "state/replicator.hpp"

#include <algorithm>

namespace weft::state {
namespace {

constexpr Duration longest_wait_before_writing = 1s;
constexpr Duration time_for_a_card_to_arrive = 1s;
constexpr Duration look_interval = 100ms;
constexpr Duration lag_worth_reporting = 10s;

}  // namespace

Replicator::Replicator(EventLoop& loop, mad::Dispatcher& dispatcher, weft::Log log, Replica& replica,
                       Peers& peers, std::uint64_t seed)
    : shared_{loop, dispatcher, std::move(log), replica, peers, Nonces{seed}} {
    dispatcher.serve(wire::MadClass::replication,
                     [this](const mad::Packet& request) { receiver_.serve(request); });
}

Replicator::~Replicator() {
    shared_.dispatcher.serve(wire::MadClass::replication, nullptr);
}

void Replicator::review(std::span<const Standby> standbys, Duration time_of_trust) {
    const TimePoint now = shared_.loop.now();
    time_of_trust_ = time_of_trust + time_for_a_card_to_arrive;
    receiver_.review();
    released_ = released_head();
    std::erase_if(senders_, [&](const auto& entry) {
        const auto& [guid, sender] = entry;
        if (sender.copied_at() && !sender.behind_since()) trusts_until_.erase(guid);
        const auto standby = std::ranges::find(standbys, guid, &Standby::guid);
        if (standby == standbys.end()) trusts_until_.try_emplace(guid, now + time_of_trust_);
        // One that says that it has no copy, later than it confirmed one, has started again.
        return standby == standbys.end() ||
               (sender.copied_at() &&
                standby->lacked_copy_at > *sender.copied_at() + time_for_a_card_to_arrive);
    });
    for (const Standby& standby : standbys) {
        const auto [entry, is_new] = senders_.try_emplace(standby.guid, shared_, standby.guid);
        if (is_new) trusts_until_.erase(standby.guid);
        entry->second.unsent();
    }
}

void Replicator::send(std::span<const Entry> entries) {
    for (auto& [guid, sender] : senders_) {
        std::ranges::copy(entries, std::back_inserter(sender.unsent().entries));
        if (entries.empty()) sender.send_whole();
    }
}

void Replicator::send(const Assignments& changes) {
    for (auto& [guid, sender] : senders_) update(sender.unsent().assignments, changes);
}

void Replicator::send(const store::Registration::Name& name, const std::optional<store::Registration>& row) {
    for (auto& [guid, sender] : senders_) sender.unsent().registrations[name] = row;
}

Task<Wait> Replicator::release() {
    EventLoop& loop = shared_.loop;
    const LogPosition head = shared_.replica.log.state()->head;
    const Wait wait = shared_.last_wait = Wait{shared_.last_wait.value() + 1};
    const TimePoint began = loop.now();
    for (auto& [guid, sender] : senders_) sender.unsent();
    const auto is_worth_waiting_for = [&](const auto& entry) {
        const Sender& sender = entry.second;
        return !sender.has_confirmed(wait) &&
               loop.now() <
                   std::min(began, sender.behind_since().value_or(began)) + longest_wait_before_writing;
    };
    while (std::ranges::any_of(senders_, is_worth_waiting_for))
        co_await shared_.progress.wait_until(loop.now() + look_interval);

    const bool is_news = head.index > released_.index;
    if (is_news) released_ = head;
    for (const auto& [guid, sender] : senders_) {
        if (sender.has_confirmed(wait)) {
            trusts_until_.erase(guid);
        } else if (is_news || !sender.copied_at()) {
            trusts_until_.try_emplace(guid, loop.now() + time_of_trust_);
        }
    }
    co_return wait;
}

Task<Wait> Replicator::confirm() {
    const Wait wait = co_await release();
    const TimePoint deadline = shared_.loop.now() + time_of_trust_;
    const auto may_still_trust = [&](Guid standby) {
        const auto sender = senders_.find(standby);
        const auto trust = trusts_until_.find(standby);
        const TimePoint until = trust != trusts_until_.end() ? std::min(trust->second, deadline) : deadline;
        return shared_.loop.now() < until &&
               (sender == senders_.end() || !sender->second.has_confirmed(wait));
    };
    const auto is_awaited = [&](const auto& entry) { return may_still_trust(entry.first); };
    while (std::ranges::any_of(senders_, is_awaited) || std::ranges::any_of(trusts_until_, is_awaited))
        co_await shared_.progress.wait_until(shared_.loop.now() + look_interval);
    co_return wait;
}

std::optional<std::string> Replicator::lag_of(Guid standby, Wait wait) const {
    const auto found = senders_.find(standby);
    if (found == senders_.end()) return "it is not standing by";
    const Sender& sender = found->second;
    return sender.has_confirmed(wait) && sender.has_stored() ? std::nullopt : std::optional{sender.trouble()};
}

std::map<Guid, std::string> Replicator::long_lags() const {
    std::map<Guid, std::string> lags;
    for (const auto& [guid, sender] : senders_) {
        const std::optional<TimePoint> since = sender.behind_since();
        if (since ? shared_.loop.now() > *since + lag_worth_reporting : !sender.has_stored())
            lags[guid] = sender.trouble();
    }
    return lags;
}

}  // namespace weft::state
