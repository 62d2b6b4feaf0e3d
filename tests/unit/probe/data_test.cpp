// What a probe sends, and what it makes of the outcome.
#include <numeric>

#include "probe/findings.hpp"
#include "probe/latency.hpp"
#include "probe/local_end.hpp"
#include "probe/workload.hpp"
#include "support/matchers.hpp"

namespace weft::probe {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::HasSubstr;
using Octets = std::vector<std::uint8_t>;

TEST(Workload, EachLimitNamesItsFlag) {
    EXPECT_THAT(Workload{}.check(), test::Succeeds());
    const std::vector<std::pair<Workload, std::string>> mistakes{
        {{.message_bytes = 0}, "--size"},
        {{.message_bytes = most_message_bytes + 1}, "--size"},
        {{.segments = 0}, "--segments"},
        {{.message_bytes = 3, .segments = 4}, "--segments must divide the --size of 3 bytes"},
        {{.queue_depth = most_queue_depth + 1}, "--queue-depth"},
        {{.queue_depth = 8, .batch = 9}, "--batch takes 1 to 8"},
        {{.samples = 0}, "--samples"},
        {{.duration = 1h}, "--duration"}};
    for (const auto& [workload, words] : mistakes)
        EXPECT_THAT(workload.check(), FailsWith(ErrorCode::invalid_argument, words));
}

TEST(Workload, StaysWithinWhatAListenerAllows) {
    for (const std::uint64_t size : {1UL, 65'536UL, (2UL << 20) + 1, most_message_bytes}) {
        for (const std::uint64_t depth : {1UL, 128UL, most_queue_depth}) {
            const Workload workload{.message_bytes = size, .queue_depth = depth};
            EXPECT_LE(workload.buffer_bytes(), most_message_bytes);
            EXPECT_THAT(workload.rounds(), testing::AllOf(testing::Ge(4), testing::Le(most_rounds)));
        }
    }
}

TEST(Workload, SegmentsFillTheirSlotBackToFront) {
    const Workload workload{.message_bytes = 6, .segments = 3, .queue_depth = 2};
    Octets in_order(12);
    std::iota(in_order.begin(), in_order.end(), std::uint8_t{0});
    Octets buffer(12);
    workload.scatter(in_order, buffer);
    EXPECT_THAT(buffer, ElementsAre(4, 5, 2, 3, 0, 1, 10, 11, 8, 9, 6, 7));

    Octets gathered(12);
    workload.gather(buffer, gathered);
    EXPECT_EQ(gathered, in_order);
}

TEST(Pattern, CountsWrongBytesUpToTheLast) {
    Octets bytes(1003);
    fill(bytes, {});
    EXPECT_EQ(compare(bytes, {}), Damage{});
    bytes[17] ^= 1;
    bytes[1002] ^= 0x80;
    EXPECT_EQ(compare(bytes, {}), (Damage{2, 17}));
}

TEST(Pattern, DataThatIsStaleMisplacedOrMissingIsWrong) {
    Octets bytes(1000);
    EXPECT_GT(compare(bytes, {}).wrong_bytes, 950);
    fill(bytes, {3, rdma::Operation::write});
    EXPECT_GT(compare(bytes, {4, rdma::Operation::write}).wrong_bytes, 950);
    EXPECT_GT(compare(bytes, {3, rdma::Operation::read}).wrong_bytes, 950);
    EXPECT_GT(compare(std::span{bytes}.subspan(8), {3, rdma::Operation::write}).wrong_bytes, 950);
}

TEST(Latency, PercentilesGoByNearestRank) {
    std::vector<Duration> samples;
    for (int time = 200; time > 0; --time) samples.emplace_back(time);
    EXPECT_THAT(summarise(samples), testing::FieldsAre(200, 1ns, 100ns, 180ns, 198ns, 200ns));
    EXPECT_THAT(summarise({7ns}), testing::FieldsAre(1, 7ns, 7ns, 7ns, 7ns, 7ns));
}

TEST(Findings, SilenceIsExplainedByWhatElseIsKnown) {
    const rdma::Completion failed{rdma::Operation::read, rdma::Status::retry_exceeded, 0x81};
    const PKey full{0x8010};
    const PKey limited{0x0010};
    const Finding plain = explain(failed, {full, limited});
    EXPECT_EQ(plain.message, "an RDMA read failed: retry exceeded (status 12, vendor syndrome 0x81)");
    EXPECT_THAT(plain.likely_cause, HasSubstr("no shared partition, or no route"));
    EXPECT_THAT(explain(failed, {limited, limited}).likely_cause,
                HasSubstr("only limited members of partition 0x0010"));
    EXPECT_THAT(explain(failed, {full, full, 40}).likely_cause,
                HasSubstr("carried 40 requests and then stopped"));
    EXPECT_THAT(explain(failed, {full, full, 40, true}).likely_cause, HasSubstr("vanished"));
    EXPECT_THAT(explain(failed, {full, full, 16, false, true}).likely_cause, HasSubstr("a smaller MTU"));
}

TEST(LocalEnd, TakesTheRecommendedGidUnlessTold) {
    const Gid ipv4 = parse_gid("::ffff:192.0.2.1").value();
    const std::vector<local::Port> ports{
        {.device = "roce0",
         .state = wire::PortState::active,
         .gids = {{local::GidIndex{1}, ipv4, local::GidType::roce_v2},
                  {local::GidIndex{3}, {link_local_prefix, 1}, local::GidType::roce_v2}}}};
    const LocalEnd local_end = choose_local_end(ports, {}).value();
    EXPECT_EQ(local_end.gid.gid, ipv4);
    EXPECT_EQ(choose_local_end(ports, {.gid = local::GidIndex{3}}).value().gid.index, local::GidIndex{3});
    EXPECT_THAT(choose_local_end(ports, {.gid = local::GidIndex{2}}),
                FailsWith(ErrorCode::not_found, "no GID at index 2"));

    EXPECT_TRUE(local_end.can_address({.gid = ipv4, .gid_type = local::GidType::roce_v2}));
    EXPECT_FALSE(local_end.can_address({.gid = ipv4, .gid_type = local::GidType::roce_v1}));
    EXPECT_FALSE(local_end.can_address({.gid = {link_local_prefix, 2}, .gid_type = local::GidType::roce_v2}));
}

}  // namespace
}  // namespace weft::probe
