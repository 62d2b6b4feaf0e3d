// Clearing user counters. They are shared by all readers, so that takes the right to change.

#include "admin/routes/families.hpp"
#include "api/counters.hpp"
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

Result<history::Clearing> clearing_in(const api::ClearCounters& request) {
    if (request.port.has_value() == request.all)
        return fail(ErrorCode::invalid_argument, "either name a port or a switch, or ask for all");
    history::Clearing clearing{.port = request.port, .virtual_fabric = request.virtual_fabric};
    if (request.only) clearing.counters = WEFT_TRY(counters_listed(*request.only));
    return clearing;
}

Later<api::ClearedCounters> clear_counters(const Call& call, Control& control,
                                           const api::ClearCounters& request) {
    const Result<history::Clearing> clearing = clearing_in(request);
    if (!clearing) co_return fail(clearing.error());
    const Result<std::size_t> ports = co_await control.clear_user_counters(*clearing);
    if (!ports) co_return fail(ports.error());
    co_await control.audit(call.caller.name, "clear the user counters of " + counted(*ports, "port"));
    co_return api::ClearedCounters{*ports};
}

}  // namespace

Routes user_counter_routes() {
    return {route<api::ClearCounters>(clear_counters)};
}

}  // namespace weft::admin
