#include "weftctl/statistics.hpp"

#include <algorithm>
#include <array>

namespace weft::ctl {
namespace {

struct Direction {
    std::string_view heading;
    const JsonValue* traffic;
};

// Those that the set has ports for.
std::vector<Direction> directions_of(const JsonValue& statistics) {
    std::vector<Direction> directions{{"INTERNAL", &statistics["internal"]["send"]},
                                      {"SENT OUT", &statistics["external"]["send"]},
                                      {"RECEIVED", &statistics["external"]["receive"]}};
    std::erase_if(directions, [](const Direction& one) {
        return (*one.traffic)["samples"].count() + (*one.traffic)["without_data"].count() == 0;
    });
    return directions;
}

std::string traffic_table(const std::vector<Direction>& directions) {
    std::vector<Column> columns{{"TRAFFIC"}};
    for (const Direction& one : directions) columns.push_back({one.heading, Align::right});
    Table table{columns};
    const auto add = [&](std::string label, const auto& cell) {
        std::vector<std::string> cells{std::move(label)};
        for (const Direction& one : directions) cells.push_back(cell(*one.traffic));
        table.add(std::move(cells));
    };
    constexpr std::array<std::pair<const char*, std::string_view>, 4> figures{
        {{"Total", "total"}, {"Mean", "mean"}, {"Lowest", "min"}, {"Highest", "max"}}};
    for (const auto& figure : figures) {
        add(figure.first, [&](const JsonValue& traffic) {
            return as_bit_rate(traffic["bytes_per_second"][figure.second]);
        });
    }
    add("Packets a second",
        [](const JsonValue& traffic) { return as_number(traffic["packets_per_second"]["total"]); });
    for (std::size_t bucket = 0; bucket < 10; ++bucket) {
        add(fmt::format("Ports at {}-{}%", 10 * bucket, 10 * bucket + 10), [&](const JsonValue& traffic) {
            const auto buckets = traffic["buckets"].items();
            return bucket < buckets.size() ? as_count(buckets[bucket]) : "-";
        });
    }
    add("Ports without data", [](const JsonValue& traffic) { return as_count(traffic["without_data"]); });
    return table.text();
}

std::string category_table(std::string_view heading, const JsonValue& side) {
    if (side["ports"].count() == 0) return "";
    std::vector<Column> columns{{heading}};
    for (const char* name : {"WORST", "THRESHOLD", "<25%", "<50%", "<75%", "<100%", "OVER"}) {
        columns.push_back({name, Align::right});
    }
    Table table{columns};
    for (const auto& [name, category] : side["errors"].fields()) {
        std::vector<std::string> cells{name,
                                       category["supported"].is_true() ? as_number(category["max"]) : "n/a",
                                       as_number(category["threshold"])};
        for (const JsonValue& ports : category["buckets"].items()) cells.push_back(as_count(ports));
        cells.resize(columns.size(), "-");
        table.add(std::move(cells));
    }
    return '\n' + table.text();
}

std::string side_facts(const JsonValue& side) {
    if (side["min_rate"].is_null()) return as_count(side["ports"]);
    const bool is_one_rate = side["min_rate"].text() == side["max_rate"].text();
    return fmt::format("{} at {}{}, discarding up to {}", as_count(side["ports"]), as_text(side["min_rate"]),
                       is_one_rate ? "" : " to " + as_text(side["max_rate"]),
                       as_percent(side["max_discards_percent"]));
}

}  // namespace

std::string show_statistics(const JsonValue& statistics) {
    const std::vector<Direction> directions = directions_of(statistics);
    std::uint64_t lower_bounds = 0;
    for (const Direction& one : directions) lower_bounds += (*one.traffic)["lower_bound_samples"].count();

    Table facts = Table::of_facts();
    facts.add({"Internal ports", side_facts(statistics["internal"])});
    facts.add({"External ports", side_facts(statistics["external"])});
    if (const JsonValue& silent = statistics["no_response_ports"]; silent.count() > 0) {
        facts.add({"No response", as_counted(silent, "port")});
    }
    if (const JsonValue& alone = statistics["unknown_peer_ports"]; alone.count() > 0) {
        facts.add({"Far end unknown", as_counted(alone, "port")});
    }
    if (lower_bounds > 0)
        facts.add({"Saturated", fmt::format("{} of the rates are lower bounds", lower_bounds)});
    return facts.text() + (directions.empty() ? "" : '\n' + traffic_table(directions)) +
           category_table("INTERNAL ERRORS", statistics["internal"]) +
           category_table("EXTERNAL ERRORS", statistics["external"]);
}

std::vector<Column> with_summary(std::vector<Column> own) {
    for (const char* name : {"PORTS", "MEAN", "PEAK"}) own.push_back({name, Align::right});
    own.push_back({"OVER THRESHOLD"});
    return own;
}

std::vector<std::string> with_summary(std::vector<std::string> own, const JsonValue& entry) {
    const JsonValue& statistics = entry["statistics"];
    double sum = 0;
    double samples = 0;
    double peak = 0;
    for (const Direction& one : directions_of(statistics)) {
        const JsonValue& traffic = *one.traffic;
        sum += traffic["utilization_percent"]["mean"].number() * traffic["samples"].number();
        samples += traffic["samples"].number();
        peak = std::max(peak, traffic["utilization_percent"]["max"].number());
    }
    std::vector<std::string_view> troubles;
    for (const auto& [name, inside] : statistics["internal"]["errors"].fields()) {
        const double worst =
            std::max(inside["max"].number(), statistics["external"]["errors"][name]["max"].number());
        if (!inside["threshold"].is_null() && worst >= inside["threshold"].number()) troubles.push_back(name);
    }
    const std::size_t named = std::min<std::size_t>(troubles.size(), 2);
    own.push_back(as_count(entry["ports"]));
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
