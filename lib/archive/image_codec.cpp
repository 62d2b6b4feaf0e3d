#include "archive/image_codec.hpp"

#include "archive/layout_codec.hpp"
#include "archive/rows.hpp"

namespace weft::archive {
namespace {

using fabric::PortIndex;
using history::all_counters;
using history::Column;
using history::Counter;
using history::CounterSet;
using history::Image;
using history::Reading;

constexpr Duration period_unit = 100us;
constexpr Duration longest_span = 24h * 366 * 140;  // from 1970; twice this still fits a Duration
constexpr std::size_t most_names = 1024;

// In the order of the enum. Permanent.
constexpr std::array<std::string_view, history::all_splits.size()> split_names{
    "xmit_bytes_by_level", "rcv_bytes_by_level", "xmit_wait_by_lane"};

constexpr auto reading_flags = std::to_array<std::pair<std::string_view, bool Reading::*>>({
    {"first_reading", &Reading::is_first},
    {"unexpected_clear", &Reading::unexpected_clear},
    {"clear_failed", &Reading::clear_failed},
    {"partly_stale", &Reading::partly_stale},
    {"changed_tenant", &Reading::changed_tenant},
    {"totals_incomplete", &Reading::totals_incomplete},
});

constexpr auto manager_fields = [](auto& manager, const auto& field) {
    field("guid", manager.guid);
    field("priority", manager.priority);
    field("state", manager.state);
};

std::string_view split_name(history::Split split) {
    return split_names.at(static_cast<std::size_t>(split));
}

std::string part_name(history::Part part) {
    return fmt::format("{}.{}", split_name(part.split), part.index);
}

std::string column_name(std::string_view kind, std::string_view counter) {
    return fmt::format("{}.{}", kind, counter);
}

Duration bounded(std::uint64_t count, Duration unit) {
    return unit * static_cast<Duration::rep>(std::min<std::uint64_t>(count, longest_span / unit));
}

// Makes small differences of either sign small numbers.
std::uint64_t zigzag(std::uint64_t difference) {
    return difference << 1 ^ (0 - (difference >> 63));
}

std::uint64_t unzigzag(std::uint64_t number) {
    return number >> 1 ^ (0 - (number & 1));
}

// Unicast packets are all packets less the multicast ones, so only the error of that guess is stored.
struct Remainder {
    Counter all;
    Counter multicast;
};

std::optional<Remainder> remainder_of(Counter counter) {
    using enum Counter;
    if (counter == unicast_xmit_packets) return Remainder{xmit_packets, multicast_xmit_packets};
    if (counter == unicast_rcv_packets) return Remainder{rcv_packets, multicast_rcv_packets};
    return std::nullopt;
}

template <class ValuesOf>
Numbers guess(Counter counter, Remainder from, const fabric::PerPort<Reading>& readings,
              const ValuesOf& values_of) {
    Numbers values = values_of(from.all);
    const Numbers multicast = values_of(from.multicast);
    for (std::size_t port = 0; port < values.size(); ++port) {
        values[port] =
            readings[PortIndex{port}].supported.contains(counter) ? values[port] - multicast[port] : 0;
    }
    return values;
}

class BlockWriter {
public:
    explicit BlockWriter(const Image& image)
        : image_(image), tables_((image.readings.size() + ports_per_block - 1) / ports_per_block) {}

    void add_readings() {
        add_field("status", [](const Reading& reading) { return reading.status; });
        add_field("supported", [](const Reading& reading) { return reading.supported.bits(); });
        add_field("saturated", [](const Reading& reading) { return reading.saturated.bits(); });
        add_field("bytes_per_wait_tick", [](const Reading& reading) { return reading.bytes_per_wait_tick; });
        add_field("period", [](const Reading& reading) {
            return reading.has_deltas()
                       ? std::max<Duration::rep>((reading.period + period_unit / 2) / period_unit, 1)
                       : 0;
        });
        add_field("age", [end = to_milliseconds(image_.end)](const Reading& reading) {
            return reading.has_totals() ? zigzag(end - to_milliseconds(reading.time)) : 0;
        });
        for (const auto& flag : reading_flags)
            add_field(flag.first, [&](const Reading& reading) { return reading.*flag.second; });
        for (const history::Split split : history::all_splits) {
            add_field(split_name(split),
                      [&](const Reading& reading) { return reading.splits.contains(split); });
        }
    }

