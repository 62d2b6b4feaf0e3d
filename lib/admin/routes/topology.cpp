// The whole fabric in other programs' formats, and what has changed in it since an image.
#include "admin/cabling.hpp"
#include "admin/changes.hpp"
#include "admin/health.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "base/wall_time.hpp"
#include "fabric/packing.hpp"
#include "topology/formats.hpp"

namespace weft::admin {
namespace {

using FabricPtr = std::shared_ptr<const fabric::Fabric>;

// An empty one would pass for a fabric that has lost everything.
Result<FabricPtr> present_fabric(const Call& call) {
    FabricPtr fabric = call.view.snapshot()->fabric;
    if (!fabric->nodes().empty()) return fabric;
    return fail(ErrorCode::unavailable, "no node has been discovered yet; weftctl status says why");
}

struct TopologyQuery {
    std::optional<std::string> format;
    history::Measure by{};
    history::CriteriaPtr criteria;
    std::shared_ptr<const policy::Hosts> hosts;
    FabricPtr fabric;
    history::ImagePtr image;  // or null
};

// The image may be a little older than the fabric, so its ports are found by their ids.
topology::Shading shading_for(const TopologyQuery& query) {
    const bool is_percent = query.by == history::Measure::utilization;
    topology::Shading shading{
        .measure = fmt::format("{}{}", to_string(query.by), is_percent ? "" : " score"),
        .unit = is_percent ? "%" : "",
        .period = "with no counters read",
        .bands = is_percent ? topology::percent_bands()
                            : topology::score_bands(threshold_of(query.by, query.criteria->thresholds))};
    shading.values.resize(query.fabric->ports().size());
    if (!query.image) return shading;

    const history::Image& image = *query.image;
    shading.period =
        fmt::format("from {} to {}", format_local_time(image.start), format_local_time(image.end));
    const history::Scorer scorer{image, query.criteria->weights};
    for (const fabric::PortIndex port : shading.values.indices()) {
        const auto read = image.fabric->find_port(query.fabric->id_of(port));
        if (read) shading.values[port] = scorer(*read, query.by);
    }
    return shading;
}

Result<Response> formatted_topology(const TopologyQuery& query) {
    const fabric::Fabric& fabric = *query.fabric;
    if (query.format == "svg") {
        return Response{.content_type = "image/svg+xml",
                        .body = topology::to_svg(fabric, shading_for(query))};
    }
    if (query.format == "dot") {
        return Response{.content_type = "text/vnd.graphviz; charset=utf-8",
                        .body = topology::to_dot(fabric, shading_for(query))};
    }
    std::string text = query.format == "slurm"
                           ? WEFT_TRY(topology::to_slurm(fabric, query.hosts->names_by_node()))
                           : topology::to_ibnetdiscover(fabric);
    return Response{.content_type = "text/plain; charset=utf-8", .body = std::move(text)};
}

Result<api::GetTopology::Reply> topology_reply(const TopologyQuery& query,
                                               std::optional<api::ImageSpan> span) {
    if (query.format) return formatted_topology(query);
    api::Topology topology = describe_topology(*query.fabric);
    topology.span = std::move(span);
    return topology;
}

Result<OffLoop<api::GetTopology::Reply>> get_topology(const Call& call, const api::GetTopology& request) {
    const history::Measure by = WEFT_TRY(history::parse_measure(request.by.value_or("utilization")));
    TopologyQuery query{
        .format = request.format, .by = by, .criteria = call.view.criteria(), .hosts = known_hosts(call)};
    if (request.by && query.format != "dot" && query.format != "svg") {
        return fail(ErrorCode::invalid_argument, "by colours a picture, so it needs the format dot or svg");
    }
    if (request.when.is_given()) {
        const ImageSource source = WEFT_TRY(image_source(call, request.when));
        return [query, source]() mutable -> Result<api::GetTopology::Reply> {
            query.image = WEFT_TRY(source());
            query.fabric = query.image->fabric;
            return topology_reply(query, describe_image(*query.image));
        };
    }
    query.fabric = WEFT_TRY(present_fabric(call));
    if (!call.history.images().empty()) query.image = call.history.images().back();
    // Slurm starts no job of several nodes on a host that the file lacks.
    std::function<FabricPtr()> expected;
    if (Health* health = call.control != nullptr ? call.control->health().value_or(nullptr) : nullptr;
        health != nullptr && query.format == "slurm")
        expected = health->expected_fabric();
    return [query, expected]() mutable {
        query.fabric = packed(query.fabric);
        if (expected) query.fabric = health::with_what_is_off(*query.fabric, *expected());
        return topology_reply(query, std::nullopt);
    };
}

Result<OffLoop<api::TopologyDifference>> compare_topology(const Call& call,
                                                          const api::CompareTopology& request) {
    const ImageSource source = WEFT_TRY(image_source(call, request.image));
    const FabricPtr now = WEFT_TRY(present_fabric(call));
    return [source, now]() -> Result<api::TopologyDifference> {
        const history::ImagePtr image = WEFT_TRY(source());
        api::TopologyDifference difference = describe_difference(*image->fabric, *packed(now));
        difference.span = describe_image(*image);
        return difference;
    };
}

}  // namespace

Routes topology_routes() {
    return {route<api::GetTopology>(get_topology), route<api::CompareTopology>(compare_topology)};
}

}  // namespace weft::admin
