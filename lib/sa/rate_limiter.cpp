#include "sa/turnstile.hpp"

#include <algorithm>

namespace weft::sa {
namespace {

constexpr std::size_t most_waiting_per_port = 256;
constexpr std::size_t most_served_in_a_turn = 64;
constexpr Duration longest_wait_in_line = 5s;  // by then its sender has given up
constexpr Duration longest_debt = 3s;          // so one huge table does not lock a port out for long

}  // namespace

void Turnstile::admit(Guid port, const mad::Packet& request) {
    Sender& sender = senders_[port];
    sender.load.port = port;
    ++sender.load.requests;
    if (const TimePoint now = loop_.now(); sender.waiting.empty() && next_allowed(sender) <= now) {
        charge(sender, 1, now);
        serve_(request);
        return;
    }
    const auto is_repeat = [&](const Waiting& earlier) { return earlier.request.mad == request.mad; };
    if (sender.waiting.size() >= most_waiting_per_port || std::ranges::any_of(sender.waiting, is_repeat)) {
        count_as_dropped(port);
        return;
    }
    ++sender.load.delayed;
    sender.load.last_held_back = loop_.now();
    sender.waiting.push_back({request, loop_.now()});
    if (sender.waiting.size() == 1)
        sender.next_turn = loop_.at(next_allowed(sender), [this, port] { serve_waiting(port); });
}

void Turnstile::serve_waiting(Guid port) {
    Sender& sender = senders_[port];
    for (std::size_t served = 0; served < most_served_in_a_turn; ++served) {
        if (sender.waiting.empty() || next_allowed(sender) > loop_.now()) break;
        const Waiting first = sender.waiting.front();
        sender.waiting.pop_front();
        if (loop_.now() > first.arrived + longest_wait_in_line) {
            count_as_dropped(port);
            continue;
        }
        charge(port, 1);
        serve_(first.request);
    }
    if (sender.waiting.empty()) return;
    sender.next_turn =
        loop_.at(std::max(next_allowed(sender), loop_.now()), [this, port] { serve_waiting(port); });
}

void Turnstile::charge(Guid port, std::size_t requests) {
    charge(senders_[port], requests, loop_.now());
}

void Turnstile::charge(Sender& sender, std::size_t requests, TimePoint now) const {
    TimePoint& paid_until = sender.paid_until;
    paid_until = std::min(std::max(paid_until, now) + cost_of_one_ * static_cast<Duration::rep>(requests),
                          now + 1s + longest_debt);
}

void Turnstile::count_as_dropped(Guid port) {
    PortLoad& load = senders_[port].load;
    ++load.dropped;
    load.last_held_back = loop_.now();
}

std::vector<PortLoad> Turnstile::loads() const {
    std::vector<PortLoad> loads;
    loads.reserve(senders_.size());
    for (const auto& [port, sender] : senders_) loads.push_back(sender.load);
    std::ranges::sort(loads, [](const PortLoad& one, const PortLoad& other) {
        return std::tie(other.requests, one.port) < std::tie(one.requests, other.port);
    });
    return loads;
}

}  // namespace weft::sa
