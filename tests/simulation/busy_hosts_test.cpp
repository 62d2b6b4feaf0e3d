// What real hosts ask of the subnet administrator, at the sizes at which they ask it.
#include "sa/administrator.hpp"
#include "simulation/managers.hpp"

namespace weft::test {
namespace {

using wire::MemberRecord;

constexpr std::uint8_t send_only_full_member = 8;

Gid solicited_node(PKey key, unsigned address) {
    return {0xff12'601b'0000'0000 | std::uint64_t{key.as_full().value()} << 16, 0x1'ff00'0000ULL + address};
}

class BusyHosts : public ThreeSites {
protected:
    static constexpr unsigned partitions = 100;

    static sim::Topology with_large_tables() {
        sim::Topology topology = three_leaves();
        for (sim::NodeSpec& node : topology.nodes) node.model.enforcement_capacity = 128;
        return topology;
    }

    BusyHosts() : ThreeSites(with_large_tables()) {
        std::string many{policy};
        for (unsigned number = 0; number < partitions; ++number)
            many += fmt::format("  - {{name: p{0}, pkey: {1:#x}, full: [gpu004], ipoib: true}}\n", number,
                                0x100 + number);
        for (const Site* site : {&first, &second, &third}) site->write_policy(many);
        share_secret();
    }

    static unsigned refusals_resolving(Host& host, unsigned first_peer, unsigned peers) {
        const MemberRecord broadcast = host.join_broadcast(red).record();
        unsigned refusals = 0;
        for (unsigned peer = first_peer; peer < first_peer + peers; ++peer)
            refusals +=
                host.join(solicited_node(red, peer), broadcast, send_only_full_member).status != Status::ok
                    ? 1
                    : 0;
        return refusals;
    }

    // The broadcast group, all IPv4 and all IPv6 nodes, and its own solicited-node group.
    static unsigned refusals_in_every_partition(Host& host) {
        unsigned refusals = 0;
        for (unsigned number = 0; number < partitions; ++number) {
            const PKey key{0x8100 + number};
            const MemberRecord broadcast = host.join_broadcast(key).record();
            const Gid own = solicited_node(key, 4);
            for (const Gid group : {Gid{broadcast.mgid.high, 1}, Gid{own.high, 1}, own})
                refusals += host.join(group, broadcast).status != Status::ok ? 1 : 0;
        }
        return refusals;
    }

    std::size_t memberships(const Site& site, const Host& host) const {
        return site.manager().administrator()->registry().groups.memberships_of(host.gid().guid()).size();
    }

    void fail_over(Site& from, Site& to) {
        from.crash();
        ASSERT_TRUE(to.becomes(Role::master));
        rig.settle();
    }

    Host resolver{rig, "gpu002"};
    Host gateway{rig, "gpu004"};
};

TEST_F(BusyHosts, FourThousandPeersAndAHundredPartitionsAreNeverRefusedOverThreeFailovers) {
    start_three();
    const std::array order{&first, &second, &third, &first};
    for (unsigned term = 0; term < order.size(); ++term) {
        EXPECT_EQ(refusals_resolving(resolver, term * 4'000, 4'000), 0U) << term;
        EXPECT_EQ(refusals_in_every_partition(gateway), 0U) << term;
        EXPECT_THAT(order.at(term)->problems(), Not(Contains(IsProblem("sa_quota_reached", ""))));
        if (term + 1 == order.size()) break;
        if (term == 2) {
            ASSERT_TRUE(first.becomes(Role::standby));
        }
        rig.settle();
        fail_over(*order.at(term), *order.at(term + 1));
    }
}

TEST_F(BusyHosts, WhatIsNotRenewedAfterClientReregisterExpires) {
    start_two();
    refusals_resolving(resolver, 0, 10);
    rig.settle();
    fail_over(first, second);
    refusals_resolving(resolver, 0, 3);
    EXPECT_EQ(memberships(second, resolver), 1U + 10);
    rig.loop.run_for(6min);
    EXPECT_EQ(memberships(second, resolver), 1U + 3);
}

TEST_F(BusyHosts, ARefusalForQuotaShowsInStatusAndSparesTheBroadcastGroup) {
    first.set("sa.groups_per_port=1");
    rig.bring_up();
    const MemberRecord broadcast = resolver.join_broadcast(red).record();
    EXPECT_EQ(resolver.join({broadcast.mgid.high, 1}, broadcast).status, Status::ok);
    EXPECT_EQ(resolver.join({broadcast.mgid.high, 2}, broadcast).status, Status::no_resources);
    EXPECT_THAT(first.problems(), Contains(IsProblem("sa_quota_reached", "gpu002")));
    EXPECT_EQ(resolver.leave(broadcast.mgid), Status::ok);
    EXPECT_EQ(resolver.join_broadcast(red).status, Status::ok);
}

TEST(BusyHost, APathOrAJoinNeverWaitsBehindItsOwnTable) {
    Rig rig{sim::fat_tree({.leaves = 20, .spines = 2, .hosts_per_leaf = 24})};
    rig.bring_up();
    Host host{rig, "gpu002"};
    const Host peer{rig, "gpu100"};
    EXPECT_GT(host.table<wire::PathRecord>().size(), 480U * 480);
    const TimePoint asked = rig.loop.now();
    EXPECT_EQ(host.ipoib_path(peer.gid(), default_partition.as_full()).status, Status::ok);
    EXPECT_EQ(host.join_broadcast(default_partition).status, Status::ok);
    EXPECT_LT(rig.loop.now() - asked, 50ms) << "in virtual time";
}

}  // namespace
}  // namespace weft::test
