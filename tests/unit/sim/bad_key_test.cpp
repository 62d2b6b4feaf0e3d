#include "bench.hpp"

namespace weft::sim {
namespace {

using ::testing::IsEmpty;
using ::testing::SizeIs;

// The manager is on a. The offender is b.
struct BadKeys : ::testing::Test, Bench {
    BadKeys() : Bench(two_hosts()) {
        EXPECT_THAT(program.transport->claim_subnet_manager(), test::Succeeds());
        bring_up();
    }

    void forge(PKey key) {
        network.traffic().add_flow(
            {.source = {"b"}, .destination = {"a"}, .rate = BitRate::gigabits(1), .forged_key = key});
    }

    wire::Notice notice() const { return program.received.back().mad.payload<wire::Notice>(); }

    void repress() {
        mad::Packet answer = program.received.back();
        wire::Header header = answer.mad.header();
        header.method = wire::Method::trap_repress;
        answer.mad.set_header(header);
        EXPECT_THAT(program.transport->send(answer, {}), test::Succeeds());
    }
};

TEST_F(BadKeys, AreCountedAndReportedByTheHostThatReceivesThem) {
    forge(PKey{0x8010});
    loop.run_for(1500ms);
    ASSERT_THAT(program.received, SizeIs(1));
    EXPECT_EQ(notice().number, wire::TrapNumber::bad_pkey);
    EXPECT_EQ(notice().type, wire::NoticeType::security);
    EXPECT_EQ(notice().issuer, network.lid({"a"}));
    EXPECT_EQ(notice().lid, network.lid({"b"}));
    EXPECT_EQ(notice().pkey, PKey{0x8010});
    EXPECT_EQ(get<wire::PortInfo>({}).pkey_violations, 1);
}

TEST_F(BadKeys, AreReportedByTheSwitchPortThatEnforces) {
    change_port({1}, 2, [](auto& info) { info.enforce_inbound = true; });
    forge(PKey{0x8010});
    loop.run_for(1500ms);
    ASSERT_THAT(program.received, SizeIs(1));
    EXPECT_EQ(notice().number, wire::TrapNumber::bad_pkey_at_switch);
    EXPECT_EQ(notice().issuer, network.lid({"s"}));
    EXPECT_EQ(notice().port, PortNumber{2});
    EXPECT_EQ(notice().lid, network.lid({"b"}));
    EXPECT_EQ(notice().destination, network.lid({"a"}));
    EXPECT_EQ(network.counter({"s", 2}, wire::PortCounter::rcv_constraint_errors), 1);
    EXPECT_EQ(network.port_info({"a"}).pkey_violations, 0);
}

TEST_F(BadKeys, AreNotReportedWhenTheKeyIsGood) {
    forge(default_partition.as_full());
    loop.run_for(3s);
    EXPECT_THAT(program.received, IsEmpty());
}

TEST_F(BadKeys, InAFloodOfMadsAreAllCountedButRaiseOneTrapASecond) {
    set_keys({1, 2}, 0, {0x8010});
    const Program offender{network.attach("b")};
    const mad::Packet query = by_lid(network.lid({"a"}), wire::MadClass::performance, wire::Method::get,
                                     wire::AttributeId::port_counters);
    for (int sent = 0; sent < 150; ++sent) {
        EXPECT_THAT(offender.transport->send(query, {}), test::Succeeds());
        loop.run_for(10ms);
        if (network.unrepressed_traps() > 0) repress();
    }
    EXPECT_EQ(network.port_info({"a"}).pkey_violations, 150);
    EXPECT_THAT(program.received, SizeIs(2));
}

}  // namespace
}  // namespace weft::sim
