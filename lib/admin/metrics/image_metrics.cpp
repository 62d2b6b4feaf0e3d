#include "admin/metrics/image_metrics.hpp"

#include <algorithm>

#include "admin/metrics/exposition.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

// The established exporter spells out "xmit" and "rcv", and has names of its own for a few counters.
std::string exporter_name(const history::CounterInfo& info) {
    using enum history::Counter;
    switch (info.counter) {
        case xmit_bytes: return "transmit_data_bytes";
        case rcv_bytes: return "receive_data_bytes";
        case xmit_wait: return "transmit_wait";
        case symbol_errors: return "symbol_error";
        case link_error_recoveries: return "link_error_recovery";
        case link_downs: return "link_downed";
        case excessive_buffer_overruns: return "excessive_buffer_overrun_errors";
        case dlid_mapping_errors: return "dli_mapping_errors";  // its spelling
        default: break;
    }
    std::vector<std::string_view> words = split(info.name, '_');
    std::ranges::replace(words, std::string_view{"xmit"}, std::string_view{"transmit"});
    std::ranges::replace(words, std::string_view{"rcv"}, std::string_view{"receive"});
    return fmt::to_string(fmt::join(words, "_"));
}

MetricDetail least_detail_with(history::Counter counter) {
    using enum history::Counter;
    constexpr std::array brief{xmit_bytes, rcv_bytes,  xmit_wait,    symbol_errors,
                               link_downs, rcv_errors, xmit_discards};
    return std::ranges::count(brief, counter) > 0 ? MetricDetail::brief : MetricDetail::full;
}

// As ibnetdiscover has it.
std::string_view uplink_type(const fabric::Node& node) {
    if (node.is_switch()) return "SW";
    return node.type == wire::NodeType::router ? "RT" : "CA";
}

std::string end_port_guid(const fabric::Fabric& fabric, fabric::PortIndex port) {
    return to_string(fabric[fabric.end_port_of(port)].guid);
}

std::string port_key_labels(const fabric::Fabric& fabric, fabric::PortIndex port) {
    return metric_labels(
        {{"guid", end_port_guid(fabric, port)}, {"port", std::to_string(fabric[port].number.value())}});
}

void keep_piece(api::SharedText& pieces, std::string text) {
    if (!text.empty()) pieces.push_back(std::make_shared<const std::string>(std::move(text)));
}

// The series of all switches, or of all other nodes.
class NodeSeries {
public:
    NodeSeries(const history::Image& image, bool of_switches)
        : image_(image),
          fabric_(*image.fabric),
          of_switches_(of_switches),
          kind_(of_switches ? "switch" : "hca") {
        for (const fabric::PortIndex port : fabric_.ports().indices()) {
            if (includes(port) && fabric_[port].is_up())
                ports_.emplace_back(port, port_key_labels(fabric_, port));
        }
    }

    std::string nodes() const {
        std::string text;
        MetricFamily family{text, name("info"), "Always 1. The labels name the node."};
        for (const fabric::PortIndex port : fabric_.end_ports()) {
            if (!includes(port)) continue;
            family.add(metric_labels({{"guid", end_port_guid(fabric_, port)},
                                      {kind_, node_label(fabric_.node_of(port))},
                                      {"lid", std::to_string(fabric_.lid_of(port).value())}}),
                       1);
        }
        return text;
    }

    std::string cables() const {
        std::string text;
        MetricFamily family{text, name("uplink_info"), "Always 1. The labels name both ends of the cable."};
        for (const auto& [port, key] : ports_) {
            const std::optional<fabric::PortIndex> peer = fabric_[port].peer;
            if (!peer) continue;
            family.add(metric_labels({{"guid", end_port_guid(fabric_, port)},
                                      {"port", std::to_string(fabric_[port].number.value())},
                                      {kind_, node_label(fabric_.node_of(port))},
                                      {"uplink", node_label(fabric_.node_of(*peer))},
                                      {"uplink_guid", end_port_guid(fabric_, *peer)},
                                      {"uplink_lid", std::to_string(fabric_.lid_of(*peer).value())},
                                      {"uplink_port", std::to_string(fabric_[*peer].number.value())},
                                      {"uplink_type", uplink_type(fabric_.node_of(*peer))}}),
                       1);
        }
        return text;
    }

