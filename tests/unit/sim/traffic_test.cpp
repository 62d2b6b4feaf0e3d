#include "bench.hpp"
#include "sim/audit.hpp"
#include "sim/demo.hpp"

namespace weft::sim {
namespace {

using Counter = wire::PortCounter;

constexpr std::uint64_t words_a_second = 250'000'000;

struct Counting : Bench {
    explicit Counting(const Model& model = {}) : Bench(two_hosts(model)) { bring_up(); }

    FlowId send_a_gigabyte_a_second(PKey partition = default_partition) {
        return network.traffic().add_flow({{"a"}, {"b"}, BitRate::gigabits(8), partition});
    }

    template <class Attribute>
    wire::Mad exchange(const std::string& node, wire::Method method, const Attribute& attribute) {
        mad::Packet request = by_lid(network.lid({node}), wire::MadClass::performance, method, Attribute::id);
        request.mad.set_payload(attribute);
        return ask(request).value();
    }

    template <class Attribute>
    Attribute read(const std::string& node, unsigned port) {
        const wire::Mad answer = exchange(node, wire::Method::get, Attribute{.port = PortNumber{port}});
        EXPECT_EQ(answer.header().status, wire::Status::ok);
        return answer.payload<Attribute>();
    }
};

struct Flows : testing::Test, Counting {};

TEST_F(Flows, MoveExactCountsOnEveryPortOfTheirRoute) {
    send_a_gigabyte_a_second();
    for (int step = 0; step < 1000; ++step) {
        loop.run_for(4ms);
        network.counter({"b"}, Counter::rcv_packets);
    }
    EXPECT_EQ(network.counter({"a"}, Counter::xmit_words), 4 * words_a_second);
    EXPECT_EQ(network.counter({"s", 1}, Counter::rcv_words), 4 * words_a_second);
    EXPECT_EQ(network.counter({"s", 2}, Counter::xmit_words), 4 * words_a_second);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_packets), 4'000'000'000 / packet_bytes);
    EXPECT_EQ(network.counter({"b"}, Counter::xmit_words), 0);
    EXPECT_EQ(network.counter({"a"}, Counter::xmit_wait), 0);
}

TEST_F(Flows, StopWithTheLinkEvenIfNobodyLooks) {
    send_a_gigabyte_a_second();
    loop.run_for(2s);
    network.unplug({"b"});
    loop.run_for(5s);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_words), 2 * words_a_second);
    EXPECT_EQ(network.counter({"s", 2}, Counter::link_downs), 1);
    EXPECT_EQ(network.counter({"s", 2}, Counter::xmit_discards), 5);
}

TEST_F(Flows, StopWhenRemoved) {
    const FlowId flow = send_a_gigabyte_a_second();
    loop.run_for(1s);
    network.traffic().remove_flow(flow);
    loop.run_for(1s);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_words), words_a_second);
}

TEST_F(Flows, NeedOneFullMember) {
    set_keys({}, 0, {0x0010});
    set_keys({1, 2}, 0, {0x0010});
    send_a_gigabyte_a_second(PKey{0x10});
    loop.run_for(1s);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_words), 0);
    set_keys({1, 2}, 0, {0x8010});
    loop.run_for(1s);
    EXPECT_GE(network.counter({"b"}, Counter::rcv_words), words_a_second);
}

TEST_F(Flows, AreStoppedByASwitchThatHoldsTheSenderToLimitedMembership) {
    set_keys({1}, 1, {0x7fff});
    change_port({1}, 1, [](auto& info) { info.enforce_inbound = true; });
    send_a_gigabyte_a_second();
    loop.run_for(3s);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_words), 0);
    EXPECT_EQ(network.counter({"s", 1}, Counter::rcv_constraint_errors), 3);
}

TEST_F(Flows, AreStoppedByOutboundEnforcement) {
    set_keys({1}, 2, {0x8010});
    change_port({1}, 2, [](auto& info) { info.enforce_outbound = true; });
    send_a_gigabyte_a_second();
    loop.run_for(3s);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_words), 0);
    EXPECT_EQ(network.counter({"s", 2}, Counter::xmit_constraint_errors), 3);
}

TEST_F(Flows, NeverExceedTheLink) {
    network.traffic().add_flow({{"a"}, {"b"}, BitRate::gigabits(800)});
    loop.run_for(1s);
    EXPECT_EQ(network.counter({"b"}, Counter::rcv_words), default_rate.data().bytes_per_second() / 4);
}

TEST(BackgroundTraffic, StaysInsidePartitions) {
    Bench bench{fat_tree({.leaves = 1, .spines = 0, .hosts_per_leaf = 3})};
    bench.bring_up();
    bench.set_keys({1, 3}, 0, {0x8020});
    bench.network.traffic().set_background(0.2);
    bench.loop.run_for(1s);
    EXPECT_GT(bench.network.counter({"gpu001"}, Counter::rcv_words), 0);
    EXPECT_EQ(bench.network.counter({"gpu001"}, Counter::xmit_words),
              bench.network.counter({"gpu002"}, Counter::rcv_words));
    EXPECT_EQ(bench.network.counter({"gpu003"}, Counter::rcv_words), 0);
    EXPECT_EQ(bench.network.counter({"gpu003"}, Counter::xmit_words), 0);
}

