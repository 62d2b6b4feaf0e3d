#include "replica/replicator.hpp"

#include <algorithm>

#include "fabric/names.hpp"
#include "sm/succession.hpp"

namespace weft::replica {
namespace {

constexpr mad::ClientLimits replica_limits{
    .window = 16, .window_per_gate = 8, .timeout = 100ms, .retries = 9};
constexpr Duration lag_worth_a_warning = 10s;
constexpr Duration look_interval = 100ms;

bool is_fed(const sm::ManagerRecord& other) {
    return other.kin == sm::Kin::peer && other.standing == sm::Standing::accepted && !other.is_master() &&
           other.state != wire::SmState::discovering && other.presence <= sm::Presence::silent;
}

}  // namespace

Replicator::Replicator(const sm::Surroundings& surroundings, Keepers keepers, std::uint64_t seed)
    : loop_(surroundings.loop),
      dispatcher_(surroundings.dispatcher),
      keepers_(keepers),
      uniques_(seed),
      client_(loop_, dispatcher_, replica_limits),
      progress_(loop_),
      worker_(loop_.make_worker("replica")),
      intake_(surroundings, keepers, *worker_, uniques_) {
    dispatcher_.serve(wire::MadClass::replication,
                      [this](const mad::Packet& request) { intake_.serve(request); });
    keepers_.administrator.listen_to_journal([this](const auto& name, const auto& row) {
        for (auto& [standby, feed] : feeds_) feed.note(name, row);
    });
}

Replicator::~Replicator() {
    keepers_.administrator.listen_to_journal(nullptr);
    dispatcher_.serve(wire::MadClass::replication, nullptr);
}

void Replicator::review() {
    intake_.review();
    std::vector<sm::ManagerRecord> standbys;
    if (keepers_.subnet.role() == sm::Role::master && keepers_.secret())
        standbys = keepers_.subnet.election().others();
    std::erase_if(standbys, std::not_fn(is_fed));
    std::erase_if(feeds_, [&](const auto& entry) {
        const auto standby = std::ranges::find(standbys, entry.first, &sm::ManagerRecord::guid);
        // Also while it reads the fabric afresh, after which it is master again.
        if (standby == standbys.end() && keepers_.subnet.role() != sm::Role::standby)
            missed_standby_trusts_until_ = loop_.now() + sm::trust_in_last_answer;
        return standby == standbys.end() || entry.second.is_contradicted_by(*standby);
    });
    const FeedSource source{loop_, keepers_, client_, *worker_, uniques_, marks_, progress_};
    for (const sm::ManagerRecord& standby : standbys)
        feeds_.try_emplace(standby.guid, source, standby.guid).first->second.wake();
}

std::optional<std::string> Replicator::why_behind(const sm::ManagerRecord& other, std::uint64_t mark) const {
    if (other.kin == sm::Kin::foreign) return "it is not Weft";
    if (other.kin == sm::Kin::weft) return "the two have no shared secret";
    const auto found = feeds_.find(other.guid);
    if (found == feeds_.end()) return "it is not standing by";
    const Feed& feed = found->second;
    if (!feed.has_confirmed(mark) || !feed.has_stored()) return feed.trouble();
    return std::nullopt;
}

Task<std::vector<Laggard>> Replicator::confirm(Duration patience) {
    const sm::Election& election = keepers_.subnet.election();
    const std::uint64_t mark = ++marks_;
    review();
    const auto is_awaited = [&](const sm::ManagerRecord& other) {
        const auto feed = feeds_.find(other.guid);
        return feed != feeds_.end() && !feed->second.has_confirmed(mark);
    };
    const TimePoint deadline = loop_.now() + patience;
    // A standby that has just been cut off could come back, find this master dead, and undo the change.
    while (loop_.now() < deadline &&
           (loop_.now() < missed_standby_trusts_until_ || std::ranges::any_of(election.others(), is_awaited)))
        co_await progress_.wait_until(std::min(deadline, loop_.now() + look_interval));

    std::vector<Laggard> laggards;
    for (const sm::ManagerRecord& other : election.others()) {
        // A master that this one has just handed over to had to be current for that.
        const bool is_successor =
            other.kin == sm::Kin::peer && other.is_master() && other.stamp == election.self().stamp;
        if (other.standing != sm::Standing::accepted || is_successor) continue;
        if (std::optional<std::string> reason = why_behind(other, mark))
            laggards.push_back(
                {other, manager_label(*keepers_.subnet.snapshot()->fabric, other.guid), *std::move(reason)});
    }
    co_return laggards;
}

std::vector<Problem> Replicator::problems() const {
    std::vector<std::string> cases;
    for (const auto& [standby, feed] : feeds_) {
        const bool is_late = feed.behind_since() && loop_.now() > *feed.behind_since() + lag_worth_a_warning;
        if (!is_late && (feed.behind_since() || feed.has_stored())) continue;
        cases.push_back(fmt::format("{} ({})", manager_label(*keepers_.subnet.snapshot()->fabric, standby),
                                    feed.trouble()));
    }
    std::vector<Problem> problems;
    report(problems,
           {"standby_behind", "standbys do not have this manager's state", Problem::Severity::warning},
           cases);
    return problems;
}

}  // namespace weft::replica
