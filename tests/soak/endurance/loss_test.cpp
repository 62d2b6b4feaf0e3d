#include <gmock/gmock.h>

#include "sim/audit.hpp"
#include "soak/rig/machine.hpp"
#include "soak/rig/uneven_loop.hpp"
#include "support/matchers.hpp"

namespace weft::soak {
namespace {

using testing::IsEmpty;

// 648 hosts on 36 leaves, and 18 spines. The parameter is the seed.
class Loss : public testing::TestWithParam<std::uint64_t> {
protected:
    static constexpr std::size_t nodes = 648 + 36 + 18;

    // Looks at every snapshot that is published meanwhile.
    void run_for(Duration span) {
        loop.run_until([this] { return drops_a_node(); }, span);
        ASSERT_FALSE(drops_a_node()) << "a snapshot has " << seen->fabric->nodes().size() << " nodes";
    }

    bool drops_a_node() {
        seen = machine.manager().snapshot();
        const bool is_first = !seen->fabric->manager_port() && machine.manager().status().subnet.sweeps == 0;
        return !is_first && seen->fabric->nodes().size() != nodes;
    }

    void change_something(unsigned round) {
        const auto number = [&](std::size_t first, std::size_t count) {
            return static_cast<unsigned>(first + random.below(count));
        };
        const sim::PortName uplink{fmt::format("leaf{:02}", number(1, 36)), number(19, 18)};
        network.unplug(uplink);
        run_for(20s);
        network.plug(uplink);
        const config::Member member{network.guid({fmt::format("gpu{:03}", number(1, 648))})};
        machine.run(add_to_tenant(member));
        if (round % 3 == 0)
            network.rename(fmt::format("gpu{:03}", number(2, 647)), fmt::format("new{}", round));
        run_for(40s);
    }

    Task<> add_to_tenant(config::Member member) {
        policy::AddMembers change{"red"};
        change.members.push_back(std::move(member.ports));
        change.membership = member.membership;
        const policy::Change command = change;
        const policy::Requester who{"alice"};
        const Result<policy::Outcome> outcome = co_await machine.manager().change_policy(command, who);
        EXPECT_THAT(outcome, test::Succeeds());
    }

    void expect_all_active_and_none_dropped() {
        machine.write_policy("partitions: [{name: red, pkey: 0x10, full: ['gpu[001-324]']}]");
        ASSERT_THAT(machine.start(), test::Succeeds());
        run_for(7min);
        EXPECT_THAT(sim::audit(network), IsEmpty());
        for (unsigned round = 0; round < 10 && !HasFailure(); ++round) change_something(round);
        run_for(1min);
        EXPECT_THAT(sim::audit(network), IsEmpty());
        EXPECT_THAT(machine.manager().status().subnet.problems, IsEmpty());
    }

    sim::Random random{GetParam()};
    UnevenLoop loop{GetParam()};
    Disks disks;
    sim::Network network{loop, sim::fat_tree({.leaves = 36, .spines = 18, .hosts_per_leaf = 18}), GetParam()};
    Machine machine{loop, network, disks, "gpu001"};
    std::shared_ptr<const fabric::Snapshot> seen;
};

TEST_P(Loss, OfOneMadInTwentyLeavesNoPortDownAndDropsNoNode) {
    machine.set("counters.interval=2m");
    network.set_loss({.requests = 0.05, .responses = 0.05, .traps = 0.05});
    expect_all_active_and_none_dropped();
}

// That is more than a quarter of the SMPs for the farthest hosts.
TEST_P(Loss, AtEveryHopLeavesNoPortDownAndDropsNoNode) {
    machine.set("counters.enabled=false");
    for (const sim::Node& node : network.hardware().nodes()) {
        for (unsigned port = 1; node.is_switch() && port <= node.port_count(); ++port)
            network.set_loss({node.description, port}, {.share = 0.025});
    }
    expect_all_active_and_none_dropped();
}

INSTANTIATE_TEST_SUITE_P(Seeds, Loss, testing::Values(1, 2, 3), testing::PrintToStringParamName());

}  // namespace
}  // namespace weft::soak
