// The way to one performance agent.
#pragma once

#include <optional>
#include <set>
#include <tuple>

#include "base/event_loop.hpp"
#include "base/task.hpp"
#include "mad/channel.hpp"
#include "pm/sweep.hpp"

namespace weft::pm {

// Each agent has one request out at a time. There are more agents under way than the window has room for,
// because a request that is overdue leaves the window. It also bounds what a slow transport must queue.
constexpr std::size_t agents_at_once = 128;

// The optional attributes that some device has answered, by its vendor and model.
using ProvenAttributes = std::set<std::tuple<std::uint32_t, std::uint16_t, wire::AttributeId>>;

// What all agents of a sweep share.
struct Polling {
    EventLoop& loop;
    mad::Client& client;
    Sweep& sweep;
    ProvenAttributes& proven;
    bool may_clear = false;
    // How much longer the sweep may get through first requests for optional attributes. The rest wait.
    Duration allowance{};
};

wire::Mad performance_request(wire::Method method, wire::AttributeId attribute);
wire::Mad port_question(wire::AttributeId attribute, PortNumber port);  // a Get

template <class Attribute>
wire::Mad performance_request(wire::Method method, const Attribute& attribute) {
    wire::Mad mad = performance_request(method, Attribute::id);
    mad.set_payload(attribute);
    return mad;
}

class Channel : public mad::Channel {
public:
    enum class Attempts : std::uint8_t { one, all };

    using mad::Channel::Channel;

    Task<Result<wire::Mad>> ask(const Polling& polling, const wire::Mad& question,
                                Attempts attempts = Attempts::all);
};

}  // namespace weft::pm
