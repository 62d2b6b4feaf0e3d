// Typed Gets and Sets by directed route. Directed routes need no LID and no table, so they work on a fabric
// in any state.
#pragma once

#include <cstdint>

#include "mad/client.hpp"
#include "wire/smp.hpp"

namespace weft::mad {

struct Target {
    wire::DirectedRoute route;
    Guid gate;  // the node itself if it is a switch, else the one that relays to it
    std::uint64_t m_key = 0;
    SendCondition* condition = nullptr;
    Pace* pace = nullptr;
};

void put_m_key(wire::Mad& smp, std::uint64_t m_key);

enum class Patience : std::uint8_t {
    usual,
    brief,       // one short try, where silence is likely and there is a way on without the answer
    persistent,  // where a wrong conclusion from silence would be costly
    lenient,     // one long try, for a program that may be busy
    slow,        // the usual tries, for a request that is much work
};

template <class Attribute>
Task<Result<Attribute>> payload_of(Task<Result<wire::Mad>> exchange) {
    const Result<wire::Mad> response = co_await exchange;
    co_return response.map([](const wire::Mad& mad) { return mad.payload<Attribute>(); });
}

class SmpClient {
public:
    SmpClient(EventLoop& loop, Dispatcher& dispatcher, ClientLimits limits)
        : client_(loop, dispatcher, limits), limits_(limits) {}

    template <class Attribute>
    Task<Result<Attribute>> get(const Target& target, std::uint32_t modifier = 0,
                                Patience patience = Patience::usual) {
        return payload_of<Attribute>(
            exchange(wire::unrouted_smp(wire::Method::get, Attribute::id, modifier), target, patience));
    }

    // The attribute as the device has it afterwards.
    template <class Attribute>
    Task<Result<Attribute>> set(const Target& target, std::uint32_t modifier, const Attribute& value,
                                Patience patience = Patience::usual) {
        return send(wire::Method::set, target, modifier, value, patience);
    }

    template <class Attribute>
    Task<Result<Attribute>> send(wire::Method method, const Target& target, std::uint32_t modifier,
                                 const Attribute& value, Patience patience) {
        wire::Mad request = wire::unrouted_smp(method, Attribute::id, modifier);
        request.set_payload(value);
        return payload_of<Attribute>(exchange(request, target, patience));
    }

    // The SMP is given the target's route and M_Key. An error names the request.
    Task<Result<wire::Mad>> exchange(const wire::Mad& smp, const Target& target, Patience patience);

    void set_limits(ClientLimits limits);
    const ClientStatistics& statistics() const { return client_.statistics(); }

private:
    Client client_;
    ClientLimits limits_;
};

}  // namespace weft::mad
