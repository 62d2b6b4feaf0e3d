#include "unit/admin/fixture.hpp"

namespace weft::admin {
namespace {

using history::Counter;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Metrics : ApiFixture {
    std::string scrape(const NamedValues& query = {}) {
        Response response = get("/metrics", query);
        for (const auto& piece : response.shared_tail) response.body += *piece;
        return response.body;
    }
    Response scrape_as_stranger(const std::string& method, const std::string& path) {
        return test::finish(loop, api.handle_scrape({.method = method, .path = path}));
    }
};

TEST_F(Metrics, HealthIsThereBeforeTheFirstImage) {
    manager.problems = {{"duplicate_guid", "one"},
                        {"duplicate_guid", "another"},
                        {"counters_stale", "a third", Problem::Severity::warning}};
    manager.subnet.smps = {.gets = 7, .sets = 5, .lost = 2};

    EXPECT_THAT(scrape(),
                AllOf(HasSubstr("\nweft_state{state=\"master\"} 1\n"),
                      HasSubstr("\nweft_state{state=\"standby\"} 0\n"), HasSubstr("\nweft_healthy 0\n"),
                      HasSubstr("\nweft_problems{code=\"duplicate_guid\",severity=\"error\"} 2\n"),
                      HasSubstr("\nweft_problems{code=\"counters_stale\",severity=\"warning\"} 1\n"),
                      HasSubstr("\nweft_smps_sent_total{method=\"set\"} 5\n"),
                      HasSubstr("# TYPE weft_smps_lost_total counter\nweft_smps_lost_total 2\n"),
                      Not(HasSubstr("weft_counters_")), Not(HasSubstr("infiniband_"))));
}

TEST_F(Metrics, TotalsHaveTheEstablishedNamesAndEveryDigit) {
    sweep({{"leaf1:3", Counter::xmit_bytes, 1ULL << 60}, {"gpu2", Counter::symbol_errors, 4}});
    sweep({{"leaf1:3", Counter::xmit_bytes, 1}});
    const std::string text = scrape();

    EXPECT_THAT(text, HasSubstr("\ninfiniband_switch_port_transmit_data_bytes_total"
                                "{guid=\"0x0000000000000400\",port=\"3\"} 1152921504606846977\n"));
    EXPECT_THAT(
        text,
        HasSubstr("\ninfiniband_hca_port_symbol_error_total{guid=\"0x0000000000000201\",port=\"1\"} 4\n"));
    for (const char* name :
         {"receive_data_bytes", "transmit_packets", "unicast_receive_packets", "multicast_transmit_packets",
          "transmit_wait", "link_error_recovery", "link_downed", "receive_errors",
          "receive_remote_physical_errors", "receive_switch_relay_errors", "transmit_discards",
          "transmit_constraint_errors", "local_link_integrity_errors", "excessive_buffer_overrun_errors",
          "vl15_dropped"}) {
        EXPECT_THAT(text, HasSubstr(fmt::format("\ninfiniband_switch_port_{}_total{{", name)));
    }
}

TEST_F(Metrics, AnUnsupportedCounterIsAbsent) {
    sweep();
    EXPECT_THAT(scrape(), Not(HasSubstr("qp1_dropped")));
}

TEST_F(Metrics, ACableIsNamedByBothEnds) {
    sweep();
    EXPECT_THAT(scrape(),
                HasSubstr("\ninfiniband_switch_uplink_info{guid=\"0x0000000000000400\",port=\"1\","
                          "switch=\"leaf1\",uplink=\"gpu2 mlx5_0\",uplink_guid=\"0x0000000000000201\","
                          "uplink_lid=\"12\",uplink_port=\"1\",uplink_type=\"CA\"} 1\n"));
}

TEST_F(Metrics, ANodesDescriptionStaysText) {
    publish(test::two_leaves("a\\\"} 1\nweft_healthy 0\xff"));
    sweep();
    EXPECT_THAT(scrape(), HasSubstr(R"(hca="a\\\"} 1\\x0aweft_healthy 0\\xff",lid="20"} 1)"));
}

TEST_F(Metrics, LessDetailLeavesOutCountersAndThenPorts) {
    sweep();
    EXPECT_THAT(scrape({{"detail", "brief"}}),
                AllOf(HasSubstr("symbol_error"), Not(HasSubstr("vl15_dropped"))));
    EXPECT_THAT(scrape({{"detail", "summary"}}),
                AllOf(HasSubstr("weft_counters_stale_ports 0"), Not(HasSubstr("infiniband_"))));
    EXPECT_THAT(get("/metrics", {{"detail", "all"}}),
                IsRefusal(400, "invalid_argument", "summary, brief, full"));
}

TEST_F(Metrics, ScrapersOfOneImageShareItsTextButNotItsAge) {
    sweep();
    const Response first = get("/metrics");
    loop.run_for(3s);
    const Response second = get("/v1/metrics");

    EXPECT_THAT(first.shared_tail, Not(testing::IsEmpty()));
    EXPECT_EQ(second.shared_tail, first.shared_tail);
    EXPECT_THAT(second.body, HasSubstr("\nweft_counters_image_age_seconds 3"));
    sweep();
    EXPECT_NE(get("/metrics").shared_tail, first.shared_tail);
}

TEST_F(Metrics, AStandbyDoesNotRepeatWhatItReadAsMaster) {
    sweep();
    manager.subnet.role = sm::Role::standby;
    EXPECT_THAT(scrape(), AllOf(HasSubstr("weft_state{state=\"standby\"} 1"), Not(HasSubstr("infiniband_"))));
}

TEST_F(Metrics, AScraperGetsNothingElse) {
    EXPECT_EQ(scrape_as_stranger("GET", "/metrics").status, 200);
    EXPECT_EQ(scrape_as_stranger("POST", "/metrics").status, 405);
    EXPECT_THAT(scrape_as_stranger("GET", "/v1/"), IsRefusal(404, "not_found", "only /metrics"));
    EXPECT_THAT(scrape_as_stranger("POST", "/v1/freezes"), IsRefusal(404, "not_found", "only /metrics"));
}

}  // namespace
}  // namespace weft::admin
