// The history as a whole: what it holds, one port through it, and pages of it to copy.
#include <algorithm>

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "archive/export.hpp"
#include "archive/series.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"

namespace weft::admin {
namespace {

using archive::Entry;
using archive::Tier;

constexpr std::array all_tiers{Tier::sweep, Tier::fine, Tier::coarse, Tier::summary};

Json describe_tier(Tier tier, const std::vector<Entry>& entries) {
    std::uint64_t bytes = 0;
    std::vector<Duration> spans;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        spans.push_back(entry.span());
    }
    std::ranges::sort(spans);
    const bool is_empty = entries.empty();
    return Json::object({
        {"tier", to_string(tier)},
        {"images", entries.size()},
        {"resolution_seconds", is_empty ? Json() : to_seconds(spans[spans.size() / 2])},
        {"start", is_empty ? Json() : entries.front().start},
        {"end", is_empty ? Json() : entries.back().end},
        {"bytes", tier == Tier::sweep ? Json() : bytes},
    });
}

Json describe_holdings(const archive::Catalog* catalog, const history::History& history) {
    std::vector<Entry> entries;
    for (const history::ImagePtr& image : history.images()) entries.push_back(entry_of(image, Tier::sweep));
    const bool has_daemon = catalog == nullptr || catalog->settings;
    Json tiers = Json::array();
    if (has_daemon) tiers.push(describe_tier(Tier::sweep, entries));
    if (catalog == nullptr) return Json::object({{"file", nullptr}, {"tiers", tiers}});

    for (const Tier tier : archive::stored_tiers) {
        entries.clear();
        std::ranges::copy_if(catalog->entries, std::back_inserter(entries),
                             [&](const Entry& entry) { return entry.tier == tier && !entry.image; });
        Json json = describe_tier(tier, entries);
        if (has_daemon) {
            const archive::Retention retention = retention_of(tier, *catalog->settings);
            json.add("interval_seconds", to_seconds(retention.interval));
            json.add("keep_seconds", to_seconds(retention.keep));
        }
        tiers.push(json);
    }
    return Json::object({{"file", catalog->file.native()},
                         {"bytes", catalog->file_bytes},
                         {"max_bytes", has_daemon ? Json(catalog->settings->max_size) : Json()},
                         {"tiers", tiers}});
}

Result<Reply> get_history(const Call& call) {
    return json_response(describe_holdings(call.control.catalog().get(), call.history));
}

// The counters of a series. Those that were not asked for by name are shown only if they moved.
struct SeriesColumns {
    std::vector<history::Counter> counters;
    std::size_t always_shown = 0;
};

Result<SeriesColumns> series_columns(const std::optional<std::string>& names) {
    std::vector<std::string_view> known;
    std::ranges::transform(history::all_counters, std::back_inserter(known), &history::CounterInfo::name);
    const std::string wanted = to_lower(names.value_or("xmit_bytes,rcv_bytes,xmit_wait_ticks"));

    SeriesColumns columns;
    for (const std::string_view word : trim(wanted) == "all" ? known : split(wanted, ',')) {
        const auto* info = std::ranges::find(history::all_counters, trim(word), &history::CounterInfo::name);
        if (info == history::all_counters.end()) {
            return fail(ErrorCode::invalid_argument, "there is no counter {}; {}", in_quotes(word),
                        suggest(trim(word), known));
        }
        if (std::ranges::count(columns.counters, info->counter) == 0)
            columns.counters.push_back(info->counter);
    }
    columns.always_shown = columns.counters.size();
    for (const history::CounterInfo& info : history::all_counters) {
        if (!names && info.unit == history::CounterUnit::events) columns.counters.push_back(info.counter);
    }
    return columns;
}

Json describe_point(const archive::Point& point, const SeriesColumns& columns,
                    const std::vector<std::size_t>& shown) {
    const history::Reading& reading = point.reading;
    Json deltas = Json::object();
    Json rates = Json::object();
    for (const std::size_t column : shown) {
        const history::CounterInfo& info = describe(columns.counters[column]);
        const bool is_known = reading.has_deltas() && reading.supported.contains(info.counter);
        const std::uint64_t delta = point.deltas[column];
        deltas.add(info.name, is_known ? delta : Json());
        rates.add(info.name, is_known ? static_cast<double>(delta) / to_seconds(reading.period) : Json());
    }
    return Json::object({
        {"image", to_string(point.sweeps)},
        {"start", point.start},
        {"end", point.end},
        {"period_seconds", to_seconds(reading.period)},
        {"link_bytes_per_second", point.rate.data().bytes_per_second()},
        {"status", to_string(reading.status)},
        {"flags", Json::array(flag_names(reading))},
        {"deltas", deltas},
        {"per_second", rates},
    });
}

Result<Response> series_response(const archive::Plan& plan, std::string_view port,
                                 const SeriesColumns& columns) {
    const archive::Series series = WEFT_TRY(read_series(plan, port, columns.counters));
    std::vector<std::size_t> shown;
    for (std::size_t column = 0; column < columns.counters.size(); ++column) {
        const auto moved = [&](const archive::Point& point) { return point.deltas[column] > 0; };
        if (column < columns.always_shown || std::ranges::any_of(series.points, moved))
            shown.push_back(column);
    }
    const fabric::Fabric& fabric = *series.fabric;
    const std::optional<fabric::PortIndex> peer = fabric[series.port].peer;
    if (fabric.node_of(series.port).is_switch() && fabric[series.port].number == PortNumber{0} &&
        std::ranges::none_of(series.points, &history::Reading::has_totals, &archive::Point::reading)) {
        return fail(ErrorCode::invalid_argument, "{} is a switch; name one of its ports, as in SWITCH:1",
                    in_quotes(port));
    }
    return json_response(Json::object({
        {"port", describe_port(fabric, series.port)},
        {"peer", peer ? describe_port(fabric, *peer) : Json()},
        {"start", series.points.front().start},
        {"end", series.points.back().end},
        {"counters",
         Json::array(shown, [&](std::size_t column) { return describe(columns.counters[column]).name; })},
        {"points", Json::array(series.points,
                               [&](const auto& point) { return describe_point(point, columns, shown); })},
    }));
}

std::vector<std::string_view> tier_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(all_tiers, std::back_inserter(names), [](Tier tier) { return to_string(tier); });
    return names;
}

