// The flows that congested links have marked.
#include <algorithm>

#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "api/congestion.hpp"
#include "cc/controller.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

struct PlacedFlow {
    const cc::MarkedFlow* flow;
    fabric::PortIndex exit;
};

// A switch stands for all its ports, and a host also for the flows that it sends or takes.
bool concerns(const fabric::Fabric& fabric, const PlacedFlow& placed, fabric::PortIndex port) {
    if (placed.exit == port || fabric[placed.exit].peer == port || fabric.end_port_of(placed.exit) == port)
        return true;
    return fabric[port].is_end_port() &&
           (placed.flow->source == fabric[port].guid || placed.flow->destination == fabric[port].guid);
}

api::MarkedFlow describe_marked_flow(const fabric::Fabric& fabric, const PlacedFlow& placed) {
    const cc::MarkedFlow& flow = *placed.flow;
    return {.link = describe_link(fabric, placed.exit),
            .source = describe_port(fabric, flow.source),
            .destination = describe_port(fabric, flow.destination),
            .service_level = flow.service_level,
            .samples = flow.samples,
            .first_seen = flow.first,
            .last_seen = flow.last,
            .slowed_queue_pair = flow.slowed_queue_pair};
}

// The most marked link first, and on it the most marked flow.
api::MarkedFlowList list_marked_flows(const fabric::Fabric& fabric, const cc::MarkedFlows& all,
                                      std::optional<fabric::PortIndex> only, std::size_t most) {
    std::vector<PlacedFlow> flows;
    std::map<fabric::PortIndex, std::uint64_t> samples;
    for (const auto& [node, of_switch] : all) {
        for (const cc::MarkedFlow& flow : *of_switch) {
            const std::optional<fabric::PortIndex> exit = fabric.find_port(flow.exit);
            if (!exit || (only && !concerns(fabric, {&flow, *exit}, *only))) continue;
            flows.push_back({&flow, *exit});
            samples[*exit] += flow.samples;
        }
    }
    std::ranges::stable_sort(flows, std::greater{}, [&](const PlacedFlow& placed) {
        return std::tuple{samples.at(placed.exit), placed.exit, placed.flow->samples};
    });
    const auto describe = [&](const PlacedFlow& placed) { return describe_marked_flow(fabric, placed); };
    return {to_seconds(cc::marks_are_kept_for), flows.size(),
            list_of(on_page(flows, {.limit = most}), describe)};
}

Result<OffLoop<api::MarkedFlowList>> answer_marked_flows(const Call& /*call*/, Control& control,
                                                         const api::ListMarkedFlows& request) {
    const cc::Controller& controller = *WEFT_TRY(control.congestion());
    cc::MarkedFlows flows = WEFT_TRY(controller.marked_flows());
    std::shared_ptr<const fabric::Fabric> fabric = controller.snapshot()->fabric;
    std::optional<fabric::PortIndex> only;
    if (request.port) only = WEFT_TRY(resolve_port(*fabric, *request.port));
    return [fabric = std::move(fabric), flows = std::move(flows), only, most = request.latest.most()] {
        return list_marked_flows(*fabric, flows, only, most);
    };
}

}  // namespace

Routes congestion_flow_routes() {
    return {route<api::ListMarkedFlows>(answer_marked_flows)};
}

}  // namespace weft::admin
