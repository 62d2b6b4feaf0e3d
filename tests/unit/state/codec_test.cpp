#include "state/codec.hpp"

#include "support/matchers.hpp"

namespace weft::state {
namespace {

using test::FailsWith;

Delta whole_state_with_hosts(unsigned hosts) {
    Delta delta{.marks = {.awaited = {Guid{7}}, .has_claim = true}};
    Command command;
    for (unsigned host = 1; host <= hosts; ++host) {
        delta.assignments.leases.push_back({Guid{host}, Lid{host}});
        delta.assignments.pkey_index_history[Guid{host}] =
            fabric::PKeyTable{{PKey{0x7fff}, PKey{}, PKey{0x8010}}};
        delta.assignments.key_records[{Guid{9}, PortNumber{host}}] = {Guid{host}, {}, {PKey{0x8010}}};
        command.cards.push_back({.port = Guid{host},
                                 .host = fmt::format("gpu{}", host),
                                 .aliases = {"gpu.lab"},
                                 .device = "mlx5_0",
                                 .pin = policy::Pin::by_name,
                                 .switch_port = fabric::PortId{Guid{9}, PortNumber{3}}});
    }
    command.revision = patch_between({}, {.number = 4, .origin = policy::Origin::files});
    command.holds = {{.kind = fabric::HoldKind::drained,
                      .port = {.id = {Guid{9}, PortNumber{3}}, .name = "leaf\xff"},
                      .requested_by = "alice"}};
    delta.state = after({}, {{wire::LogWriter{3}, wire::LogIndex{1}}, command}).value();
    return delta;
}

TEST(Codec, TheWholeStateArrivesAsItWasSent) {
    Delta sent = whole_state_with_hosts(3);
    sent.registrations[{"service", "a"}] = store::Registration{Guid{1}, std::string{"\xff\0z", 3}, -5};
    sent.registrations[{"service", "b"}] = std::nullopt;

    const Delta delta = unpack<Delta>(pack(sent)).value();
    EXPECT_EQ(*delta.state->revision, *sent.state->revision);
    EXPECT_EQ(delta.state->included, sent.state->included);
    EXPECT_EQ(*delta.state->cards, *sent.state->cards);
    EXPECT_EQ(delta.state->holds, sent.state->holds);
    EXPECT_EQ(delta.assignments.leases, sent.assignments.leases);
    EXPECT_EQ(delta.assignments.pkey_index_history, sent.assignments.pkey_index_history);
    EXPECT_EQ(delta.assignments.key_records, sent.assignments.key_records);
    EXPECT_EQ(delta.registrations, sent.registrations);
    EXPECT_EQ(delta.marks, sent.marks);
}

TEST(Codec, OneNewHostTakesThreeFrames) {
    Delta delta = whole_state_with_hosts(1);
    delta.entries.push_back({.command = {.cards = {delta.state->cards->begin()->second}}});
    delta.state.reset();
    EXPECT_LE(pack(delta).size(), 3 * wire::ReplicaFrame::most_bytes);
}

TEST(Codec, AMessageThatIsCutShortIsRefused) {
    const std::string message = pack(whole_state_with_hosts(3));
    for (std::size_t length = 0; length < message.size(); ++length)
        EXPECT_THAT(unpack<Delta>(message.substr(0, length)), FailsWith(ErrorCode::invalid_argument, ""))
            << length;
}

TEST(Codec, NoFlippedBitOfARecordGoesUnnoticed) {
    std::string record = encode(*whole_state_with_hosts(1).state);
    for (char& byte : record) {
        for (int bit = 0; bit < 8; ++bit) {
            byte = static_cast<char>(byte ^ 1 << bit);
            EXPECT_THAT(decode<State>(record), FailsWith(ErrorCode::invalid_argument, "checksum"));
            byte = static_cast<char>(byte ^ 1 << bit);
        }
    }
    EXPECT_THAT(decode<State>(record), test::Succeeds());
}

}  // namespace
}  // namespace weft::state
