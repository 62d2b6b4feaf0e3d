// The side of the election that answers: Get(SMInfo), and the five controls of Set(SMInfo).
#include <algorithm>

#include "election/election.hpp"

namespace weft::election {
namespace {

using wire::SmControl;
using wire::SmState;

constexpr Duration time_of_repeats = 2s;
constexpr Duration longest_delay_of_an_answer = 150ms;  // OpenSM asks again after 200
constexpr Duration pause_between_looks_at_new_sms = 1s;
constexpr std::uint8_t highest_priority = 15;

}  // namespace

void Election::serve(const mad::Packet& sm_info_request) {
    end_term_if_stalled();
    if (!defers_answer(sm_info_request)) dispatcher_.respond({sm_info_request.peer, answer(sm_info_request)});
}

// By LID only managers matter, so any other port is the zero GUID.
Origin Election::origin_of(const mad::Packet& request) const {
    if (request.mad.header().mad_class == wire::MadClass::subnet_directed)
        return subnet_.origin_by_path(request.mad);
    std::vector<Guid> candidates = credentials_.listed;
    std::ranges::transform(table_.all(), std::back_inserter(candidates), &SmRecord::guid);
    for (const Guid guid : candidates) {
        const std::optional<EndPort> port = subnet_.find(guid);
        if (port && is_unicast(port->info.lid) && port->info.lid == request.peer.lid) return {guid, guid};
    }
    return {Guid{}};
}

wire::ExtendedSmInfo Election::sm_info_for(std::optional<Guid> asker, std::optional<SmControl> use) const {
    SmRecord own = self();
    // OpenSM hands the fabric to any manager that outranks it, unless that one is not active.
    const SmRecord* master = leader();
    const bool hides = state() == SmState::discovering
                           ? own.declines
                           : (own.declines || !own.has_policy()) && master != nullptr &&
                                 master->kind == PeerKind::foreign && outranks(own, *master);
    // And it makes way only for one that does.
    const SmRecord* other = asker ? find(*asker) : nullptr;
    if (other != nullptr && other->kind == PeerKind::foreign && other->is_master() && own.is_master() &&
        other->standing == Standing::unlisted && credentials_.has_tenants)
        own.priority = highest_priority;
    if (is_disabled_) own.state = SmState::not_active;
    if (use == SmControl::acknowledge) own.state = SmState::standby;
    wire::ExtendedSmInfo shown =
        credentials_.present(own, use && asker ? std::optional{Order{*use, *asker}} : std::nullopt);
    if (credentials_.shows_key_to(asker)) shown.info.key = credentials_.secrets.sm_key;
    if (hides) shown.info.state = SmState::not_active;
    return shown;
}

// A better standby that finds this manager still master would prod it with traps. So one that is on its way
// there gets the fabric first, and then its answer.
bool Election::defers_answer(const mad::Packet& sm_info_request) {
    const wire::Header header = sm_info_request.mad.header();
    const bool is_from_weft = sm_info_request.mad.payload<wire::SmInfo>().guid != Guid{};
    if (!self_.is_master() || is_deferring_ || is_from_weft || header.method != wire::Method::get ||
        header.mad_class != wire::MadClass::subnet_directed)
        return false;
    const Origin origin = origin_of(sm_info_request);
    if (!origin.port || origin.port == self_.guid) return false;
    const SmRecord* asker = table_.find(*origin.port);
    const bool may_be_better = asker == nullptr ? look_at_new_sm(*origin.last_known)
                                                : asker->standing == Standing::accepted &&
                                                      (!asker->was_heard || outranks(*asker, self_));
    if (may_be_better) tasks_.spawn(answer_after_deciding(sm_info_request, *origin.port));
    return may_be_better;
}

Task<> Election::answer_after_deciding(mad::Packet request, Guid asker) {
    is_deferring_ = true;
    const TimePoint deadline = loop_.now() + longest_delay_of_an_answer;
    if (table_.find(asker) == nullptr) co_await table_changed_.wait_until(deadline);
    co_await ask(asker, mad::Patience::brief);
    if (verdict().action == Verdict::Action::fail_back) {
        act_on_verdict();
        while (self_.is_master() && loop_.now() < deadline) co_await sleep_for(loop_, 1ms);
    }
    is_deferring_ = false;
    request.mad = answer(request);
    dispatcher_.respond(request);
}

bool Election::look_at_new_sm(Guid port) {
    if (state() < SmState::standby || loop_.now() < next_look_at_new_sm_) return false;
    next_look_at_new_sm_ = loop_.now() + pause_between_looks_at_new_sms;
    listener_.look_at(port, "a manager has appeared");
    return true;
}

wire::Mad Election::answer(const mad::Packet& sm_info_request) {
    // It is asked during its first discovery too, and must not be taken for silent then.
    if (const std::optional<EndPort> own = subnet_.own_port()) self_.guid = own->guid;
    if (self_.guid == Guid{}) return response_to(sm_info_request.mad, wire::Status::busy);
    const wire::Header header = sm_info_request.mad.header();
    const auto sent = sm_info_request.mad.payload<wire::ExtendedSmInfo>();
    const Origin origin = origin_of(sm_info_request);
    ++self_.activity;
    // A Weft says who it is when it asks, so that no lost trap keeps two managers from knowing of each other.
    const bool is_newcomer =
        sent.info.guid != Guid{} && sent.info.guid != self_.guid && table_.find(sent.info.guid) == nullptr;
    if (is_newcomer && origin.last_known) look_at_new_sm(*origin.last_known);
    if (is_newcomer && origin.port.value_or(sent.info.guid) == sent.info.guid &&
        askers_.size() < most_managers)
        askers_.insert(sent.info.guid);
    bool is_obeyed = true;
    if (header.method == wire::Method::set) {
        const bool is_control = header.modifier >= static_cast<unsigned>(SmControl::handover) &&
                                header.modifier <= static_cast<unsigned>(SmControl::discover);
        const auto control = static_cast<SmControl>(header.modifier);
        const SmRecord sender = credentials_.examine(sent, Order{control, self_.guid});
        // A stranger's orders are not followed, but it is welcome to stop being master.
        const bool gives_up = control == SmControl::handover && self_.is_master();
        is_obeyed = is_control && is_genuine(sender, origin.port) &&
                    (sender.takes_part() ? obey(control, sender) : gives_up);
    }
    wire::Mad response =
        response_to(sm_info_request.mad, is_obeyed ? wire::Status::ok : wire::Status::invalid_field);
    response.set_payload(sm_info_for(origin.port));
    return response;
}

bool Election::is_genuine(const SmRecord& sender, std::optional<Guid> origin) const {
    if (sender.kind == PeerKind::peer) return true;
    const SmRecord* known = table_.find(sender.guid);
    if (sender.guid == Guid{} || (known != nullptr && known->kind == PeerKind::peer)) return false;
    // No order changes anything during a discovery, when the way back may not be known yet.
    return origin == sender.guid || (!origin && state() == SmState::discovering);
}

bool Election::obey(SmControl control, const SmRecord& sender) {
    if (control == SmControl::acknowledge) return sender.state >= SmState::standby;
    if (!sender.is_master()) return false;
    const bool is_from_leader = leader() != nullptr && sender.guid == leader_;
    switch (control) {
        case SmControl::handover: return accept_handover(sender);
        case SmControl::disable:
            // It goes on polling its master, so that a fabric is never left without one.
            is_disabled_ = is_disabled_ || is_from_leader;
            return is_from_leader;
        case SmControl::standby: return is_from_leader && std::exchange(is_disabled_, false);
        default: break;
    }
    if (!is_from_leader || is_disabled_) return false;
    discover_again("the master asks for a discovery");
    return true;
}

bool Election::accept_handover(const SmRecord& sender) {
    if (last_handover_.guid == sender.guid && last_handover_.activity == sender.activity &&
        loop_.now() < last_handover_.last_heard + time_of_repeats && self_.is_master())
        return true;
    // Its own discovery will find that the fabric has no master.
    if (state() == SmState::discovering) {
        if (sender.kind == PeerKind::foreign) predecessor_ = sender;
        return true;
    }
    const SmRecord* former = table_.find(sender.guid);
    if (state() == SmState::not_active || is_disabled_ || !self().has_policy() ||
        (former == nullptr && !self_.is_master()))
        return false;
    if (former != nullptr && !self_.is_master()) predecessor_ = sender;
    // A master that declines the fabric has chosen its successor whatever the ranks.
    passed_over_.clear();
    for (const SmRecord& other : table_.all()) {
        if (sender.declines && other.state == SmState::standby) passed_over_.insert(other.guid);
    }
    table_.assume(sender.guid, SmState::standby);
    last_handover_ = sender;
    last_handover_.last_heard = loop_.now();
    self_.state = SmState::master;
    has_made_way_ = false;
    events_.record({.kind = "handover", .message = subnet_.label_of(sender.guid) + " hands the fabric over"});
    listener_.start_afresh("handover");
    tasks_.spawn(acknowledge(sender.guid));
    return true;
}

Task<> Election::acknowledge(Guid former_master) {
    // The answer to the handover goes first.
    co_await sleep_for(loop_, Duration::zero());
    const wire::ExtendedSmInfo shown = sm_info_for(former_master, SmControl::acknowledge);
    co_await table_.tell(former_master, SmControl::acknowledge, shown);
    co_await ask(former_master, mad::Patience::brief);
}

}  // namespace weft::election
