#include <numeric>

#include "bench.hpp"

namespace weft::sim {
namespace {

// The bench's program is a host on a, and the manager is on b.
struct Administration : testing::Test, Bench, mad::Receiver {
    Administration() : Bench(two_hosts()) {
        bring_up();
        EXPECT_THAT(manager.transport->claim_subnet_manager(), test::Succeeds());
    }

    void on_packet(const mad::Packet& /*packet*/) override { ADD_FAILURE() << "a table came as one MAD"; }
    void on_table(const mad::Packet& /*start*/, wire::ConstBytes message) override {
        tables.emplace_back(message.begin(), message.end());
    }
    void on_unanswered(const wire::Header& /*request*/) override {}

    void send(Program& sender, wire::Method method, std::optional<mad::GlobalRoute> global = {}) {
        mad::Packet request = by_lid(network.lid({"b"}), wire::MadClass::subnet_administration, method,
                                     wire::AttributeId::node_record);
        request.peer.global = global;
        EXPECT_THAT(sender.transport->send(request, 1s), test::Succeeds());
        loop.run_for(1ms);
    }

    std::vector<std::uint8_t> answer_with_table(std::size_t size) {
        const mad::Packet& request = manager.received.back();
        std::vector<std::uint8_t> message(size);
        std::iota(message.begin(), message.end(), std::uint8_t{0});
        std::copy_n(wire::response_to(request.mad).bytes.begin(), wire::mad_header_size, message.begin());
        EXPECT_THAT(manager.transport->send_rmpp(request.peer, message), test::Succeeds());
        loop.run_for(1ms);
        return message;
    }

    Program neighbour{network.attach("b")};
    Program manager{network.attach("b")};
    std::vector<std::vector<std::uint8_t>> tables;
};

TEST_F(Administration, DeliversATableOfAnyLengthWhole) {
    program.transport->deliver_to(this);
    for (const std::size_t size : {56, 256, 100'000}) {
        send(program, wire::Method::get_table);
        const std::vector<std::uint8_t> sent = answer_with_table(size);
        EXPECT_THAT(std::exchange(tables, {}), testing::ElementsAre(sent));
    }
}

TEST_F(Administration, CanSendALostTableAgain) {
    program.transport->deliver_to(this);
    send(program, wire::Method::get_table);
    network.set_loss({.responses = 1});
    answer_with_table(1000);
    EXPECT_THAT(tables, testing::IsEmpty());
    network.set_loss({});
    answer_with_table(1000);
    EXPECT_THAT(tables, testing::SizeIs(1));
}

TEST_F(Administration, LeavesReportsToASubscriberOnTheManagersPort) {
    neighbour.received.clear();
    manager.received.clear();
    send(manager, wire::Method::report);
    EXPECT_THAT(neighbour.received, testing::SizeIs(1));
    EXPECT_THAT(manager.received, testing::IsEmpty());

    send(neighbour, wire::Method::get);
    EXPECT_THAT(manager.received, testing::SizeIs(1));
}

TEST_F(Administration, NamesTheSenderInAGlobalRoute) {
    send(program, wire::Method::get, {{.peer = Gid::of_port(link_local_prefix, network.guid({"b"}))}});
    EXPECT_EQ(manager.received.back().peer.global.value().peer.guid(), network.guid({"a"}));
}

}  // namespace
}  // namespace weft::sim
