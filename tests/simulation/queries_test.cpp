// The performance queries, against traffic and faults that the test itself put into the fabric.
#include "api/json.hpp"
#include "sim/demo.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using api::JsonValue;

// Slow enough that a service level's 32-bit counter lasts an interval.
constexpr double red_bytes_per_second = 250e6;
constexpr double blue_bytes_per_second = 125e6;

class Queries : public testing::Test {
protected:
    Queries() {
        rig.site.set("counters.enabled=true");
        rig.site.files().write("weft.yaml", R"(groups: {senders: "gpu[001-002]", stores: "storage*"})");
        rig.site.write_policy(R"(partitions:
  - {name: default, pkey: 0x7fff, full: [all]}
  - {name: red, pkey: 0x10, full: [gpu001, gpu009], service_level: 1}
  - {name: blue, pkey: 0x20, full: ["gpu[001-002]", gpu010], service_level: 2}
  - {name: navy, pkey: 0x30, full: [gpu002], service_level: 2})");
        rig.bring_up();
    }

    // Each flow goes from leaf01 over a spine to leaf02, so it crosses four links.
    void send_known_traffic() {
        sim::Traffic& traffic = rig.network.traffic();
        traffic.add_flow({{"gpu001"}, {"gpu009"}, BitRate::gigabits(2), PKey{0x10}, 1});
        traffic.add_flow({{"gpu001"}, {"gpu010"}, BitRate::gigabits(1), PKey{0x20}, 2});
        rig.loop.run_for(35s);
    }

    JsonValue get(const std::string& path, const api::NamedValues& query = {}) {
        api::Request request{.method = "GET", .path = "/v1/" + path, .query = query};
        request.caller = {"alice", api::Access::read};
        return JsonValue::parse(finish(rig.loop, rig.site.manager().api().handle(request)).body, 16).value();
    }
    JsonValue ranking(const api::NamedValues& query) {
        return get("focus", query)["rankings"].items().front();
    }

    static std::vector<std::string> names_in(const JsonValue& list, std::string_view end = {}) {
        std::vector<std::string> names;
        for (const JsonValue& item : list.items())
            names.emplace_back((end.empty() ? item : item[end])["name"].text());
        return names;
    }
    static auto about(double rate) { return testing::DoubleNear(rate, rate / 1000); }
    static double total_of(const JsonValue& traffic) { return traffic["bytes_per_second"]["total"].number(); }

    Rig rig{sim::demo_topology()};
};

TEST_F(Queries, PortsAndGroupsReportTheInjectedRates) {
    send_known_traffic();
    const double both = red_bytes_per_second + blue_bytes_per_second;
    const JsonValue busiest = ranking({{"by", "utilization"}, {"hosts", "gpu001"}})["links"].items().front();
    EXPECT_EQ(busiest["from"]["name"].text(), "gpu001 mlx5_0");
    EXPECT_THAT(busiest["from"]["xmit_bytes_per_second"].number(), about(both));

    EXPECT_THAT(total_of(get("groups/All")["statistics"]["internal"]["send"]), about(4 * both));
    EXPECT_THAT(total_of(get("groups/SWs")["statistics"]["internal"]["send"]), about(2 * both));
    EXPECT_THAT(total_of(get("groups/senders")["statistics"]["external"]["send"]), about(both));
    EXPECT_THAT(total_of(get("groups/hfis", {{"hosts", "gpu010"}})["statistics"]["external"]["receive"]),
                about(blue_bytes_per_second));
}

TEST_F(Queries, VirtualFabricsOnOnePortReportEachItsOwnRate) {
    send_known_traffic();
    const JsonValue red = get("virtual-fabrics/red")["statistics"]["internal"]["send"];
    EXPECT_THAT(total_of(red), about(4 * red_bytes_per_second));
    EXPECT_EQ(red["whole_port_samples"].count(), 0);
    // Blue shares its level with navy, so the two links between switches count for neither.
    EXPECT_THAT(total_of(get("virtual-fabrics/blue")["statistics"]["internal"]["send"]),
                about(2 * blue_bytes_per_second));
    EXPECT_EQ(total_of(get("virtual-fabrics/navy")["statistics"]["internal"]["send"]), 0);

    const auto sent_by_gpu001 = [&](const char* whole_port) {
        return ranking({{"virtual_fabric", "blue"}, {"hosts", "gpu001"}, {"whole_port", whole_port}})["links"]
            .items()
            .front()["from"]["xmit_bytes_per_second"]
            .number();
    };
    EXPECT_THAT(sent_by_gpu001("false"), about(blue_bytes_per_second));
    EXPECT_THAT(sent_by_gpu001("true"), about(red_bytes_per_second + blue_bytes_per_second));

    const JsonValue counters = get("virtual-fabrics/red/counters", {{"port", "gpu001"}, {"delta", "true"}});
    EXPECT_THAT(counters["per_second"]["xmit_bytes"].number(), about(red_bytes_per_second));
    EXPECT_FALSE(counters["shared_lane"].is_true());
    EXPECT_TRUE(get("virtual-fabrics/blue/counters", {{"port", "gpu002"}})["shared_lane"].is_true());
    EXPECT_THAT(get("virtual-fabrics/red/counters", {{"port", "gpu002"}})["error"]["message"].text(),
                HasSubstr("is not in the virtual fabric"));
}

