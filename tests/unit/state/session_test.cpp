#include "state/session.hpp"

#include <gtest/gtest.h>

namespace weft::state {
namespace {

using wire::ReplicaFrame;

class Sessions : public testing::Test {
protected:
    static constexpr auto part = wire::AttributeId::replica_part;
    static constexpr Parties parties{Guid{1}, Guid{2}};

    const SecretKey secret{"the secret of all managers"};
    Session master{secret, parties, 10, 20, Session::End::master};
    Session standby{secret, parties, 10, 20, Session::End::standby};
    const ReplicaFrame plain{.message = 1, .offset = 140, .length = 300, .bytes = {'r', 'e', 'd'}};
    const ReplicaFrame sealed = master.seal(part, plain);
};

TEST_F(Sessions, OnlyTheOtherEndCanReadAFrame) {
    EXPECT_NE(sealed.bytes, plain.bytes);
    EXPECT_EQ(standby.open(part, sealed).value().bytes, plain.bytes);
    EXPECT_FALSE(master.open(part, sealed));
}

TEST_F(Sessions, TheSameBytesNeverLookTheSameTwice) {
    EXPECT_NE(master.seal(part, plain).bytes, sealed.bytes);
}

TEST_F(Sessions, AFrameThatWasChangedDoesNotOpen) {
    const std::array<void (*)(ReplicaFrame&), 6> changes{
        [](ReplicaFrame& frame) { ++frame.nonce; },   [](ReplicaFrame& frame) { ++frame.message; },
        [](ReplicaFrame& frame) { ++frame.offset; },  [](ReplicaFrame& frame) { ++frame.length; },
        [](ReplicaFrame& frame) { ++frame.seal[0]; }, [](ReplicaFrame& frame) { ++frame.bytes.back(); }};
    for (const auto change : changes) {
        ReplicaFrame frame = sealed;
        change(frame);
        EXPECT_FALSE(standby.open(part, frame));
    }
    EXPECT_FALSE(standby.open(wire::AttributeId::replica_receipt, sealed));
}

TEST_F(Sessions, ARecordedFrameOpensInNoOtherSession) {
    constexpr auto end = Session::End::standby;
    EXPECT_FALSE(Session(secret, parties, 11, 20, end).open(part, sealed));
    EXPECT_FALSE(Session(secret, parties, 10, 21, end).open(part, sealed));
    EXPECT_FALSE(Session(secret, {Guid{1}, Guid{3}}, 10, 20, end).open(part, sealed));
    EXPECT_FALSE(Session(SecretKey{"another"}, parties, 10, 20, end).open(part, sealed));
}

TEST_F(Sessions, AnAnswerFitsOnlyItsOwnRequest) {
    const ReplicaFrame answer = standby.seal(part, {}, sealed.nonce);
    EXPECT_TRUE(master.open(part, answer, sealed.nonce));
    EXPECT_FALSE(master.open(part, answer, sealed.nonce + 1));
}

}  // namespace
}  // namespace weft::state
