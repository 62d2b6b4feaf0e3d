#include "admin/images.hpp"

#include "admin/visibility.hpp"
#include "archive/reader.hpp"
#include "base/wall_time.hpp"

namespace weft::admin {
namespace {

ImageSource source_of(const Call& call, archive::Plan plan) {
    call.is_slow = !plan.is_in_memory() || plan.entries.size() > 1;
    return [plan = std::move(plan)] { return read_image(plan); };
}

Result<ImageSource> whole_image(const Call& call, const std::optional<std::string>& name) {
    const history::Selector selector =
        WEFT_TRY(history::parse_selector(name.value_or("live"), call.loop.wall_now()));
    const Result<history::ImagePtr> held = call.history.select(selector, now_of(call));
    const bool is_frozen = std::holds_alternative<history::FreezeId>(selector);
    if (held && !is_frozen && call.history.has_clock_step(now_of(call))) {
        if (Result<archive::Plan> plan = timeline_of(call).select(selector))
            return source_of(call, *std::move(plan));
    }
    if (held) return ImageSource{[image = *held] { return image; }};
    // Only memory has freezes and a live image, and it says best why it lacks them.
    const bool is_empty = call.history.images().empty();
    if (is_frozen ||
        (is_empty && (!call.view.catalog() || std::holds_alternative<history::BeforeLive>(selector)))) {
        return fail(held.error());
    }
    return source_of(call, WEFT_TRY(timeline_of(call).select(selector)));
}

// Before that, its keys may have been another tenant's.
WallTime first_visible_time(const api::Caller& caller) {
    return tenants_keys(caller) && caller.token ? caller.token->created : WallTime::min();
}

Failure fail_as_too_early(WallTime first) {
    return fail(ErrorCode::permission_denied, "this token sees nothing from before {}, when it was made",
                format_utc_time(first));
}

ImageSource visible_part_of(ImageSource whole, const Call& call) {
    history::OwnsKey owns = tenants_keys(call.caller);
    if (!owns) return whole;
    const history::ImageId live =
        call.history.images().empty() ? history::ImageId{} : call.history.images().back()->id;
    return [whole = std::move(whole), owns = std::move(owns), live,
            first = first_visible_time(call.caller)]() -> Result<history::ImagePtr> {
        const history::ImagePtr image = WEFT_TRY(whole());
        if (image->start + image->composition().resolution < first && image->sweeps().first != live)
            return fail_as_too_early(first);
        return excerpt_of(*image, owns);
    };
}

}  // namespace

history::Now now_of(const Call& call) {
    return {.steady = call.loop.now(), .wall = call.loop.wall_now()};
}

Result<archive::TimeRange> time_range(const Call& call, const api::Range& given,
                                      std::optional<Duration> usual_length) {
    const WallTime now = call.loop.wall_now();
    if (!given.from && !usual_length)
        return fail(ErrorCode::invalid_argument, "a range needs a start: give from as well as to");

    archive::TimeRange range;
    range.to = given.to ? WEFT_TRY(parse_wall_time(*given.to, now)) : now;
    range.from = given.from ? WEFT_TRY(parse_wall_time(*given.from, now))
                            : std::max(range.to, WallTime{}) - usual_length.value_or(0s);
    if (range.from < range.to) return range;
    return fail(ErrorCode::invalid_argument,
                "the range would start at {} and end at {}; from must be before to",
                format_local_time(range.from), format_local_time(range.to));
}

archive::Timeline timeline_of(const Call& call) {
    return {call.view.catalog(), call.history.images(), call.loop.wall_now()};
}

Result<ImageSource> image_source(const Call& call, const api::ImageOrRange& when) {
    if (!when.range.from && !when.range.to) return image_source(call, when.one.image);
    if (when.one.image) return fail(ErrorCode::invalid_argument, "give an image or a range, not both");
    archive::TimeRange range = WEFT_TRY(time_range(call, when.range));
    range.from = std::max(range.from, first_visible_time(call.caller));
    if (range.from >= range.to) return fail_as_too_early(range.from);
    return visible_part_of(source_of(call, WEFT_TRY(timeline_of(call).cover(range))), call);
}

Result<ImageSource> image_source(const Call& call, const std::optional<std::string>& image) {
    return visible_part_of(WEFT_TRY(whole_image(call, image)), call);
}

Result<ImageWalk> images_along(const Call& call, archive::TimeRange range, std::size_t most) {
    using enum archive::Tier;
    const WallTime first = first_visible_time(call.caller);
    range.from = std::max(range.from, first);
    const archive::Timeline timeline = timeline_of(call);
    archive::Plan plan;
    for (const archive::Tier tier : {sweep, fine, coarse, summary}) {
        if (range.from < range.to) plan = timeline.cover(range, tier).value_or(archive::Plan{});
        if (plan.entries.size() <= most) break;
    }
    std::erase_if(plan.entries, [&](const archive::Entry& entry) { return entry.start < first; });
    std::vector<archive::Entry> chosen(std::min(most, plan.entries.size()));
    for (std::size_t at = 0; at < chosen.size(); ++at)
        chosen[at] = plan.entries[((at + 1) * plan.entries.size() / chosen.size()) - 1];
    const std::size_t skipped = plan.entries.size() - chosen.size();
    plan.entries = std::move(chosen);
    call.is_slow = !plan.is_in_memory();
    auto run = [plan = std::move(plan),
                owns = tenants_keys(call.caller)](const auto& visit) -> Result<std::size_t> {
        if (plan.entries.empty()) return 0;
        archive::CatalogReader reader{*plan.catalog};
        const auto show = [&](const archive::Entry& entry) -> Result<> {
            const history::ImagePtr image = WEFT_TRY(reader.load(entry));
            visit(owns ? *excerpt_of(*image, owns) : *image);
            return {};
        };
        return plan.unlisted_after.size() + WEFT_TRY(reader.for_each_sound(plan.entries, show));
    };
    return ImageWalk{std::move(run), skipped};
}

Later<ImageSource> counter_source(const Call& call, const api::CounterChoice& choice,
                                  std::optional<std::string> virtual_fabric) {
    const api::ImageOrRange& when = choice.when;
    if (!choice.user) co_return image_source(call, when);
    if (choice.delta || when.range.from || when.range.to || when.one.image.value_or("live") != "live") {
        co_return fail(ErrorCode::invalid_argument,
                       "user counters have no deltas and no history; leave out delta, image, from and to");
    }
    if (call.control == nullptr) co_return fail_without_daemon();
    if (tenants_keys(call.caller))
        co_return fail(ErrorCode::permission_denied, "user counters are the administrators'");
    const Result<history::ImagePtr> image = co_await call.control->user_counters(std::move(virtual_fabric));
    if (!image) co_return fail(image.error());
    co_return ImageSource{[counted = *image] { return counted; }};
}

api::ImageSpan describe_image(const history::Image& image) {
    const history::Merged composition = image.composition();
    return {.image = history::to_string(image.sweeps()),
            .image_start = image.start,
            .image_end = image.end,
            .image_seconds = to_seconds(image.end - image.start),
            .image_sweeps = composition.sweeps,
            .image_covered_seconds = to_seconds(composition.covered),
            .image_resolution_seconds = to_seconds(composition.resolution),
            .image_damaged_parts = image.damaged};
}

api::Reading describe_reading(const history::Reading& reading) {
    const std::vector<std::string_view> flags = flag_names(reading);
    return {to_string(reading.status), api::Words(flags.begin(), flags.end())};
}

}  // namespace weft::admin
