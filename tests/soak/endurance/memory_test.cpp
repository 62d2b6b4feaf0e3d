#include <gmock/gmock.h>
#include <malloc.h>
#include <sqlite3.h>

#include "sim/audit.hpp"
#include "soak/rig/machine.hpp"
#include "soak/rig/uneven_loop.hpp"
#include "support/matchers.hpp"

namespace weft::soak {
namespace {

std::size_t allocated_bytes() {
    const struct mallinfo2 heap = ::mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

class Memory : public testing::Test {
protected:
    void SetUp() override {
        master.set("sm.priority=1");
        for (Machine* machine : {&master, &standby}) {
            machine->set("counters.interval=1s");
            machine->set("sm.flap_half_life=1s");
            machine->write_secret();
            machine->write_policy("partitions: [{name: red, pkey: 0x10, full: [gpu002], ipoib: true}]");
            ASSERT_THAT(machine->start(), test::Succeeds());
        }
        loop.run_for(10s);
    }

    // Each has a sweep of the counters, and at least one pass with a change.
    void run_sweeps(unsigned count) {
        for (unsigned sweep = 0; sweep < count; ++sweep) {
            switch (sweep % 5) {
                case 0: network.unplug({"leaf02", 3}); break;
                case 1: network.plug({"leaf02", 3}); break;
                case 2: network.reboot("gpu003"); break;
                case 3:
                    master.run(change(
                        policy::AddMembers{"red", {network.guid({"gpu003"})}, config::Membership::limited}));
                    break;
                default: master.run(change(policy::RemoveMembers{"red", {network.guid({"gpu003"})}}));
            }
            loop.run_for(1s);
        }
    }

    Task<> change(policy::Change change) {
        const policy::Requester who{"alice"};
        const Result<policy::Outcome> outcome = co_await master.manager().change_policy(change, who);
        EXPECT_THAT(outcome, test::Succeeds());
    }

    UnevenLoop loop{1};
    Disks disks;
    sim::Network network{loop, sim::fat_tree()};
    Machine master{loop, network, disks, "gpu001"};
    Machine standby{loop, network, disks, "gpu004"};
};

TEST_F(Memory, IsFlatOverTenThousandSweeps) {
    // What is bounded must be full first. SQLite's caches would take far longer to reach their own limits.
    sqlite3_soft_heap_limit64(200'000);
    run_sweeps(7'000);
    ASSERT_EQ(master.manager().events().latest().size(), Events::most_kept);
    // A standby has few events, so its ring is filled with copies of one that it would have.
    auto& events = const_cast<Events&>(standby.manager().events());
    const Event usual = events.latest().back();
    while (events.latest().size() < Events::most_kept) events.record_quietly(usual);
    const std::uint64_t passes = master.manager().status().subnet.sweeps;
    const std::size_t before = allocated_bytes();
    run_sweeps(10'000);
    const std::size_t after = allocated_bytes();

    // The smallest allocation has 32 bytes, so this is less than one in every fifth sweep.
    EXPECT_LT(after, before + 48'000) << "it began with " << before;
    RecordProperty("bytes_before", std::to_string(before));
    RecordProperty("bytes_after", std::to_string(after));
    EXPECT_GE(master.manager().status().subnet.sweeps, passes + 10'000);
    EXPECT_TRUE(standby.has_role(sm::Role::standby));
    EXPECT_THAT(sim::audit(network), testing::IsEmpty());
}

}  // namespace
}  // namespace weft::soak
