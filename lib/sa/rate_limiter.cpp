#include "sa/rate_limiter.hpp"

#include <algorithm>

#include "wire/records.hpp"

namespace weft::sa {
namespace {

constexpr std::size_t most_waiting_per_port = 256;
constexpr std::size_t most_served_in_a_turn = 64;
constexpr Duration longest_wait_in_line = 5s;  // by then its sender has given up
constexpr Duration longest_debt = 3s;          // so one huge table does not lock a port out for long

bool is_urgent(const wire::Mad& request) {
    using Part = wire::PathRecord::Part;
    const wire::Header header = request.header();
    if (header.attribute == wire::MemberRecord::id) return header.method != wire::Method::get_table;
    if (header.attribute != wire::PathRecord::id) return false;
    const wire::ComponentMask given = request.payload<wire::AdministrationHeader>().components;
    return header.method == wire::Method::get ||
           ((given.has(Part::source) || given.has(Part::source_lid)) &&
            (given.has(Part::destination) || given.has(Part::destination_lid)));
}

}  // namespace

RateLimiter::Line& RateLimiter::Sender::line_for(const wire::Mad& request) {
    return is_urgent(request) ? urgent : other;
}

void RateLimiter::admit(Guid port, const mad::Packet& request) {
    Sender& sender = senders_[port];
    Line& line = sender.line_for(request.mad);
    sender.load.port = port;
    ++sender.load.requests;
    if (const TimePoint now = loop_.now(); line.waiting.empty() && line.next_allowed() <= now) {
        charge(line, 1, now);
        serve_(request);
        return;
    }
    const auto is_repeat = [&](const Waiting& earlier) { return earlier.request.mad == request.mad; };
    if (line.waiting.size() >= most_waiting_per_port || std::ranges::any_of(line.waiting, is_repeat)) {
        count_as_dropped(port);
        return;
    }
    ++sender.load.delayed;
    sender.load.last_held_back = loop_.now();
    line.waiting.push_back({request, loop_.now()});
    if (line.waiting.size() == 1)
        line.next_turn = loop_.at(line.next_allowed(), [this, port, &line] { serve_waiting(port, line); });
}

void RateLimiter::serve_waiting(Guid port, Line& line) {
    for (std::size_t served = 0; served < most_served_in_a_turn; ++served) {
        if (line.waiting.empty() || line.next_allowed() > loop_.now()) break;
        const Waiting first = line.waiting.front();
        line.waiting.pop_front();
        if (loop_.now() > first.arrived + longest_wait_in_line) {
            count_as_dropped(port);
            continue;
        }
        charge(line, 1, loop_.now());
        serve_(first.request);
    }
    if (line.waiting.empty()) return;
    line.next_turn = loop_.at(std::max(line.next_allowed(), loop_.now()),
                              [this, port, &line] { serve_waiting(port, line); });
}

void RateLimiter::charge(Guid port, const wire::Mad& request, std::size_t requests) {
    charge(senders_[port].line_for(request), requests, loop_.now());
}

void RateLimiter::charge(Line& line, std::size_t requests, TimePoint now) const {
    line.paid_until =
        std::min(std::max(line.paid_until, now) + cost_of_one_ * static_cast<Duration::rep>(requests),
                 now + 1s + longest_debt);
}

void RateLimiter::count_as_dropped(Guid port) {
    PortLoad& load = senders_[port].load;
    ++load.dropped;
    load.last_held_back = loop_.now();
}

std::vector<PortLoad> RateLimiter::loads() const {
    std::vector<PortLoad> loads;
    loads.reserve(senders_.size());
    for (const auto& [port, sender] : senders_) loads.push_back(sender.load);
    std::ranges::sort(loads, [](const PortLoad& one, const PortLoad& other) {
        return std::tie(other.requests, one.port) < std::tie(one.requests, other.port);
    });
    return loads;
}

}  // namespace weft::sa