    std::string rates() const {
        std::string text;
        MetricFamily family{text, name(of_switches_ ? "port_rate_bytes_per_second" : "rate_bytes_per_second"),
                            "The data rate of the link, in one direction."};
        for (const auto& [port, key] : ports_) {
            const std::uint64_t rate = fabric_[port].rate.data().bytes_per_second();
            if (!fabric_[port].peer || rate == 0) continue;
            family.add(of_switches_ ? key : metric_labels({{"guid", end_port_guid(fabric_, port)}}), rate);
        }
        return text;
    }

    // A stale total would show as no traffic and then a burst. Over a gap, rate() stays right.
    std::string totals(const history::CounterInfo& info) const {
        constexpr std::size_t longest_line = 140;
        std::string text;
        text.reserve(ports_.size() * longest_line);  // pages that are never written cost nothing
        MetricFamily family{text, name(fmt::format("port_{}_total", exporter_name(info))),
                            fmt::format("The port's total of {}.", info.name)};
        for (const auto& [port, key] : ports_) {
            const history::Reading& reading = image_.readings[port];
            if (reading.status == history::ReadingStatus::ok && reading.supported.contains(info.counter)) {
                family.add(key, image_.totals[info.counter][port]);
            }
        }
        return text;
    }

private:
    bool includes(fabric::PortIndex port) const { return fabric_.node_of(port).is_switch() == of_switches_; }
    std::string name(std::string_view rest) const { return fmt::format("infiniband_{}_{}", kind_, rest); }

    const history::Image& image_;
    const fabric::Fabric& fabric_;
    bool of_switches_;
    std::string_view kind_;
    std::vector<std::pair<fabric::PortIndex, std::string>> ports_;  // that are up, with their labels
};

std::string sweep_metrics(const history::Image& image) {
    const auto ports_that_are = [&](history::ReadingStatus status) {
        return static_cast<std::uint64_t>(
            std::ranges::count(image.readings, status, &history::Reading::status));
    };
    std::string text;
    MetricFamily{text, "weft_counters_interval_seconds", "The setting counters.interval."}.add_seconds(
        to_seconds(image.interval));
    MetricFamily{text, "weft_counters_sweep_duration_seconds", "How long the latest image took to read."}
        .add_seconds(to_seconds(image.sweep_duration));
    MetricFamily{text, "weft_counters_read_ports", "Ports that answered for the latest image."}.add(
        ports_that_are(history::ReadingStatus::ok));
    MetricFamily{text, "weft_counters_stale_ports", "Ports that did not answer for the latest image."}.add(
        ports_that_are(history::ReadingStatus::no_response));
    return text;
}

api::SharedText metrics_added_by(MetricDetail level, const history::Image& image) {
    api::SharedText pieces;
    if (level == MetricDetail::summary) {
        keep_piece(pieces, sweep_metrics(image));
        return pieces;
    }
    for (const bool of_switches : {true, false}) {
        const NodeSeries series{image, of_switches};
        if (level == MetricDetail::brief) {
            keep_piece(pieces, series.nodes());
            keep_piece(pieces, series.cables());
            keep_piece(pieces, series.rates());
        }
        for (const history::CounterInfo& info : history::all_counters) {
            if (least_detail_with(info.counter) == level) keep_piece(pieces, series.totals(info));
        }
    }
    return pieces;
}

}  // namespace

api::SharedText port_metrics(const history::Image& image, MetricDetail detail) {
    api::SharedText text;
    for (const MetricDetail level : {MetricDetail::brief, MetricDetail::full}) {
        if (level <= detail) std::ranges::move(metrics_added_by(level, image), std::back_inserter(text));
    }
    return text;
}

api::SharedText ImageMetrics::of(const history::ImagePtr& image, MetricDetail detail) {
    if (std::exchange(image_, image) != image) added_by_level_ = {};
    api::SharedText text;
    for (std::size_t level = 0; level <= static_cast<std::size_t>(detail); ++level) {
        std::optional<api::SharedText>& added = added_by_level_.at(level);
        if (!added) added = metrics_added_by(static_cast<MetricDetail>(level), *image);
        text.insert(text.end(), added->begin(), added->end());
    }
    return text;
}

}  // namespace weft::admin
