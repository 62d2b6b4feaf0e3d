// What packets would meet while the manager moves routes, looked at after every single Set.
#include <random>
#include <set>

#include "simulation/rig.hpp"

namespace weft::test {
namespace {

struct Trouble {
    unsigned circling = 0;  // pairs of a switch and a LID
    unsigned dropped = 0;
};

void follow_route(const sim::Hardware& hardware, const sim::Node& start, Lid lid, Trouble& trouble) {
    const sim::Node* at = &start;
    for (std::size_t hops = 0; hops <= hardware.nodes().size(); ++hops) {
        if (!at->is_switch() || at->exit_for(lid) == PortNumber{0}) return;
        const PortNumber exit = at->exit_for(lid);
        const sim::Port* port = at->has_port(exit.value()) ? &hardware[at->port(exit)] : nullptr;
        if (port == nullptr || !port->peer || !port->is_active()) {
            ++trouble.dropped;
            return;
        }
        at = &hardware.node_of(*port->peer);
    }
    ++trouble.circling;
}

Trouble follow_every_route(const sim::Hardware& hardware) {
    Trouble trouble;
    for (const sim::Node& start : hardware.nodes()) {
        for (const Lid lid : IdRange<Lid>{1, start.switch_info.linear_fdb_top.value() + 1U})
            follow_route(hardware, start, lid, trouble);
    }
    return trouble;
}

std::vector<sim::PortName> cables_between_switches(const sim::Topology& topology) {
    std::vector<sim::PortName> ends;
    for (const sim::Cable& cable : topology.cables) {
        if (topology.nodes[cable.one.node].is_switch() && topology.nodes[cable.other.node].is_switch())
            ends.push_back({topology.nodes[cable.one.node].description, cable.one.port.value()});
    }
    return ends;
}

TEST(Rerouting, NeverSendsAPacketInACircleAndAReturningCableLosesNone) {
    unsigned seed = 0;
    for (const sim::Topology& topology : {sim::ring(7), sim::torus(4, 3), sim::three_level_fat_tree(4)}) {
        SCOPED_TRACE(fmt::format("seed {}", ++seed));
        std::mt19937 random{seed};
        Rig rig{topology, {}, seed};
        rig.bring_up();
        Trouble worst;
        rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) {
            const Trouble now = follow_every_route(rig.network.hardware());
            worst = {std::max(worst.circling, now.circling), std::max(worst.dropped, now.dropped)};
        });
        std::vector<sim::PortName> cables = cables_between_switches(topology);
        std::ranges::shuffle(cables, random);
        for (const sim::PortName& cable : std::span{cables}.first(6)) {
            rig.network.unplug(cable);
            rig.settle();
            EXPECT_EQ(worst.circling, 0U) << cable.node;
            worst = {};
            rig.network.plug(cable);
            rig.settle();
            EXPECT_EQ(worst.circling, 0U) << cable.node;
            EXPECT_EQ(worst.dropped, 0U) << cable.node;
            EXPECT_THAT(rig.defects(), IsEmpty());
        }
    }
}

TEST(Rerouting, CablesThatSwapPlacesBetweenTwoPassesCarryNoPacketInACircle) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        std::mt19937 random{seed};
        const sim::Topology topology = sim::torus(4, 3);
        Rig rig{topology, {}, seed};
        rig.bring_up();
        unsigned circling = 0;
        rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) {
            circling += follow_every_route(rig.network.hardware()).circling;
        });
        std::vector<sim::PortName> cables = cables_between_switches(topology);
        std::ranges::shuffle(cables, random);
        const std::array far_ends{rig.facing(cables[0]), rig.facing(cables[1])};
        for (const std::size_t cable : {0, 1}) rig.network.unplug(cables[cable]);
        for (const std::size_t cable : {0, 1}) rig.network.connect(cables[cable], far_ends[1 - cable]);
        rig.settle();
        EXPECT_EQ(circling, 0U) << "seed " << seed;
        EXPECT_THAT(rig.defects(), IsEmpty()) << "seed " << seed;
    }
}

TEST(Rerouting, RoutesKeepOffACableThatDoesNotBecomeActive) {
    Rig rig{sim::fat_tree({.leaves = 4, .spines = 3, .hosts_per_leaf = 2})};
    rig.bring_up();
    const sim::PortName cable{"leaf02", 3};
    const std::vector<PortNumber> whole = rig.network.forwarding_table("leaf02");
    rig.network.unplug(cable);
    rig.settle();

    unsigned dropped = 0;
    rig.network.after_each_set([&](const sim::AppliedSet& /*set*/) {
        dropped += follow_every_route(rig.network.hardware()).dropped;
    });
    rig.network.keep_from_activation(cable, true);
    rig.network.plug(cable);
    rig.settle();
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("link_not_active", "leaf02:3")));

    rig.network.keep_from_activation(cable, false);
    rig.loop.run_for(30s);
    EXPECT_EQ(dropped, 0U);
    EXPECT_EQ(rig.network.forwarding_table("leaf02"), whole);
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

TEST(Rerouting, ACableThatIsStuckOverARestartGetsItsShareInTheEnd) {
    Rig rig{sim::fat_tree({.leaves = 4, .spines = 3, .hosts_per_leaf = 3})};
    const sim::PortName cable{"leaf02", 4};
    rig.network.keep_from_activation(cable, true);
    rig.bring_up();
    rig.site.crash();
    rig.bring_up();
    EXPECT_THAT(rig.network.forwarding_table("leaf02"), Not(Contains(PortNumber{4})));
    rig.network.keep_from_activation(cable, false);
    rig.loop.run_for(30s);
    EXPECT_THAT(rig.network.forwarding_table("leaf02"), Contains(PortNumber{4}));
}

TEST(Rerouting, ARestartAfterFaultsWritesNoRoute) {
    const sim::Topology topology = sim::three_level_fat_tree(6);
    Rig rig{topology};
    rig.bring_up();
    const std::vector<sim::PortName> cables = cables_between_switches(topology);
    for (const sim::PortName& end : {cables[0], cables[40], sim::PortName{"gpu054"}}) {
        rig.network.unplug(end);
        rig.settle();
    }
    rig.site.crash();
    rig.network.reset_mad_counts();
    rig.bring_up();
    EXPECT_EQ(rig.sent(wire::Method::set, wire::AttributeId::linear_forwarding_table), 0U);
    EXPECT_EQ(rig.sent(wire::Method::set, wire::AttributeId::pkey_table), 0U);

    rig.network.plug({"gpu054"});
    rig.settle();
    EXPECT_EQ(rig.sent(wire::Method::set, wire::AttributeId::linear_forwarding_table), 1U);
    EXPECT_THAT(rig.defects(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
