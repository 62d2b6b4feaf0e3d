// The section qos of the policy, as hosts and ports meet it.
#include "simulation/host.hpp"
#include "simulation/managers.hpp"

namespace weft::test {
namespace {

using wire::PathRecord;

constexpr std::string_view open_partitions =
    "partitions: [{name: default, pkey: 0x7fff, full: all, ipoib: true}]\n";
constexpr std::string_view lustre_apart = R"(qos:
  rules:
    - {service_id: 0x010603db, service_level: 1, mtu: 1024, rate: 10Gb/s, packet_life: 12}
    - {qos_class: 8-15, service_level: 3}
    - {pkey: 0xffff, service_level: 2}
  lanes:
    sl2vl: [0, 1, 1, 15]
    vlarb_low: "1:128"
    vlarb_high: "0:32"
    high_limit: 4
    hosts: {vlarb_low: ["1:200"]}
)";

class Qos : public ThreeSites {
protected:
    static std::string with_qos(std::string_view qos) { return fmt::format("{}{}", open_partitions, qos); }

    Qos() {
        share_secret();
        for (Site* site : {&first, &second}) site->write_policy(with_qos(""));
    }

    std::optional<PathRecord> path(PathRecord asked, auto... parts) {
        asked.source_lid = host.lid();
        asked.destination_lid = rig.network.lid({"gpu006"});
        const auto answer = host.ask(
            Method::get, asked,
            ComponentMask::of(PathRecord::Part::source_lid, PathRecord::Part::destination_lid, parts...));
        return answer.records.empty() ? std::nullopt : std::optional{answer.records.front()};
    }
    std::optional<PathRecord> lustre_path() {
        return path({.service_id_low = 0x0106'03db}, PathRecord::Part::service_id_high,
                    PathRecord::Part::service_id_low);
    }

    wire::VlArbEntry first_turn(const sim::PortName& name, wire::VlArbBlock::Part part) const {
        const sim::PortIndex port = rig.network.hardware().port_named(name);
        return wire::Codec<wire::VlArbBlock>::decode(
                   rig.network.hardware().node_of(port).lane_tables.at({wire::VlArbBlock::id,
                                                                        rig.network.hardware()[port].number,
                                                                        static_cast<std::uint8_t>(part)}))
            .entries.front();
    }

    Host host{rig, "gpu004"};
};

TEST_F(Qos, TheFirstRuleThatFitsGivesAPathItsTerms) {
    first.write_policy(with_qos(lustre_apart));
    rig.bring_up();
    const PathRecord lustre = lustre_path().value();
    EXPECT_EQ(lustre.service_level, 1);
    EXPECT_EQ(byte_count(lustre.mtu.code), 1024);
    EXPECT_EQ(bit_rate(lustre.rate.code), BitRate::gigabits(10));
    EXPECT_EQ(lustre.life.code, wire::PacketLife{12});
    EXPECT_EQ(path({.pkey = PKey{0xffff}}, PathRecord::Part::pkey).value().service_level, 2);
    EXPECT_EQ(path({}).value().service_level, 0);
    EXPECT_FALSE(path({.qos_class = 9}, PathRecord::Part::qos_class).has_value());
    EXPECT_THAT(ctl(first, {"sa"}), HasSubstr("lane 15"));
}

TEST_F(Qos, APathMayAskForAnyLevelButAnotherTenants) {
    first.write_policy(R"(partitions:
  - {name: default, pkey: 0x7fff, full: all}
  - {name: red, pkey: 0x10, full: [gpu002], service_level: 1}
)");
    rig.bring_up();
    EXPECT_EQ(path({.service_level = 2}, PathRecord::Part::service_level).value().service_level, 2);
    EXPECT_FALSE(path({.service_level = 1}, PathRecord::Part::service_level).has_value());
}

TEST_F(Qos, GivenTablesAreWrittenOnceAndUndoneWithThePolicy) {
    using enum wire::VlArbBlock::Part;
    rig.bring_up();
    ASSERT_THAT(first.reload(with_qos(lustre_apart)), Succeeds());
    EXPECT_THAT(ctl(first, {"partition", "audit"}), HasSubstr("change the QoS rules or lane tables"));
    EXPECT_EQ(first_turn({"gpu004"}, low_first), (wire::VlArbEntry{wire::Lane{1}, 200}));
    EXPECT_EQ(first_turn({"leaf02", 2}, low_first), (wire::VlArbEntry{wire::Lane{1}, 128}));
    EXPECT_EQ(first_turn({"leaf02", 2}, high_first), (wire::VlArbEntry{wire::Lane{0}, 32}));
    EXPECT_THAT(first.problems(), ElementsAre(IsProblem("level_not_served", "in use: 3")));
    EXPECT_THAT(rig.defects(), IsEmpty());

    first.crash();
    rig.network.reset_mad_counts();
    rig.bring_up();
    EXPECT_EQ(rig.network.sets_sent(), 0);

    ctl(first, {"undo"});
    EXPECT_EQ(lustre_path().value().service_level, 0);
    EXPECT_EQ(first_turn({"leaf02", 2}, high_first).weight, 0);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

TEST_F(Qos, AStandbyWithoutTheFileKeepsItThroughAFailover) {
    start_two();
    ASSERT_THAT(first.reload(with_qos(lustre_apart)), Succeeds());
    rig.settle();
    rig.network.reset_mad_counts();
    first.crash();
    ASSERT_TRUE(second.becomes(Role::master));
    rig.settle();
    EXPECT_EQ(lustre_path().value().service_level, 1);
    EXPECT_EQ(rig.sent(Method::set, wire::VlArbBlock::id) + rig.sent(Method::set, wire::Sl2VlTable::id), 0);
}

TEST_F(Qos, RulesWithoutTablesGetLanesOfTheirOwn) {
    first.write_policy(with_qos("qos: {rules: [{destination: hosts, service_level: 3}]}"));
    rig.bring_up();
    const auto snapshot = first.manager().snapshot();
    EXPECT_EQ(snapshot->lane_of(*snapshot->fabric->manager_port(), 3), wire::Lane{3});
    EXPECT_EQ(path({}).value().service_level, 3);
}

TEST_F(Qos, APartitionWhoseLevelARuleOverrulesIsNamed) {
    first.write_policy(with_qos("qos: {rules: [{service_level: 0}]}"));
    rig.bring_up();
    ctl(first, {"partition", "create", "a", "--service-level", "3"});
    EXPECT_THAT(first.problems(), Contains(IsProblem("level_overruled", "partitions: a")));
}

TEST_F(Qos, WhatCannotWorkIsRefused) {
    first.write_policy(with_qos(lustre_apart));
    rig.bring_up();
    EXPECT_THAT(ctl(first, {"partition", "create", "a", "--bandwidth", "40%"}),
                HasSubstr("no partition can have a bandwidth"));
    const std::vector<std::pair<const char*, const char*>> mistakes{
        {"qos: {lanes: {vlarb_high: ''}}", "service level 0 is on lane 0, which has no weight"},
        {"qos: {rules: [{source: gpu001}]}", "\"gpu001\" is not a port GUID"},
        {"qos: {rules: [{pkey: [], service_level: 1}]}", "pkey: expected a number"},
        {"qos: {rules: [{sl: 1}]}", "\"sl\""}};
    for (const auto& [qos, cause] : mistakes) {
        first.write_policy(with_qos(qos));
        EXPECT_THAT(ctl(first, {"reload"}), HasSubstr(cause));
    }
}

TEST_F(Qos, APlanSaysWhichPathsTablesAndGroupsWouldChange) {
    first.write_policy(with_qos(lustre_apart));
    second.only_observe();
    second.write_policy(with_qos(lustre_apart));
    rig.bring_up();
    ASSERT_TRUE(second.becomes(Role::observing));
    EXPECT_THAT(ctl(second, {"plan"}),
                HasSubstr("No running host would notice a takeover in what was compared."));

    second.write_policy(
        "partitions: [{name: default, pkey: 0x7fff, full: all, ipoib: {mtu: 4096}, service_level: 2}]");
    const std::string plan = ctl(second, {"plan"});
    EXPECT_THAT(plan, HasSubstr("for service 0x10603db (SL 1 -> 2, MTU 1024 -> 4096"));
    EXPECT_THAT(plan, HasSubstr("ports get other SL-to-VL or arbitration tables"));
    EXPECT_THAT(plan, HasSubstr("of default (SL 0 -> 2, MTU 2048 -> 4096)"));
}

}  // namespace
}  // namespace weft::test