TEST(BackgroundTraffic, IsReplayedByItsSeed) {
    const auto words_with = [](std::uint64_t seed) {
        Bench bench{fat_tree(), seed};
        bench.bring_up();
        bench.network.traffic().set_background(0.2);
        bench.loop.run_for(1s);
        return bench.network.counter({"gpu001"}, Counter::xmit_words);
    };
    EXPECT_EQ(words_with(5), words_with(5));
    EXPECT_NE(words_with(5), words_with(6));
}

TEST(Demo, HasTheDocumentedPortsAHotSpotAndABadCable) {
    Bench bench{demo_topology()};
    Network& network = bench.network;
    EXPECT_EQ(network.guid({"mgmt01"}), Guid{0x0002c90300000011});
    EXPECT_EQ(network.guid({"gpu032"}), Guid{0x0002c90300000211});
    EXPECT_EQ(network.guid({"storage02"}), Guid{0x0002c90300000231});

    start_demo_traffic(network);
    bench.bring_up();
    EXPECT_THAT(audit(network), testing::IsEmpty());
    bench.loop.run_for(10s);
    EXPECT_GT(network.counter({"gpu001"}, Counter::rcv_words),
              2 * network.counter({"gpu002"}, Counter::rcv_words));
    EXPECT_GT(network.counter({"leaf01", 1}, Counter::xmit_wait), 0);
    EXPECT_GE(network.counter({"leaf01", 17}, Counter::symbol_errors), 200);
    EXPECT_GE(network.counter({"leaf01", 17}, Counter::rcv_errors), 20);
    EXPECT_EQ(network.counter({"leaf01", 18}, Counter::symbol_errors), 0);
}

struct PerformanceAgent : testing::Test, Counting {};

TEST_F(PerformanceAgent, NarrowCountersStickAtTheirCeiling) {
    const FlowId flow = send_a_gigabyte_a_second();
    loop.run_for(20s);
    network.traffic().remove_flow(flow);
    EXPECT_EQ(read<wire::PortCounters>("s", 2)[Counter::xmit_words], 0xffff'ffff);
    EXPECT_EQ(read<wire::PortCountersExtended>("s", 2)[Counter::xmit_words], 20 * words_a_second);
}

TEST_F(PerformanceAgent, ASetClearsOnlyTheSelectedCountersOfItsAttribute) {
    network.set_counter({"b"}, Counter::symbol_errors, 7);
    network.set_counter({"b"}, Counter::rcv_errors, 8);
    exchange("b", wire::Method::set, wire::PortCounters{.port = PortNumber{1}, .select = 1});
    EXPECT_EQ(read<wire::PortCounters>("b", 1)[Counter::symbol_errors], 0);
    EXPECT_EQ(read<wire::PortCounters>("b", 1)[Counter::rcv_errors], 8);
    EXPECT_EQ(read<wire::PortCountersExtended>("b", 1)[Counter::symbol_errors], 7);
}

TEST_F(PerformanceAgent, SumsAllPortsOfASwitchAndRefusesOnesThatItLacks) {
    network.set_counter({"s", 1}, Counter::symbol_errors, 3);
    network.set_counter({"s", 4}, Counter::symbol_errors, 4);
    EXPECT_EQ(read<wire::PortCounters>("s", 255)[Counter::symbol_errors], 7);
    EXPECT_EQ(exchange("s", wire::Method::get, wire::PortCounters{.port = PortNumber{5}}).header().status,
              wire::Status::invalid_field);
}

TEST_F(PerformanceAgent, StartsFromZeroAfterAReboot) {
    network.set_counter({"b"}, Counter::symbol_errors, 7);
    network.reboot("b");
    EXPECT_EQ(network.counter({"b"}, Counter::symbol_errors), 0);
}

TEST(OlderPerformanceAgent, MayHaveNoExtendedCounters) {
    Counting bench{{.counters = CounterGeneration::narrow}};
    EXPECT_EQ(bench.exchange("b", wire::Method::get, wire::ClassPortInfo{})
                  .payload<wire::ClassPortInfo>()
                  .capabilities,
              0);
    const wire::PortCountersExtended request{.port = PortNumber{1}};
    EXPECT_EQ(bench.exchange("b", wire::Method::get, request).header().status,
              wire::Status::unsupported_attribute);
}

TEST(OlderPerformanceAgent, MayExtendOnlyItsDataCountersAndClearBothWidthsTogether) {
    Counting bench{{.counters = CounterGeneration::extended_data, .clears_both_widths = true}};
    bench.network.set_counter({"b"}, Counter::symbol_errors, 7);
    bench.network.set_counter({"b"}, Counter::rcv_words, 9);
    EXPECT_EQ(bench.read<wire::PortCountersExtended>("b", 1)[Counter::symbol_errors], 0);
    EXPECT_EQ(bench.read<wire::PortCountersExtended>("b", 1)[Counter::rcv_words], 9);
    bench.exchange("b", wire::Method::set, wire::PortCounters{.port = PortNumber{1}, .select = 0xf000});
    EXPECT_EQ(bench.read<wire::PortCountersExtended>("b", 1)[Counter::rcv_words], 0);
}

}  // namespace
}  // namespace weft::sim
