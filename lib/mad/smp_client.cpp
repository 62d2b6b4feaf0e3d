#include "mad/smp_client.hpp"

#include "wire/names.hpp"

namespace weft::mad {
namespace {

// What OpenSM gives a Set of all of a switch's SL-to-VL tables.
constexpr Duration time_for_slow_requests = 500ms;

Task<Result<wire::Mad>> checked(wire::Header request, Task<Result<wire::Mad>> exchange) {
    Result<wire::Mad> response = co_await exchange;
    const Result<> outcome = response.and_then(check_status);
    if (outcome) co_return response;
    co_return fail(outcome.error().code, "{}({}): {}", request.method == wire::Method::set ? "Set" : "Get",
                   wire::smp_attribute_name(request.attribute), outcome.error().message);
}

}  // namespace

void put_m_key(wire::Mad& smp, std::uint64_t m_key) {
    auto envelope = smp.payload<wire::SmpEnvelope>();
    envelope.m_key = m_key;
    smp.set_payload(envelope);
}

void SmpClient::set_limits(ClientLimits limits) {
    limits_ = limits;
    client_.set_limits(limits);
}

Task<Result<wire::Mad>> SmpClient::exchange(const wire::Mad& smp, const Target& target, Patience patience) {
    Request request{.packet = {Address::directed(), smp},
                    .gate = target.gate,
                    .condition = target.condition,
                    .pace = target.pace};
    set_route(request.packet.mad, target.route);
    if (target.m_key != 0) put_m_key(request.packet.mad, target.m_key);
    if (patience == Patience::brief) {
        request.timeout = limits_.timeout / 4;
        request.retries = 0;
    } else if (patience == Patience::persistent) {
        request.retries = 2 * limits_.retries + 1;
    } else if (patience == Patience::lenient) {
        request.timeout = 5 * limits_.timeout;
        request.retries = 0;
    } else if (patience == Patience::slow) {
        request.timeout = std::max(limits_.timeout, time_for_slow_requests);
    }
    return checked(smp.header(), client_.exchange(request));
}

}  // namespace weft::mad
