#include "ufm/qos.hpp"

#include <array>
#include <cmath>

#include <fmt/ranges.h>

#include "config/values.hpp"

namespace weft::ufm {
namespace {

constexpr auto rate_limits =
    std::to_array<double>({2.5, 5, 10, 14, 20, 25, 30, 40, 56, 60, 80, 100, 112, 120, 168, 200, 300});
constexpr unsigned kibibyte = 1024;

constexpr const char* origin_label = "made_by";
constexpr const char* mtu_label = "ufm_mtu_limit";
constexpr const char* rate_label = "ufm_rate_limit";

std::string label_of(const config::Partition& partition, const char* name) {
    const auto found = partition.labels.find(name);
    return found != partition.labels.end() ? found->second : "";
}

double rate_limit_of(const config::Partition& partition) {
    const std::string label = label_of(partition, rate_label);
    const bool goes_by_group = label.empty() && partition.ipoib && !was_made_by_a_call(partition);
    double limit = rate_limits.front();
    for (const double rate : rate_limits) {
        if (goes_by_group ? rate <= partition.ipoib->rate.in_gigabits() : label == fmt::format("{}", rate))
            limit = rate;
    }
    return limit;
}

}  // namespace

Result<QosChange> qos_change_in(const api::JsonValue& body) {
    QosChange change;
    change.ip_over_ib = WEFT_TRY(flag_in(body, "ip_over_ib"));
    if (const std::optional<double> mtu = WEFT_TRY(number_in(body, "mtu_limit"))) {
        for (const unsigned limit : {2U, 4U}) {
            if (*mtu == limit || *mtu == limit * kibibyte) change.mtu_limit = limit;
        }
        if (!change.mtu_limit) return fail(ErrorCode::invalid_argument, "mtu_limit must be 2 or 4");
    }
    if (const std::optional<double> level = WEFT_TRY(number_in(body, "service_level"))) {
        if (*level < 0 || *level > config::last_service_level || *level != std::floor(*level))
            return fail(ErrorCode::invalid_argument, "service_level must be 0 to 15");
        change.service_level = static_cast<std::uint8_t>(*level);
    }
    change.rate_limit = WEFT_TRY(number_in(body, "rate_limit"));
    if (change.rate_limit && std::ranges::count(rate_limits, *change.rate_limit) == 0)
        return fail(ErrorCode::invalid_argument, "rate_limit must be one of {}",
                    fmt::join(rate_limits, ", "));
    return change;
}

// The rate is only kept. As the broadcast group's, it would shut out every slower port.
void QosChange::operator()(config::Partition& partition) const {
    const QosConf before = qos_of(partition);
    const unsigned mtu = mtu_limit.value_or(static_cast<unsigned>(before.mtu_limit));
    // Clients send ip_over_ib with every member, whatever an administrator has chosen.
    const bool switches_ipoib =
        ip_over_ib && *ip_over_ib != partition.ipoib.has_value() && was_made_by_a_call(partition);
    if (switches_ipoib) partition.ipoib = *ip_over_ib ? std::optional{config::Ipoib{}} : std::nullopt;
    if (switches_ipoib || mtu != before.mtu_limit) {
        if (partition.ipoib) partition.ipoib->mtu_bytes = mtu * kibibyte;
        if (!partition.ipoib) partition.labels[mtu_label] = fmt::format("{}", mtu);
    }
    partition.service_level = service_level.value_or(partition.service_level);
    if (rate_limit && *rate_limit != before.rate_limit)
        partition.labels[rate_label] = fmt::format("{}", *rate_limit);
}

QosConf qos_of(const config::Partition& partition) {
    const bool has_large_mtu =
        partition.ipoib ? partition.ipoib->mtu_bytes == 4 * kibibyte : label_of(partition, mtu_label) == "4";
    return {has_large_mtu ? 4U : 2U, partition.service_level, rate_limit_of(partition)};
}

config::Partition blank_partition(PKey key) {
    return {.name = "api_pkey_" + spelling_of(key),
            .pkey = key,
            .ipoib = config::Ipoib{},
            .labels = {{origin_label, "ufm"}}};
}

bool was_made_by_a_call(const config::Partition& partition) {
    return label_of(partition, origin_label) == "ufm";
}

}  // namespace weft::ufm