Result<Reply> get_series(const Call& call) {
    const SeriesColumns columns = WEFT_TRY(series_columns(call.arguments.text("counter")));
    const std::string tier_name = call.arguments.text("tier").value_or("sweep");
    const Tier tier = *std::ranges::find(all_tiers, tier_name, [](Tier each) { return to_string(each); });
    archive::Plan plan = WEFT_TRY(timeline_of(call).cover(WEFT_TRY(time_range(call, 1h)), tier));
    call.is_slow = !plan.is_in_memory();
    return OffLoop{[plan = std::move(plan), columns, port = call.arguments.text("port").value()] {
        return series_response(plan, port, columns);
    }};
}

Result<Reply> get_export_page(const Call& call) {
    if (!call.control.catalog())
        return fail(ErrorCode::not_found, "there is no history on disk, as history.enabled is false");
    const archive::TimeRange range = WEFT_TRY(time_range(call, call.loop.wall_now().time_since_epoch()));
    archive::Plan plan = WEFT_TRY(timeline_of(call).cover(range));
    call.is_slow = true;
    return OffLoop{
        [plan = std::move(plan), cursor = call.arguments.text("cursor").value_or("")]() -> Result<Response> {
            std::string page = WEFT_TRY(export_page(plan, cursor));
            return Response{.content_type = "application/octet-stream", .body = std::move(page)};
        }};
}

}  // namespace

Routes history_routes() {
    const Parameter port{.name = "port",
                         .summary = "a LID, a GUID or a node's name, then :PORT for a switch's port",
                         .required = true};
    const Parameter counter{.name = "counter", .summary = "names with commas between them, or all"};
    const Parameter tier{
        .name = "tier", .summary = "the images to prefer; the finest by default", .choices = tier_names()};
    const Parameter cursor{.name = "cursor", .summary = "from the page before"};
    return {
        {.method = "GET",
         .pattern = "/v1/history",
         .access = Access::read,
         .summary = "Say what the history holds, at which resolutions, and its size",
         .handler = get_history},
        {.method = "GET",
         .pattern = "/v1/history/series",
         .access = Access::read,
         .summary = "Read one port's counters over time; the last hour by default",
         .parameters = range_parameters({port, counter, tier}),
         .handler = get_series},
        {.method = "GET",
         .pattern = "/v1/history/export",
         .access = Access::read,
         .summary = "Read one page of stored images, for weftctl history export",
         .parameters = range_parameters({cursor}),
         .handler = get_export_page,
         .reply_type = "application/octet-stream"},
    };
}

}  // namespace weft::admin
