// Joins a request's type to its handler. From the type the API checks access and arguments and lists the
// route, so a handler sees only requests that are allowed and well formed.
//
// A handler runs on the loop, and takes the Call, the Control if it needs a running manager, and the request.
// It returns the request's Reply, or an OffLoop for it if that is large, or a Ready for either. That may be
// in a Result, and the Result in a Task.
#pragma once

#include <functional>
#include <variant>

#include "admin/api.hpp"
#include "api/codec.hpp"
#include "api/common.hpp"
#include "api/shape.hpp"

namespace weft::admin {

using api::Count;
using api::if_any;
using api::list_of;
using api::Response;
using api::unless_empty;

class Exporter;
struct Route;
using Routes = std::vector<Route>;

template <class T>
using Ready = std::variant<T, OffLoop<T>>;
template <class T>
using Later = Task<Result<T>>;

// All that a handler may use. It lasts until the handler has ended, so no OffLoop may refer to it.
struct Call {
    EventLoop& loop;
    Worker& worker;  // for the heavy steps of a handler that is a task
    const View& view;
    Control* control = nullptr;  // null for an exported history
    history::History& history;
    const Routes& routes;
    Exporter& exporter;
    const api::Request& http;
    const api::Caller& caller = http.caller;

    // Work on the history on disk has a thread of its own, so that it holds up no other reply. A handler's
    // OffLoop goes there if `is_slow` is set, as image_source does when it must.
    std::function<Later<Response>(OffLoop<Response>)> run_slowly;
    mutable bool is_slow = false;
};

struct Route {
    api::Endpoint endpoint;
    std::vector<api::Parameter> parameters;
    std::optional<api::Shape> (*reply_shape)() = nullptr;  // nothing if it is never JSON
    bool needs_control = false;
    std::function<Later<Ready<Response>>(const Call&, const api::Arguments&)> run;
};

Failure fail_without_daemon();

namespace detail {

template <class R>
Response respond(const typename R::Reply& reply) {
    const auto as_response = [](const auto& one) {
        if constexpr (api::Record<std::decay_t<decltype(one)>>) {
            Response response = json_response(api::to_json(one));
            if constexpr (requires { R::success_status; }) response.status = R::success_status;
            if constexpr (requires { one.etag(); }) {
                if (const auto tag = one.etag())
                    response.headers.emplace_back("ETag", fmt::format("\"{}\"", *tag));
            }
            return response;
        } else {
            return one;
        }
    };
    if constexpr (requires { reply.valueless_by_exception(); }) {
        return std::visit(as_response, reply);
    } else {
        return as_response(reply);
    }
}

template <class R, class Returned>
// NOLINTNEXTLINE(performance-unnecessary-value-param): most kinds are moved from
Result<Ready<Response>> ready(Returned returned) {
    using Reply = R::Reply;
    if constexpr (std::same_as<Returned, Reply>) {
        return respond<R>(returned);
    } else if constexpr (std::same_as<Returned, OffLoop<Reply>>) {
        return OffLoop<Response>{
            [job = std::move(returned)]() -> Result<Response> { return respond<R>(WEFT_TRY(job())); }};
    } else if constexpr (std::same_as<Returned, Ready<Reply>>) {
        return std::visit([](auto& one) { return ready<R>(std::move(one)); }, returned);
    } else {
        if (!returned) return fail(returned.error());
        return ready<R>(*std::move(returned));
    }
}

template <class R, class Returned, class... More>
Later<Ready<Response>> run(Returned (*handler)(const Call&, More&...), const Call& call,
                           const api::Arguments& arguments) {
    const R request = api::request_from<R>(arguments).value();
    const auto start = [&] {
        if constexpr (sizeof...(More) == 2) {
            return handler(call, *call.control, request);
        } else {
            return handler(call, request);
        }
    };
    Returned returned = start();
    if constexpr (api::is_a<Returned, Task>) {
        auto outcome = co_await returned;
        co_return ready<R>(std::move(outcome));
    } else {
        co_return ready<R>(std::move(returned));
    }
}

template <class Reply>
std::optional<api::Shape> reply_shape() {
    if constexpr (std::same_as<Reply, Response>) {
        return std::nullopt;
    } else if constexpr (api::Record<Reply>) {
        return api::shape_of<Reply>();
    } else {
        return api::shape_of<std::variant_alternative_t<0, Reply>>();
    }
}

}  // namespace detail

// The handler may take a base of the request's type.
template <class R, class Returned, class... More>
Route route(Returned (*handler)(const Call&, More&...)) {
    return {R::endpoint, api::parameters_of<R>(), detail::reply_shape<typename R::Reply>,
            sizeof...(More) == 2, [handler](const Call& call, const api::Arguments& arguments) {
                return detail::run<R>(handler, call, arguments);
            }};
}

}  // namespace weft::admin
