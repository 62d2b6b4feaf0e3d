// Seeded sequences of faults and repairs, and tables that another manager left.
#include "routing/bandwidth.hpp"
#include "routing/transition.hpp"
#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

using fabric::PortIndex;
using routing::route;
using routing::Routes;
using testing::IsEmpty;

// A whole fabric, of which any cables between switches can be out.
class Outages {
public:
    explicit Outages(const Cabling& whole) : whole_(whole) {
        const auto fabric = whole.build();
        for (const PortIndex port : fabric->ports().indices()) {
            const auto peer = (*fabric)[port].peer;
            if (peer && port < *peer && fabric->node_of(port).is_switch() &&
                fabric->node_of(*peer).is_switch())
                cables_.emplace_back(fabric->id_of(port), fabric->id_of(*peer));
        }
    }

    // Parts of the fabric may go with it.
    void lose_one(std::mt19937& random) { out_.push_back(cables_[random() % cables_.size()]); }
    void mend_one(std::mt19937& random) {
        out_.erase(out_.begin() + static_cast<std::ptrdiff_t>(random() % out_.size()));
    }
    void step(std::mt19937& random, std::size_t most_out) {
        if (out_.empty() || (out_.size() < most_out && random() % 2 == 0)) {
            lose_one(random);
        } else {
            mend_one(random);
        }
    }
    bool any() const { return !out_.empty(); }
    bool has_cables() const { return !cables_.empty(); }

    std::shared_ptr<const fabric::Fabric> build() const {
        Cabling cabling = whole_;
        for (const Cabling::Cable& cable : std::set(out_.begin(), out_.end())) cabling.unplug(cable);
        return cabling.build();
    }

private:
    Cabling whole_;
    std::vector<Cabling::Cable> cables_;
    std::vector<Cabling::Cable> out_;
};

double bandwidth_of(const Routes& routes) {
    return routing::permutation_bandwidth(*routes.fabric, *routes.tables);
}

// The share of all entries that differ. Both must have the same switches.
double share_changed(const Routes& before, const Routes& after) {
    const auto one = contents_of(before);
    const auto other = contents_of(after);
    std::size_t changed = 0;
    for (std::size_t index = 0; index < one.size(); ++index) {
        for (const Lid lid : IdRange<Lid>{0, other[index].size()})
            changed += fabric::exit_for(one[index], lid) != fabric::exit_for(other[index], lid) ? 1 : 0;
    }
    return static_cast<double>(changed) / static_cast<double>(other.size() * other.front().size());
}

// As a restarted manager finds them: the same contents, and nothing else.
Routes restarted(const Routes& routes) {
    return routing::adopt_routes(routes.fabric, *routes.tables);
}

std::vector<Cabling> usual_shapes() {
    return {three_level_fat_tree(8), two_level_fat_tree(12, 6), dragonfly(5, 4), torus(6, 6, 2)};
}

TEST(Faults, LeaveRandomFabricsSoundAfterEachStepAndAsTheyWereAtTheEnd) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        SCOPED_TRACE(fmt::format("seed {}", seed));
        std::mt19937 random{seed};
        const unsigned switches = 2 + seed % 24;
        Outages outages{random_cabling(random, switches, 2 * switches)};
        const Routes whole = route(outages.build(), nullptr);
        Routes routes = whole;
        for (unsigned step = 0; step < 20 || outages.any(); ++step) {
            outages.step(random, step < 20 ? 6 : 0);
            routes = route(outages.build(), &routes);
            ASSERT_TRUE(routing::check(*routes.fabric, *routes.tables).is_sound()) << "step " << step;
            ASSERT_EQ(*restarted(routes).tables, *routes.tables) << "step " << step;
        }
        EXPECT_GE(bandwidth_of(routes), 0.98 * bandwidth_of(whole));
    }
}

TEST(Faults, MoveFewRoutesEachAndCostNoBandwidthAfterAHundred) {
    unsigned seed = 0;
    for (const Cabling& shape : usual_shapes()) {
        SCOPED_TRACE(fmt::format("seed {}", ++seed));
        std::mt19937 random{seed};
        Outages outages{shape};
        const Routes whole = route(outages.build(), nullptr);
        Routes routes = whole;
        double changed = 0;
        unsigned steps = 0;
        for (; steps < 200 || outages.any(); ++steps) {
            outages.step(random, steps < 200 ? 3 : 0);
            const Routes next = route(outages.build(), &routes);
            ASSERT_THAT(next.problems, IsEmpty()) << "step " << steps;
            EXPECT_LT(share_changed(routes, next), 0.25) << "step " << steps;
            changed += share_changed(routes, next);
            routes = next;
        }
        EXPECT_LT(changed / steps, 0.05);
        EXPECT_EQ(contents_of(routes), contents_of(whole));
    }
}

TEST(Faults, CostLittleBandwidthEvenIfTheManagerRestartsDuringEach) {
    unsigned seed = 0;
    for (const Cabling& shape : usual_shapes()) {
        SCOPED_TRACE(fmt::format("seed {}", ++seed));
        std::mt19937 random{seed};
        Outages outages{shape};
        const Routes whole = route(outages.build(), nullptr);
        Routes routes = whole;
        for (unsigned fault = 0; fault < 30; ++fault) {
            outages.lose_one(random);
            const Routes during = restarted(route(outages.build(), &routes));
            outages.mend_one(random);
            routes = route(outages.build(), &during);
            ASSERT_THAT(routes.problems, IsEmpty());
        }
        EXPECT_GE(bandwidth_of(routes), 0.98 * bandwidth_of(whole));
    }
}

