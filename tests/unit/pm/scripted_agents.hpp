// A transport with nothing behind it but performance agents, whose counters and faults a test sets.
#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "base/event_loop.hpp"
#include "mad/transport.hpp"
#include "wire/performance.hpp"

namespace weft::test {

struct ScriptedPort {
    wire::PortCounters basic;
    wire::PortCountersExtended extended;

    // As hardware counts: in both attributes, and no further than each field's top.
    void count(wire::PortCounter counter, std::uint64_t events) {
        extended[counter] += events;
        for (const wire::CounterField& field : wire::PortCounters::fields()) {
            if (field.counter == counter) basic[counter] = std::min(basic[counter] + events, field.ceiling());
        }
    }
};

struct ScriptedAgent {
    enum class OnClear : std::uint8_t { obey, obey_without_answer, ignore, refuse };

    std::uint16_t capabilities = 0x1200;  // extended counters and XmitWait
    std::uint32_t capabilities2 = 0;
    std::set<wire::AttributeId> unsupported;
    std::set<wire::AttributeId> optional;  // those that it has; all their counters are zero
    std::set<wire::AttributeId> dropped;   // requests for these get no answer
    std::optional<wire::ClassPortInfo> redirection;
    std::set<PortNumber> silent_ports;
    bool is_silent = false;
    OnClear on_clear = OnClear::obey;
    std::map<PortNumber, ScriptedPort> ports;

    std::map<wire::AttributeId, unsigned> gets;
    unsigned sets = 0;
    unsigned requests = 0;
};

class ScriptedAgents final : public mad::Transport {
public:
    explicit ScriptedAgents(EventLoop& loop) : loop_(loop) {}

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }
    Result<> claim_subnet_manager() override { return {}; }

    Result<> send(const mad::Packet& packet, Duration /*answer_within*/) override {
        last_address = packet.peer;
        if (const std::optional<wire::Mad> response = answer(agents[packet.peer.lid], packet.mad)) {
            in_flight_.push_back(loop_.after(latency, [this, reply = mad::Packet{packet.peer, *response}] {
                in_flight_.remove_if([](const Timer& timer) { return !timer.is_pending(); });
                if (receiver_ != nullptr) receiver_->on_packet(reply);
            }));
            most_in_flight = std::max(most_in_flight, in_flight_.size());
        }
        return {};
    }

    std::map<Lid, ScriptedAgent> agents;
    Duration latency = 100us;
    mad::Address last_address;
    std::size_t most_in_flight = 0;

private:
    static bool is_common(wire::AttributeId attribute) {
        using enum wire::AttributeId;
        return attribute == class_port_info || attribute == port_counters ||
               attribute == port_counters_extended;
    }

    static std::optional<wire::Mad> answer(ScriptedAgent& agent, const wire::Mad& request) {
        const wire::Header header = request.header();
        const bool is_set = header.method == wire::Method::set;
        ++agent.requests;
        ++(is_set ? agent.sets : agent.gets[header.attribute]);
        if (agent.is_silent || agent.dropped.contains(header.attribute)) return std::nullopt;
        if (agent.redirection) {
            wire::Mad response = response_to(request, wire::Status::redirect);
            response.set_payload(*agent.redirection);
            return response;
        }
        if (agent.optional.contains(header.attribute)) return response_to(request);
        if (!is_common(header.attribute) || agent.unsupported.contains(header.attribute)) {
            return response_to(request, wire::Status::unsupported_attribute);
        }

        wire::Mad response = response_to(request);
        if (header.attribute == wire::AttributeId::class_port_info) {
            response.set_payload(wire::ClassPortInfo{.capabilities = agent.capabilities,
                                                     .capabilities2 = agent.capabilities2});
            return response;
        }
        const auto asked = request.payload<wire::PortCounters>();
        if (agent.silent_ports.contains(asked.port)) return std::nullopt;
        ScriptedPort& port = agent.ports[asked.port];
        port.basic.port = port.extended.port = asked.port;
        if (header.attribute == wire::AttributeId::port_counters_extended) {
            response.set_payload(port.extended);
            return response;
        }

        using enum ScriptedAgent::OnClear;
        if (is_set && agent.on_clear == refuse) return response_to(request, wire::Status::invalid_field);
        if (is_set && agent.on_clear != ignore) clear(port.basic, asked.select);
        if (is_set && agent.on_clear == obey_without_answer) return std::nullopt;
        response.set_payload(port.basic);
        return response;
    }

    static void clear(wire::PortCounters& counters, std::uint32_t select) {
        for (const wire::CounterField& field : wire::PortCounters::fields()) {
            if ((select & field.select_mask()) != 0) counters[field.counter] = 0;
        }
    }

    EventLoop& loop_;
    mad::Receiver* receiver_ = nullptr;
    std::list<Timer> in_flight_;
};

}  // namespace weft::test
