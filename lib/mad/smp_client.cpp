#include "mad/smp_client.hpp"

#include "wire/names.hpp"

namespace weft::mad {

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
    Request request{.packet = {Address::directed(), smp}, .gate = target.gate, .condition = target.condition};
    if (target.m_key != 0) put_m_key(request.packet.mad, target.m_key);
    if (patience == Patience::brief) {
        request.timeout = limits_.timeout / 4;
        request.retries = 0;
    } else if (patience == Patience::stubborn) {
        request.retries = 2 * limits_.retries + 1;
    } else if (patience == Patience::lenient) {
        request.timeout = 5 * limits_.timeout;
        request.retries = 0;
    }
    return client_.exchange(request);
}

Result<> SmpClient::check(wire::Method method, wire::AttributeId attribute,
                          const Result<wire::Mad>& response) {
    const Result<> outcome = response.and_then(check_status);
    if (outcome) return {};
    return fail(outcome.error().code, "{}({}): {}", method == wire::Method::set ? "Set" : "Get",
                wire::smp_attribute_name(attribute), outcome.error().message);
}

}  // namespace weft::mad
