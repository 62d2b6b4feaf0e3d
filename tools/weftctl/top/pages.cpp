#include "weftctl/top/pages.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl::top {
namespace {

constexpr std::size_t load_buckets = 10;
constexpr std::size_t error_buckets = 5;  // the last is at or above the threshold
constexpr std::size_t steps_in_a_cell = 8;

struct Category {
    std::string_view name;
    std::string_view heading;
};

constexpr std::array<Category, 5> categories{{{"integrity", "INT"},
                                              {"congestion", "CON"},
                                              {"sma_congestion", "SMA"},
                                              {"security", "SEC"},
                                              {"routing", "RTE"}}};

// Whether a port's peer is in the same group matters little at a glance, so the two sides are added up.
class Members {
public:
    explicit Members(const Entry& entry)
        : statistics_(entry.summary.statistics.value_or(api::Statistics{})),
          is_tenant_(entry.place.kind == Place::Kind::virtual_fabric) {}

    // A tenant's is what its hosts send. A sum over its ports would count each packet at every hop.
    double bytes_per_second() const {
        if (is_tenant_) return statistics_.injected_bytes_per_second;
        return inside().bytes_per_second.total.value_or(0) + outside().bytes_per_second.total.value_or(0);
    }
    double peak_percent() const {
        return std::max(inside().utilization_percent.max, outside().utilization_percent.max).value_or(0);
    }
    double mean_percent() const {
        const auto samples = static_cast<double>(inside().samples + outside().samples);
        const auto sum = [](const api::Traffic& sent) {
            return sent.utilization_percent.mean.value_or(0) * static_cast<double>(sent.samples);
        };
        return samples > 0 ? (sum(inside()) + sum(outside())) / samples : 0;
    }
    std::vector<Count> load_histogram() const {
        return added(inside().buckets, outside().buckets, load_buckets);
    }

    std::vector<Count> error_histogram(std::string_view category) const {
        const auto buckets = [&](const api::Side& side) {
            return side.errors.of(category).buckets.value_or(std::vector<Count>{});
        };
        return added(buckets(statistics_.internal), buckets(statistics_.external), error_buckets);
    }
    double worst(std::string_view category) const {
        return std::max(statistics_.internal.errors.of(category).max,
                        statistics_.external.errors.of(category).max)
            .value_or(0);
    }

private:
    const api::Traffic& inside() const { return statistics_.internal.send; }
    const api::Traffic& outside() const { return statistics_.external.send; }

    static std::vector<Count> added(std::vector<Count> one, std::vector<Count> other, std::size_t size) {
        one.resize(size);
        other.resize(size);
        std::ranges::transform(one, other, one.begin(), std::plus{});
        return one;
    }

    api::Statistics statistics_;
    bool is_tenant_;
};

std::string_view bar_cell(std::size_t steps, const Canvas& canvas) {
    constexpr std::array<std::string_view, steps_in_a_cell + 1> blocks{" ", "▁", "▂", "▃", "▄",
                                                                       "▅", "▆", "▇", "█"};
    constexpr std::array<std::string_view, steps_in_a_cell + 1> letters{" ", ".", ".", ":", ":",
                                                                        "+", "+", "#", "#"};
    return (canvas.has_unicode ? blocks : letters).at(std::min(steps, steps_in_a_cell));
}

// One line of a chart `height` lines high, counted from the bottom. A single port still shows.
std::string chart_line(std::span<const std::uint64_t> counts, std::size_t line, std::size_t height,
                       std::size_t bar_width, const Canvas& canvas) {
    const std::uint64_t most = std::max<std::uint64_t>(std::ranges::max(counts), 1);
    std::string text;
    for (const std::uint64_t count : counts) {
        const std::size_t steps = (count * height * steps_in_a_cell + most - 1) / most;
        for (std::size_t cell = 0; cell < bar_width; ++cell) {
            text += bar_cell(steps - std::min(steps, line * steps_in_a_cell), canvas);
        }
        if (bar_width > 1) text += ' ';
    }
    return text;
}

// The end of a port's name tells it from its neighbours, so that is what stays.
std::string shortened(const std::string& name, std::size_t width) {
    if (name.size() <= width) return name;
    std::size_t from = name.size() - width + 1;
    while (from < name.size() && (name[from] & 0xc0) == 0x80) ++from;
    return '~' + name.substr(from);
}

std::string cut_to(const std::string& line, std::size_t width) {
    if (line.size() <= width) return line;
    std::size_t end = std::max<std::size_t>(width, 1) - 1;
    while (end > 0 && (line[end] & 0xc0) == 0x80) --end;
    return line.substr(0, end) + '~';
}

Rows rows_of(const Table& table) {
    Rows rows;
    const std::string text = table.text();
    for (const std::string_view line : split(text, '\n')) {
        if (!line.empty()) rows.push_back({std::string{line}, rows.empty() ? Style::heading : Style::plain});
    }
    return rows;
}

std::string count_or_dot(std::uint64_t count) {
    return count == 0 ? "." : fmt::to_string(count);
}

std::string in_gigabits(double bytes_per_second) {
    return fmt::format("{:.{}f}", bytes_per_second * 8e-9, bytes_per_second < 12.5e9 ? 1 : 0);
}

Place place_of_port(const api::Port& port) {
    return {Place::Kind::port, fmt::format("{}:{}", port.node_guid, port.number)};
}

}  // namespace

