// What one image says about one port.

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "admin/user_counters.hpp"
#include "fabric/names.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

using history::all_counters;
using history::CounterInfo;
using history::Image;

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

Result<Response> counters_response(const Image& image, std::string_view name, history::Quantity quantity,
                                   bool is_user = false) {
    const fabric::Fabric& fabric = *image.fabric;
    const fabric::PortIndex port = WEFT_TRY(resolve_port(fabric, name));
    const history::PortReport report = WEFT_TRY(report_port(image, port, quantity));

    Json json = describe_image(image);
    json.add("port", describe_port(fabric, port));
    json.add("peer", fabric[port].peer ? describe_port(fabric, *fabric[port].peer) : Json());
    json.add("rate", to_string(fabric[port].rate));
    json.add("delta", quantity == history::Quantity::delta);
    json.add("user", is_user);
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

Task<Result<Response>> user_counters_response(Control& control, std::string port) {
    const Result<history::ImagePtr> image = co_await control.user_counters(std::nullopt);
    if (!image) co_return fail(image.error());
    co_return counters_response(**image, port, history::Quantity::total, /*is_user=*/true);
}

Result<Reply> get_counters(const Call& call) {
    if (call.arguments.flag("user")) {
        WEFT_TRY(check_fit_for_user_counters(call));
        return user_counters_response(call.control, call.arguments.text("port").value());
    }
    const ImageSource source = WEFT_TRY(image_source(call));
    const auto quantity = call.arguments.flag("delta") ? history::Quantity::delta : history::Quantity::total;
    return OffLoop{[source, quantity, port = call.arguments.text("port").value()]() -> Result<Response> {
        const history::ImagePtr image = WEFT_TRY(source());
        return counters_response(*image, port, quantity);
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
    return {
        {.method = "GET",
         .pattern = "/v1/counters",
         .access = Access::read,
         .summary = "Read one port's counters",
         .parameters = image_parameters({port, delta, user_parameter()}),
         .handler = get_counters},
    };
}

}  // namespace weft::admin
