#include "admin/api.hpp"

#include <algorithm>
#include <map>

#include "admin/metrics/exporter.hpp"
#include "admin/routes/families.hpp"
#include "api/binding.hpp"
#include "base/text.hpp"
#include "base/turns.hpp"
#include "base/waiting.hpp"

namespace weft::admin {
namespace {

using api::Access;
using api::Request;
namespace limits = api::limits;

// A reply in place of a value, for the refusals that HTTP has a status of its own for.
template <class T>
using OrRefusal = tl::expected<T, Response>;

tl::unexpected<Response> refuse(unsigned status, const Failure& failure, api::NamedValues headers = {}) {
    Response response = api::error_response(failure.value(), status);
    response.headers = std::move(headers);
    return tl::unexpected{std::move(response)};
}

OrRefusal<void> check_limits(const Request& request) {
    constexpr ErrorCode code = ErrorCode::limit_exceeded;
    if (request.body.size() > limits::body_bytes) return refuse(413, fail(api::body_too_long()));
    if (request.query.size() > limits::query_parameters) {
        return refuse(414, fail(code, "the query has more than {} parameters", limits::query_parameters));
    }
    std::size_t target_bytes = request.path.size();
    for (const auto& [name, value] : request.query) target_bytes += name.size() + value.size();
    if (target_bytes > limits::target_bytes) {
        return refuse(414, fail(code, "the path and query are longer than {} bytes", limits::target_bytes));
    }
    return {};
}

struct RouteTable {
    Routes routes;
    std::string_view advice;  // for whoever asks for another
};

OrRefusal<const Route*> find_route(const RouteTable& table, const Request& request) {
    // The HTTP server leaves the body out of its answer to HEAD.
    const std::string_view method = request.method == "HEAD" ? "GET" : std::string_view{request.method};
    std::vector<std::string_view> allowed;
    for (const Route& route : table.routes) {
        if (!api::match_path(route.endpoint.path, request.path)) continue;
        if (route.endpoint.method == method) return &route;
        allowed.push_back(route.endpoint.method);
    }
    const std::string path = in_quotes(request.path);
    if (allowed.empty()) {
        return refuse(404, fail(ErrorCode::not_found, "there is no route {}; {}", path, table.advice));
    }
    return refuse(405,
                  fail(ErrorCode::unsupported, "{} takes {}, not {}", path, fmt::join(allowed, " or "),
                       in_quotes(method)),
                  {{"Allow", fmt::to_string(fmt::join(allowed, ", "))}});
}

Result<> check_access(const api::Caller& caller, api::Audience audience) {
    if (admits(audience, caller)) return {};
    if (caller.token)
        return fail(ErrorCode::permission_denied, "{} may not use this route, which is for {}", caller.name,
                    in_words(audience));
    const bool to_change = audience >= api::Audience::key_admins;
    return fail(ErrorCode::permission_denied,
                "{} may not {} this fabric; run as root, or join the group that the setting admin.{} names",
                printable(caller.name), to_change ? "change" : "read",
                to_change ? "change_group" : "read_group");
}

// A standby says whom to ask instead.
Response reply_to(Error error, const Control* control) {
    const std::optional<std::string> master =
        control != nullptr && error.code == ErrorCode::unavailable ? control->master() : std::nullopt;
    if (master && error.message.find(*master) == std::string::npos)
        error.message += "; the master is on " + *master;
    return json_response(api::to_json(api::ErrorReply{{to_string(error.code), error.message, master}}),
                         api::http_status(error.code));
}

// Builds large replies on a thread of its own, one at a time.
class ReplyBuilder {
public:
    ReplyBuilder(EventLoop& loop, std::string name)
        : loop_(loop), readers_(loop), worker_(loop.make_worker(std::move(name))) {}

    Worker& worker() { return *worker_; }

