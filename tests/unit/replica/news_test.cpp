#include "replica/news.hpp"

#include "partition/adoption.hpp"
#include "support/matchers.hpp"
#include "tenancy/proposal.hpp"
#include "wire/between_managers.hpp"

namespace weft::replica {
namespace {

using test::FailsWith;

State state_with_hosts(unsigned hosts) {
    sm::Memory memory;
    tenancy::Pins pins;
    for (unsigned host = 1; host <= hosts; ++host) {
        memory.leases.push_back({Guid{host}, Lid{host}});
        memory.key_pasts[Guid{host}] = fabric::PKeyTable{{PKey{0x7fff}, PKey{}, PKey{0x8010}}};
        pins[Guid{host}] = {Guid{host}, fmt::format("gpu{}", host), true};
    }
    const tenancy::Revision revision{
        .number = 4, .origin = tenancy::Origin::files, .base = partition::open_policy()};
    return {std::make_shared<const sm::Memory>(memory),
            tenancy::put_in_force(revision, {}, pins),
            std::make_shared<const tenancy::Pins>(pins),
            {.changes = 3, .ids = {7, 8, 9}},
            {{.kind = fabric::HoldKind::drained,
              .port = {.id = {Guid{9}, PortNumber{3}}, .name = "leaf\xff"},
              .requested_by = "alice"}}};
}

TEST(News, TheWholeStateArrivesAsItWasSent) {
    const State state = state_with_hosts(3);
    News sent = difference(std::nullopt, state);
    sent.registrations[{"service", "a"}] = store::Registration{Guid{1}, std::string{"\xff\0z", 3}, -5};
    sent.registrations[{"service", "b"}] = std::nullopt;

    const News news = unpack(pack(sent)).value();
    EXPECT_TRUE(news.policy.is_whole);
    EXPECT_EQ(news.policy.revision, state.policy->revision);
    EXPECT_EQ(news.policy.lineage, state.lineage);
    EXPECT_EQ(news.policy.pins, sent.policy.pins);
    EXPECT_EQ(news.memory.leases, state.memory->leases);
    EXPECT_EQ(news.memory.key_pasts, state.memory->key_pasts);
    EXPECT_EQ(news.holds, state.holds);
    EXPECT_EQ(news.registrations, sent.registrations);
}

TEST(News, OneNewHostInALargeFabricTakesTwoFrames) {
    const News news = difference(state_with_hosts(5000), state_with_hosts(5001));
    EXPECT_FALSE(news.policy.is_whole || news.policy.revision || news.holds);
    EXPECT_EQ(news.memory.leases.size(), 1);
    EXPECT_EQ(news.memory.key_pasts.size(), 1);
    EXPECT_EQ(news.policy.pins.size(), 1);
    EXPECT_LE(pack(news).size(), 2 * wire::ReplicaFrame::most_bytes);
}

TEST(News, AMessageThatIsCutShortIsRefused) {
    const std::string message = pack(difference(std::nullopt, state_with_hosts(3)));
    for (std::size_t length = 0; length < message.size(); ++length)
        EXPECT_THAT(unpack(message.substr(0, length)), FailsWith(ErrorCode::invalid_argument, "")) << length;
}

}  // namespace
}  // namespace weft::replica
