// What the web page draws from: the map, a group's series, and the events of some ports.
#include "api/map.hpp"

#include "api/codec.hpp"
#include "api/events.hpp"
#include "api/groups.hpp"
#include "simulation/token_client.hpp"
#include "simulation/watched_fabric.hpp"

namespace weft::test {
namespace {

class Pictured : public WatchedFabric {
protected:
    Pictured() {
        rig.site.write_policy("partitions: [{name: acme, pkey: 0x10, full: [gpu002, gpu004]}]");
        rig.bring_up();
        rig.network.traffic().set_background(0.2);
        reader.emplace(TokenClient::made_at(rig, rig.site, {"wall", "--role", "read"}));
        rig.loop.run_for(1min);
    }

    template <class Reply>
    Reply get(const std::string& target, const TokenClient* client = nullptr) {
        const api::Response response = (client != nullptr ? *client : *reader).send("GET " + target);
        EXPECT_EQ(response.status, 200) << response.body;
        Reply reply;
        EXPECT_TRUE(read_json(json_in(response), reply));
        return reply;
    }

    // Each node and link that has anything but a load, such as "leaf01:3 absent trunk_missing".
    std::vector<std::string> marks(const std::string& query = "", const TokenClient* client = nullptr) {
        const auto map = get<api::FabricMap>("/v1/map" + query, client);
        std::vector<std::string> found;
        const auto add = [&](const std::string& name, const auto& thing, std::string words) {
            words += thing.absent ? " absent" : "";
            words += thing.fault ? " " + *thing.fault : "";
            words += thing.hold ? " " + *thing.hold : "";
            if (!words.empty()) found.push_back(name + words);
        };
        for (const api::MapNode& node : map.nodes) add(node.name, node, "");
        for (const api::MapLink& link : map.links) {
            add(fmt::format("{}:{}", map.nodes.at(link.from.node).name, link.from.number), link,
                std::string{link.unrouted ? " unrouted" : ""} + (link.chosen ? " chosen" : "") +
                    (link.interrupted ? " interrupted" : ""));
        }
        return found;
    }

