// What an image holds, and how its sweep went.

#include <array>

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "history/statistics.hpp"

namespace weft::admin {
namespace {

api::RecordedManager describe_recorded_manager(const fabric::Fabric& fabric,
                                               const history::SubnetManagerInfo& manager) {
    constexpr auto states =
        std::to_array<std::string_view>({"not_active", "discovering", "standby", "master"});
    const auto state = static_cast<std::size_t>(manager.state);
    return {.guid = manager.guid,
            .port = describe_port(fabric, fabric.find_end_port(manager.guid)),
            .state = state < states.size() ? std::optional<api::Word>{states.at(state)} : std::nullopt,
            .priority = manager.priority};
}

// The best first, as an election would rank them.
std::vector<api::RecordedManager> describe_other_managers(const history::Image& image) {
    std::vector<history::SubnetManagerInfo> others = image.managers.others;
    std::ranges::sort(others, {}, [](const auto& other) { return std::pair{-other.priority, other.guid}; });
    return list_of(others,
                   [&](const auto& other) { return describe_recorded_manager(*image.fabric, other); });
}

Result<OffLoop<api::ImageInfo>> get_image_info(const Call& call, const api::GetImage& request) {
    const ImageSource source = WEFT_TRY(image_source(call, request.when));
    return [source]() -> Result<api::ImageInfo> {
        const history::ImagePtr image = WEFT_TRY(source());
        const history::Census census = take_census(*image);
        return api::ImageInfo{.span = describe_image(*image),
                              .interval_seconds = to_seconds(image->interval),
                              .sweep_seconds = to_seconds(image->sweep_duration),
                              .hosts = census.host_ports,
                              .switches = census.switches,
                              .switch_ports = census.switch_ports,
                              .links = census.links,
                              .no_response_nodes = census.no_response_nodes,
                              .no_response_ports = census.no_response_ports,
                              .not_polled_nodes = census.not_polled_nodes,
                              .not_polled_ports = census.not_polled_ports,
                              .unexpected_clear_ports = census.unexpected_clear_ports,
                              .saturated_ports = census.saturated_ports,
                              .manager = describe_recorded_manager(*image->fabric, image->managers.self),
                              .other_managers = describe_other_managers(*image)};
    };
}

}  // namespace

Routes image_info_routes() {
    return {route<api::GetImage>(get_image_info)};
}

}  // namespace weft::admin
