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
    SeriesReader(const Plan& plan, const std::vector<history::Counter>& counters)
        : plan_(plan), counters_(counters), reader_(*plan.catalog) {}

    Result<Series> read(std::string_view name) {
        Series series = WEFT_TRY(resolve(name));
        const fabric::PortId id = series.fabric->id_of(series.port);
        const auto add = [&](const Entry& entry) -> Result<> {
            Point point{entry.sweeps, entry.start, entry.end};
            point.deltas.resize(counters_.size());
            if (entry.image) {
                take(*entry.image, id, point);
            } else {
                WEFT_TRY(load(entry, id, point));
            }
            series.points.push_back(std::move(point));
            return {};
        };
        series.damaged = plan_.unlisted_after.size() + WEFT_TRY(reader_.for_each_sound(plan_.entries, add));
        if (series.points.empty()) return fail_as_damaged(plan_);
        return series;
    }

private:
    using Topology = std::pair<std::size_t, std::int64_t>;  // a file, and a layout of it

    Result<std::shared_ptr<const fabric::Fabric>> fabric_of(const Entry& entry) {
        if (entry.image) return entry.image->fabric;
        ImageLoader& loader = *WEFT_TRY(reader_.loader_for(entry));
        // One that was pruned meanwhile has expired; its missing topology would pass for damage.
        WEFT_TRY(loader.header(entry));
        return loader.topology(entry);
    }

    // A host that has died is found too.
    Result<Series> resolve(std::string_view name) {
        std::set<std::pair<const fabric::Fabric*, Topology>> tried;
        std::optional<Error> latest_refusal;
        for (const Entry& entry : plan_.entries | std::views::reverse) {
            const std::pair source{entry.image ? entry.image->fabric.get() : nullptr,
                                   Topology{entry.file, entry.layouts.topology}};
            if (tried.contains(source)) continue;
            const auto fabric = fabric_of(entry);
            if (!fabric && reader_.is_damage(entry, fabric.error())) continue;
            if (!fabric) return fail(fabric.error());
            tried.insert(source);
            const Result<fabric::PortIndex> port = resolve_port(**fabric, name);
            if (port) return Series{*fabric, *port};
            if (!latest_refusal) latest_refusal = port.error();
            if (port.error().code != ErrorCode::not_found) break;
        }
        return latest_refusal ? fail(*latest_refusal) : fail_as_damaged(plan_);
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
        ImageLoader& loader = *WEFT_TRY(reader_.loader_for(entry));
        const Header header = WEFT_TRY(loader.header(entry));
        const Topology topology{entry.file, entry.layouts.topology};
        if (!places_.contains(topology)) {
            const Table table = WEFT_TRY(loader.layout(entry.layouts.topology));
            places_[topology] = find_stored_port(table, id);
        }
        const std::optional<StoredPort> port = places_[topology];
        if (!port) return {};
        const Table block = WEFT_TRY(loader.block(entry, port->index.value() / ports_per_block));
        const BlockReader up_to_port{header, {&block, 1}, port->index.value() % ports_per_block + 1};
        point.reading = up_to_port.readings().back();
        point.rate = port->rate;
        std::ranges::transform(counters_, point.deltas.begin(),
                               [&](auto counter) { return up_to_port.deltas(counter).back(); });
        return {};
    }

    const Plan& plan_;
    const std::vector<history::Counter>& counters_;
    CatalogReader reader_;
    std::map<Topology, std::optional<StoredPort>> places_;
};

}  // namespace

Result<Series> read_series(const Plan& plan, std::string_view port_name,
                           const std::vector<history::Counter>& counters) {
    return SeriesReader{plan, counters}.read(port_name);
}

}  // namespace weft::archive
