// Asking the daemon, by the types of lib/api.
#pragma once

#include "api/codec.hpp"
#include "api/endpoint.hpp"
#include "base/text.hpp"
#include "weftctl/command.hpp"

namespace weft::ctl {

// A value, or how the program ends for want of it.
template <class T>
using OrEnd = tl::expected<T, Outcome>;

template <class Reply>
struct Answer {
    std::string body;
    Reply value;  // blank if the reply is not JSON
};

constexpr Duration usual_patience = 30s;
constexpr Duration patience_for_changes = 10min;  // which return only when the hardware has them

enum class Expect : std::uint8_t { json, bytes };

OrEnd<Answer<JsonValue>> exchange(const api::Endpoint& endpoint, const api::Arguments& arguments,
                                  Expect expected, const Invocation& invocation, const Send& send,
                                  Duration patience);
Outcome failure_to_understand(const Invocation& invocation, std::string_view detail);

template <class R>
OrEnd<R> request_in(const Invocation& invocation) {
    if (std::optional<R> request = api::request_from<R>(invocation.arguments)) return *std::move(request);
    return tl::unexpected{
        failure(ExitStatus::usage, "usage", "these arguments do not go together", invocation.json)};
}

template <class R, class Reply = R::Reply>
OrEnd<Answer<Reply>> ask(const R& request, const Invocation& invocation, const Send& send,
                         Duration patience = usual_patience) {
    constexpr Expect expected = api::Record<Reply> ? Expect::json : Expect::bytes;
    OrEnd<Answer<JsonValue>> got =
        exchange(R::endpoint, api::arguments_of(request), expected, invocation, send, patience);
    if (!got) return tl::unexpected{got.error()};
    Answer<Reply> answer{.body = std::move(got->body)};
    if constexpr (api::Record<Reply>) {
        if (!api::read_json(got->value, answer.value))
            return tl::unexpected{failure_to_understand(invocation, "a field has the wrong type")};
    }
    return answer;
}

// The action of most commands: make the arguments a request, and show the reply.
template <class R, class Reply = R::Reply>
struct CallRoute {
    std::string (*show)(const Reply& reply) = nullptr;
    bool (*is_good)(const Reply& reply) = nullptr;  // for exit status 0
    Duration patience = usual_patience;

    Outcome operator()(const Invocation& invocation, const Send& send) const {
        const OrEnd<Answer<Reply>> answer = fetch(invocation, send);
        return answer ? present(*answer, invocation) : answer.error();
    }

    // Its two halves.
    OrEnd<Answer<Reply>> fetch(const Invocation& invocation, const Send& send) const {
        const OrEnd<R> request = request_in<R>(invocation);
        if (!request) return tl::unexpected{request.error()};
        return ask<R, Reply>(*request, invocation, send, patience);
    }
    Outcome present(const Answer<Reply>& answer, const Invocation& invocation) const {
        return {
            .status = is_good == nullptr || is_good(answer.value) ? ExitStatus::done : ExitStatus::refused,
            .out = invocation.json ? fmt::format("{}\n", trim(answer.body)) : show(answer.value)};
    }
};

}  // namespace weft::ctl
