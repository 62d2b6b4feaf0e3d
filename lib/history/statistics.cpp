#include "history/statistics.hpp"

#include <algorithm>

#include "history/focus.hpp"
#include "history/port_report.hpp"

namespace weft::history {
namespace {

std::size_t bucket_at(double position, std::size_t buckets) {
    return static_cast<std::size_t>(std::min(position, static_cast<double>(buckets - 1)));
}

void add_traffic(TrafficStatistics& traffic, const Scorer& scorer, fabric::PortIndex from) {
    const std::optional<Sent> sent = scorer.sent_from(from);
    if (!sent) {
        ++(scorer.is_shared(from) ? traffic.shared : traffic.without_data);
        return;
    }
    traffic.bytes_per_second.add(sent->bytes_per_second);
    if (const auto packets = scorer(from, Measure::packet_rate)) traffic.packets_per_second.add(*packets);
    if (!sent->is_of_level) ++traffic.whole_port;
    if (sent->is_saturated) ++traffic.saturated;
    const std::optional<double> percent =
        percent_of_link((*scorer.image().fabric)[from], sent->bytes_per_second);
    if (!percent) return;
    traffic.utilization_percent.add(*percent);
    ++traffic.buckets.at(bucket_at(*percent / 10, traffic.buckets.size()));
}

void add_rate(SideStatistics& side, wire::LinkRate rate) {
    if (rate == side.fastest || rate == side.slowest || rate.data().bits_per_second == 0) return;
    const auto is_slower = [](wire::LinkRate one, wire::LinkRate other) {
        return std::pair{one.data().bits_per_second, one.lanes} <
               std::pair{other.data().bits_per_second, other.lanes};
    };
    side.slowest = std::min(side.slowest.value_or(rate), rate, is_slower);
    side.fastest = std::max(side.fastest.value_or(rate), rate, is_slower);
}

using CategoryThresholds = std::array<std::optional<double>, error_categories.size()>;

void keep_higher(std::optional<double>& highest, double value) {
    if (!highest || value > *highest) highest = value;
}

void add_errors(SideStatistics& side, const Scorer& scorer, const CategoryThresholds& thresholds,
                fabric::PortIndex port, const std::optional<fabric::PortIndex>& outsider) {
    const fabric::PerPort<Reading>& readings = scorer.image().readings;
    if (!readings[port].has_deltas() && !(outsider && readings[*outsider].has_deltas())) return;
    const auto worse_end = [&](Measure measure) {
        return std::max(scorer.score(port, measure), outsider ? scorer.score(*outsider, measure) : 0);
    };
    for (std::size_t at = 0; at < error_categories.size(); ++at) {
        if (!is_supported(error_categories.at(at))) continue;
        const double score = worse_end(error_categories.at(at));
        CategoryStatistics& category = side.errors.at(at);
        keep_higher(category.worst, score);
        ++category.buckets.at(category_bucket(score, thresholds.at(at)));
    }
    keep_higher(side.worst_discards_percent, worse_end(Measure::discards));
}

}  // namespace

void Spread::add(double sample) {
    ++samples;
    total += sample;
    if (!least || sample < *least) least = sample;
    keep_higher(most, sample);
}

std::optional<double> Spread::mean() const {
    return samples == 0 ? std::nullopt : std::optional{total / static_cast<double>(samples)};
}

std::size_t category_bucket(double score, std::optional<double> threshold) {
    return threshold && score > 0 ? bucket_at(score * 4 / *threshold, CategoryStatistics{}.buckets.size())
                                  : 0;
}

Statistics summarise(const Image& image, const PortSet& set, const Criteria& criteria) {
    const Scorer scorer{image, criteria.weights, set.share};
    CategoryThresholds thresholds;
    std::ranges::transform(error_categories, thresholds.begin(),
                           [&](Measure category) { return threshold_of(category, criteria.thresholds); });
    Statistics statistics;
    for (const fabric::PortIndex index : set.ports()) {
        const fabric::Port& port = (*image.fabric)[index];
        const auto outsider = port.peer && !set.contains(*port.peer) ? port.peer : std::nullopt;
        SideStatistics& side = outsider ? statistics.external : statistics.internal;
        ++side.ports;
        if (has_status(image, index, PortStatus::no_response)) ++statistics.no_response_ports;
        if (has_status(image, index, PortStatus::unknown_peer)) ++statistics.unknown_peer_ports;
        add_errors(side, scorer, thresholds, index, outsider);
        if (port.number == PortNumber{0}) continue;  // it is on no link
        add_rate(side, port.rate);
        add_traffic(side.sent, scorer, index);
        if (port.is_end_port())
            statistics.injected_bytes_per_second += scorer.sent_from(index).value_or(Sent{}).bytes_per_second;
        if (outsider) add_traffic(statistics.received, scorer, *outsider);
    }
    return statistics;
}

Census take_census(const Image& image) {
    const fabric::Fabric& fabric = *image.fabric;
    Census census{.host_ports = fabric.host_port_count(),
                  .switches = fabric.switches().size(),
                  .links = fabric.link_count()};
    for (const fabric::NodeIndex node : fabric.nodes().indices()) {
        const Census before = census;
        for (const fabric::PortIndex port : fabric.ports_of(node)) {
            if (!fabric[port].is_active()) continue;
            if (fabric[node].is_switch()) ++census.switch_ports;
            if (has_status(image, port, PortStatus::no_response)) ++census.no_response_ports;
            if (has_status(image, port, PortStatus::not_polled)) ++census.not_polled_ports;
            if (has_status(image, port, PortStatus::unexpected_clear)) ++census.unexpected_clear_ports;
            if (has_status(image, port, PortStatus::saturated)) ++census.saturated_ports;
        }
        if (census.no_response_ports > before.no_response_ports) ++census.no_response_nodes;
        if (census.not_polled_ports > before.not_polled_ports) ++census.not_polled_nodes;
    }
    return census;
}

}  // namespace weft::history
