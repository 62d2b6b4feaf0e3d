#include "sm/smp/write_permit.hpp"

#include "sm/discover/link_doubts.hpp"

namespace weft::sm {
namespace {

// This plus one round trip must be shorter than link training, and than a standby's wait for a lost master.
constexpr Duration life_of_a_check = 250ms;

}  // namespace

Task<Result<>> OwnPortCheck::run() {
    const std::optional<PortId> id = inventory_.local_port();
    if (!id || !inventory_[*id].info) co_return fail(ErrorCode::unavailable, "the fabric has not been read");
    const PortRecord before{.info = inventory_[*id].info};
    const mad::Target local;
    const Result<wire::PortInfo> info =
        co_await smp_.get<wire::PortInfo>(local, id->number.value(), mad::Patience::persistent);
    // A base port 0 has no state of its own.
    const bool has_restarted =
        info && id->number != PortNumber{0} &&
        PortRecord{.info = *info}.state() < std::max(before.state(), wire::PortState::init);
    // A link must be Armed first, so another master has done that.
    const bool was_activated = info && id->number != PortNumber{0} &&
                               before.state() == wire::PortState::init &&
                               PortRecord{.info = *info}.is_active() && inventory_.local_port() &&
                               inventory_[*id].state() == wire::PortState::init;
    if (info && !has_restarted && !was_activated && !names_new_master(*before.info, *info, info->lid)) {
        valid_until_ = loop_.now() + life_of_a_check;
        co_return Result<>{};
    }
    inventory_.distrust();
    co_return fail(ErrorCode::unavailable, "the manager's own port is not as it was read");
}

mad::SendCondition* WritePermit::for_set_through(Guid relay) {
    return &check_of(relay == inventory_.local_port()->node ? Guid{} : relay);
}

bool WritePermit::Check::holds() const {
    return permit.own_port_.is_recent() && (relay == Guid{} || permit.loop_.now() < valid_until);
}

Task<Result<>> WritePermit::Check::renew() {
    if (relay != Guid{} && !permit.own_port_.is_recent()) {
        const Result<> own = co_await permit.check_of(Guid{}).renew();
        if (!own || holds()) co_return own;
    }
    if (is_running) {
        while (is_running) co_await ended.wait();
    } else if (outcome) {
        is_running = true;
        Task<Result<>> check = relay == Guid{} ? permit.own_port_.run() : permit.check_switch(relay);
        outcome = co_await check;
        // Between two slow nodes, each check would otherwise run out while the other is made.
        if (outcome && relay != Guid{} && !permit.own_port_.is_recent())
            outcome = co_await permit.check_of(Guid{}).renew();
        if (outcome && relay != Guid{})
            valid_until = permit.loop_.now() + life_of_a_check + permit.inventory_[relay].pace.delay();
        // The Set itself was neither refused nor lost.
        if (!outcome) outcome.error().code = ErrorCode::unavailable;
        is_running = false;
        ended.notify_all();
    }
    co_return outcome;
}

// No M_Key is sent, since it is not yet known who will answer.
Task<Result<>> WritePermit::check_switch(Guid node) {
    const PortId port0{node, PortNumber{0}};
    std::optional<mad::Target> target = inventory_.target_of(port0);
    if (!target) co_return fail(ErrorCode::unavailable, "no directed route reaches it");
    target->m_key = 0;
    target->pace = &inventory_.pace_of(node);
    const wire::PortInfo before = inventory_[port0].info.value_or(wire::PortInfo{});
    // No Set of this manager's can have reached port 0 since it last answered.
    const bool is_untouched = check_of(node).valid_until == TimePoint{} && inventory_[port0].info &&
                              inventory_[port0].read_in != SweepNumber{};
    const Result<wire::PortInfo> info =
        co_await smp_.get<wire::PortInfo>(*target, 0, mad::Patience::persistent);
    // Another master may have cleared the PortStateChange bit that would show a reboot.
    if (info && is_unicast(before.lid) && info->lid == Lid{}) {
        inventory_.mark_stale(port0);
        co_return fail(ErrorCode::unavailable, "it has rebooted");
    }
    Result<> outcome = info.map([](const wire::PortInfo& /*info*/) {});
    // A master on the other side of a split may have this one's LID, so MasterSMLID alone would not show it.
    bool is_as_read = info && !names_new_master(before, *info, inventory_.own_lid()) &&
                      !(is_untouched && (info->lid != before.lid || info->sm_lid != before.sm_lid));
    if (is_as_read &&
        (!is_unicast(info->lid) || info->lid != before.lid || info->sm_lid != inventory_.own_lid())) {
        const Result<wire::NodeInfo> identity =
            co_await smp_.get<wire::NodeInfo>(*target, 0, mad::Patience::persistent);
        if (!identity) outcome = fail(identity.error());
        is_as_read = identity && identity->node_guid == node;
    }
    if (inventory_[node].is_slow()) inventory_.edit(node);
    if (is_as_read) co_return outcome;
    inventory_.note_silence(port0);
    if (!outcome) co_return outcome;
    inventory_.distrust();
    co_return fail(ErrorCode::unavailable,
                   "a cable on its directed route has been moved, or it has another master");
}

}  // namespace weft::sm
