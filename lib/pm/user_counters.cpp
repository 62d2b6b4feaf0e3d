#include "pm/user_counters.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"
#include "history/port_set.hpp"
#include "pm/column_drafts.hpp"

namespace weft::pm {
namespace {

constexpr PKey set_of_origins{0x8000};
constexpr PKey set_of_ports{0};

Result<PKey> set_named(const history::Image& image, const std::optional<std::string>& virtual_fabric) {
    if (!virtual_fabric) return set_of_ports;
    for (const fabric::VirtualFabric& each : virtual_fabrics_of(image)) {
        if (each.name == *virtual_fabric) return each.pkey;
    }
    return fail(ErrorCode::not_found, "there is no virtual fabric {}", in_quotes(*virtual_fabric));
}

Result<IdRange<fabric::PortIndex>> ports_named(const fabric::Fabric& fabric,
                                               const std::optional<std::string>& name) {
    if (!name) return fabric.ports().indices();
    const fabric::PortIndex port = WEFT_TRY(resolve_port(fabric, *name));
    if (fabric[port].number == PortNumber{0} && !trim(*name).ends_with(":0"))
        return fabric.ports_of(fabric[port].node);
    return IdRange<fabric::PortIndex>{port.value(), port.value() + std::size_t{1}};
}

// Any port of a switch may come to carry a virtual fabric's traffic.
bool may_carry(const history::Image& image, fabric::PortIndex port, PKey set) {
    return set == set_of_ports || image.fabric->node_of(port).is_switch() || !image.keys ||
           (*image.keys)[port].key_for(set);
}

// Calls `visit` with each slot and its column.
void for_each_total(auto& image, const auto& visit) {
    for (const history::CounterInfo& info : history::all_counters)
        visit(slot_of(info.counter), image.totals[info.counter]);
    for (auto& columns : image.parts) visit(slot_of(columns.part), columns.totals);
}

}  // namespace

void UserCounters::set_mark(std::vector<Mark>& marks, Mark mark) {
    std::erase_if(marks, [&](const Mark& earlier) { return earlier.slot == mark.slot; });
    if (mark.total > 0) marks.push_back(mark);
}

void UserCounters::add_origins(std::span<const Origin> origins) {
    for (const Origin& origin : origins)
        set_mark(sets_[set_of_origins][origin.port], {origin.slot, origin.total});
}

void UserCounters::keep_ports_of(const Accumulator& accumulator) {
    for (auto& [set, marks] : sets_)
        std::erase_if(marks, [&](const auto& entry) { return !accumulator.knows(entry.first); });
}

Result<history::ImagePtr> UserCounters::view(const history::Image& live,
                                             const std::optional<std::string>& virtual_fabric) const {
    const PKey wanted = WEFT_TRY(set_named(live, virtual_fabric));
    // A clear comes later than the origin, and takes its place.
    ColumnDrafts starts{live.readings.size()};
    for (const PKey set : {set_of_origins, wanted}) {
        if (!sets_.contains(set)) continue;
        for (const auto& [id, marks] : sets_.at(set)) {
            const std::optional<fabric::PortIndex> port = live.fabric->find_port(id);
            if (!port) continue;
            for (const Mark& mark : marks) starts.set(mark.slot, *port, mark.total);
        }
    }

    auto image = std::make_shared<history::Image>(live);
    for_each_total(*image, [&](Slot slot, history::Column& totals) {
        history::Column start;
        starts.update(slot, start);
        fabric::PerPort<std::uint64_t> values(live.readings.size());
        for (const fabric::PortIndex port : values.indices())
            values[port] = totals[port] - std::min(totals[port], start[port]);
        totals = history::Column{values, totals};
    });
    return image;
}

Result<std::size_t> UserCounters::clear(const history::Image& live, const history::Clearing& clearing) {
    const PKey set = WEFT_TRY(set_named(live, clearing.virtual_fabric));
    const IdRange<fabric::PortIndex> ports = WEFT_TRY(ports_named(*live.fabric, clearing.port));
    std::size_t cleared = 0;
    for (const fabric::PortIndex port : ports) {
        if (!live.readings[port].has_totals() || !may_carry(live, port, set)) continue;
        std::vector<Mark>& marks = sets_[set][live.fabric->id_of(port)];
        for_each_total(live, [&](Slot slot, const history::Column& totals) {
            if (clearing.counters.contains(counter_of(slot))) set_mark(marks, {slot, totals[port]});
        });
        ++cleared;
    }
    if (cleared == 0 && clearing.port) {
        return fail(ErrorCode::not_found, "{} has no counters{}", in_quotes(*clearing.port),
                    clearing.virtual_fabric ? " in that virtual fabric" : "");
    }

    std::erase_if(sets_, [&](const auto& entry) {
        return entry.first.is_valid() &&
               std::ranges::count(virtual_fabrics_of(live), entry.first, &fabric::VirtualFabric::pkey) == 0;
    });
    if (mark_count() > most_marks) {
        return fail(ErrorCode::limit_exceeded,
                    "no more than {} cleared counters are remembered; name fewer ports or counters",
                    most_marks);
    }
    return cleared;
}

std::size_t UserCounters::mark_count() const {
    std::size_t count = 0;
    for (const auto& [set, ports] : sets_) {
        for (const auto& [port, marks] : ports) count += marks.size();
    }
    return count;
}

std::string UserCounters::pack() const {
    Packer packer;
    for (const auto& [set, ports] : sets_) {
        for (const auto& [port, marks] : ports) {
            packer.put(set.value());
            packer.put(port);
            packer.put(marks.size());
            for (const Mark& mark : marks) {
                packer.put(mark.slot.value());
                packer.put(mark.total);
            }
        }
    }
    return packer.take();
}

std::optional<UserCounters> UserCounters::unpack(std::string_view bytes) {
    Unpacker unpacker{bytes};
    UserCounters counters;
    while (unpacker.has_more()) {
        Marks& ports = counters.sets_[PKey{unpacker.number(UINT16_MAX)}];
        std::vector<Mark>& marks = ports[unpacker.port()];
        marks.resize(unpacker.number(slot_count));
        for (Mark& mark : marks) mark = {unpacker.slot(), unpacker.number()};
    }
    return unpacker.is_good() ? std::optional{std::move(counters)} : std::nullopt;
}

}  // namespace weft::pm
