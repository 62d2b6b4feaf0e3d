// The history as a whole: what it holds, one port through it, and pages of it to copy.
#include "api/history.hpp"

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

api::Tier describe_tier(Tier tier, const std::vector<Entry>& entries) {
    std::uint64_t bytes = 0;
    std::vector<Duration> spans;
    for (const Entry& entry : entries) {
        bytes += entry.bytes;
        spans.push_back(entry.span());
    }
    std::ranges::sort(spans);
    api::Tier described{.tier = to_string(tier), .images = entries.size()};
    if (tier != Tier::sweep) described.bytes = bytes;
    if (entries.empty()) return described;
    described.resolution_seconds = to_seconds(spans[spans.size() / 2]);
    described.start = entries.front().start;
    described.end = entries.back().end;
    return described;
}

api::HistoryInfo get_history(const Call& call, const api::GetHistory& /*request*/) {
    const archive::CatalogPtr catalog = call.view.catalog();
    const archive::Timeline timeline = timeline_of(call);
    const auto entries_of = [&](Tier tier) {
        std::vector<Entry> entries;
        std::ranges::copy_if(timeline.entries(), std::back_inserter(entries), [&](const Entry& entry) {
            return entry.tier == tier && (tier == Tier::sweep || !entry.image);
        });
        return entries;
    };
    const bool has_daemon = catalog == nullptr || catalog->settings;
    api::HistoryInfo info;
    if (has_daemon) info.tiers.push_back(describe_tier(Tier::sweep, entries_of(Tier::sweep)));
    if (catalog == nullptr) return info;

    for (const Tier tier : archive::stored_tiers) {
        api::Tier& described = info.tiers.emplace_back(describe_tier(tier, entries_of(tier)));
        if (!has_daemon) continue;
        const archive::Retention retention = retention_of(tier, *catalog->settings);
        described.interval_seconds = to_seconds(retention.interval);
        described.keep_seconds = to_seconds(retention.keep);
    }
    info.file = catalog->file.native();
    info.bytes = catalog->file_bytes;
    info.damaged = *catalog->is_damaged || !catalog->damaged_files.empty();
    if (has_daemon) info.max_bytes = catalog->settings->max_size;
    return info;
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

api::Point describe_point(const archive::Point& point, const SeriesColumns& columns,
                          const std::vector<std::size_t>& shown) {
    const history::Reading& reading = point.reading;
    api::Point described{.image = to_string(point.sweeps),
                         .start = point.start,
                         .end = point.end,
                         .period_seconds = to_seconds(reading.period),
                         .link_bytes_per_second = point.rate.data().bytes_per_second(),
                         .reading = describe_reading(reading)};
    const auto rate_of = [&](Count delta) { return static_cast<double>(delta) / described.period_seconds; };
    for (const std::size_t column : shown) {
        const history::CounterInfo& info = describe(columns.counters[column]);
        const bool is_known = reading.has_deltas() && reading.supported.contains(info.counter);
        const std::optional<Count> delta = is_known ? std::optional{point.deltas[column]} : std::nullopt;
        described.deltas.emplace_back(info.name, delta);
        described.per_second.emplace_back(info.name, if_any(delta, rate_of));
    }
    return described;
}

Result<api::Series> describe_series(const archive::Plan& plan, std::string_view port,
                                    const SeriesColumns& columns) {
    const archive::Series series = WEFT_TRY(read_series(plan, port, columns.counters));
    std::vector<std::size_t> shown;
    for (std::size_t column = 0; column < columns.counters.size(); ++column) {
        const auto moved = [&](const archive::Point& point) { return point.deltas[column] > 0; };
        if (column < columns.always_shown || std::ranges::any_of(series.points, moved))
            shown.push_back(column);
    }
    const fabric::Fabric& fabric = *series.fabric;
    if (fabric.node_of(series.port).is_switch() && fabric[series.port].number == PortNumber{0} &&
        std::ranges::none_of(series.points, &history::Reading::has_totals, &archive::Point::reading)) {
        return fail(ErrorCode::invalid_argument, "{} is a switch; name one of its ports, as in SWITCH:1",
                    in_quotes(port));
    }
    const auto name_of = [&](std::size_t column) {
        return api::Word{describe(columns.counters[column]).name};
    };
    return api::Series{.port = describe_port(fabric, series.port),
                       .peer = describe_port(fabric, fabric[series.port].peer),
                       .start = series.points.front().start,
                       .end = series.points.back().end,
                       .counters = list_of(shown, name_of),
                       .damaged_images = series.damaged,
                       .points = list_of(series.points, [&](const auto& point) {
                           return describe_point(point, columns, shown);
                       })};
}

Result<OffLoop<api::Series>> get_series(const Call& call, const api::GetSeries& request) {
    const SeriesColumns columns = WEFT_TRY(series_columns(request.counter));
    const std::string tier_name = request.tier.value_or("sweep");
    const Tier tier = *std::ranges::find(all_tiers, tier_name, [](Tier each) { return to_string(each); });
    archive::Plan plan =
        WEFT_TRY(timeline_of(call).cover(WEFT_TRY(time_range(call, request.range, 1h)), tier));
    call.is_slow = !plan.is_in_memory();
    return [plan = std::move(plan), columns, port = request.port] {
        return describe_series(plan, port, columns);
    };
}

Result<OffLoop<Response>> get_export_page(const Call& call, const api::ExportHistory& request) {
    if (!call.view.catalog())
        return fail(ErrorCode::not_found, "there is no history on disk, as history.enabled is false");
    const archive::TimeRange range =
        WEFT_TRY(time_range(call, request.range, call.loop.wall_now().time_since_epoch()));
    const auto timeline = std::make_shared<const archive::Timeline>(timeline_of(call));
    archive::Plan plan = WEFT_TRY(timeline->cover(range));
    call.is_slow = true;
    return [timeline, plan = std::move(plan), cursor = request.cursor.value_or("")]() -> Result<Response> {
        std::string page = WEFT_TRY(export_page(*timeline, plan, cursor));
        return Response{.content_type = std::string{api::ExportHistory::endpoint.media_type},
                        .body = std::move(page)};
    };
}

}  // namespace

Routes history_routes() {
    return {route<api::GetHistory>(get_history), route<api::GetSeries>(get_series),
            route<api::ExportHistory>(get_export_page)};
}

}  // namespace weft::admin