Rows health_rows(const api::Status& status, const Canvas& canvas) {
    const std::size_t most_lines = std::max<std::size_t>(canvas.lines / 4, 2);
    const bool is_healthy = status.healthy;
    const auto& problems = status.problems;
    const auto& warnings = status.warnings;
    Rows rows{
        {fmt::format("Now {}, {}: {}, {}", as_text(status.state), is_healthy ? "healthy" : "NOT HEALTHY",
                     counted(problems.size(), "problem"), counted(warnings.size(), "warning")),
         is_healthy ? Style::heading : Style::alarm}};
    for (const auto& [list, style] : {std::pair{problems, Style::alarm}, std::pair{warnings, Style::plain}}) {
        for (const auto& problem : list)
            rows.push_back({cut_to("- " + as_text(problem.message), canvas.columns), style});
    }
    if (rows.size() > most_lines + 1) {
        const std::size_t more = rows.size() - most_lines;
        rows.resize(most_lines);
        rows.push_back({fmt::format("and {} more; weftctl status lists them", more)});
    }
    return rows;
}

Rows summary_rows(const std::vector<Entry>& entries, Place::Kind kind, const Canvas& canvas) {
    constexpr std::size_t other_columns = 62;
    const std::size_t width =
        std::clamp<std::size_t>(canvas.columns, other_columns + 14, other_columns + 32) - other_columns;
    const auto line_of = [&](std::string_view name, const std::array<std::string, 10>& cells) {
        return fmt::format("{:<{}}{}", name, width,
                           std::apply(
                               [](const auto&... cell) {
                                   return fmt::format(
                                       " {:>6} {:>8} {:>5} {:>5}  {:<10} {:>3} {:>3} {:>3} {:>3} {:>3}",
                                       cell...);
                               },
                               cells));
    };
    std::array<std::string, 10> cells{"PORTS", "Gb/s", "MEAN", "PEAK", "0%....100%"};
    std::ranges::transform(categories, cells.begin() + 5,
                           [](const Category& category) { return std::string{category.heading}; });
    Rows rows{{line_of(kind == Place::Kind::group ? "GROUP" : "VIRTUAL FABRIC", cells), Style::heading}};

    for (const auto& entry : entries) {
        const Members members{entry};
        cells = {as_count(entry.summary.ports), in_gigabits(members.bytes_per_second()),
                 fmt::format("{:.0f}%", members.mean_percent()),
                 fmt::format("{:.0f}%", members.peak_percent()),
                 chart_line(members.load_histogram(), 0, 1, 1, canvas)};
        std::uint64_t in_trouble = 0;
        std::ranges::transform(categories, cells.begin() + 5, [&](const Category& category) {
            const std::uint64_t count = members.error_histogram(category.name).back();
            in_trouble += count;
            return count_or_dot(count);
        });
        rows.push_back({line_of(shortened(as_text(entry.place.name), width), cells),
                        in_trouble > 0 ? Style::alarm : Style::plain, entry.place});
    }
    return rows;
}

