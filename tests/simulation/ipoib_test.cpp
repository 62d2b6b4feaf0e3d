// Hosts join multicast groups as Linux does, and packets follow the tables that the manager then writes.
#include "simulation/tenants.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::Field;
using wire::MemberRecord;

class Ipoib : public TwoTenants {
protected:
    MemberRecord bring_up(Host& host, PKey key) {
        const auto joined = host.join_broadcast(key);
        EXPECT_EQ(joined.status, Status::ok) << host.name();
        return joined.records.empty() ? MemberRecord{} : joined.record();
    }

    // Each name as often as the host got the packet.
    std::vector<std::string> receivers(const Host& sender, const MemberRecord& group) {
        rig.loop.run_for(1s);
        const sim::Spread spread = rig.network.multicast({sender.name()}, group.mlid, group.pkey);
        EXPECT_FALSE(spread.loops);
        std::vector<std::string> names;
        for (const auto& [name, copies] : spread.copies) names.insert(names.end(), copies, name);
        return names;
    }

    const Gid red_group = gid("ff12:401b:8010::7");
};

TEST_F(Ipoib, ComesUpInTwoTenantsAndBroadcastsStayInEach) {
    const MemberRecord reds = bring_up(red1, red);
    EXPECT_EQ(reds.q_key, 0x0b1bU);
    EXPECT_EQ(to_string(reds.mtu), "4096");
    EXPECT_EQ(to_string(reds.rate), "100 Gb/s");
    EXPECT_EQ(reds.service_level, 1);
    bring_up(red2, red);
    bring_up(red3, red);
    const MemberRecord blues = bring_up(blue1, blue);
    bring_up(blue2, blue);
    bring_up(old, blue);

    EXPECT_THAT(receivers(red1, reds), ElementsAre("gpu004", "gpu006"));
    EXPECT_THAT(receivers(red3, reds), ElementsAre("gpu002", "gpu004"));
    EXPECT_THAT(receivers(blue1, blues), ElementsAre("gpu005", "old"));
    EXPECT_THAT(receivers(blue1, reds), IsEmpty());
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(
        weftctl(rig, {"multicast"}),
        ::testing::ContainsRegex("ff12:401b:8010::ffff:ffff +broadcast +red +0xc000 +4096 +100 Gb/s +1 +3"));
    EXPECT_THAT(weftctl(rig, {"multicast", "ff12:401b:8020::ffff:ffff"}),
                AllOf(HasSubstr("gpu005"), Not(HasSubstr("gpu002"))));
}

TEST_F(Ipoib, EachJoinStateSendsAndReceivesAsSpecified) {
    const MemberRecord broadcast = bring_up(red1, red);
    EXPECT_EQ(red2.join(red_group, broadcast, 4).status, Status::invalid_request)
        << "only a full member makes a group";
    const MemberRecord group = red1.join(red_group, broadcast, 8).record();
    EXPECT_EQ(red2.join(red_group, broadcast, 4).status, Status::ok);
    EXPECT_EQ(red3.join(red_group, broadcast, 2).status, Status::ok);
    EXPECT_THAT(receivers(red1, group), ElementsAre("gpu006"));
    EXPECT_THAT(receivers(red2, group), ElementsAre("gpu006"));

    EXPECT_EQ(red2.join(red_group, broadcast, 1).record().join_state, wire::JoinState{5});
    EXPECT_THAT(receivers(red1, group), ElementsAre("gpu004", "gpu006"));
    EXPECT_EQ(red2.leave(red_group, 1), Status::ok);
    EXPECT_THAT(receivers(red1, group), ElementsAre("gpu006"));

    EXPECT_EQ(red1.leave(red_group, 8), Status::ok);
    EXPECT_THAT(receivers(red2, group), IsEmpty()) << "the group ends with its last full member";
    EXPECT_EQ(red3.leave(red_group, 2), Status::invalid_request);
}

