#include "weftctl/command.hpp"

#include <algorithm>

#include "admin/binding.hpp"
#include "base/text.hpp"

namespace weft::ctl {
namespace {

using admin::Json;

constexpr std::size_t most_reply_depth = 64;

struct ToJson {
    Json operator()(const admin::Arguments::List& list) const { return Json::array(list); }
    Json operator()(const auto& single) const { return single; }
};

Result<admin::Request> request_for(const CallRoute& route, const Invocation& invocation) {
    admin::Request request{.method = std::string{route.method}, .path = std::string{route.pattern}};
    Json body = Json::object();
    for (const auto& [name, value] : invocation.arguments) {
        const std::string text = admin::spelling_of(value);
        switch (admin::place_of(name, route.method, route.pattern)) {
            case admin::Place::query: request.query.emplace_back(name, text); break;
            case admin::Place::body: body.add(name, std::visit(ToJson{}, value)); break;
            case admin::Place::path:
                // Either would turn the path into that of another route.
                if (text.empty() || text.find('/') != std::string::npos) {
                    return fail(ErrorCode::invalid_argument, "{} is not a valid {}", in_quotes(text), name);
                }
                request.path.replace(request.path.find('{' + name + '}'), name.size() + 2, text);
        }
    }
    if (route.method == "POST" || route.method == "PUT") request.body = std::move(body).text();
    return request;
}

// Weeks of a large fabric take a while to merge.
Duration patience_for(const Invocation& invocation, Duration usual) {
    const bool has_range =
        std::ranges::any_of(invocation.arguments, [](const auto& given) { return given.first == "from"; });
    return has_range ? std::max<Duration>(usual, 10min) : usual;
}

Outcome failure_to_send(const Error& error, bool json) {
    if (error.code == ErrorCode::permission_denied) {
        return failure(error, json);
    }
    return failure(ExitStatus::no_daemon, "no_daemon", error.message, json);
}

}  // namespace

std::optional<admin::Arguments::Value> Invocation::take(std::string_view name) {
    const auto found =
        std::ranges::find_if(arguments, [&](const auto& given) { return given.first == name; });
    if (found == arguments.end()) return std::nullopt;
    admin::Arguments::Value value = std::move(found->second);
    arguments.erase(found);
    return value;
}

tl::expected<Answer, Outcome> CallRoute::ask(const Invocation& invocation, const Send& send) const {
    const auto end = [&](ExitStatus status, std::string_view code, std::string_view message) {
        return tl::unexpected{failure(status, code, message, invocation.json)};
    };
    const Result<admin::Request> request = request_for(*this, invocation);
    if (!request) return end(ExitStatus::usage, "usage", request.error().message);
    const Progress progress{invocation.stream.show_progress,
                            method == "GET" ? "Waiting for weftd" : "Waiting for the fabric"};
    Result<admin::Response> response = send(invocation.socket, *request, patience_for(invocation, patience));
    if (!response) return tl::unexpected{failure_to_send(response.error(), invocation.json)};
    if (is_binary && response->status == 200) return Answer{.body = std::move(response->body)};

    Result<JsonValue> reply = JsonValue::parse(response->body, most_reply_depth);
    if (reply && !(*reply)["error"].is_null()) {
        const JsonValue& error = (*reply)["error"];
        return end(ExitStatus::refused, error["code"].text(), error["message"].text());
    }
    if (!reply || reply->fields().empty() || response->status / 100 != 2) {
        return end(ExitStatus::no_daemon, "no_daemon",
                   fmt::format("what answers on {} is not Weft's API (HTTP status {}); check --socket",
                               invocation.socket, response->status));
    }
    return Answer{.body = std::move(response->body), .value = *std::move(reply)};
}

Outcome CallRoute::operator()(const Invocation& invocation, const Send& send) const {
    const tl::expected<Answer, Outcome> answer = ask(invocation, send);
    return answer ? present(*answer, invocation) : answer.error();
}

Outcome CallRoute::present(const Answer& answer, const Invocation& invocation) const {
    const bool is_good = verdict.empty() || answer.value[verdict].is_true();
    return {.status = is_good ? ExitStatus::done : ExitStatus::refused,
            .out = invocation.json ? fmt::format("{}\n", trim(answer.body)) : show(answer.value)};
}

Outcome failure(ExitStatus status, std::string_view code, std::string_view message, bool json) {
    if (json) return {.status = status, .out = admin::describe_error(code, message).text() + '\n'};

    // A refused file may have several causes, one a line.
    std::string lines;
    for (const std::string_view line : split(trim(message), '\n')) {
        lines += fmt::format("weftctl: {}\n", printable(line));
    }
    return {.status = status, .err = lines};
}

Outcome failure(const Error& refusal, bool json) {
    return failure(ExitStatus::refused, to_string(refusal.code), refusal.message, json);
}

Argument partition_argument() {
    return {.name = "NAME", .help = "A partition's name, or its key", .required = true};
}

Argument dry_run_argument() {
    return {.name = "--dry-run", .help = "Only say what would change", .type = Argument::Type::flag};
}

Argument limit_argument() {
    return {.name = "--limit",
            .help = "The most to list; 50 by default",
            .value_name = "N",
            .type = Argument::Type::count};
}

Argument image_argument(bool required) {
    return {.name = "--image",
            .help = "live, -N (N images before live), an image or\nfreeze id, or a time such as 02:30",
            .value_name = "IMAGE",
            .required = required};
}

std::vector<Argument> range_arguments(std::vector<Argument> own) {
    own.push_back({.name = "--from",
                   .help = "The start of a range of time, such as 02:00\nor \"1h ago\"",
                   .value_name = "TIME"});
    own.push_back({.name = "--to", .help = "The end of the range; now by default", .value_name = "TIME"});
    return own;
}

std::vector<Argument> image_arguments(std::vector<Argument> own) {
    own.push_back(image_argument());
    return range_arguments(std::move(own));
}

}  // namespace weft::ctl
