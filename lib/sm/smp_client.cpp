#include "sm/smp_client.hpp"

#include "wire/names.hpp"

namespace weft::sm {

void SmpClient::set_limits(mad::ClientLimits limits) {
    limits_ = limits;
    client_.set_limits(limits);
}

Task<Result<wire::Mad>> SmpClient::exchange(const wire::Mad& smp, Guid gate, Patience patience) {
    mad::Request request{.packet = {mad::Address::directed(), smp}, .gate = gate};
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
    const Result<> outcome = response.and_then(mad::check_status);
    if (outcome) return {};
    return fail(outcome.error().code, "{}({}): {}", method == wire::Method::set ? "Set" : "Get",
                wire::smp_attribute_name(attribute), outcome.error().message);
}

}  // namespace weft::sm