TEST(NewCables, DrawTheirShareOfRoutesAndMoveFewOthers) {
    for (const auto& [lower, upper] : {std::pair{"Leaf2.1", "Spine2.0"}, {"Spine3.1", "Core1.2"}}) {
        const Cabling whole = three_level_fat_tree(8);
        Cabling cut = whole;
        cut.unplug(lower, upper);
        const Routes without = route(cut.build(), nullptr);
        const Routes with = route(whole.build(), &without);
        EXPECT_GT(bandwidth_of(with), bandwidth_of(without)) << lower;
        EXPECT_LT(share_changed(without, with), 0.03) << lower;
    }
}

TEST(NewCables, OfANewSpineCarryTraffic) {
    Cabling cabling = two_level_fat_tree(8, 3);
    for (unsigned leaf = 0; leaf < 8; ++leaf) cabling.add_hosts(fmt::format("Leaf{}", leaf), 1);
    const Routes before = route(cabling.build(), nullptr);
    for (unsigned leaf = 0; leaf < 8; ++leaf) cabling.connect(fmt::format("Leaf{}", leaf), "Extra");
    EXPECT_GE(bandwidth_of(route(cabling.build(), &before)),
              0.95 * bandwidth_of(route(cabling.build(), nullptr)));
}

TEST(Adoption, KeepsSoundRoutesThatWeftWouldNotHaveChosenAndAddsWhatIsMissing) {
    const Routes own = route(two_level_fat_tree(4, 3).build(), nullptr);
    const fabric::Fabric& fabric = *own.fabric;
    // Every host by way of the last spine, and no route to a switch.
    fabric::ForwardingTables found = *own.tables;
    for (const fabric::NodeIndex node : fabric.switches()) {
        fabric::ForwardingTable table = *found[node];
        for (const PortIndex port : fabric.end_ports()) {
            PortNumber& exit = table[fabric[port].lid.value()];
            const bool goes_up =
                fabric[node].name().starts_with("Leaf") && !path_of(own, node, fabric[port].lid).empty();
            if (goes_up)
                exit = fabric[*fabric[*fabric.find_port(node_named(fabric, "Spine2"),
                                                        PortNumber{fabric[node].name().back() - '0' + 1})]
                                   .peer]
                           .number;
            if (fabric.node_of(port).is_switch()) exit = wire::no_route;
        }
        found[node] = std::make_shared<const fabric::ForwardingTable>(std::move(table));
    }
    const Routes adopted = routing::adopt_routes(own.fabric, found);
    EXPECT_THAT(adopted.problems, IsEmpty());
    for (const fabric::NodeIndex node : fabric.switches()) {
        for (const PortIndex host : host_ports(fabric))
            EXPECT_EQ(fabric::exit_for(*(*adopted.tables)[node], fabric[host].lid),
                      fabric::exit_for(*found[node], fabric[host].lid));
    }
}

TEST(Adoption, KeepsTheRoutesOfAHostThatIsOff) {
    Cabling cabling = three_level_fat_tree(4);
    const Routes before = route(cabling.build(), nullptr);
    const auto whole = cabling.build();
    cabling.unplug("Leaf3.1", "host15");
    const Routes off = route(cabling.build(), &before);
    const Routes adopted = restarted(off);
    EXPECT_EQ(*adopted.tables, *off.tables);
    EXPECT_EQ(contents_of(route(whole, &adopted)), contents_of(before));
}

TEST(Adoption, IsNotMisledByOneSwitchWithAnOddTop) {
    const Routes own = route(two_level_fat_tree(4, 2).build(), nullptr);
    fabric::ForwardingTables found = *own.tables;
    const fabric::NodeIndex odd = own.fabric->switches().front();
    fabric::ForwardingTable table = *found[odd];
    table.resize(40'000, wire::no_route);
    found[odd] = std::make_shared<const fabric::ForwardingTable>(std::move(table));
    EXPECT_EQ(contents_of(routing::adopt_routes(own.fabric, found)), contents_of(own));
}

TEST(Adoption, MakesSoundTablesOfAnyBytes) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random{seed};
        const auto fabric = random_cabling(random, 1 + seed % 12, seed % 20).build();
        fabric::ForwardingTables found(fabric->nodes().size());
        for (const fabric::NodeIndex node : fabric->switches()) {
            fabric::ForwardingTable table(random() % 100);
            for (PortNumber& exit : table) exit = PortNumber{random() % 4 == 0 ? random() : random() % 6};
            found[node] = std::make_shared<const fabric::ForwardingTable>(std::move(table));
        }
        EXPECT_THAT(routing::adopt_routes(fabric, found).problems, IsEmpty()) << "seed " << seed;
    }
}

TEST(Transition, SinglesOutTheLidsThatAMixtureOfTablesCouldSendInACircle) {
    Cabling cabling = ring(5, 1);
    const Routes before = route(cabling.build(), nullptr);
    const fabric::Fabric& fabric = *before.fabric;
    EXPECT_THAT(routing::find_order_sensitive_lids(fabric, *before.tables, *before.tables),
                testing::Each(false));

    // S1 now reaches S0 by way of S2, which used to go by way of S1.
    ASSERT_EQ(path_of(before, node_named(fabric, "S2"), lid_named(fabric, "S0")).back().node,
              fabric[node_named(fabric, "S1")].guid);
    cabling.unplug("S0", "S1");
    const Routes after = route(cabling.build(), &before);
    EXPECT_TRUE(routing::find_order_sensitive_lids(*after.fabric, *before.tables,
                                                   *after.tables)[lid_named(fabric, "S0").value()]);
}

}  // namespace
}  // namespace weft::test
