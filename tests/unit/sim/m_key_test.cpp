#include "bench.hpp"

namespace weft::sim {
namespace {

class MKeys : public ::testing::Test, protected Bench {
protected:
    static constexpr std::uint64_t right = 0x1234'5678'9abc'def0;
    static constexpr std::uint64_t wrong = 7;

    MKeys() : Bench(two_hosts()) {
        bring_up();
        EXPECT_THAT(program.transport->claim_subnet_manager(), test::Succeeds());
        loop.run_for(1ms);
        program.received.clear();
    }

    static mad::Packet with_key(mad::Packet packet, std::uint64_t key) {
        auto envelope = packet.mad.payload<wire::SmpEnvelope>();
        envelope.m_key = key;
        packet.mad.set_payload(envelope);
        return packet;
    }
    // These two go to host b.
    std::optional<std::uint64_t> key_shown_to(std::uint64_t key) {
        const auto answer = ask(with_key(directed({1, 2}, wire::Method::get, wire::PortInfo::id), key));
        return answer ? std::optional{answer->payload<wire::PortInfo>().m_key} : std::nullopt;
    }
    bool takes_a_set_with(std::uint64_t key) {
        return ask(with_key(directed({1, 2}, wire::Method::set, wire::PKeyBlock::id), key)).has_value();
    }
    std::optional<mad::Packet> next_trap() {
        program.received.clear();
        loop.run_for(trap_repeat_interval);
        for (const mad::Packet& packet : program.received) {
            if (packet.mad.payload<wire::Notice>().number == wire::TrapNumber::bad_m_key) return packet;
        }
        return std::nullopt;
    }
    void repress(const mad::Packet& trap, std::uint64_t key) {
        EXPECT_THAT(program.transport->send(with_key({trap.peer, response_to(trap.mad)}, key), {}),
                    test::Succeeds());
        loop.run_for(1ms);
    }
    const wire::PortInfo& info() const { return network.port_info({"b"}); }
};

TEST_F(MKeys, APortWithoutOneTakesAnyKey) {
    network.set_m_key({"b"}, 0, 2, 0);
    EXPECT_TRUE(takes_a_set_with(wrong));
    EXPECT_EQ(info().m_key_violations, 0);
}

TEST_F(MKeys, TheLevelDecidesWhatAGetWithTheWrongKeySees) {
    const std::array<std::optional<std::uint64_t>, 4> seen{right, 0, std::nullopt, std::nullopt};
    for (std::uint8_t level = 0; level < 4; ++level) {
        network.set_m_key({"b"}, right, level, 0);
        EXPECT_EQ(key_shown_to(wrong), seen[level]);
        EXPECT_EQ(key_shown_to(right), right);
        EXPECT_FALSE(takes_a_set_with(wrong));
        EXPECT_TRUE(takes_a_set_with(right));
    }
    EXPECT_EQ(info().m_key_violations, 4 + 2);
}

TEST_F(MKeys, ThatOfPortZeroGuardsTheWholeSwitchButNotWhatPassesThrough) {
    network.set_m_key({"s"}, right, 2, 0);
    EXPECT_EQ(ask(directed({1}, wire::Method::get, wire::PortInfo::id, 2)), std::nullopt);
    EXPECT_TRUE(takes_a_set_with(0));
}

TEST_F(MKeys, AViolationRaisesATrapThatOnlyTheRightKeyRepresses) {
    network.set_m_key({"b"}, right, 1, 0);
    takes_a_set_with(wrong);
    const mad::Packet trap = next_trap().value();
    const auto details = trap.mad.payload<wire::BadMKey>();
    EXPECT_EQ(details.m_key, wrong);
    EXPECT_EQ(details.attribute, wire::PKeyBlock::id);
    EXPECT_TRUE(details.is_directed);
    EXPECT_EQ(details.hop_count, 2);

    repress(trap, wrong);
    EXPECT_EQ(info().m_key_violations, 2);
    EXPECT_TRUE(next_trap());
    repress(trap, right);
    EXPECT_FALSE(next_trap());
}

TEST_F(MKeys, ALeaseRunsFromTheFirstViolationAndThenTheKeyCanBeRead) {
    network.set_m_key({"b"}, right, 1, 60);
    loop.run_for(1h);
    takes_a_set_with(wrong);
    loop.run_for(50s);
    takes_a_set_with(wrong);
    EXPECT_EQ(key_shown_to(wrong), 0);
    loop.run_for(10s);
    EXPECT_EQ(key_shown_to(wrong), right);
    EXPECT_FALSE(takes_a_set_with(wrong));
}

TEST_F(MKeys, TheRightKeyStopsALease) {
    network.set_m_key({"b"}, right, 1, 60);
    takes_a_set_with(wrong);
    key_shown_to(right);
    loop.run_for(2min);
    takes_a_set_with(wrong);
    repress(next_trap().value(), right);
    loop.run_for(2min);
    EXPECT_EQ(info().m_key_protection, 1);
}

TEST_F(MKeys, WithoutALeaseOnlyARebootOpensThePort) {
    network.set_m_key({"b"}, right, 1, 0);
    takes_a_set_with(wrong);
    loop.run_for(1h);
    EXPECT_EQ(key_shown_to(wrong), 0);
    network.reboot("b");
    EXPECT_TRUE(takes_a_set_with(wrong));
}

}  // namespace
}  // namespace weft::sim
