#include "history/image.hpp"

#include <algorithm>

namespace weft::history {

static_assert(std::ranges::all_of(all_counters,
                                  [](const CounterInfo& info) { return &describe(info.counter) == &info; }),
              "all_counters must follow the order of the enum");

std::string_view to_string(ReadingStatus status) {
    switch (status) {
        case ReadingStatus::not_polled: return "not_polled";
        case ReadingStatus::ok: return "ok";
        case ReadingStatus::withheld: return "withheld";
        case ReadingStatus::no_response: return "no_response";
    }
    return "unknown";
}

std::vector<std::string_view> flag_names(const Reading& reading) {
    std::vector<std::string_view> names;
    if (reading.status != ReadingStatus::ok) names.emplace_back("stale");
    if (reading.partly_stale) names.emplace_back("partly_stale");
    if (reading.is_first) names.emplace_back("first_reading");
    if (!reading.saturated.empty()) names.emplace_back("saturated");
    if (reading.unexpected_clear) names.emplace_back("unexpected_clear");
    if (reading.clear_failed) names.emplace_back("clear_failed");
    if (reading.totals_incomplete) names.emplace_back("totals_incomplete");
    return names;
}

const PartColumns* Image::find(Part part) const {
    const auto found = std::ranges::find(parts, part, &PartColumns::part);
    return found == parts.end() ? nullptr : &*found;
}

std::optional<wire::Lane> Image::lane_of(fabric::PortIndex port, std::uint8_t service_level) const {
    if (!lane_maps) return std::nullopt;
    const std::optional<wire::Sl2VlTable>& map = (*lane_maps)[port];
    return map ? std::optional{map->lanes.at(service_level)} : std::nullopt;
}

ImagePtr moved_in_time(ImagePtr image, Duration shift) {
    if (shift == Duration::zero()) return image;
    Image moved = *image;
    moved.start += shift;
    moved.end += shift;
    for (Reading& reading : moved.readings) {
        if (reading.has_totals()) reading.time += shift;
    }
    return std::make_shared<const Image>(std::move(moved));
}

fabric::Snapshot snapshot_of(const Image& image) {
    const auto or_empty = []<class Table>(const std::shared_ptr<const Table>& table, std::size_t size) {
        return table ? table : std::make_shared<const Table>(size);
    };
    const std::size_t ports = image.fabric->ports().size();
    return {.fabric = image.fabric,
            .routes = std::make_shared<const fabric::ForwardingTables>(
                last_tables(image.routes ? *image.routes : Routes{}, *image.fabric)),
            .keys = or_empty(image.keys, ports),
            .virtual_fabrics = or_empty(image.virtual_fabrics, 0),
            .lane_maps = or_empty(image.lane_maps, ports)};
}

}  // namespace weft::history
