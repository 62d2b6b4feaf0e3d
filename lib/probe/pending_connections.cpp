#include "probe/pending_connections.hpp"

#include <algorithm>
#include <list>
#include <vector>

#include <poll.h>

#include "base/text.hpp"

namespace weft::probe {
namespace {

struct Caller {
    Socket socket;
    Greeting own_greeting = Greeting::make();
    TimePoint deadline = time_now() + time_to_show_token;
    std::array<std::uint8_t, sizeof(Greeting) + sizeof(SealedFrame)> opening{};
    std::size_t received = 0;
};

// Nothing, while there is more to come.
Result<std::optional<Admission>> hear(Caller& caller, const SecretKey& token) {
    const std::span opening{caller.opening};
    caller.received += WEFT_TRY(receive_some(caller.socket, opening.subspan(caller.received)));
    if (caller.received < opening.size()) {
        if (time_now() >= caller.deadline) return fail(ErrorCode::timeout, "too slow");
        return std::nullopt;
    }
    Greeting greeting;
    SealedFrame sealed{};
    std::ranges::copy(opening.first<sizeof greeting>(), greeting.bytes.begin());
    std::ranges::copy(opening.last<sizeof sealed>(), sealed.begin());
    Seals seals{token, Seals::Side::listener, caller.own_greeting, greeting};
    const Result<Message> message = seals.open(sealed);
    if (!greeting.is_of_this_protocol() || !message || !std::holds_alternative<Request>(*message)) {
        WEFT_TRY(send_all(caller.socket, SealedFrame{}));
        return fail(ErrorCode::permission_denied, "no request under this token");
    }
    return Admission{Channel{std::move(caller.socket), seals}, std::get<Request>(*message)};
}

class PendingConnections {
public:
    explicit PendingConnections(Socket listening) : listening_(std::move(listening)) {}

    void wait(TimePoint deadline) const {
        std::vector<pollfd> watched{{.fd = listening_.descriptor.get(), .events = POLLIN}};
        for (const Caller& caller : callers_)
            watched.push_back({.fd = caller.socket.descriptor.get(), .events = POLLIN});
        await_any(watched, callers_.empty() ? deadline : std::min(deadline, callers_.front().deadline));
    }

    void accept_one() {
        std::optional<Socket> socket = accept_caller(listening_);
        if (!socket) return;
        ++arrivals_;
        Caller caller{*std::move(socket)};
        if (!send_all(caller.socket, caller.own_greeting.bytes)) return;
        if (callers_.size() == most_waiting_callers) callers_.pop_front();
        callers_.push_back(std::move(caller));
    }

    std::optional<Admission> hear_all(const SecretKey& token) {
        for (auto caller = callers_.begin(); caller != callers_.end();) {
            Result<std::optional<Admission>> heard = hear(*caller, token);
            if (heard && *heard) return *std::move(heard);
            caller = heard ? std::next(caller) : callers_.erase(caller);
        }
        return std::nullopt;
    }

    std::uint64_t arrivals() const { return arrivals_; }

private:
    Socket listening_;
    std::list<Caller> callers_;  // oldest first
    std::uint64_t arrivals_ = 0;
};

}  // namespace

Result<Admission> admit_one(Socket listening, const SecretKey& token, TimePoint deadline) {
    PendingConnections pending{std::move(listening)};
    while (time_now() < deadline) {
        pending.wait(deadline);
        pending.accept_one();
        if (std::optional<Admission> admission = pending.hear_all(token)) {
            admission->turned_away = pending.arrivals() - 1;
            return *std::move(admission);
        }
    }
    if (pending.arrivals() == 0)
        return fail(ErrorCode::timeout, "nobody connected in time; --wait gives longer");
    return fail(ErrorCode::timeout, "nobody with the token connected in time; it turned away {}",
                counted(pending.arrivals(), "caller"));
}

}  // namespace weft::probe
