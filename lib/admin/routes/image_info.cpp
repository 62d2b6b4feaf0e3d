// What an image holds, and how its sweep went.

#include <array>

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "history/statistics.hpp"

namespace weft::admin {
namespace {

Json describe_recorded_manager(const fabric::Fabric& fabric, const history::SubnetManagerInfo& manager) {
    constexpr auto states =
        std::to_array<std::string_view>({"not_active", "discovering", "standby", "master"});
    const auto state = static_cast<std::size_t>(manager.state);
    const std::optional<fabric::PortIndex> port = fabric.find_end_port(manager.guid);
    return Json::object({
        {"guid", manager.guid},
        {"port", port ? describe_port(fabric, *port) : Json()},
        {"state", state < states.size() ? Json(states.at(state)) : Json()},
        {"priority", manager.priority},
    });
}

// The best first, as an election would rank them.
Json describe_other_managers(const history::Image& image) {
    std::vector<history::SubnetManagerInfo> others = image.managers.others;
    std::ranges::sort(others, {}, [](const auto& other) { return std::pair{-other.priority, other.guid}; });
    return Json::array(others,
                       [&](const auto& other) { return describe_recorded_manager(*image.fabric, other); });
}

Result<Reply> get_image_info(const Call& call) {
    const ImageSource source = WEFT_TRY(image_source(call));
    return OffLoop{[source]() -> Result<Response> {
        const history::ImagePtr image = WEFT_TRY(source());
        const history::Census census = take_census(*image);
        Json json = describe_image(*image);
        json.add("interval_seconds", to_seconds(image->interval));
        json.add("sweep_seconds", to_seconds(image->sweep_duration));
        json.add("hosts", census.host_ports);
        json.add("switches", census.switches);
        json.add("switch_ports", census.switch_ports);
        json.add("links", census.links);
        json.add("no_response_nodes", census.no_response_nodes);
        json.add("no_response_ports", census.no_response_ports);
        json.add("not_polled_nodes", census.not_polled_nodes);
        json.add("not_polled_ports", census.not_polled_ports);
        json.add("unexpected_clear_ports", census.unexpected_clear_ports);
        json.add("saturated_ports", census.saturated_ports);
        json.add("manager", describe_recorded_manager(*image->fabric, image->managers.self));
        json.add("other_managers", describe_other_managers(*image));
        return json_response(std::move(json));
    }};
}

}  // namespace

Routes image_info_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/image",
         .access = Access::read,
         .summary = "Describe an image and the sweep that made it",
         .parameters = image_parameters(),
         .handler = get_image_info},
    };
}

}  // namespace weft::admin
