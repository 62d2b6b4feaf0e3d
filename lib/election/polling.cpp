// The side of the election that polls the other managers between sweeps.
#include "election/election.hpp"
#include "wire/notice.hpp"

namespace weft::election {
namespace {

using wire::SmState;
using Action = Verdict::Action;

constexpr Duration prod_interval = 5s;
constexpr Duration pause_between_disables = 2s;
// The calls that have waited for a stalled master are refused in this time, and a standby that was about to
// take over has done so.
constexpr Duration pause_after_stall = 1s;

}  // namespace

Task<> Election::poll_remote_sms() {
    while (true) {
        if (!may_have_rivals()) is_polling_ = false;
        while (!may_have_rivals()) co_await table_changed_.wait();
        if (!std::exchange(is_polling_, true)) last_poll_at_ = loop_.now();
        co_await sleep_for(loop_, sm_poll_interval);
        if (!is_stalled() && table_.give_up_on_overdue()) act_on_verdict();
        end_term_if_stalled();
        last_poll_at_ = loop_.now();
        for (const SmRecord& other : std::vector(table_.all().begin(), table_.all().end())) {
            if (!being_asked_.insert(other.guid).second) continue;
            tasks_.spawn(check_on(other.guid, other.presence == Presence::answering
                                                  ? mad::Patience::usual
                                                  : mad::Patience::lenient));
        }
    }
}

// An enrolled manager that is out of sight may come back at any moment.
bool Election::may_have_rivals() const {
    return !table_.all().empty() || credentials_.knows_other_than(self_.guid);
}

bool Election::is_stalled() const {
    return is_polling_ && loop_.now() > last_poll_at_ + std::max(master_timeout_ / 2, 3 * sm_poll_interval);
}

void Election::end_term_if_stalled() {
    if (!self_.is_master() || !is_stalled()) return;
    events_.record(
        {.kind = "master_stalled",
         .level = LogLevel::warning,
         .message = fmt::format("this manager did not run for {:.1f} s, and may have been replaced",
                                to_seconds(loop_.now() - last_poll_at_))});
    last_poll_at_ = loop_.now();
    discover_again("this manager has stalled", pause_after_stall);
}

Task<> Election::check_on(Guid manager, mad::Patience patience) {
    co_await ask(manager, patience);
    if (find(manager) != nullptr) co_await control_other_sm(*find(manager));
    being_asked_.erase(manager);
    const SmRecord* other = find(manager);
    if (other != nullptr && other->presence == Presence::gone) {
        listener_.look_at(manager, "another manager has stopped");
    } else if (other != nullptr && other == leader() && other->presence != Presence::answering) {
        // A standby gets no traps, so the path to its master may be all that is gone.
        listener_.check_path_to(manager, "the master does not answer");
    }
    act_on_verdict();
    listener_.on_remote_sm_change();
}

// A stranger that stands by would take the fabric when this manager stops. A Weft would only hold it.
Task<> Election::control_other_sm(SmRecord other) {
    if (other.kind != PeerKind::foreign || other.presence != Presence::answering) co_return;
    const bool is_unwanted = credentials_.has_tenants && !other.is_enrolled;
    const bool wants_fabric = self_.is_master()
                                  ? is_unwanted
                                  : leader_ == other.guid && other.takes_part() && !self().declines &&
                                        self().has_policy() && outranks(self_, other);
    if (other.is_master() && wants_fabric) send_trap_144(other);
    if (!may_write()) co_return;
    const auto last = disabled_at_.find(other.guid);
    const bool is_known = last != disabled_at_.end();
    const bool disables = is_unwanted && other.state == SmState::standby &&
                          (!is_known || loop_.now() > last->second + pause_between_disables);
    const bool enables = !is_unwanted && other.state == SmState::not_active && is_known;
    if (!disables && !enables) co_return;
    const auto control = disables ? wire::SmControl::disable : wire::SmControl::standby;
    wire::ExtendedSmInfo shown = sm_info_for(other.guid, control);
    // It heeds only its own SM_Key, and must not learn this one's.
    if (disables) shown.info.key = other.sm_key != 0 ? other.sm_key : config::well_known_key;
    const Result<> told = co_await table_.tell(other.guid, control, shown);
    if (told && enables) disabled_at_.erase(other.guid);
    std::erase_if(disabled_at_, [this](const auto& entry) { return find(entry.first) == nullptr; });
    if (disables) disabled_at_[other.guid] = loop_.now();
}

void Election::act_on_verdict() {
    if (state() < SmState::standby) return;
    const Verdict next = verdict();
    if (next.action == Action::fail_back) {
        // A peer that is still being sent the state holds up those below it, or the fabric would be passed
        // twice.
        if (find(next.other)->kind != PeerKind::peer || find(next.other)->has_copy)
            listener_.fail_back(next.other);
    } else if (next != (self_.is_master() ? Verdict{} : Verdict{Action::follow, leader_})) {
        listener_.reconsider("another manager has changed");
    }
}

// Trap 144 makes OpenSM look at the other managers now, and not at its next sweep.
void Election::send_trap_144(const SmRecord& master) {
    const std::optional<EndPort> own = subnet_.own_port();
    if (master.kind != PeerKind::foreign || loop_.now() < next_trap_144_ || !own ||
        !is_unicast(own->info.lid))
        return;
    next_trap_144_ = loop_.now() + prod_interval;
    mad::Packet trap{.peer = {.lid = master.lid}};
    trap.mad.set_header({.mad_class = wire::MadClass::subnet,
                         .method = wire::Method::trap,
                         .transaction = self_.activity,
                         .attribute = wire::Notice::id});
    trap.mad.set_payload(wire::Notice{.type = wire::NoticeType::informational,
                                      .producer = static_cast<std::uint32_t>(own->node_type),
                                      .number = wire::TrapNumber::local_change,
                                      .issuer = own->info.lid,
                                      .lid = own->info.lid,
                                      .capabilities = own->info.capabilities.mask});
    dispatcher_.respond(trap);
}

}  // namespace weft::election
