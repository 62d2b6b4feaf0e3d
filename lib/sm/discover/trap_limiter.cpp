#include "sm/discover/trap_limiter.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::sm {
namespace {

constexpr Duration longest_penalty = 10s;
constexpr Duration time_of_warning = 5min;

}  // namespace

// A muted trap is charged too.
bool TrapLimiter::Bucket::charge(Rate rate, TimePoint now) {
    const TimePoint limit = now + rate.burst * rate.cost_of_one;
    paid_until = std::min(std::max(paid_until, now) + rate.cost_of_one, limit + longest_penalty);
    if (paid_until <= limit) return true;
    noisy_until = now + time_of_warning;
    return false;
}

bool TrapLimiter::admits(const fabric::Fabric& fabric, std::optional<fabric::PortIndex> source,
                         TimePoint now) {
    // A switch speaks for all of its links, and a rack may be rebooting.
    constexpr Rate of_a_host{1s, 32};
    constexpr Rate of_a_switch{1s, 256};
    constexpr Rate of_all{20ms, 1000};

    const bool is_switch = source && fabric.node_of(*source).is_switch();
    Bucket& own = sources_[source ? fabric[*source].guid : Guid{}];
    if (own.charge(source && !is_switch ? of_a_host : of_a_switch, now) &&
        (is_switch ? all_switches_ : all_others_).charge(of_all, now))
        return true;
    if (now >= next_event_) {
        next_event_ = now + time_of_warning;
        Event event{
            .kind = "trap_storm", .level = LogLevel::warning, .message = problem(fabric, now)->message};
        if (source && now < own.noisy_until) event.ports.push_back(event_port(fabric, *source));
        events_.record(std::move(event));
    }
    return false;
}

void TrapLimiter::forget_the_quiet(TimePoint now) {
    std::erase_if(sources_, [&](const auto& entry) {
        return std::max(entry.second.paid_until, entry.second.noisy_until) <= now;
    });
}

std::optional<Problem> TrapLimiter::problem(const fabric::Fabric& fabric, TimePoint now) const {
    std::vector<std::string> noisy;
    if (now < all_switches_.noisy_until) noisy.emplace_back("the LIDs of many switches");
    if (now < all_others_.noisy_until) noisy.emplace_back("the LIDs of many hosts");
    for (const auto& [guid, account] : sources_) {
        if (now >= account.noisy_until) continue;
        if (const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid)) {
            noisy.push_back(port_label(fabric, *port));
        } else {
            noisy.push_back(guid == Guid{} ? "LIDs that no port has" : to_string(guid));
        }
    }
    if (noisy.empty()) return std::nullopt;
    return Problem{"trap_storm", "traps were muted, because too many came from " + listed(noisy),
                   Problem::Severity::warning};
}

}  // namespace weft::sm