TEST_F(Ipoib, ARepeatedRequestGetsTheSameAnswer) {
    const MemberRecord broadcast = bring_up(red1, red);
    for (const Gid name : {red_group, Gid{}}) {
        const wire::Mad join = red1.join_request(name, broadcast);
        const MemberRecord first = red1.exchange<MemberRecord>(join).record();
        EXPECT_EQ(red1.exchange<MemberRecord>(join).record(), first);
        const wire::Mad leave = red1.leave_request(first.mgid);
        EXPECT_EQ(red1.exchange<MemberRecord>(leave).status, Status::ok);
        EXPECT_EQ(red1.exchange<MemberRecord>(leave).status, Status::ok);
    }
    EXPECT_EQ(red1.table<MemberRecord>().size(), 1U);
}

TEST_F(Ipoib, ARefusedJoinIsExplainedWithTheHostAndTheReason) {
    EXPECT_EQ(old.join_broadcast(red).status, Status::invalid_request);
    EXPECT_EQ(blue1.join_broadcast(red).status, Status::invalid_request);
    EXPECT_EQ(red1.join_broadcast(default_partition).status, Status::too_few_components);

    const std::string slow = "link is 40 Gb/s, group needs 100 Gb/s";
    EXPECT_THAT(weftctl(rig, {"multicast"}),
                AllOf(HasSubstr("old (LID"), HasSubstr(slow), HasSubstr("it is not in partition red"),
                      HasSubstr("partition default has no IPoIB")));
    EXPECT_THAT(weftctl(rig, {"explain", "old", "gpu004"}), HasSubstr(slow));
    EXPECT_THAT(weftctl(rig, {"status"}), HasSubstr("cannot bring IPoIB up"));
    EXPECT_THAT(weftctl(rig, {"events"}), HasSubstr(slow));

    std::string slower{policy};
    ASSERT_THAT(rig.site.reload(slower.replace(slower.find("100Gb/s"), 3, "40")), Succeeds());
    EXPECT_EQ(old.join_broadcast(red).status, Status::ok);
    EXPECT_THAT(weftctl(rig, {"multicast", "--port", "old"}), Not(HasSubstr("Refused")));
}

TEST_F(Ipoib, NoPortActsInAnothersNameOrTakesAnotherTenantsNames) {
    const MemberRecord broadcast = bring_up(red1, red);
    bring_up(red2, red);
    admin.key = 1;
    for (Host* impostor : {&red3, &admin}) {
        MemberRecord forged = broadcast;
        EXPECT_EQ(impostor->ask(Method::remove, forged, ComponentMask{0x10003}).status,
                  Status::invalid_request);
        forged.mgid = red_group;
        EXPECT_EQ(impostor->ask(Method::set, forged, ComponentMask{0x173f7}).status, Status::invalid_request);
    }
    EXPECT_THAT(receivers(red2, broadcast), ElementsAre("gpu002"));
    for (const Gid name : {red_group, gid("ff12:4001:8010::7")})
        EXPECT_EQ(blue1.join(name, bring_up(blue1, blue)).status, Status::invalid_request);
    MemberRecord smaller = broadcast;
    smaller.mtu = {wire::Mtu::bytes_1024};
    EXPECT_EQ(red3.join(red_group, smaller).status, Status::invalid_request)
        << "which would lock the others out";
    EXPECT_THAT(blue1.table<MemberRecord>(),
                ElementsAre(AllOf(Field(&MemberRecord::pkey, blue), Field(&MemberRecord::port_gid, Gid{}))));
}

TEST_F(Ipoib, AHostThatLeavesThePartitionOrRebootsLeavesItsGroups) {
    const MemberRecord broadcast = bring_up(red1, red);
    bring_up(red2, red);
    bring_up(red3, red);
    rig.network.reboot("gpu004");
    rig.settle();
    EXPECT_THAT(receivers(red1, broadcast), ElementsAre("gpu006"));

    std::string without{policy};
    ASSERT_THAT(rig.site.reload(without.erase(without.find("gpu006,"), 7)), Succeeds());
    EXPECT_THAT(weftctl(rig, {"multicast", to_string(broadcast.mgid)}),
                AllOf(HasSubstr("gpu002"), Not(HasSubstr("gpu004")), Not(HasSubstr("gpu006"))));
}

