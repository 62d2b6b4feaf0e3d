#include "weftctl/statistics.hpp"

#include <algorithm>

namespace weft::ctl {
namespace {

struct Direction {
    std::string_view heading;
    api::Traffic traffic;
};

// Those that the set has ports for.
std::vector<Direction> directions_of(const api::Statistics& statistics) {
    std::vector<Direction> directions{{"INTERNAL", statistics.internal.send},
                                      {"SENT OUT", statistics.external.send},
                                      {"RECEIVED", statistics.external.receive.value_or(api::Traffic{})}};
    std::erase_if(directions, [](const Direction& one) {
        return one.traffic.samples + one.traffic.without_data + one.traffic.shared == 0;
    });
    return directions;
}

std::string traffic_table(const std::vector<Direction>& directions) {
    std::vector<Column> columns{{"TRAFFIC"}};
    for (const Direction& one : directions) columns.push_back({one.heading, Align::right});
    Table table{columns};
    const auto add = [&](std::string label, const auto& cell) {
        std::vector<std::string> cells{std::move(label)};
        for (const Direction& one : directions) cells.push_back(cell(one.traffic));
        table.add(std::move(cells));
    };
    add("Total", [](const api::Traffic& traffic) { return as_bit_rate(traffic.bytes_per_second.total); });
    add("Mean", [](const api::Traffic& traffic) { return as_bit_rate(traffic.bytes_per_second.each.mean); });
    add("Lowest", [](const api::Traffic& traffic) { return as_bit_rate(traffic.bytes_per_second.each.min); });
    add("Highest",
        [](const api::Traffic& traffic) { return as_bit_rate(traffic.bytes_per_second.each.max); });
    add("Packets a second", [](const auto& traffic) { return as_number(traffic.packets_per_second.total); });
    for (std::size_t bucket = 0; bucket < 10; ++bucket) {
        add(fmt::format("Ports at {}-{}%", 10 * bucket, 10 * bucket + 10), [&](const auto& traffic) {
            const auto& buckets = traffic.buckets;
            return bucket < buckets.size() ? as_count(buckets[bucket]) : "-";
        });
    }
    add("Ports without data", [](const auto& traffic) { return as_count(traffic.without_data); });
    if (std::ranges::any_of(directions, [](const Direction& one) { return one.traffic.shared > 0; }))
        add("Shared, so left out", [](const auto& traffic) { return as_count(traffic.shared); });
    return table.text();
}

std::string category_table(std::string_view heading, const api::Side& side) {
    if (side.ports == 0) return "";
    std::vector<Column> columns{{heading}};
    for (const char* name : {"WORST", "THRESHOLD", "<25%", "<50%", "<75%", "<100%", "OVER"}) {
        columns.push_back({name, Align::right});
    }
    Table table{columns};
    for (const auto& [name, category] : side.errors) {
        std::vector<std::string> cells{name, category.supported ? as_number(category.max) : "n/a",
                                       as_number(category.threshold)};
        for (const Count ports : category.buckets.value_or(std::vector<Count>{}))
            cells.push_back(as_count(ports));
        cells.resize(columns.size(), "-");
        table.add(std::move(cells));
    }
    return '\n' + table.text();
}

std::string side_facts(const api::Side& side) {
    if (!side.min_rate) return as_count(side.ports);
    const bool is_one_rate = side.min_rate == side.max_rate;
    return fmt::format("{} at {}{}, discarding up to {}", as_count(side.ports), as_text(side.min_rate),
                       is_one_rate ? "" : " to " + as_text(side.max_rate),
                       as_percent(side.max_discards_percent));
}

}  // namespace

std::string show_statistics(const api::Statistics& statistics) {
    const std::vector<Direction> directions = directions_of(statistics);
    std::uint64_t lower_bounds = 0;
    for (const Direction& one : directions) lower_bounds += one.traffic.lower_bound_samples;

    Table facts = Table::of_facts();
    facts.add({"Internal ports", side_facts(statistics.internal)});
    facts.add({"External ports", side_facts(statistics.external)});
    if (const auto& silent = statistics.no_response_ports; silent > 0) {
        facts.add({"No response", as_counted(silent, "port")});
    }
    if (const auto& alone = statistics.unknown_peer_ports; alone > 0) {
        facts.add({"Far end unknown", as_counted(alone, "port")});
    }
    if (lower_bounds > 0)
        facts.add({"Saturated", fmt::format("{} of the rates are lower bounds", lower_bounds)});
    return facts.text() + (directions.empty() ? "" : '\n' + traffic_table(directions)) +
           category_table("INTERNAL ERRORS", statistics.internal) +
           category_table("EXTERNAL ERRORS", statistics.external);
}

std::vector<Column> with_summary(std::vector<Column> own) {
    for (const char* name : {"PORTS", "MEAN", "PEAK"}) own.push_back({name, Align::right});
    own.push_back({"OVER THRESHOLD"});
    return own;
}

std::vector<std::string> with_summary(std::vector<std::string> own, const api::Summary& entry) {
    const api::Statistics statistics = entry.statistics.value_or(api::Statistics{});
    double sum = 0;
    double samples = 0;
    double peak = 0;
    for (const auto& [heading, traffic] : directions_of(statistics)) {
        sum += traffic.utilization_percent.mean.value_or(0) * static_cast<double>(traffic.samples);
        samples += static_cast<double>(traffic.samples);
        peak = std::max(peak, traffic.utilization_percent.max.value_or(0));
    }
    std::vector<std::string_view> troubles;
    for (const auto& [name, inside] : statistics.internal.errors) {
        const std::optional<double> worst = std::max(inside.max, statistics.external.errors.of(name).max);
        if (inside.threshold && worst >= inside.threshold) troubles.push_back(name);
    }
    const std::size_t named = std::min<std::size_t>(troubles.size(), 2);
    own.push_back(as_count(entry.ports));
    own.push_back(samples > 0 ? fmt::format("{:.1f}%", sum / samples) : "-");
    own.push_back(samples > 0 ? fmt::format("{:.1f}%", peak) : "-");
    own.push_back(
        troubles.empty()
            ? "-"
            : fmt::format("{}{}", fmt::join(std::span{troubles}.first(named), ", "),
                          troubles.size() > named ? fmt::format(" +{}", troubles.size() - named) : ""));
    return own;
}

}  // namespace weft::ctl
