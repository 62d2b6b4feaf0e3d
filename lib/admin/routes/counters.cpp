// What one image says about one port, and about the busiest and the worst links.

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "fabric/names.hpp"
#include "history/focus.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

using history::all_counters;
using history::CounterInfo;
using history::Image;
using history::Measure;

template <class T>
Json by_counter_name(const history::PerCounter<T>& values) {
    Json json = Json::object();
    for (const CounterInfo& info : all_counters) json.add(info.name, values[info.counter]);
    return json;
}

Json names_in(history::CounterSet counters) {
    Json names = Json::array();
    for (const CounterInfo& info : all_counters) {
        if (counters.contains(info.counter)) names.push(info.name);
    }
    return names;
}

Result<Response> counters_response(const Image& image, std::string_view name, history::Quantity quantity) {
    const fabric::Fabric& fabric = *image.fabric;
    const fabric::PortIndex port = WEFT_TRY(resolve_port(fabric, name));
    const history::PortReport report = WEFT_TRY(report_port(image, port, quantity));

    Json json = describe_image(image);
    json.add("port", describe_port(fabric, port));
    json.add("peer", fabric[port].peer ? describe_port(fabric, *fabric[port].peer) : Json());
    json.add("rate", to_string(fabric[port].rate));
    json.add("delta", quantity == history::Quantity::delta);
    json.add("counters", by_counter_name(report.counters));
    json.add("per_second", by_counter_name(report.per_second));
    json.add("xmit_utilization_percent", report.xmit_utilization_percent);
    json.add("rcv_utilization_percent", report.rcv_utilization_percent);
    json.add("read_at", report.reading.time);
    json.add("period_seconds", to_seconds(report.reading.period));
    json.add("status", to_string(report.reading.status));
    json.add("flags", Json::array(flag_names(report.reading)));
    json.add("saturated", names_in(report.reading.saturated));
    return json_response(std::move(json));
}

Result<Reply> get_counters(const Call& call) {
    const ImageSource source = WEFT_TRY(image_source(call));
    const auto quantity = call.arguments.flag("delta") ? history::Quantity::delta : history::Quantity::total;
    return OffLoop{[source, quantity, port = call.arguments.text("port").value()]() -> Result<Response> {
        const history::ImagePtr image = WEFT_TRY(source());
        return counters_response(*image, port, quantity);
    }};
}

// The evidence for a score: the events that this port counted in the image.
Json errors_at(const Image& image, fabric::PortIndex port) {
    Json errors = Json::object();
    for (const CounterInfo& info : all_counters) {
        const std::uint64_t count = image.deltas[info.counter][port];
        if (info.unit == history::CounterUnit::events && count > 0) errors.add(info.name, count);
    }
    return errors;
}

Json describe_measured_port(const Image& image, fabric::PortIndex port, const history::Weights& weights) {
    Json json = describe_port(*image.fabric, port);
    json.add("utilization_percent", measure_port(image, port, Measure::utilization, weights));
    json.add("integrity_score", measure_port(image, port, Measure::integrity, weights));
    json.add("congestion_score", measure_port(image, port, Measure::congestion, weights));
    json.add("xmit_bytes_per_second", rate_per_second(image, port, history::Counter::xmit_bytes));
    json.add("errors", errors_at(image, port));
    return json;
}

Json describe_ranking(const Image& image, const history::FocusQuery& query) {
    const DescribeEnd describe_end = [&](const fabric::Fabric& /*fabric*/, fabric::PortIndex port) {
        return describe_measured_port(image, port, query.weights);
    };
    const auto describe = [&](const history::FocusLink& link) {
        return describe_link(*image.fabric, link.port.port, describe_end);
    };
    const history::FocusPage page = focus(image, query);
    return Json::object({
        {"by", to_string(query.by)},
        {"total", page.total},
        {"without_data", page.without_data},
        {"links", Json::array(page.links, describe)},
    });
}

Result<Reply> get_focus(const Call& call) {
    const ImageSource source = WEFT_TRY(image_source(call));
    const std::optional<std::string> by = call.arguments.text("by");
    std::vector<history::FocusQuery> queries;
    for (const Measure measure : focus_measures) {
        if (by && *by != to_string(measure)) continue;
        history::FocusQuery& query = queries.emplace_back();
        query.by = measure;
        query.offset = call.arguments.count("offset").value_or(query.offset);
        query.limit = call.arguments.count("limit").value_or(query.limit);
        query.skip_zero = measure != Measure::utilization;  // a sound link is not among the worst
    }
    return OffLoop{[source, queries]() -> Result<Response> {
        const history::ImagePtr image = WEFT_TRY(source());
        Json json = describe_image(*image);
        json.add("rankings",
                 Json::array(queries, [&](const auto& query) { return describe_ranking(*image, query); }));
        return json_response(std::move(json));
    }};
}

}  // namespace

Routes counter_routes() {
    const Parameter port{.name = "port",
                         .summary = "a LID, a GUID or a node's name, then :PORT for a switch's port",
                         .required = true};
    const Parameter delta{.name = "delta",
                          .summary = "what was counted within the image, not totals",
                          .type = Parameter::Type::flag};
    const Parameter by{.name = "by", .summary = "only this ranking", .choices = focus_measure_names()};
    const Parameter limit{
        .name = "limit", .summary = "the most links in a ranking", .type = Parameter::Type::count};
    const Parameter offset{.name = "offset", .summary = "links to pass over", .type = Parameter::Type::count};
    return {
        {.method = "GET",
         .pattern = "/v1/counters",
         .access = Access::read,
         .summary = "Read one port's counters",
         .parameters = image_parameters({port, delta}),
         .handler = get_counters},
        {.method = "GET",
         .pattern = "/v1/focus",
         .access = Access::read,
         .summary = "Rank the busiest and the worst links",
         .parameters = image_parameters({by, limit, offset}),
         .handler = get_focus},
    };
}

}  // namespace weft::admin