    void add_counters(const Image& previous) {
        add_each_counter("delta", [&](Counter counter) { return numbers_of(image_.deltas[counter]); });
        add_each_counter("rest", [&](Counter counter) {
            return rest_of(image_.totals[counter], image_.deltas[counter], previous.totals[counter]);
        });
        for (const history::PartColumns& columns : image_.parts) {
            const history::PartColumns* before = previous.find(columns.part);
            const std::string name = part_name(columns.part);
            add(column_name("delta", name), numbers_of(columns.deltas));
            add(column_name("rest", name),
                rest_of(columns.totals, columns.deltas, before != nullptr ? before->totals : Column{}));
            add(column_name("saturated", name), numbers_of(columns.saturated));
        }
    }

    std::vector<std::string> finish() const {
        std::vector<std::string> blocks;
        blocks.reserve(tables_.size());
        for (const TableWriter& table : tables_) blocks.push_back(table.finish());
        return blocks;
    }

private:
    void add(std::string_view name, std::span<const std::uint64_t> values) {
        for (TableWriter& table : tables_) {
            const std::size_t count = std::min(values.size(), ports_per_block);
            table.add_numbers(name, values.first(count));
            values = values.subspan(count);
        }
    }

    template <class Field>
    void add_field(std::string_view name, const Field& field) {
        Numbers values;
        values.reserve(image_.readings.size());
        for (const Reading& reading : image_.readings) values.push_back(to_number(field(reading)));
        add(name, values);
    }

    template <class ValuesOf>
    void add_each_counter(std::string_view kind, const ValuesOf& values_of) {
        for (const history::CounterInfo& info : all_counters) {
            Numbers values = values_of(info.counter);
            if (const auto from = remainder_of(info.counter)) {
                std::ranges::transform(
                    values, guess(info.counter, *from, image_.readings, values_of), values.begin(),
                    [](std::uint64_t value, std::uint64_t guessed) { return zigzag(value - guessed); });
            }
            add(column_name(kind, info.name), values);
        }
    }

    Numbers numbers_of(const Column& column) const {
        Numbers values(image_.readings.size());
        if (column.bytes_beyond({}) == 0) return values;
        for (const PortIndex port : image_.readings.indices()) values[port.value()] = column[port];
        return values;
    }

    // The arithmetic wraps, so any totals come back exactly.
    Numbers rest_of(const Column& totals, const Column& deltas, const Column& before) const {
        Numbers values = numbers_of(totals);
        std::ranges::transform(values, numbers_of(deltas), values.begin(), std::minus{});
        std::ranges::transform(values, numbers_of(before), values.begin(), std::minus{});
        return values;
    }

