// The side of the election that answers: Get(SMInfo), and the five controls of Set(SMInfo).
#include <algorithm>

#include "sm/election.hpp"

namespace weft::sm {
namespace {

using wire::SmControl;
using wire::SmState;

constexpr Duration time_of_repeats = 2s;
constexpr Duration longest_delay_of_an_answer = 150ms;  // OpenSM asks again after 200
constexpr Duration pause_between_looks_at_strangers = 1s;

struct Origin {
    std::optional<Guid> port;  // nothing if the way back leaves what is known
    std::optional<PortId> last_known;
};

// The answer goes back along this very path, so a forged one gains its sender nothing.
Origin origin_by_path(const Inventory& inventory, const wire::Mad& request) {
    const auto envelope = request.payload<wire::SmpEnvelope>();
    const auto& path = envelope.return_path;
    std::optional<PortId> at = inventory.local_port();
    // The path says nothing of a part of the way that went by LID.
    if (!at || envelope.directed_source != permissive_lid || envelope.directed_destination != permissive_lid)
        return {};
    for (std::size_t hop = std::min<std::size_t>(request.header().hop_count, wire::most_hops);
         hop > 0 && inventory.relays(*at); --hop) {
        const Device& relay = inventory[at->node];
        const std::optional<PortId> next =
            path[hop].value() < relay.ports.size() ? relay[path[hop]].far.peer : std::nullopt;
        if (!next) return {.last_known = at};
        at = inventory[next->node].is_switch() ? PortId{next->node, PortNumber{0}} : *next;
    }
    return {inventory[*at].guid, at};
}

// Only managers matter, so any other port is the zero GUID.
Origin origin_by_lid(const Inventory& inventory, Lid lid, std::vector<Guid> candidates,
                     std::span<const ManagerRecord> managers) {
    for (const ManagerRecord& manager : managers) candidates.push_back(manager.guid);
    for (const Guid guid : candidates) {
        const std::optional<PortId> port = inventory.find_end_port(guid);
        if (port && inventory[*port].info && inventory[*port].info->lid == lid) return {guid, port};
    }
    return {Guid{}};
}

}  // namespace

// OpenSM hands the fabric to any manager that outranks it, unless that one is not active.
bool Election::hides_from_foreigners() const {
    if (state() == SmState::discovering) return self_.declines;
    const ManagerRecord* master = leader();
    return (self_.declines || !self_.has_policy()) && master != nullptr && master->kin == Kin::foreign &&
           outranks(self_, *master);
}

wire::SmInfoWithCard Election::shown_to(std::optional<Guid> asker, std::optional<SmControl> use) const {
    ManagerRecord self = self_;
    // It is asked during its first discovery too, and must not be taken for silent then.
    if (const std::optional<PortId> local = inventory_.local_port()) self.guid = inventory_[*local].guid;
    if (is_disabled_) self.state = SmState::not_active;
    if (use == SmControl::acknowledge) self.state = SmState::standby;
    wire::SmInfoWithCard shown =
        credentials_.present(self, use && asker ? std::optional{Order{*use, *asker}} : std::nullopt);
    if (credentials_.shows_key_to(asker)) shown.info.key = credentials_.secrets.sm_key;
    if (hides_from_foreigners()) shown.info.state = SmState::not_active;
    return shown;
}

// A better standby that finds this manager still master would prod it with traps. So one that is on its way
// there gets the fabric first, and then its answer.
bool Election::puts_off(const mad::Packet& sm_info_request) {
    const wire::Header header = sm_info_request.mad.header();
    const bool is_from_weft = sm_info_request.mad.payload<wire::SmInfo>().guid != Guid{};
    if (!self_.is_master() || is_putting_off_ || is_from_weft || header.method != wire::Method::get ||
        header.mad_class != wire::MadClass::subnet_directed)
        return false;
    const Origin origin = origin_by_path(inventory_, sm_info_request.mad);
    if (!origin.port || origin.port == self_.guid) return false;
    const ManagerRecord* asker = roster_.find(*origin.port);
    const bool may_be_better = asker == nullptr
                                   ? look_at_stranger(*origin.last_known)
                                   : !roster_.was_ever_heard(asker->guid) || outranks(*asker, self_);
    if (may_be_better) watching_.spawn(answer_after_deciding(sm_info_request, *origin.port));
    return may_be_better;
}

Task<> Election::answer_after_deciding(mad::Packet request, Guid asker) {
    is_putting_off_ = true;
    const TimePoint deadline = loop_.now() + longest_delay_of_an_answer;
    if (roster_.find(asker) == nullptr) co_await roster_changed_.wait_until(deadline);
    co_await ask(asker, Patience::brief);
    if (verdict().action == Verdict::Action::hand_over) {
        listener_.wants_pass("another manager has changed");
        while (self_.is_master() && loop_.now() < deadline) co_await sleep_for(loop_, 1ms);
    }
    is_putting_off_ = false;
    request.mad = answer(request);
    dispatcher_.respond(request);
}

bool Election::look_at_stranger(PortId port) {
    if (state() < SmState::standby || loop_.now() < next_look_at_stranger_) return false;
    next_look_at_stranger_ = loop_.now() + pause_between_looks_at_strangers;
    listener_.wants_pass("a manager has appeared").ports_changed.insert(port);
    return true;
}

wire::Mad Election::answer(const mad::Packet& sm_info_request) {
    if (const std::optional<PortId> local = inventory_.local_port()) self_.guid = inventory_[*local].guid;
    if (self_.guid == Guid{}) return response_to(sm_info_request.mad, wire::Status::busy);
    const wire::Header header = sm_info_request.mad.header();
    const auto sent = sm_info_request.mad.payload<wire::SmInfoWithCard>();
    const Origin origin =
        header.mad_class == wire::MadClass::subnet_directed
            ? origin_by_path(inventory_, sm_info_request.mad)
            : origin_by_lid(inventory_, sm_info_request.peer.lid, credentials_.listed, roster_.all());
    ++self_.activity;
    // A Weft says who it is when it asks, so that no lost trap keeps two managers from knowing of each other.
    const bool is_stranger =
        sent.info.guid != Guid{} && sent.info.guid != self_.guid && roster_.find(sent.info.guid) == nullptr;
    if (is_stranger && origin.last_known) look_at_stranger(*origin.last_known);
    bool is_obeyed = true;
    if (header.method == wire::Method::set) {
        const bool is_control = header.modifier >= static_cast<unsigned>(SmControl::handover) &&
                                header.modifier <= static_cast<unsigned>(SmControl::discover);
        const auto control = static_cast<SmControl>(header.modifier);
        const ManagerRecord sender = credentials_.examine(sent, Order{control, self_.guid});
        is_obeyed =
            is_control && is_genuine(sender, origin.port) && sender.takes_part() && obey(control, sender);
    }
    wire::Mad response =
        response_to(sm_info_request.mad, is_obeyed ? wire::Status::ok : wire::Status::invalid_field);
    response.set_payload(shown_to(origin.port));
    return response;
}

bool Election::is_genuine(const ManagerRecord& sender, std::optional<Guid> origin) const {
    if (sender.kin == Kin::peer) return true;
    const ManagerRecord* known = roster_.find(sender.guid);
    if (sender.guid == Guid{} || (known != nullptr && known->kin == Kin::peer)) return false;
    // No order changes anything during a discovery, when the way back may not be known yet.
    return origin == sender.guid || (!origin && state() == SmState::discovering);
}

bool Election::obey(SmControl control, const ManagerRecord& sender) {
    if (control == SmControl::acknowledge) return sender.state >= SmState::standby;
    if (!sender.is_master()) return false;
    const bool is_from_leader = leader() != nullptr && sender.guid == leader_;
    switch (control) {
        case SmControl::handover: return accept_handover(sender);
        case SmControl::disable:
            // It goes on watching its master, so that a fabric is never left without one.
            is_disabled_ = is_disabled_ || is_from_leader;
            return is_from_leader;
        case SmControl::standby: return is_from_leader && std::exchange(is_disabled_, false);
        default: break;
    }
    if (!is_from_leader || is_disabled_) return false;
    self_.state = SmState::discovering;
    needs_fresh_start_ = true;
    listener_.wants_pass("the master asks for a discovery");
    return true;
}

bool Election::accept_handover(const ManagerRecord& sender) {
    if (last_handover_.guid == sender.guid && last_handover_.activity == sender.activity &&
        loop_.now() < last_handover_.last_heard + time_of_repeats && self_.is_master())
        return true;
    // Its own discovery will find that the fabric has no master.
    if (state() == SmState::discovering) return true;
    const ManagerRecord* former = roster_.find(sender.guid);
    if (state() == SmState::not_active || is_disabled_ || !self_.has_policy() ||
        (former == nullptr && !self_.is_master()))
        return false;
    if (former != nullptr) predecessor_ = *former;
    // A master that declines the fabric has chosen its successor whatever the ranks.
    passed_over_.clear();
    for (const ManagerRecord& other : roster_.all()) {
        if (sender.declines && other.state == SmState::standby) passed_over_.insert(other.guid);
    }
    last_handover_ = sender;
    last_handover_.last_heard = loop_.now();
    self_.state = SmState::master;
    needs_fresh_start_ = true;
    events_.record({.kind = "handover", .message = label_of(sender.guid) + " hands the fabric over"});
    listener_.wants_pass("handover");
    watching_.spawn(acknowledge(sender.guid));
    return true;
}

Task<> Election::acknowledge(Guid former_master) {
    // The answer to the handover goes first.
    co_await sleep_for(loop_, Duration::zero());
    const wire::SmInfoWithCard shown = shown_to(former_master, SmControl::acknowledge);
    co_await roster_.tell(former_master, SmControl::acknowledge, shown);
    co_await ask(former_master, Patience::brief);
}

}  // namespace weft::sm
