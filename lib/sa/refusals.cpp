#include "sa/refusals.hpp"

#include <algorithm>

#include "fabric/names.hpp"

namespace weft::sa {
namespace {

constexpr unsigned most_refusal_events_a_minute = 30;  // so that a tenant cannot flush other events out

auto is_about(Refusal::Kind kind, Gid subject) {
    return [=](const Refusal& refusal) { return refusal.kind == kind && refusal.subject == subject; };
}

}  // namespace

Answer Refusals::refuse(const Request& request, Refusal::Kind kind, Gid subject, wire::Status status,
                        std::string reason) {
    if (request.view.snapshot->is_provisional) return {status};
    Refusal refusal{kind, subject, request.caller_guid(), status, std::move(reason), 1, loop_.wall_now()};
    std::vector<Refusal>& kept = by_port_[refusal.port];
    if (const auto earlier = std::ranges::find_if(kept, is_about(kind, subject)); earlier != kept.end()) {
        refusal.count += earlier->count;
        kept.erase(earlier);
    } else if (std::ranges::count(kept, kind, &Refusal::kind) >= std::ptrdiff_t{most_per_port}) {
        kept.erase(std::ranges::find(kept, kind, &Refusal::kind));
    }
    if (refusal.count == 1 && kind == Refusal::Kind::join) announce(request, refusal);
    kept.push_back(std::move(refusal));
    return {status};
}

void Refusals::announce(const Request& request, const Refusal& refusal) {
    if (loop_.now() >= minute_began_ + 1min) {
        minute_began_ = loop_.now();
        events_this_minute_ = 0;
    }
    if (++events_this_minute_ > most_refusal_events_a_minute) return;
    EventPort port = event_port(request.view.fabric(), request.caller);
    events_.record(
        {.kind = "join_refused",
         .level = LogLevel::warning,
         .message = fmt::format("{} may not join {}: {}", port.name, refusal.subject, refusal.reason),
         .ports = {std::move(port)}});
}

void Refusals::withdraw(Guid port, Refusal::Kind kind, Gid subject) {
    if (const auto found = by_port_.find(port); found != by_port_.end())
        std::erase_if(found->second, is_about(kind, subject));
}

std::vector<Refusal> Refusals::all() const {
    std::vector<Refusal> refusals;
    for (const auto& [port, kept] : by_port_) refusals.insert(refusals.end(), kept.rbegin(), kept.rend());
    std::ranges::stable_sort(refusals, std::greater{}, &Refusal::last_time);
    return refusals;
}

}  // namespace weft::sa
