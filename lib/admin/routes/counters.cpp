// What one image says about one port.

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "fabric/names.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

Result<api::PortCounters> describe_counters(const ImageSource& source, const api::CounterChoice& choice) {
    const history::ImagePtr image = WEFT_TRY(source());
    const fabric::Fabric& fabric = *image->fabric;
    const fabric::PortIndex port = WEFT_TRY(resolve_port(fabric, choice.port));
    const history::PortReport report = WEFT_TRY(
        report_port(*image, port, choice.delta ? history::Quantity::delta : history::Quantity::total));

    api::CounterValues values{.delta = choice.delta,
                              .user = choice.user,
                              .period_seconds = to_seconds(report.reading.period),
                              .reading = describe_reading(report.reading)};
    for (const history::CounterInfo& info : history::all_counters) {
        values.counters.emplace_back(info.name, report.counters[info.counter]);
        values.per_second.emplace_back(info.name, report.per_second[info.counter]);
        if (report.reading.saturated.contains(info.counter)) values.saturated.emplace_back(info.name);
    }
    return api::PortCounters{.span = describe_image(*image),
                             .port = describe_port(fabric, port),
                             .peer = describe_port(fabric, fabric[port].peer),
                             .rate = to_string(fabric[port].rate),
                             .values = std::move(values),
                             .xmit_utilization_percent = report.xmit_utilization_percent,
                             .rcv_utilization_percent = report.rcv_utilization_percent,
                             .read_at = report.reading.time};
}

Later<OffLoop<api::PortCounters>> get_counters(const Call& call, const api::GetCounters& request) {
    const Result<ImageSource> source = co_await counter_source(call, request.choice, std::nullopt);
    if (!source) co_return fail(source.error());
    co_return std::bind_front(describe_counters, *source, request.choice);
}

}  // namespace

Routes counter_routes() {
    return {route<api::GetCounters>(get_counters)};
}

}  // namespace weft::admin
