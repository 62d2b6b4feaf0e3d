// The whole fabric in other programs' formats, and what has changed in it since an image.
#include "admin/cabling.hpp"
#include "admin/changes.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "admin/topology_choices.hpp"
#include "base/wall_time.hpp"
#include "fabric/packing.hpp"
#include "topology/formats.hpp"

namespace weft::admin {
namespace {

using FabricPtr = std::shared_ptr<const fabric::Fabric>;

// An empty one would pass for a fabric that has lost everything.
Result<FabricPtr> present_fabric(const Call& call) {
    FabricPtr fabric = call.control.snapshot()->fabric;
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

Result<Response> topology_response(const TopologyQuery& query, Json reply) {
    if (query.format) return formatted_topology(query);
    add_cabling(reply, *query.fabric);
    return json_response(std::move(reply));
}

Result<Reply> get_topology(const Call& call) {
    const Arguments& given = call.arguments;
    const history::Measure by = WEFT_TRY(history::parse_measure(given.text("by").value_or("utilization")));
    TopologyQuery query{.format = given.text("format"),
                        .by = by,
                        .criteria = call.control.criteria(),
                        .hosts = known_hosts(call)};
    if (given.has("by") && query.format != "dot" && query.format != "svg") {
        return fail(ErrorCode::invalid_argument, "by colours a picture, so it needs the format dot or svg");
    }
    if (given.has("image") || given.has("from") || given.has("to")) {
        const ImageSource source = WEFT_TRY(image_source(call));
        return OffLoop{[query, source]() mutable -> Result<Response> {
            query.image = WEFT_TRY(source());
            query.fabric = query.image->fabric;
            return topology_response(query, describe_image(*query.image));
        }};
    }
    query.fabric = WEFT_TRY(present_fabric(call));
    if (!call.history.images().empty()) query.image = call.history.images().back();
    return OffLoop{[query]() mutable {
        query.fabric = packed(query.fabric);
        return topology_response(query, Json::object());
    }};
}

Result<Reply> get_topology_difference(const Call& call) {
    const ImageSource source = WEFT_TRY(image_source(call));
    const FabricPtr now = WEFT_TRY(present_fabric(call));
    return OffLoop{[source, now]() -> Result<Response> {
        const history::ImagePtr image = WEFT_TRY(source());
        Json reply = describe_image(*image);
        add_difference(reply, *image->fabric, *packed(now));
        return json_response(std::move(reply));
    }};
}

}  // namespace

Routes topology_routes() {
    const Parameter format{.name = "format", .summary = "instead of JSON", .choices = topology_formats()};
    const Parameter by{.name = "by", .summary = "what colours a picture", .choices = drawable_measures()};
    return {
        {.method = "GET",
         .pattern = "/v1/topology",
         .access = Access::read,
         .summary = "Describe the whole fabric, for other programs or as a picture",
         .parameters = image_parameters({format, by}),
         .handler = get_topology},
        {.method = "GET",
         .pattern = "/v1/topology/diff",
         .access = Access::read,
         .summary = "List the nodes and links that have changed since an image",
         .parameters = {image_parameter(/*required=*/true)},
         .handler = get_topology_difference},
    };
}

}  // namespace weft::admin
