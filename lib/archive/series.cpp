#include "archive/series.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "archive/layout_codec.hpp"
#include "archive/reader.hpp"
#include "fabric/names.hpp"

namespace weft::archive {
namespace {

class SeriesReader {
public:
    // The loader may be null if the whole plan is in memory.
    SeriesReader(const Plan& plan, const std::vector<history::Counter>& counters, ImageLoader* loader)
        : plan_(plan), counters_(counters), loader_(loader) {}

    Result<Series> read(std::string_view name) {
        Series series = WEFT_TRY(resolve(name));
        const fabric::PortId id = series.fabric->id_of(series.port);
        for (const Entry& entry : plan_.entries) {
            Point& point = series.points.emplace_back(Point{entry.sweeps, entry.start, entry.end});
            point.deltas.resize(counters_.size());
            if (entry.image) {
                take(*entry.image, id, point);
            } else {
                WEFT_TRY(load(entry, id, point));
            }
        }
        return series;
    }

private:
    // A host that has died is found too.
    Result<Series> resolve(std::string_view name) {
        std::set<std::pair<const fabric::Fabric*, std::int64_t>> tried;
        std::optional<Error> latest_refusal;
        for (const Entry& entry : plan_.entries | std::views::reverse) {
            if (!tried.emplace(entry.image ? entry.image->fabric.get() : nullptr, entry.topology).second)
                continue;
            // One that was pruned meanwhile has expired; its missing topology would pass for damage.
            if (!entry.image) WEFT_TRY(loader_->header(entry));
            const auto fabric = entry.image ? entry.image->fabric : WEFT_TRY(loader_->topology(entry));
            const Result<fabric::PortIndex> port = resolve_port(*fabric, name);
            if (port) return Series{fabric, *port};
            if (!latest_refusal) latest_refusal = port.error();
            if (port.error().code != ErrorCode::not_found) break;
        }
        return fail(latest_refusal.value_or(Error{ErrorCode::not_found, "there is no image"}));
    }

    void take(const history::Image& image, fabric::PortId id, Point& point) const {
        const std::optional<fabric::PortIndex> port = image.fabric->find_port(id);
        if (!port) return;
        point.reading = image.readings[*port];
        point.rate = (*image.fabric)[*port].rate;
        std::ranges::transform(counters_, point.deltas.begin(),
                               [&](auto counter) { return image.deltas[counter][*port]; });
    }

    Result<> load(const Entry& entry, fabric::PortId id, Point& point) {
        const Header header = WEFT_TRY(loader_->header(entry));
        if (!places_.contains(entry.topology)) {
            const Table topology = WEFT_TRY(loader_->layout(entry.topology));
            places_[entry.topology] = find_stored_port(topology, id);
        }
        const std::optional<StoredPort> port = places_[entry.topology];
        if (!port) return {};
        const Table block = WEFT_TRY(loader_->block(entry, port->index.value() / ports_per_block));
        const BlockReader up_to_port{header, {&block, 1}, port->index.value() % ports_per_block + 1};
        point.reading = up_to_port.readings().back();
        point.rate = port->rate;
        std::ranges::transform(counters_, point.deltas.begin(),
                               [&](auto counter) { return up_to_port.deltas(counter).back(); });
        return {};
    }

    const Plan& plan_;
    const std::vector<history::Counter>& counters_;
    ImageLoader* loader_;
    std::map<std::int64_t, std::optional<StoredPort>> places_;  // by topology
};

}  // namespace

Result<Series> read_series(const Plan& plan, std::string_view port_name,
                           const std::vector<history::Counter>& counters) {
    if (plan.is_in_memory()) return SeriesReader{plan, counters, nullptr}.read(port_name);
    Series series;
    WEFT_TRY(with_file(*plan.catalog, [&](HistoryFile& file) -> Result<> {
        ImageLoader loader{file};
        series = WEFT_TRY(SeriesReader{plan, counters, &loader}.read(port_name));
        return {};
    }));
    return series;
}

}  // namespace weft::archive
