#include "simulation/rig.hpp"
#include "wire/notice.hpp"

namespace weft::test {
namespace {

class TrapStorm : public ::testing::Test {
protected:
    void SetUp() override { rig.bring_up(); }

    // As a faulty agent would: 200 a second.
    void storm(const std::string& node, wire::TrapNumber number, Duration length, Lid issuer = {}) {
        if (issuer == Lid{}) issuer = rig.network.lid({node});
        mad::Packet trap{.peer = {.lid = rig.network.lid({"gpu001"})}};
        trap.mad.set_header({.mad_class = wire::MadClass::subnet,
                             .method = wire::Method::trap,
                             .attribute = wire::Notice::id});
        trap.mad.set_payload(wire::Notice{.number = number, .issuer = issuer, .lid = issuer});
        const std::unique_ptr<mad::Transport> agent = rig.network.attach(node);
        for (const TimePoint end = rig.loop.now() + length; rig.loop.now() < end; rig.loop.run_for(5ms))
            ASSERT_THAT(agent->send(trap, {}), Succeeds());
    }
    std::uint64_t passes() const { return rig.site.manager().status().subnet.sweeps; }
    std::ptrdiff_t events(const std::string& kind) const {
        return std::ranges::count(rig.site.manager().events().latest(), kind, &Event::kind);
    }

    Rig rig;
};

TEST_F(TrapStorm, CostsItsFirstBurstAndIsOneWarningThatEnds) {
    storm("leaf02", wire::TrapNumber::link_state_changed, 5s);
    const std::uint64_t passes_before = passes();
    rig.network.reset_mad_counts();
    storm("leaf02", wire::TrapNumber::link_state_changed, 1min);
    EXPECT_EQ(passes(), passes_before);
    EXPECT_EQ(rig.sent(wire::Method::trap_repress, wire::Notice::id), 200 * 60);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("trap_storm", "leaf02")));
    EXPECT_EQ(events("trap_storm"), 1);

    rig.loop.run_for(6min);
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    rig.network.unplug({"gpu003"});
    rig.loop.run_for(50ms);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 3) << "its traps count again";
}

TEST_F(TrapStorm, MutesNobodyElse) {
    storm("gpu003", wire::TrapNumber::local_change, 32s);
    rig.network.unplug({"gpu004"});
    storm("gpu003", wire::TrapNumber::local_change, 50ms);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 3);
}

TEST_F(TrapStorm, ALinkThatAMutedSwitchLosesIsFoundByTheNextPoll) {
    storm("leaf02", wire::TrapNumber::link_state_changed, 10s);
    rig.network.unplug({"gpu004"});
    storm("leaf02", wire::TrapNumber::link_state_changed, 5100ms);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 3);
}

TEST_F(TrapStorm, AChangeOfAMutedHostIsReadAllTheSame) {
    storm("gpu003", wire::TrapNumber::local_change, 10s);
    rig.network.rename("gpu003", "renamed");
    storm("gpu003", wire::TrapNumber::link_state_changed, 36s);
    const auto fabric = rig.site.fabric();
    EXPECT_EQ(fabric->node_of(*fabric->find_end_port(rig.network.guid({"gpu003"}))).description, "renamed");
}

TEST_F(TrapStorm, AHostCannotSpeakForASwitch) {
    const std::uint64_t passes_before = passes();
    storm("gpu003", wire::TrapNumber::link_state_changed, 10s, rig.network.lid({"leaf02"}));
    EXPECT_EQ(passes(), passes_before);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("trap_storm", "gpu003")));
}

}  // namespace
}  // namespace weft::test
