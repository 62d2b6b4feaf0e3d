#include "weftctl/series_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

using Points = std::span<const api::Point>;

constexpr std::size_t sparkline_width = 24;
constexpr std::size_t most_series_rows = 20;

// One counter over some points.
struct Tally {
    double count = 0;
    double seconds = 0;
    double peak = 0;  // the highest rate of any one point

    Tally(Points points, std::string_view counter) {
        for (const auto& point : points) {
            const std::optional<Count> delta = point.deltas.of(counter);
            if (!delta) continue;
            count += static_cast<double>(*delta);
            seconds += point.period_seconds;
            peak = std::max(peak, point.per_second.of(counter).value_or(0));
        }
    }
    bool is_known() const { return seconds > 0; }
};

// Cuts the points into at most so many runs of about equal time, by where each ends. A run is empty in a gap.
std::vector<Points> runs_of(Points points, std::size_t most) {
    std::vector<Points> runs;
    if (points.size() <= most) {
        for (std::size_t index = 0; index < points.size(); ++index) runs.push_back(points.subspan(index, 1));
        return runs;
    }
    const WallTime start = points.front().start;
    const Duration step = (points.back().end - start) / most;
    for (std::size_t run = 1; run <= most; ++run) {
        const auto is_inside = [&](const auto& point) {
            return run == most || point.end <= start + step * run;
        };
        runs.push_back(points.first(std::ranges::find_if_not(points, is_inside) - points.begin()));
        points = points.subspan(runs.back().size());
    }
    return runs;
}

// Of peaks, so that a short burst shows however long the range is. The lowest bar is for zero alone.
std::string sparkline(Points points, std::string_view counter, double top) {
    constexpr std::array bars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    std::string line;
    for (const Points run : runs_of(points, sparkline_width)) {
        const Tally tally{run, counter};
        const double share = top > 0 ? std::clamp(tally.peak / top, 0.0, 1.0) : 0;
        line +=
            tally.is_known() ? bars.at(static_cast<std::size_t>(std::ceil(share * (bars.size() - 1)))) : " ";
    }
    return line;
}

std::string rate_text(std::string_view counter, double per_second) {
    if (counter.ends_with("_bytes")) return with_prefix(per_second * 8, "b/s");
    if (per_second > 0 && per_second < 0.001) return "<0.001/s";
    return per_second < 999.5 ? fmt::format("{:.3g}/s", per_second) : with_prefix(per_second, "/s");
}

// Errors are few enough to count, and anything else is a rate.
std::string cell_text(std::string_view counter, const Tally& tally) {
    if (!tally.is_known()) return "-";
    const bool is_flow =
        counter.ends_with("_bytes") || counter.ends_with("_packets") || counter.ends_with("_ticks");
    return is_flow ? rate_text(counter, tally.count / tally.seconds) : fmt::format("{:.0f}", tally.count);
}

std::string flags_of(Points points) {
    std::set<std::string_view> flags;
    for (const auto& point : points) {
        for (const auto& flag : point.reading.flags) flags.insert(flag);
    }
    return fmt::to_string(fmt::join(flags, " "));
}

std::string sparkline_table(Points points, const api::Words& counters) {
    Table table{{{"COUNTER"}, {"OVER TIME"}, {"MEAN", Align::right}, {"PEAK", Align::right}}};
    for (const auto& name : counters) {
        const std::string_view counter = name;
        const Tally all{points, counter};
        table.add({as_text(name), sparkline(points, counter, all.peak),
                   all.is_known() ? rate_text(counter, all.count / all.seconds) : "-",
                   all.is_known() ? rate_text(counter, all.peak) : "-"});
    }
    return table.text();
}

std::string rows_table(Points points, const api::Words& counters) {
    std::vector<std::string> headings;
    for (const auto& name : counters) {
        std::ranges::transform(name, std::back_inserter(headings.emplace_back()),
                               [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); });
    }
    std::vector<Column> columns{{"UP TO"}};
    for (const std::string& heading : headings) columns.push_back({heading, Align::right});
    columns.push_back({flags_of(points).empty() ? "" : "NOTES"});

    Table table{columns};
    for (const Points run : runs_of(points, most_series_rows)) {
        if (run.empty()) continue;
        std::vector<std::string> cells{as_time(run.back().end)};
        for (const auto& name : counters) cells.push_back(cell_text(name, Tally{run, name}));
        cells.push_back(flags_of(run));
        table.add(std::move(cells));
    }
    return table.text();
}

// A spreadsheet runs what starts like a formula, and turns what looks like a number or a date into one. A
// tenant chooses its node's name, so any that does not start with a letter gets the apostrophe that means
// text.
std::string csv_text(std::string_view name) {
    const bool is_plain = name.empty() || std::isalpha(static_cast<unsigned char>(name.front())) != 0;
    std::string cell = is_plain ? "\"" : "\"'";
    for (const char letter : printable(name)) cell.append(letter == '"' ? 2 : 1, letter);
    return cell + '"';
}

std::string csv_number(const auto& number) {
    return number ? fmt::to_string(*number) : "";
}

}  // namespace

std::string show_series(const api::Series& reply) {
    const Points points = reply.points;
    const api::Words& counters = reply.counters;
    Table facts = Table::of_facts();
    facts.add({"Port", as_port(reply.port) + (reply.peer ? ", to " + as_port(*reply.peer) : "")});
    facts.add({"Range", fmt::format("{} to {}, in {}{}", as_time(reply.start), as_time(reply.end),
                                    counted(points.size(), "image"), as_damage(reply.damaged_images))});
    return fmt::format(
        "{}\n{}\n{}{}", facts.text(), sparkline_table(points, counters), rows_table(points, counters),
        points.size() > most_series_rows ? "\nA row covers several images; --csv and --json list each.\n"
                                         : "");
}

std::string series_as_csv(const api::Series& reply) {
    const api::Words& counters = reply.counters;
    std::string text = "port,start,end,period_seconds";
    for (const auto& name : counters) text += fmt::format(",{0},{0}_per_second", as_text(name));
    text += ",flags\n";

    const std::string port = csv_text(reply.port.name);
    for (const auto& point : reply.points) {
        text += fmt::format("{},{},{},{}", port, format_utc_time(point.start), format_utc_time(point.end),
                            point.period_seconds);
        for (const auto& name : counters) {
            text += fmt::format(",{},{}", csv_number(point.deltas.of(name)),
                                csv_number(point.per_second.of(name)));
        }
        text += fmt::format(",{}\n", printable(flags_of({&point, 1})));
    }
    return text;
}

}  // namespace weft::ctl
