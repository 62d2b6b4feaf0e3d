#include "bench.hpp"
#include "sim/audit.hpp"

namespace weft::sim {
namespace {

using Copies = std::map<std::string, unsigned>;

constexpr PKey full_default = default_partition.as_full();

void set_first_group(Bench& bench, const Exits& exits, std::uint16_t mask) {
    ASSERT_EQ(bench.set(exits, 0, wire::MftBlock{{mask}}), wire::Status::ok);
}

TEST(Multicast, GoesToThePortsOfTheMaskButNeverBack) {
    Bench bench{two_hosts()};
    bench.bring_up();
    set_first_group(bench, {1}, 0b1111);
    EXPECT_EQ(bench.network.multicast({"a"}, first_multicast_lid, full_default).copies,
              (Copies{{"b", 1}, {"s", 1}}));
    EXPECT_EQ(bench.network.multicast({"s"}, first_multicast_lid, full_default).copies,
              (Copies{{"a", 1}, {"b", 1}}));
    EXPECT_EQ(bench.network.multicast({"a"}, Lid{0xc001}, full_default).copies, Copies{});
}

TEST(Multicast, StopsAtTheTopOfTheTable) {
    Bench bench{two_hosts({.has_multicast_fdb_top = true})};
    bench.bring_up();
    set_first_group(bench, {1}, 0b110);
    auto info = bench.get<wire::SwitchInfo>({1});
    for (const Lid top : {last_unicast_lid, first_multicast_lid}) {
        info.multicast_fdb_top = top;
        bench.set({1}, 0, info);
        EXPECT_EQ(bench.network.multicast({"a"}, first_multicast_lid, full_default).copies.size(),
                  top == first_multicast_lid ? 1 : 0);
    }
}

TEST(Multicast, NeedsTheKeyAtTheReceiverAndAtEachPortThatEnforces) {
    Bench bench{two_hosts()};
    bench.bring_up();
    set_first_group(bench, {1}, 0b110);
    const auto copies = [&] {
        return bench.network.multicast({"a"}, first_multicast_lid, PKey{0x8010}).copies;
    };
    EXPECT_EQ(copies(), Copies{});
    bench.set_keys({1, 2}, 0, {0x0010});
    EXPECT_EQ(copies(), (Copies{{"b", 1}}));
    bench.change_port({1}, 2, [](wire::PortInfo& info) { info.enforce_outbound = true; });
    EXPECT_EQ(copies(), Copies{});
}

TEST(Multicast, RoundARingIsALoopAndACreditLoop) {
    Bench bench{ring(3)};
    bench.bring_up();
    EXPECT_THAT(audit(bench.network), ::testing::IsEmpty());
    for (const Exits& exits : {Exits{1}, Exits{1, 2}, Exits{1, 3}}) set_first_group(bench, exits, 0b1110);
    EXPECT_TRUE(bench.network.multicast({"gpu001"}, first_multicast_lid, full_default).loops);
    EXPECT_THAT(audit(bench.network), ::testing::ElementsAre(::testing::HasSubstr("credit loop")));
}

}  // namespace
}  // namespace weft::sim