Rows statistics_rows(const Entry& entry, const Canvas& canvas) {
    const Members members{entry};
    const std::vector<std::uint64_t> histogram = members.load_histogram();
    const auto line = [](std::string_view chart, const auto&... cells) {
        return fmt::format("{:<31}{:<14} {:>7} {:>5} {:>4} {:>4} {:>4} {:>4}", chart, cells...);
    };
    Rows rows{{fmt::format("{} send {} Gb/s; mean load {:.0f}%, peak {:.0f}%",
                           as_counted(entry.summary.ports, "port"), in_gigabits(members.bytes_per_second()),
                           members.mean_percent(), members.peak_percent())},
              {},
              {line("PORTS BY LOAD", "BY ERRORS", "WORST", "<25%", "<50%", "<75%", "<100", "OVER"),
               Style::heading}};
    for (std::size_t at = 0; at < categories.size(); ++at) {
        const std::string_view name = categories.at(at).name;
        const std::vector<std::uint64_t> counts = members.error_histogram(name);
        rows.push_back({line(chart_line(histogram, categories.size() - 1 - at, categories.size(), 2, canvas),
                             name, fmt::format("{:.0f}", members.worst(name)), count_or_dot(counts[0]),
                             count_or_dot(counts[1]), count_or_dot(counts[2]), count_or_dot(counts[3]),
                             count_or_dot(counts[4]))});
    }
    rows.push_back({"0%    20    40    60    80 100%"});
    return rows;
}

Rows link_rows(const api::Ranking& ranking, const Canvas& canvas) {
    constexpr std::size_t other_columns = 38;
    const std::size_t width = (std::max<std::size_t>(canvas.columns, 70) - other_columns) / 2;
    const std::string_view field = ranking.field;
    const bool is_percent = field.ends_with("_percent");
    const auto value_of = [&](const api::JudgedPort& end) {
        return is_percent ? as_percent(end.measure(field)) : as_number(end.measure(field));
    };

    Table table{
        {{"FROM"}, {"TO"}, {"RATE"}, {"Gb/s", Align::right}, {"OUT", Align::right}, {"BACK", Align::right}}};
    const auto& links = ranking.links;
    for (const api::Link<api::JudgedPort>& link : links) {
        const api::JudgedPort to = link.to.value_or(api::JudgedPort{});
        table.add({shortened(as_text(link.from.port.name), width), shortened(as_text(to.port.name), width),
                   as_text(link.rate), in_gigabits(link.from.xmit_bytes_per_second.value_or(0)),
                   value_of(link.from), value_of(to)});
    }
    Rows rows = links.empty() ? Rows{} : rows_of(table);
    for (std::size_t at = 0; at < links.size(); ++at) {
        rows[at + 1].opens = place_of_port(links[at].from.port);
        if (ranking.threshold && links[at].from.measure(field) >= ranking.threshold)
            rows[at + 1].style = Style::alarm;
    }
    rows.insert(
        rows.begin(),
        {fmt::format("By {}: {}{}", as_text(ranking.by), as_counted(ranking.total, "link"),
                     ranking.total > links.size() ? fmt::format(", the first {} here", links.size()) : "")});
    return rows;
}

Rows port_rows(const api::PortCounters& deltas, const api::PortCounters& totals) {
    Rows rows{{fmt::format("{}: {} sending, {} receiving", as_port(deltas.port),
                           as_percent(deltas.xmit_utilization_percent),
                           as_percent(deltas.rcv_utilization_percent))}};
    if (deltas.peer) {
        rows.push_back({fmt::format("{} to {}", as_text(deltas.rate), as_port(*deltas.peer)), Style::plain,
                        place_of_port(*deltas.peer)});
    }
    for (const auto& flag : deltas.values.reading.flags)
        rows.push_back({"Flagged: " + as_text(flag), Style::alarm});

    Table table{
        {{"COUNTER"}, {"RATE", Align::right}, {"IN THIS IMAGE", Align::right}, {"TOTAL", Align::right}}};
    std::size_t at_zero = 0;
    for (const auto& [name, total] : totals.values.counters) {
        if (total.value_or(0) > 0) {
            table.add({name, as_counter_rate(name, deltas.values.per_second.of(name)),
                       as_count(deltas.values.counters.of(name)), as_count(total)});
        } else if (total) {
            ++at_zero;
        }
    }
    rows.emplace_back();
    std::ranges::move(rows_of(table), std::back_inserter(rows));
    rows.push_back({fmt::format("({} at zero)", counted(at_zero, "other counter"))});
    return rows;
}

}  // namespace weft::ctl::top
