#include "sm/smp/requester.hpp"

namespace weft::sm {
namespace {

// Firmware that is still starting refuses what it serves a moment later.
constexpr unsigned tries_at_a_refused_get = 3;
// A link that was down for one round of tries must not pass for a refusal.
constexpr unsigned silent_rounds_until_refusal = 2;

// One try proves nothing, and NodeInfo is itself the sign of life.
bool can_prove_refusal(wire::AttributeId attribute, mad::Patience patience) {
    return attribute != wire::NodeInfo::id && patience != mad::Patience::brief &&
           patience != mad::Patience::lenient;
}

}  // namespace

Result<mad::Target> Requester::target_to_get(PortId id) const {
    std::optional<mad::Target> target = inventory_.target_of(id);
    if (!target) return fail(ErrorCode::unavailable, "no directed route reaches it");
    if (permit_ == nullptr) target->m_key = 0;
    target->pace = &inventory_.pace_of(id.node);
    return *target;
}

Result<mad::Target> Requester::target_to_set(PortId id, wire::AttributeId attribute) const {
    if (permit_ == nullptr) return fail(ErrorCode::unavailable, "this manager is not master");
    mad::Target target = WEFT_TRY(target_to_get(id));
    const Device& device = inventory_[id.node];
    const PortRecord& port = device[id.number];
    // No other switch takes a Set with this one's M_Key, and a trunk gives no host anything.
    const bool is_keyed_trunk = target.m_key != 0 && device.is_switch() && port.far.peer &&
                                port.far.is_switch && port.state() < wire::PortState::active;
    const bool bears_on_access =
        attribute == wire::PKeyBlock::id || (attribute == wire::PortInfo::id && !is_keyed_trunk);
    target.condition = bears_on_access ? permit_->for_set_through(target.gate) : permit_->for_any_set();
    return target;
}

Task<Result<wire::Mad>> Requester::exchange(PortId id, Result<mad::Target> target, wire::Mad smp,
                                            mad::Patience patience) {
    if (!target) co_return fail(target.error());
    const wire::Header header = smp.header();
    const Device& device = inventory_[id.node];
    const bool is_get = header.method == wire::Method::get;
    if (!is_get && device.end_port_of(id.number).is_locked())
        co_return fail(ErrorCode::permission_denied, "its M_Key is not known");

    const RequestKind kind{header.attribute, header.method, id.number};
    const bool is_known_to_ignore = device.ignored_requests.contains(kind);
    const bool tells_silence = is_known_to_ignore || can_prove_refusal(header.attribute, patience);
    if (is_known_to_ignore) patience = mad::Patience::brief;
    for (unsigned refusals = 0, silences = 0;;) {
        Result<wire::Mad> answer = co_await smp_.exchange(smp, *target, patience);
        if (device.is_slow()) inventory_.edit(id.node);
        if (is_get && is_refusal(answer) && ++refusals < tries_at_a_refused_get) continue;
        if (answer || answer.error().code != ErrorCode::timeout) {
            if (is_known_to_ignore && answer) inventory_.edit(id.node).ignored_requests.erase(kind);
            co_return answer;
        }
        bool is_there = tells_silence;
        if (is_there) is_there = co_await is_listening(id, *target, header.method);
        if (!is_there) {
            inventory_.note_silence(id);
            co_return answer;
        }
        if (is_known_to_ignore || ++silences == silent_rounds_until_refusal) {
            inventory_.edit(id.node).ignored_requests.insert(kind);
            co_return fail(ErrorCode::refused, "{}", answer.error().message);
        }
    }
}

// The same node answers there, and would take a Set with this M_Key.
Task<bool> Requester::is_listening(PortId id, mad::Target target, wire::Method method) {
    target.condition = nullptr;
    const std::uint64_t m_key = std::exchange(target.m_key, 0);
    const auto identity = co_await smp_.get<wire::NodeInfo>(target, 0, mad::Patience::brief);
    if (!identity || identity->node_guid != id.node) co_return false;
    if (method == wire::Method::get) co_return true;
    target.m_key = m_key;
    const auto port = co_await smp_.get<wire::PortInfo>(target, 0, mad::Patience::brief);
    co_return port && (port->m_key == 0 ? port->m_key_protection == 0 : port->m_key == m_key);
}

}  // namespace weft::sm