TEST_F(Ipoib, AHostBehindASwitchThatFellSilentKeepsItsGroups) {
    const MemberRecord broadcast = bring_up(red1, red);
    bring_up(red3, red);
    rig.network.silence("leaf03");
    rig.loop.run_for(2min);
    rig.network.silence("leaf03", false);
    rig.loop.run_for(2min);
    EXPECT_THAT(receivers(red1, broadcast), ElementsAre("gpu006"));
    EXPECT_EQ(rig.network.reregistrations({"gpu006"}), 0U);

    rig.network.silence("leaf03");
    rig.loop.run_for(70min);
    rig.network.silence("leaf03", false);
    rig.loop.run_for(2min);
    EXPECT_EQ(rig.network.reregistrations({"gpu006"}), 1U) << "after an hour it is forgotten, and told so";
}

TEST_F(Ipoib, AHostThatSleptThroughAFreshReadOfTheFabricIsToldToRejoin) {
    bring_up(red2, red);
    bring_up(red3, red);
    rig.settle();
    rig.network.silence("gpu006");
    rig.network.unplug({"gpu001"});
    rig.network.unplug({"gpu003"});
    rig.network.connect({"gpu001"}, {"leaf02", 1});
    rig.loop.run_for(1min);
    rig.network.silence("gpu006", false);
    rig.loop.run_for(2min);
    EXPECT_EQ(rig.network.reregistrations({"gpu006"}), 1U);
    EXPECT_EQ(rig.network.reregistrations({"gpu004"}), 0U);
}

TEST_F(Ipoib, GroupsSurviveACrashRightAfterTheAnswerAndNoHostIsDisturbed) {
    const MemberRecord broadcast = bring_up(red1, red);
    const MemberRecord group = red1.join(red_group, broadcast).record();
    ASSERT_EQ(red2.join(red_group, broadcast).status, Status::ok);
    rig.loop.run_for(1s);
    restart();
    EXPECT_EQ(rig.network.reregistrations({"gpu002"}), 0U);

    ASSERT_EQ(red3.join(red_group, broadcast).record().mlid, group.mlid);
    restart();
    EXPECT_THAT(receivers(red1, group), ElementsAre("gpu004", "gpu006"));
    EXPECT_EQ(red2.leave(red_group), Status::ok);
    EXPECT_THAT(receivers(red1, group), ElementsAre("gpu006"));
}

TEST_F(Ipoib, AStartFromACopyOfTheStateAsksEveryHostToRejoinOnce) {
    bring_up(red1, red);
    rig.settle();
    rig.site.copy_state();
    rig.site.stop();
    rig.site.restore_state();
    rig.bring_up();
    EXPECT_EQ(rig.network.reregistrations({"gpu002"}), 1U);
    bring_up(red1, red);
    rig.settle();
    restart();
    EXPECT_EQ(rig.network.reregistrations({"gpu002"}), 1U);
}

TEST_F(Ipoib, MembersAreToldToRejoinWhenThePolicyChangesTheirGroup) {
    const MemberRecord before = bring_up(red1, red);
    bring_up(blue1, blue);
    ASSERT_EQ(red1.join(red_group, before).status, Status::ok);
    std::string smaller{policy};
    ASSERT_THAT(rig.site.reload(smaller.replace(smaller.find("4096"), 4, "2048")), Succeeds());
    rig.settle();
    EXPECT_EQ(rig.network.reregistrations({"gpu002"}), 1U);
    EXPECT_EQ(rig.network.reregistrations({"gpu003"}), 0U);
    EXPECT_EQ(to_string(red1.join(red_group, bring_up(red1, red)).record().mtu), "2048");
}

TEST_F(Ipoib, AGroupOfThePolicyExistsWithoutMembers) {
    ASSERT_THAT(
        rig.site.reload(
            std::string{policy} +
            "  - {name: clock, pkey: 0x30, full: [gpu002], multicast: [{mgid: \"ff12::5\", q_key: 9}]}\n"),
        Succeeds());
    const MemberRecord asked{
        .mgid = gid("ff12::5"), .port_gid = red1.gid(), .join_state = wire::JoinState{1}};
    EXPECT_EQ(red1.ask(Method::set, asked, ComponentMask{0x10003}).record().q_key, 9U);
    EXPECT_EQ(red1.leave(asked.mgid), Status::ok);
    EXPECT_EQ(red1.ask(Method::get, asked, ComponentMask{1}).status, Status::ok);
    ASSERT_THAT(rig.site.reload(policy), Succeeds());
    EXPECT_THAT(weftctl(rig, {"multicast", "ff12::5"}), HasSubstr("no multicast group ff12::5"));
}

