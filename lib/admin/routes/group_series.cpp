// A group's traffic and worst scores, image by image.
#include "admin/changes.hpp"
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "admin/visibility.hpp"
#include "api/groups.hpp"
#include "history/statistics.hpp"

namespace weft::admin {
namespace {

struct SeriesQuery {
    history::CriteriaPtr criteria;
    std::shared_ptr<const policy::Hosts> known_hosts;
    const config::PortGroup* group = nullptr;
    std::optional<config::PortSelection> hosts;
    std::optional<std::string> virtual_fabric;

    // Hosts and virtual fabrics come and go, so it is no error if an image lacks them.
    history::PortSet ports_in(const history::Image& image) const {
        history::PortFinder finder{*image.fabric, known_hosts->names_by_node()};
        history::PortSet set = finder.find(group->members);
        if (hosts) set.keep_only(finder.find(*hosts));
        if (!virtual_fabric) return set;
        const Result<const fabric::VirtualFabric*> tenant = find_virtual_fabric(image, *virtual_fabric);
        history::PortSet own = tenant ? ports_of(image, **tenant) : history::PortSet{*image.fabric};
        own.keep_only(set);
        return own;
    }
};

api::GroupPoint sum_up(const history::Image& image, const history::PortSet& set,
                       const history::Weights& weights) {
    const history::Scorer scorer{image, weights, set.share};
    history::Spread sent;
    history::Spread received;
    history::Spread integrity;
    history::Spread congestion;
    const auto add = [&](history::Spread& traffic, fabric::PortIndex end) {
        const std::optional<history::Sent> data = scorer.sent_from(end);
        if (!data) return;
        traffic.add(data->bytes_per_second);
        integrity.add(scorer.score(end, history::Measure::integrity));
        congestion.add(scorer.score(end, history::Measure::congestion));
    };
    for (const fabric::PortIndex port : set.ports()) {
        const std::optional<fabric::PortIndex> peer = (*image.fabric)[port].peer;
        if (!peer) continue;
        add(sent, port);
        add(received, *peer);
    }
    const auto total = [](const history::Spread& traffic) {
        return traffic.samples > 0 ? std::optional{traffic.total} : std::nullopt;
    };
    return {history::to_string(image.sweeps()),
            image.start,
            image.end,
            total(sent),
            total(received),
            integrity.most,
            congestion.most};
}

Result<OffLoop<api::GroupSeries>> get_group_series(const Call& call, const api::GetGroupSeries& request) {
    constexpr Count usual_points = 120;
    constexpr Count most_points = 1000;
    SeriesQuery query{.criteria = visible_criteria(call),
                      .known_hosts = known_hosts(call),
                      .virtual_fabric = request.virtual_fabric};
    query.group = WEFT_TRY(find_group(*query.criteria, request.group));
    if (request.hosts) query.hosts = WEFT_TRY(config::parse_port_selection(*request.hosts));
    const ImageWalk walk =
        WEFT_TRY(images_along(call, WEFT_TRY(time_range(call, request.range, 1h)),
                              std::min(request.limit.value_or(usual_points), most_points)));
    return [query, walk]() -> Result<api::GroupSeries> {
        api::GroupSeries series{.skipped_images = walk.skipped};
        series.damaged_images = WEFT_TRY(walk.run([&](const history::Image& image) {
            if (const history::PortSet set = query.ports_in(image); !set.ports().empty())
                series.points.push_back(sum_up(image, set, query.criteria->weights));
        }));
        return series;
    };
}

}  // namespace

Routes group_series_routes() {
    return {route<api::GetGroupSeries>(get_group_series)};
}

}  // namespace weft::admin
