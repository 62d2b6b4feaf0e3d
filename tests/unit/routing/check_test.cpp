#include "routing/check.hpp"

#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

//   x - A --- B - y     Every route starts out direct. A also has a cable to itself.
//        \   /
//          C - z
class Check : public testing::Test {
protected:
    Check() : tables_(fabric_->nodes().size()) {
        for (const auto& [home, host] : {std::pair{"A", "x"}, {"B", "y"}, {"C", "z"}}) {
            for (const std::string_view at : {"A", "B", "C"}) {
                set_exit(at, lid(home), at == home ? PortNumber{0} : port_towards(at, home));
                send(at, lid(host), at == home ? host : home);
            }
        }
    }

    Lid lid(std::string_view name) const { return lid_named(*fabric_, name); }

    PortNumber port_towards(std::string_view at, std::string_view next) const {
        for (const fabric::PortIndex index : fabric_->ports_of(node_named(*fabric_, at))) {
            const fabric::Port& port = (*fabric_)[index];
            if (port.peer && fabric_->node_of(*port.peer).name() == next) return port.number;
        }
        return wire::no_route;
    }

    void set_exit(std::string_view at, Lid to, PortNumber exit) {
        auto& table = tables_[node_named(*fabric_, at)];
        fabric::ForwardingTable changed = table ? *table : fabric::ForwardingTable(16, wire::no_route);
        changed[to.value()] = exit;
        table = std::make_shared<const fabric::ForwardingTable>(changed);
    }

    void send(std::string_view at, Lid to, std::string_view next) {
        set_exit(at, to, port_towards(at, next));
    }

    routing::Verdict verdict() const { return routing::check(*fabric_, tables_); }

    std::vector<std::string> credit_loop() const {
        std::vector<std::string> names;
        std::ranges::transform(verdict().credit_loop, std::back_inserter(names),
                               [&](fabric::PortIndex port) { return fabric_->node_of(port).name(); });
        return names;
    }

    std::shared_ptr<const fabric::Fabric> fabric_ = Cabling{"A-B B-C C-A A-x B-y C-z A-A"}.build();
    fabric::ForwardingTables tables_;
};

TEST_F(Check, PassesDirectRoutes) {
    EXPECT_TRUE(verdict().is_sound());
    EXPECT_THAT(routing::problems_of(verdict(), *fabric_), IsEmpty());
}

TEST_F(Check, NamesAMissingEntry) {
    set_exit("B", lid("z"), wire::no_route);
    EXPECT_THAT(routing::problems_of(verdict(), *fabric_),
                ElementsAre(IsProblem("missing_routes", "1 route, such as from B to z (LID 6)")));
}

TEST_F(Check, CountsEverySwitchBehindAFault) {
    set_exit("C", lid("z"), wire::no_route);
    EXPECT_EQ(verdict().missing_routes, 3);
}

TEST_F(Check, FindsAnExitThatTheSwitchLacks) {
    set_exit("B", lid("z"), PortNumber{4});
    EXPECT_EQ(verdict().missing_routes, 1);
}

TEST_F(Check, FindsDeliveryToTheWrongPort) {
    send("B", lid("z"), "y");
    set_exit("A", lid("z"), PortNumber{0});
    send("C", lid("C"), "z");
    EXPECT_EQ(verdict().missing_routes, 1 + 1 + 3);
}

TEST_F(Check, FindsASwitchWithoutATable) {
    tables_[node_named(*fabric_, "B")] = nullptr;
    EXPECT_EQ(verdict().missing_routes, 6 + 2 + 2);
}

TEST_F(Check, FindsPacketsThatCircle) {
    send("A", lid("z"), "B");
    send("B", lid("z"), "A");
    EXPECT_EQ(verdict().missing_routes, 2);
    EXPECT_THAT(credit_loop(), UnorderedElementsAre("A", "B"));
}

TEST_F(Check, FindsPacketsThatCircleOnALoopbackCable) {
    send("A", lid("z"), "A");
    EXPECT_EQ(verdict().missing_routes, 1);
    EXPECT_THAT(credit_loop(), ElementsAre("A"));
}

TEST_F(Check, FindsACreditLoopOnlyOnceItCloses) {
    send("A", lid("z"), "B");
    send("B", lid("x"), "C");
    EXPECT_TRUE(verdict().is_sound());

    send("C", lid("y"), "A");
    EXPECT_THAT(credit_loop(), ElementsAre("A", "B", "C"));
    EXPECT_THAT(routing::problems_of(verdict(), *fabric_), ElementsAre(IsProblem("credit_loop", "A:1")));
}

TEST_F(Check, CountsRoutesToSwitchesAndToUnusedLidsInACreditLoop) {
    constexpr Lid unused{15};
    send("A", lid("C"), "B");
    send("B", lid("A"), "C");
    send("C", unused, "A");
    send("A", unused, "B");
    EXPECT_EQ(verdict().missing_routes, 0);
    EXPECT_THAT(credit_loop(), ElementsAre("A", "B", "C"));
}

TEST_F(Check, ForgetsTheWaitsOfRoutesThatAreGone) {
    send("A", lid("z"), "B");
    send("B", lid("x"), "C");
    const fabric::ForwardingTables before = tables_;
    const routing::Verdict earlier = verdict();
    send("A", lid("z"), "C");
    send("C", lid("y"), "A");
    EXPECT_TRUE(routing::check_change({*fabric_, before, earlier}, *fabric_, tables_).is_sound());
}

TEST(CheckOfAChange, AgreesWithAWholeCheckWhateverIsSpoilt) {
    unsigned loops = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        std::mt19937 random{seed};
        Cabling cabling = torus(3, 3, 1);
        const routing::Routes sound = routing::route(cabling.build(), nullptr);
        if (seed % 3 == 0) cabling.unplug_at_random(random);
        const std::shared_ptr<const fabric::Fabric> fabric = cabling.build();
        fabric::ForwardingTables tables = *sound.tables;
        for (unsigned spoilt = 0; spoilt < seed % 4; ++spoilt) {
            auto& table = tables[fabric->switches()[random() % fabric->switches().size()]];
            fabric::ForwardingTable changed = *table;
            changed[random() % changed.size()] = PortNumber{random() % 7};
            table = std::make_shared<const fabric::ForwardingTable>(changed);
        }
        const routing::Verdict whole = routing::check(*fabric, tables);
        const routing::Verdict quick =
            routing::check_change({*sound.fabric, *sound.tables, sound.verdict}, *fabric, tables);
        EXPECT_EQ(quick.missing_routes, whole.missing_routes) << "seed " << seed;
        EXPECT_EQ(quick.credit_loop, whole.credit_loop) << "seed " << seed;
        if (!whole.credit_loop.empty()) ++loops;
    }
    EXPECT_GT(loops, 10);
}

}  // namespace
}  // namespace weft::test