TEST_F(Ipoib, ATenantThatUsesUpTheLidsStopsNoOther) {
    restart_with("sa.groups_per_port=1100");
    const MemberRecord reds = bring_up(red1, red);
    std::optional<Status> status = Status::ok;
    unsigned made = 0;
    for (; status == Status::ok; ++made) status = red1.join({red_group.high, made + 1}, reds).status;
    EXPECT_EQ(status, Status::no_resources);
    EXPECT_EQ(made, 1101U);
    EXPECT_THAT(weftctl(rig, {"multicast"}),
                AllOf(HasSubstr("896 of 1,024"), HasSubstr("the limit of sa.groups_per_port")));

    const MemberRecord blues = bring_up(blue1, blue);
    const MemberRecord shared = blue1.join(gid("ff12:401b:8020::1"), blues).record();
    ASSERT_EQ(blue2.join(shared.mgid, blues).status, Status::ok);
    EXPECT_EQ(shared.mlid, blues.mlid);
    EXPECT_THAT(receivers(blue1, shared), ElementsAre("gpu005"));

    ASSERT_THAT(
        rig.site.reload(std::string{policy} + "  - {name: late, pkey: 0x30, full: [gpu003], ipoib: true}\n"),
        Succeeds());
    EXPECT_EQ(blue1.join_broadcast(PKey{0x30}).status, Status::ok);
}

TEST(Ipv6, FourThousandHostsInTwoTenantsFitInAFewLids) {
    constexpr unsigned host_count = 4'000;
    const sim::Topology tree = sim::fat_tree({.leaves = 20, .spines = 2, .hosts_per_leaf = host_count / 20});
    Rig rig{tree};
    std::vector<std::string> names;
    std::array<std::vector<std::string>, 2> guids;
    for (const sim::NodeSpec& node : tree.nodes) {
        if (node.is_switch()) continue;
        names.emplace_back(node.host_name());
        guids.at(names.size() % 2).push_back(to_string(node.ports[1].guid));
    }
    rig.site.write_policy(
        fmt::format("partitions:\n- {{name: a, pkey: 1, ipoib: true, full: [{}]}}\n- {{name: b, pkey: 2, "
                    "ipoib: true, full: [{}]}}\n",
                    fmt::join(guids[1], ","), fmt::join(guids[0], ",")));
    ASSERT_TRUE(rig.site.becomes(sm::Role::master));

    std::deque<Host> hosts;
    std::array<MemberRecord, 2> broadcasts;
    for (unsigned index = 0; index < host_count; ++index) {
        Host& host = hosts.emplace_back(rig, names[index]);
        const PKey key = PKey{index % 2 + 1}.as_full();
        if (index < 2) broadcasts.at(index) = host.join_broadcast(key).record();
        for (const std::string& group : {std::string{"1"}, fmt::format("1:ff00:{:x}", index)})
            host.send(host.join_request(gid(fmt::format("ff12:601b:{:x}::{}", key.value(), group)),
                                        broadcasts.at(index % 2)));
    }
    rig.loop.run_for(2s);

    std::array<std::set<Lid>, 2> mlids;
    for (unsigned tenant = 0; tenant < 2; ++tenant) {
        const std::vector<MemberRecord> groups = hosts[tenant].table<MemberRecord>();
        EXPECT_EQ(groups.size(), host_count / 2 + 2);
        for (const MemberRecord& group : groups) mlids.at(tenant).insert(group.mlid);
        EXPECT_EQ(mlids.at(tenant).size(), 3U);
        EXPECT_EQ(
            rig.network.multicast({names[tenant]}, groups.back().mlid, groups.back().pkey).copies.size(),
            host_count / 2 - 1);
    }
    for (const Lid mlid : mlids[0]) EXPECT_FALSE(mlids[1].contains(mlid));
    EXPECT_LT(rig.sent(Method::set, wire::AttributeId::multicast_forwarding_table), host_count / 2)
        << "the joins are batched";
}

}  // namespace
}  // namespace weft::test
