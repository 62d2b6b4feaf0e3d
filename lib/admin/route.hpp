// What a route declares. From the declaration the API checks access and arguments and lists the route, so a
// handler sees only requests that are allowed and well formed.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "admin/api.hpp"
#include "admin/json.hpp"

namespace weft::admin {

// It comes from the path if the pattern names it; otherwise from the JSON body of a POST or PUT, or from the
// query.
struct Parameter {
    enum class Type : std::uint8_t { text, count, flag, list };

    std::string_view name;
    std::string_view summary;
    Type type = Type::text;
    bool required = false;
    std::vector<std::string_view> choices;  // of a text; empty for any
};

std::string_view to_string(Parameter::Type type);  // as JSON Schema names it

// The values given for a route's parameters.
class Arguments {
public:
    using List = std::vector<std::string>;
    using Value = std::variant<std::string, std::uint64_t, bool, List>;

    // False if the parameter has a value already.
    bool set(const Parameter& parameter, Value value);
    bool has(std::string_view name) const { return values_.contains(name); }
    const Value& value(std::string_view name) const { return values_.at(name); }

    std::optional<std::string> text(std::string_view name) const { return get<std::string>(name); }
    std::optional<std::uint64_t> count(std::string_view name) const { return get<std::uint64_t>(name); }
    bool flag(std::string_view name) const { return get<bool>(name).value_or(false); }
    List list(std::string_view name) const { return get<List>(name).value_or(List{}); }

private:
    template <class T>
    std::optional<T> get(std::string_view name) const {
        const auto found = values_.find(name);
        return found == values_.end() ? std::nullopt : std::optional{std::get<T>(found->second)};
    }

    std::map<std::string_view, Value> values_;
};

std::string spelling_of(const Arguments::Value& value);  // as a path or a query has it

class Exporter;
struct Route;
using Routes = std::vector<Route>;

// Builds a large reply off the loop. It may hold only immutable things, by value: never the Call.
using OffLoop = std::function<Result<Response>()>;

// All that a handler may use. It lasts until the reply is complete.
struct Call {
    EventLoop& loop;
    Worker& worker;  // for the heavy steps of a handler that is a task
    Control& control;
    history::History& history;
    const Routes& routes;
    Caller caller;
    Arguments arguments;
    Exporter& exporter;
    std::optional<std::string> if_match;

    // Work on the history on disk has a thread of its own, so that it holds up no other reply. A handler's
    // OffLoop goes there if `is_slow` is set, as image_source does when it must.
    std::function<Task<Result<Response>>(OffLoop)> run_slowly;
    mutable bool is_slow = false;
};

// A handler runs on the loop. It answers at once, or hands back the rest of the work.
using Reply = std::variant<Response, OffLoop, Task<Result<Response>>>;

struct Route {
    std::string_view method;
    std::string_view pattern;  // "/v1/freezes/{id}/renew"
    Access access = Access::change;
    std::string_view summary;
    std::vector<Parameter> parameters;
    Result<Reply> (*handler)(const Call&) = nullptr;
    std::string_view reply_type = "application/json";  // for the OpenAPI description
};

// `limit`, for the routes that list what has happened.
Parameter entry_limit_parameter();
std::size_t entry_limit(const Call& call);

Response json_response(Json body, unsigned status = 200);
Json describe_error(std::string_view code, std::string_view message);

}  // namespace weft::admin