    std::optional<TokenClient> reader;
};

TEST_F(Pictured, TheMapHasWhatIsMissingDegradedAndDrainedNowAndInThePast) {
    EXPECT_THAT(marks(), IsEmpty());
    ctl({"link", "drain", "leaf01:3"});
    rig.network.unplug({"leaf02", 4});
    rig.network.unplug({"gpu008"});
    rig.network.retrain({"gpu005"}, {wire::Speed::sdr, 1});
    rig.loop.run_for(2min);
    EXPECT_THAT(marks(), testing::UnorderedElementsAre("leaf01:3 drained", "leaf02:4 absent trunk_missing",
                                                       "leaf03:1 link_degraded", "leaf04:2 absent",
                                                       "gpu008 mlx5_0 absent"));

    ctl({"link", "enable", "leaf01:3"});
    rig.network.plug({"leaf02", 4});
    rig.loop.run_for(5min);
    EXPECT_THAT(marks(), Not(Contains(HasSubstr("leaf02:4"))));
    EXPECT_THAT(marks("?image=350s ago"),
                testing::IsSupersetOf({"leaf01:3 unrouted", "leaf02:4 absent trunk_missing"}));
}

TEST_F(Pictured, ARangeHasWhatWentMissingWithinIt) {
    rig.loop.run_for(5min);
    rig.network.unplug({"leaf02", 4});
    rig.loop.run_for(2min);
    EXPECT_THAT(marks("?from=5m ago"), ElementsAre("leaf02:4 interrupted"));
}

TEST_F(Pictured, ALinkThatHasSlowedWithinARangeIsNoMoreThanFull) {
    rig.network.retrain({"gpu005"}, {wire::Speed::sdr, 1});
    rig.loop.run_for(20s);
    const auto loads =
        api::list_of(get<api::FabricMap>("/v1/map?from=70s ago").links,
                     [](const api::MapLink& link) { return link.to.utilization_percent.value(); });
    EXPECT_EQ(std::ranges::max(loads), 100);
}

TEST_F(Pictured, ATenantSeesItsOwnLostCablesAndLeavesAndNoOthers) {
    const TokenClient acme = TokenClient::made_at(rig, rig.site, {"acme", "--role", "tenant"});
    rig.network.unplug({"gpu002"});
    rig.network.unplug({"gpu008"});
    unplug_all("leaf03");
    rig.loop.run_for(1min);
    EXPECT_THAT(marks("", &acme), ElementsAre("gpu002 mlx5_0 absent", "leaf01:2 absent"));
    EXPECT_THAT(acme.send("GET /v1/status").body, Not(HasSubstr("leaf03")));

    unplug_all("leaf02");
    rig.loop.run_for(1min);
    EXPECT_THAT(marks("", &acme), Contains("leaf02 absent switch_missing"));
    EXPECT_THAT(acme.send("GET /v1/status").body, HasSubstr("\"switch_missing: leaf02\""));
    EXPECT_FALSE(get<api::FabricMap>("/v1/map?image=30s ago", &acme).compared);
}

TEST_F(Pictured, ASpineKeepsItsLevelWhileItIsMissing) {
    unplug_all("spine04");
    rig.loop.run_for(1min);
    const auto map = get<api::FabricMap>("/v1/map");
    const auto spine = std::ranges::find(map.nodes, "spine04", &api::MapNode::name);
    ASSERT_NE(spine, map.nodes.end());
    EXPECT_EQ(spine->fault, "switch_missing");
    EXPECT_EQ(spine->level, 2);
}

TEST_F(Pictured, TwoHostsOfOneLeafChooseOnlyTheirOwnLinks) {
    EXPECT_THAT(marks("?hosts=gpu003,gpu004"), ElementsAre("leaf02:1 chosen", "leaf02:2 chosen"));
}

TEST_F(Pictured, AGroupsSeriesAgreesWithItsStatisticsAndKeepsToItsLimit) {
    rig.loop.run_for(3h);
    const auto hour = get<api::GroupSeries>("/v1/groups/hosts/series?limit=7");
    ASSERT_THAT(hour.points, testing::SizeIs(7));
    EXPECT_GT(hour.skipped_images, 0);
    EXPECT_LT(hour.points.front().end, rig.loop.wall_now() - 20min);
    for (const api::GroupPoint& point : hour.points) {
        const auto whole = get<api::GroupDetail>("/v1/groups/hosts?image=" + point.image);
        EXPECT_DOUBLE_EQ(point.xmit_bytes_per_second.value(),
                         whole.entry.summary.statistics->injected_bytes_per_second);
    }
    EXPECT_THAT(get<api::GroupSeries>("/v1/groups/hosts/series?from=9d ago&to=8d ago").points, IsEmpty());
}

TEST_F(Pictured, ATenantsSeriesBeginsWithItsTokenAndLacksOthersHosts) {
    rig.loop.run_for(20min);
    const WallTime made = rig.loop.wall_now();
    const TokenClient acme = TokenClient::made_at(rig, rig.site, {"acme", "--role", "tenant"});
    rig.loop.run_for(20min);

    const auto own = get<api::GroupSeries>("/v1/groups/hosts/series?hosts=gpu002&limit=9", &acme);
    ASSERT_THAT(own.points, Not(IsEmpty()));
    EXPECT_GE(own.points.front().start, made);
    EXPECT_THAT(get<api::GroupSeries>("/v1/groups/all/series?hosts=gpu003", &acme).points, IsEmpty());
}

TEST_F(Pictured, TheEventsOfAPortAreFoundAfterItHasGone) {
    const std::string host = rig.guid({"gpu008"});
    const std::string leaf = rig.guid({"leaf04", 0});
    rig.network.unplug({"gpu008"});
    rig.network.unplug({"gpu007"});
    rig.loop.run_for(1min);
    const auto messages = [&](const std::string& ports) {
        return api::list_of(get<api::EventPage>("/v1/events?kind=link_down&ports=" + ports).events,
                            &api::Event::message);
    };

    EXPECT_THAT(messages(host), ElementsAre(HasSubstr("gpu008")));
    EXPECT_THAT(messages(leaf + ":1"), ElementsAre(HasSubstr("gpu007")));
    EXPECT_THAT(messages(leaf), testing::SizeIs(2));
    for (const char* garbled : {"leaf04", "0x1:256", "0x1:1:1", "0x1,,0x2"})
        EXPECT_EQ(reader->send(std::string{"GET /v1/events?ports="} + garbled).status, 400) << garbled;
}

}  // namespace
}  // namespace weft::test
