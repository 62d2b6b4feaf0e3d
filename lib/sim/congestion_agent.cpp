#include "sim/congestion_agent.hpp"

namespace weft::sim {
namespace {

class CongestionAgent {
public:
    CongestionAgent(const Node& node, CongestionState& state, std::uint32_t clock, wire::Mad& mad)
        : node_(node), state_(state), clock_(clock), mad_(mad), header_(mad.header()) {}

    bool admits() {
        const bool may_see_key =
            !state_.key.is_protected && !is_set() && header_.attribute == wire::CongestionKeyInfo::id;
        if (state_.key.key == 0 || mad_.payload<wire::CongestionEnvelope>().key == state_.key.key ||
            may_see_key)
            return true;
        if (state_.key.violations < UINT16_MAX) ++state_.key.violations;
        return false;
    }

    wire::Status run() {
        const wire::AttributeId id = header_.attribute;
        const bool sends_data = !node_.is_switch() || node_.model.enhanced_port0;
        if (id == wire::CongestionKeyInfo::id) return key_info();
        if (id == wire::SwitchCongestionSetting::id && node_.is_switch()) return switch_setting();
        if (id == wire::SwitchPortCongestionBlock::id && node_.is_switch()) return port_block();
        if (id == wire::HostCongestionSetting::id && sends_data) return host_setting();
        if (id == wire::CongestionTableBlock::id && sends_data) return table_block();
        if (is_set()) return wire::Status::unsupported_attribute;
        if (id == wire::SwitchCongestionLog::id) return log();
        if (id == wire::CongestionTimestamp::id) return answer(wire::CongestionTimestamp{clock_});
        if (id == wire::ClassPortInfo::id)
            return answer(
                wire::ClassPortInfo{.class_version = wire::congestion_class_version, .response_time = 18});
        if (id != wire::CongestionInfo::id) return wire::Status::unsupported_attribute;
        return answer(wire::CongestionInfo{
            .capabilities = node_.is_switch() && node_.model.has_credit_starvation
                                ? wire::CongestionInfo::supports_credit_starvation
                                : std::uint16_t{0},
            .table_blocks = sends_data ? node_.model.congestion_table_blocks : std::uint8_t{0}});
    }

private:
    bool is_set() const { return header_.method == wire::Method::set; }

    template <class Attribute>
    wire::Status answer(const Attribute& attribute) {
        std::fill(mad_.bytes.begin() + wire::payload_offset<wire::SwitchCongestionLog>, mad_.bytes.end(), 0);
        mad_.set_payload(attribute);
        return wire::Status::ok;
    }

    wire::Status key_info() {
        if (is_set()) state_.key = mad_.payload<wire::CongestionKeyInfo>();
        return answer(state_.key);
    }

    wire::Status log() {
        state_.switch_log.time = state_.host_log.time = clock_;
        const wire::Status status = node_.is_switch() ? answer(state_.switch_log) : answer(state_.host_log);
        state_.switch_log = {.entries = state_.switch_log.entries};
        state_.host_log = {.entries = state_.host_log.entries};
        return status;
    }

    wire::Status switch_setting() {
        using enum wire::SwitchCongestionSetting::Part;
        wire::SwitchCongestionSetting& held = state_.switch_setting;
        const auto sent =
            is_set() ? mad_.payload<wire::SwitchCongestionSetting>() : wire::SwitchCongestionSetting{};
        if (!node_.model.has_credit_starvation && (sent.control_map & (credits | starvation)) != 0)
            return wire::Status::invalid_field;
        const auto take = [&](wire::SwitchCongestionSetting::Part part, auto field) {
            if ((sent.control_map & part) != 0) held.*field = sent.*field;
        };
        take(victims, &wire::SwitchCongestionSetting::victim_ports);
        take(credits, &wire::SwitchCongestionSetting::credit_ports);
        take(marking, &wire::SwitchCongestionSetting::threshold);
        take(marking, &wire::SwitchCongestionSetting::packet_size);
        take(starvation, &wire::SwitchCongestionSetting::starvation_threshold);
        take(starvation, &wire::SwitchCongestionSetting::starvation_delay);
        take(rate, &wire::SwitchCongestionSetting::marking_rate);
        if ((sent.control_map & marking) != 0) state_.port_settings.clear();
        if (is_set()) held.control_map = sent.control_map;
        return answer(held);
    }

    // A Set leaves the ports alone whose elements are not valid.
    wire::Status port_block() {
        const auto sent = mad_.payload<wire::SwitchPortCongestionBlock>();
        wire::SwitchPortCongestionBlock block;
        const std::size_t first = header_.modifier * block.elements.size();
        if (first > node_.port_count()) return wire::Status::invalid_field;
        for (std::size_t place = 0; place < block.elements.size() && first + place <= node_.port_count();
             ++place) {
            const PortNumber port{first + place};
            if (is_set() && sent.elements[place].is_valid) state_.port_settings[port] = sent.elements[place];
            block.elements[place] = state_.setting_of(port);
        }
        return answer(block);
    }

    wire::Status host_setting() {
        wire::HostCongestionSetting& held = state_.host_setting;
        if (!is_set()) return answer(held);
        const auto sent = mad_.payload<wire::HostCongestionSetting>();
        held.port_control = sent.port_control;
        held.control_map = sent.control_map;
        for (std::size_t level = 0; level < held.levels.size(); ++level) {
            if ((sent.control_map >> level & 1U) != 0) held.levels[level] = sent.levels[level];
        }
        return answer(held);
    }

    wire::Status table_block() {
        const std::size_t blocks = node_.model.congestion_table_blocks;
        const auto sent = mad_.payload<wire::CongestionTableBlock>();
        if (header_.modifier >= blocks ||
            (is_set() && sent.limit >= blocks * wire::CongestionTableBlock::size))
            return wire::Status::invalid_field;
        wire::CongestionTableBlock& held = state_.table[header_.modifier];
        if (is_set()) {
            held = sent;
            state_.table_limit = sent.limit;
        }
        held.limit = state_.table_limit;
        return answer(held);
    }

    const Node& node_;
    CongestionState& state_;
    std::uint32_t clock_;
    wire::Mad& mad_;
    wire::Header header_;
};

}  // namespace

std::optional<wire::Status> run_congestion_agent(const Hardware& hardware, Traffic& traffic,
                                                 PortIndex end_port, wire::Mad& mad) {
    const wire::Header header = mad.header();
    if (header.base_version != 1 || header.class_version != wire::congestion_class_version)
        return wire::Status::bad_version;
    if (header.method == wire::Method::set) traffic.before_change();
    if (header.attribute == wire::SwitchCongestionLog::id) traffic.write_congestion_logs();
    Congestion& congestion = traffic.congestion();
    CongestionAgent agent{hardware.node_of(end_port), congestion[end_port], congestion.clock_of(end_port),
                          mad};
    return agent.admits() ? std::optional{agent.run()} : std::nullopt;
}

}  // namespace weft::sim