    const Image& image_;
    std::vector<TableWriter> tables_;
};

std::vector<history::PartColumns> known_parts(const std::vector<std::string>& names) {
    std::vector<history::PartColumns> parts;
    if (names.empty()) return parts;
    for (const history::Split split : history::all_splits) {
        for (std::uint8_t index = 0; index < wire::service_level_count; ++index) {
            if (std::ranges::count(names, part_name({split, index})) > 0)
                parts.push_back({.part = {split, index}});
        }
    }
    return parts;
}

CounterSet known_counters(std::uint64_t bits, const Header& header) {
    CounterSet set;
    for (std::size_t bit = 0; bit < header.counters.size() && bits >> bit != 0; ++bit) {
        const std::optional<Counter> counter = header.counters[bit];
        if (counter && (bits >> bit & 1) != 0) set.insert(*counter);
    }
    return set;
}

Column totals_from(Numbers rest, const Numbers& deltas, const Column& before) {
    for (std::size_t port = 0; port < rest.size(); ++port)
        rest[port] += deltas[port] + before[PortIndex{port}];
    return Column{rest, before};
}

}  // namespace

std::optional<WallTime> time_from_milliseconds(std::uint64_t milliseconds) {
    const Duration since_epoch = bounded(milliseconds, 1ms);
    return since_epoch < longest_span ? std::optional{WallTime{since_epoch}} : std::nullopt;
}

std::int64_t to_milliseconds(WallTime time) {
    return time.time_since_epoch() / 1ms;
}

bool can_follow(const Image& image, const Image& previous) {
    const auto part = &history::PartColumns::part;
    const auto shape = [](const fabric::Node& node) {
        return std::tuple{node.guid, node.type, node.port_count};
    };
    return std::ranges::equal(image.parts, previous.parts, {}, part, part) &&
           std::ranges::equal(image.fabric->nodes(), previous.fabric->nodes(), {}, shape, shape);
}

std::string encode_header(const Image& image) {
    const history::Merged composition = image.composition();
    TableWriter table;
    table.add_number("first_sweep", composition.first.value());
    table.add_number("last_sweep", image.id.value());
    table.add_number("sweeps", composition.sweeps);
    table.add_number("start_ms", to_milliseconds(image.start));
    table.add_number("end_ms", to_milliseconds(image.end));
    table.add_number("covered_ns", composition.covered.count());
    table.add_number("interval_ns", image.interval.count());
    table.add_number("sweep_duration_ns", image.sweep_duration.count());
    table.add_number("ports", image.readings.size());
    table.add_number("former_levels", image.former_levels);

    std::vector<std::string> counters;
    std::vector<std::string> parts;
    std::ranges::transform(all_counters, std::back_inserter(counters),
                           [](const auto& info) { return std::string{info.name}; });
    std::ranges::transform(image.parts, std::back_inserter(parts), part_name, &history::PartColumns::part);
    write_rows(table, "counters", counters, whole_value);
    write_rows(table, "parts", parts, whole_value);
    write_rows(table, "self", std::array{image.managers.self}, manager_fields);
    write_rows(table, "managers", image.managers.others, manager_fields);
    return table.finish();
}

EncodedImage encode_image(const Image& image, const Image* previous) {
    const Image none;
    BlockWriter blocks{image};
    blocks.add_readings();
    blocks.add_counters(previous != nullptr ? *previous : none);
    return {encode_topology(*image.fabric), encode_memberships(image), encode_header(image), blocks.finish()};
}

std::optional<Header> decode_header(std::string_view bytes) {
    const std::optional<Table> table = Table::parse(bytes);
    if (!table) return std::nullopt;
    const std::optional<WallTime> start = time_from_milliseconds(table->number("start_ms"));
    const std::optional<WallTime> end = time_from_milliseconds(table->number("end_ms"));
    const auto self = read_rows<history::SubnetManagerInfo>(*table, "self", manager_fields, 1);
    if (!start || !end || *end <= *start || self.empty() || table->number("ports") > most_rows)
        return std::nullopt;

    Header header{.ports = table->number("ports")};
    Image& image = header.image;
    image.id = history::ImageId{table->number("last_sweep")};
    image.former_levels = static_cast<std::uint16_t>(table->number("former_levels"));
    image.start = *start;
    image.end = *end;
    image.interval = bounded(table->number("interval_ns"), 1ns);
    image.sweep_duration = bounded(table->number("sweep_duration_ns"), 1ns);
    image.managers = {self.front(),
                      read_rows<history::SubnetManagerInfo>(*table, "managers", manager_fields, most_names)};
    image.parts = known_parts(read_rows<std::string>(*table, "parts", whole_value, most_names));
    if (const history::ImageId first{table->number("first_sweep")}; first != image.id) {
        image.merged = {first, table->number("sweeps"), bounded(table->number("covered_ns"), 1ns),
                        *end - *start};
    }
    for (const std::string& name : read_rows<std::string>(*table, "counters", whole_value, 64)) {
        const auto* known = std::ranges::find(all_counters, name, &history::CounterInfo::name);
        header.counters.push_back(known == all_counters.end() ? std::nullopt : std::optional{known->counter});
    }
    return header;
}

BlockReader::BlockReader(const Header& header, std::span<const Table> blocks, std::size_t ports)
    : blocks_(blocks), readings_(ports) {
    const auto read = [&](std::string_view name, const auto& assign) {
        if (!has(name)) return;
        const Numbers values = numbers(name);
        for (const PortIndex port : readings_.indices()) assign(readings_[port], values[port.value()]);
    };
    const auto read_set = [&](std::string_view name, CounterSet Reading::* member) {
        std::pair<std::uint64_t, CounterSet> last;  // neighbours mostly agree
        read(name, [&](Reading& reading, std::uint64_t bits) {
            if (bits != last.first) last = {bits, known_counters(bits, header)};
            reading.*member = last.second;
        });
    };
    read_set("supported", &Reading::supported);
    read_set("saturated", &Reading::saturated);
    read("status", [](Reading& reading, std::uint64_t code) {
        reading.status = from_number<history::ReadingStatus>(code);
    });
    read("period",
         [](Reading& reading, std::uint64_t count) { reading.period = bounded(count, period_unit); });
    read("bytes_per_wait_tick", [](Reading& reading, std::uint64_t bytes) {
        reading.bytes_per_wait_tick = from_number<std::uint16_t>(bytes);
    });
    for (const auto& flag : reading_flags) {
        read(flag.first, [&](Reading& reading, std::uint64_t is_set) { reading.*flag.second = is_set != 0; });
    }
    for (const history::Split split : history::all_splits) {
        read(split_name(split), [&](Reading& reading, std::uint64_t is_kept) {
            if (is_kept != 0) reading.splits.insert(split);
        });
    }
    const Numbers ages = numbers("age");
    for (const PortIndex port : readings_.indices()) {
        if (!readings_[port].has_totals()) continue;
        readings_[port].time =
            WallTime{bounded(to_milliseconds(header.image.end) - unzigzag(ages[port.value()]), 1ms)};
    }
}

void BlockReader::fill(Image& image, const Image* previous) const {
    const Image none;
    const Image& before = previous != nullptr ? *previous : none;
    image.readings = readings_;
    for (const history::CounterInfo& info : all_counters) {
        const Counter counter = info.counter;
        image.totals[counter] = before.totals[counter];
        if (!remainder_of(counter) && !has(column_name("delta", info.name)) &&
            !has(column_name("rest", info.name)))
            continue;
        const Numbers gained = deltas(counter);
        image.deltas[counter] = Column{gained};
        image.totals[counter] = totals_from(counter_numbers("rest", counter), gained, before.totals[counter]);
    }
    for (history::PartColumns& columns : image.parts) {
        const history::PartColumns* earlier = before.find(columns.part);
        const std::string name = part_name(columns.part);
        const Numbers gained = numbers(column_name("delta", name));
        columns.deltas = Column{gained};
        columns.totals = totals_from(numbers(column_name("rest", name)), gained,
                                     earlier != nullptr ? earlier->totals : Column{});
        columns.saturated = Column{numbers(column_name("saturated", name))};
    }
}

bool BlockReader::has(std::string_view name) const {
    return std::ranges::any_of(blocks_, [&](const Table& block) { return block.has(name); });
}

Numbers BlockReader::numbers(std::string_view name) const {
    Numbers values(readings_.size());
    std::span<std::uint64_t> rest = values;
    for (const Table& block : blocks_) {
        const std::size_t count = std::min(rest.size(), ports_per_block);
        block.read(name, rest.first(count));
        rest = rest.subspan(count);
    }
    return values;
}

Numbers BlockReader::counter_numbers(std::string_view kind, Counter counter) const {
    const auto stored = [&](Counter which) { return numbers(column_name(kind, describe(which).name)); };
    Numbers values = stored(counter);
    if (const auto from = remainder_of(counter)) {
        std::ranges::transform(
            values, guess(counter, *from, readings_, stored), values.begin(),
            [](std::uint64_t error, std::uint64_t guessed) { return guessed + unzigzag(error); });
    }
    return values;
}

}  // namespace weft::archive
