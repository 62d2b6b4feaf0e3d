// Clearing user counters. They are shared by all readers, so that takes the right to change.
#include "admin/user_counters.hpp"

#include "admin/control.hpp"
#include "admin/routes/families.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace weft::admin {
namespace {

Result<history::CounterSet> counters_listed(std::string_view list) {
    std::vector<std::string_view> known;
    known.reserve(history::all_counters.size());
    for (const history::CounterInfo& info : history::all_counters) known.push_back(info.name);

    history::CounterSet counters;
    for (const std::string_view word : split(list, ',')) {
        const std::string name = to_lower(trim(word));
        const auto* found = std::ranges::find(history::all_counters, name, &history::CounterInfo::name);
        if (found == history::all_counters.end()) {
            return fail(ErrorCode::invalid_argument, "no counter is named {}; {}", in_quotes(name),
                        suggest(name, known));
        }
        counters.insert(found->counter);
    }
    if (counters.empty()) return fail(ErrorCode::invalid_argument, "the list of counters is empty");
    return counters;
}

Task<Result<Response>> cleared_response(Control& control, history::Clearing clearing) {
    const Result<std::size_t> ports = co_await control.clear_user_counters(std::move(clearing));
    if (!ports) co_return fail(ports.error());
    co_return json_response(Json::object({{"ports", *ports}}));
}

Result<Reply> clear_counters(const Call& call) {
    history::Clearing clearing{.port = call.arguments.text("port"),
                               .virtual_fabric = call.arguments.text("virtual_fabric")};
    if (clearing.port.has_value() == call.arguments.flag("all")) {
        return fail(ErrorCode::invalid_argument, "either name a port or a switch, or ask for all");
    }
    if (const auto only = call.arguments.text("only")) clearing.counters = WEFT_TRY(counters_listed(*only));
    return cleared_response(call.control, std::move(clearing));
}

}  // namespace

Parameter user_parameter() {
    return {.name = "user",
            .summary = "what was counted since user counters were cleared, not totals",
            .type = Parameter::Type::flag};
}

Result<> check_fit_for_user_counters(const Call& call) {
    const Arguments& given = call.arguments;
    if (given.flag("delta") || given.has("from") || given.has("to") ||
        given.text("image").value_or("live") != "live") {
        return fail(ErrorCode::invalid_argument,
                    "user counters have no deltas and no history; leave out delta, image, from and to");
    }
    return {};
}

Routes user_counter_routes() {
    return {
        {.method = "POST",
         .pattern = "/v1/counters/clear",
         .access = Access::change,
         .summary = "Set user counters back to zero",
         .parameters = {{.name = "port", .summary = "a port, or a switch for all its ports"},
                        {.name = "all", .summary = "every port", .type = Parameter::Type::flag},
                        {.name = "only", .summary = "just these counters, with commas between"},
                        {.name = "virtual_fabric",
                         .summary = "those of this virtual fabric, not the ports' own"}},
         .handler = clear_counters},
    };
}

}  // namespace weft::admin
