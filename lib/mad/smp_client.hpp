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
};

void put_m_key(wire::Mad& smp, std::uint64_t m_key);

enum class Patience : std::uint8_t {
    usual,
    brief,     // one short try, where silence is likely and there is a way on without the answer
    stubborn,  // where a wrong conclusion from silence would be costly
    lenient,   // one long try, for a program that may be busy
};

class SmpClient {
public:
    SmpClient(EventLoop& loop, Dispatcher& dispatcher, ClientLimits limits)
        : client_(loop, dispatcher, limits), limits_(limits) {}

    template <class Attribute>
    Task<Result<Attribute>> get(const Target& target, std::uint32_t modifier = 0,
                                Patience patience = Patience::usual) {
        const wire::Mad request =
            wire::directed_smp(target.route, wire::Method::get, Attribute::id, modifier);
        return payload_of<Attribute>(wire::Method::get, exchange(request, target, patience));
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
        wire::Mad request = wire::directed_smp(target.route, method, Attribute::id, modifier);
        request.set_payload(value);
        return payload_of<Attribute>(method, exchange(request, target, patience));
    }

    void set_limits(ClientLimits limits);
    const ClientStatistics& statistics() const { return client_.statistics(); }

private:
    template <class Attribute>
    static Task<Result<Attribute>> payload_of(wire::Method method, Task<Result<wire::Mad>> exchange) {
        co_return payload_in<Attribute>(method, co_await exchange);
    }

    // Apart from the coroutine, whose frame would otherwise have room for every temporary.
    template <class Attribute>
    static Result<Attribute> payload_in(wire::Method method, const Result<wire::Mad>& response) {
        WEFT_TRY(check(method, Attribute::id, response));
        return response->payload<Attribute>();
    }

    static Result<> check(wire::Method method, wire::AttributeId attribute,
                          const Result<wire::Mad>& response);
    Task<Result<wire::Mad>> exchange(const wire::Mad& smp, const Target& target, Patience patience);

    Client client_;
    ClientLimits limits_;
};

}  // namespace weft::mad