TEST_F(Queries, AVirtualFabricHasUserCountersOfItsOwn) {
    send_known_traffic();
    const auto since_clear = [&](const std::string& name) {
        return get("virtual-fabrics/" + name + "/counters",
                   {{"port", "gpu001"}, {"user", "true"}})["counters"]["xmit_bytes"]
            .number();
    };
    const history::Clearing clearing{.port = "gpu001", .virtual_fabric = "red"};
    ASSERT_THAT(finish(rig.loop, rig.site.manager().clear_user_counters(clearing)), Succeeds());
    rig.loop.run_for(10s);
    EXPECT_THAT(since_clear("red"), about(10 * red_bytes_per_second));
    EXPECT_GT(since_clear("blue"), 20 * blue_bytes_per_second);
}

TEST_F(Queries, ListTheMembersOfVirtualFabrics) {
    rig.loop.run_for(25s);
    EXPECT_THAT(names_in(get("virtual-fabrics")["virtual_fabrics"]),
                UnorderedElementsAre("default", "red", "blue", "navy"));
    EXPECT_THAT(names_in(get("virtual-fabrics/red/ports", {{"hosts", "hosts"}})["ports"]),
                UnorderedElementsAre("gpu001 mlx5_0", "gpu009 mlx5_0"));
    EXPECT_EQ(get("virtual-fabrics/red/ports")["total"].count(), 2 * (2 + 32))
        << "both ends of the trunks too";
    EXPECT_EQ(ranking({{"virtual_fabric", "red"}, {"status", "no_response"}})["total"].count(), 0);
    EXPECT_EQ(get("virtual-fabrics/green")["error"]["code"].text(), "not_found");
}

TEST_F(Queries, ListTheMembersOfGroupsAndDescribeTheImage) {
    rig.loop.run_for(25s);
    EXPECT_THAT(names_in(get("groups")["groups"]),
                ElementsAre("all", "hosts", "switches", "senders", "stores"));
    EXPECT_THAT(names_in(get("groups/stores/ports")["ports"]),
                UnorderedElementsAre("storage01 mlx5_0", "storage02 mlx5_0"));
    EXPECT_EQ(get("groups/all/nodes")["total"].count(), 35 + 6);
    EXPECT_THAT(names_in(get("groups/all/nodes", {{"guid", rig.guid({"gpu003"})}})["nodes"]),
                ElementsAre("gpu003 mlx5_0"));
    EXPECT_THAT(names_in(get("groups/all/nodes", {{"name", "leaf01"}, {"lid", "49151"}})["nodes"]),
                IsEmpty());
    EXPECT_EQ(get("groups/all/links", {{"offset", "999"}})["total"].count(), 35 + 32);
    EXPECT_EQ(get("groups/switches/links", {{"port", "spine01"}})["total"].count(), 16);
    EXPECT_THAT(names_in(get("groups/all/links", {{"port", "leaf01:1"}})["links"], "to"),
                ElementsAre("gpu001 mlx5_0"));

    const JsonValue image = get("image");
    EXPECT_EQ(image["hosts"].count(), 35);
    EXPECT_EQ(image["switch_ports"].count(), 35 + 64 + 6);
    EXPECT_EQ(image["no_response_ports"].count(), 0);
    EXPECT_EQ(image["manager"]["port"]["name"].text(), "mgmt01 mlx5_0");
}

TEST_F(Queries, TheBadCableAndTheHotSpotHeadTheirLists) {
    rig.network.traffic().set_background(0.15);
    rig.network.traffic().set_hot_spot(sim::PortName{"gpu020"});
    rig.network.traffic().set_cable_errors({"leaf02", 18}, {.symbol_errors = 20, .rcv_errors = 2});
    rig.loop.run_for(35s);
    const JsonValue bad = ranking({{"by", "integrity"}});
    EXPECT_THAT(names_in(bad["links"], "from"), ElementsAre("leaf02:18"));
    EXPECT_NEAR(bad["links"].items().front()["from"]["integrity_score"].number(), 10 * (20 * 10 + 2 * 100),
                120);
    EXPECT_THAT(names_in(ranking({{"by", "utilization"}, {"limit", "1"}})["links"], "to"),
                ElementsAre("gpu020 mlx5_0"));
    EXPECT_THAT(names_in(ranking({{"where", "utilization > 80 and congestion > 0"},
                                  {"group", "switches"},
                                  {"limit", "1"}})["links"],
                         "to"),
                ElementsAre("gpu020 mlx5_0"));
}

TEST_F(Queries, AReloadChangesHowThePastIsJudged) {
    rig.network.traffic().set_cable_errors({"leaf02", 18}, {.rcv_errors = 0});
    rig.loop.run_for(35s);
    const std::string image{get("image")["image"].text()};
    EXPECT_EQ(ranking({{"by", "integrity"}, {"image", image}})["total"].count(), 1);

    rig.site.files().write(
        "weft.yaml", "{weights.symbol_errors: 0, thresholds.integrity: 7, groups: {spines: \"spine*\"}}");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    const JsonValue after = ranking({{"by", "integrity"}, {"image", image}});
    EXPECT_EQ(after["total"].count(), 0);
    EXPECT_EQ(after["threshold"].number(), 7);
    EXPECT_EQ(get("groups/spines", {{"image", image}})["ports"].count(), 2 * 17);
}

}  // namespace
}  // namespace weft::test