    // The reply to a change is never refused, since the change has been made.
    Later<Response> build(api::Caller caller, bool may_refuse, OffLoop<Response> job) {
        std::vector<std::weak_ptr<OffLoop<Response>>>& waiting = waiting_[caller.access];
        std::erase_if(waiting, [](const auto& entry) { return entry.expired(); });
        if (may_refuse && waiting.size() >= limits::waiting_replies) {
            co_return fail(ErrorCode::limit_exceeded, "{} replies are being built already; try again shortly",
                           waiting.size());
        }
        // Only this task owns the job, so the worker spends nothing on a client that has gone away.
        const auto owned = std::make_shared<OffLoop<Response>>(std::move(job));
        auto step = [wanted = waiting.emplace_back(owned)]() -> Result<Response> {
            const std::shared_ptr<OffLoop<Response>> work = wanted.lock();
            return work ? (*work)() : Response{};
        };
        // Readers queue here, so that whoever has a fabric to mend waits for only one of them.
        // Each has one place in that queue, so none holds the others up by asking for much.
        const std::shared_ptr<Turns> own_queue = queue_of(caller.name);
        Turns::Turn own_turn;
        Turns::Turn turn;
        if (caller.access != Access::change) {
            own_turn = co_await own_queue->take();
            turn = co_await readers_.take();
        }
        co_return co_await compute_on(*worker_, std::move(step));
    }

private:
    std::shared_ptr<Turns> queue_of(const std::string& caller) {
        std::erase_if(queues_, [](const auto& entry) { return entry.second.expired(); });
        std::shared_ptr<Turns> queue = queues_[caller].lock();
        if (!queue) queues_[caller] = queue = std::make_shared<Turns>(loop_);
        return queue;
    }

    EventLoop& loop_;
    std::map<std::string, std::weak_ptr<Turns>> queues_;
    std::map<Access, std::vector<std::weak_ptr<OffLoop<Response>>>> waiting_;
    Turns readers_;
    std::unique_ptr<Worker> worker_;
};

}  // namespace

Failure fail_without_daemon() {
    return fail(ErrorCode::unavailable,
                "a history file holds only the fabric and its counters; this needs a daemon");
}

struct Api::Parts {
    EventLoop& loop;
    const View& view;
    Control* control;
    history::History& history;
    RouteTable for_administrators{all_routes(), "GET /v1/ lists them"};
    RouteTable for_scrapers{metrics_routes(), "this port serves only /metrics"};
    ReplyBuilder builder{loop, "admin"};
    ReplyBuilder slow_builder{loop, "admin-history"};
    Exporter exporter{loop, view, control, history};

    Task<Response> handle(const RouteTable& table, Request request);
    Later<Response> answer(const Route& route, const Request& request);
};

Later<Response> Api::Parts::answer(const Route& route, const Request& request) {
    if (const Result<> access = check_access(request.caller, route.endpoint.audience); !access)
        co_return fail(access.error());
    const Result<api::Arguments> arguments = bind_arguments(route.endpoint, route.parameters, request);
    if (!arguments) co_return fail(arguments.error());
    if (route.needs_control && control == nullptr) co_return fail_without_daemon();

    Call call{loop, builder.worker(), view, control, history, for_administrators.routes, exporter, request};
    call.run_slowly = std::bind_front(&ReplyBuilder::build, &slow_builder, request.caller, true);
    Result<Ready<Response>> reply = co_await route.run(call, *arguments);
    if (!reply) co_return fail(reply.error());
    if (auto* response = std::get_if<Response>(&*reply)) co_return std::move(*response);
    ReplyBuilder& chosen = call.is_slow ? slow_builder : builder;
    co_return co_await chosen.build(request.caller, route.endpoint.method == "GET",
                                    std::get<OffLoop<Response>>(*std::move(reply)));
}

Api::Api(EventLoop& loop, Control& control, history::History& history)
    : parts_(std::make_unique<Parts>(loop, control, &control, history)) {}

Api::Api(EventLoop& loop, const View& view, history::History& history)
    : parts_(std::make_unique<Parts>(loop, view, nullptr, history)) {}

Api::~Api() = default;

Task<Response> Api::handle(Request request) {
    return parts_->handle(parts_->for_administrators, std::move(request));
}

Task<Response> Api::handle_scrape(Request request) {
    request.caller.access = Access::read;
    return parts_->handle(parts_->for_scrapers, std::move(request));
}

Later<Response> Api::build(const api::Caller& caller, OffLoop<Response> job) {
    return parts_->builder.build(caller, true, std::move(job));
}

Task<Response> Api::Parts::handle(const RouteTable& table, Request request) {
    if (const OrRefusal<void> within = check_limits(request); !within) co_return within.error();
    const OrRefusal<const Route*> route = find_route(table, request);
    if (!route) co_return route.error();

    Result<Response> response = co_await answer(**route, request);
    if (!response) co_return reply_to(response.error(), control);
    co_return *std::move(response);
}

}  // namespace weft::admin
