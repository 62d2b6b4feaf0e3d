// What a whole manager tells Prometheus, and the events that it records.
#include <algorithm>

#include "pm/threshold_watch.hpp"
#include "sim/demo.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::Field;
using testing::SizeIs;
using testing::StartsWith;

struct Monitoring : testing::Test, Rig {
    Monitoring() : Rig(sim::demo_topology()) {
        site.set("counters.enabled=true");
        bring_up();
    }

    std::string scrape() {
        api::Response response =
            finish(loop, site.manager().api().handle_scrape({.method = "GET", .path = "/metrics"}));
        for (const auto& piece : response.shared_tail) response.body += *piece;
        return response.body;
    }

    std::vector<Event> events_of(std::string_view kind) const {
        std::vector<Event> found;
        std::ranges::copy_if(site.manager().events().latest(), std::back_inserter(found),
                             [&](const Event& event) { return event.kind == kind; });
        return found;
    }

    void spoil(const sim::PortName& port, std::uint64_t symbol_errors_per_second) {
        network.traffic().set_cable_errors(port, {symbol_errors_per_second, 0});
    }
};

auto names_ends(const std::string& one, const std::string& other) {
    return AllOf(
        Field(&Event::ports, ElementsAre(Field(&EventPort::name, one), Field(&EventPort::name, other))),
        Field(&Event::message, HasSubstr(one + " - " + other)));
}

TEST_F(Monitoring, AScrapeSendsNoMad) {
    network.reset_mad_counts();
    for (int scrapes = 0; scrapes < 3; ++scrapes) {
        EXPECT_THAT(scrape(), AllOf(HasSubstr("\nweft_hosts 35\n"), HasSubstr("\nweft_partitions 1\n"),
                                    HasSubstr("\ninfiniband_hca_port_transmit_data_bytes_total{")));
    }
    EXPECT_EQ(network.mads_sent(), 0);
}

TEST_F(Monitoring, ASilentPortHasNoSeriesUntilItAnswersAgain) {
    const std::string series = fmt::format("symbol_error_total{{guid=\"{}\"", guid({"gpu005"}));
    network.silence("gpu005");
    loop.run_for(20s);
    EXPECT_THAT(scrape(), AllOf(Not(HasSubstr(series)), HasSubstr("\nweft_counters_stale_ports 1\n")));

    network.silence("gpu005", false);
    loop.run_for(1min);
    EXPECT_THAT(scrape(), AllOf(HasSubstr(series), HasSubstr("\nweft_counters_stale_ports 0\n")));
}

TEST_F(Monitoring, ABadCableIsOneEventAndItsRecoveryAnother) {
    spoil({"leaf01", 17}, 20);
    loop.run_for(2min);
    EXPECT_THAT(events_of("over_threshold"),
                ElementsAre(AllOf(names_ends("leaf01:17", "spine01:1"),
                                  Field(&Event::message, StartsWith("integrity")))));
    EXPECT_THAT(events_of("under_threshold"), IsEmpty());

    spoil({"leaf01", 17}, 0);
    loop.run_for(2min);
    EXPECT_THAT(events_of("under_threshold"), ElementsAre(names_ends("leaf01:17", "spine01:1")));

    spoil({"leaf01", 17}, 20);
    loop.run_for(20s);
    EXPECT_THAT(events_of("over_threshold"), SizeIs(2));
}

TEST_F(Monitoring, BurstsOfErrorsAreOneTrouble) {
    for (int bursts = 0; bursts < 5; ++bursts) {
        spoil({"leaf01", 17}, 100);
        loop.run_for(1s);
        spoil({"leaf01", 17}, 0);
        loop.run_for(19s);
    }
    EXPECT_THAT(events_of("over_threshold"), SizeIs(1));
    EXPECT_THAT(events_of("under_threshold"), IsEmpty());
}

TEST_F(Monitoring, APortThatCannotBeReadHasNotRecovered) {
    spoil({"gpu005"}, 20);
    loop.run_for(20s);
    network.silence("gpu005");
    loop.run_for(2min);
    EXPECT_THAT(events_of("over_threshold"), SizeIs(1));
    EXPECT_THAT(events_of("under_threshold"), IsEmpty());
}

TEST_F(Monitoring, OfACrowdTheWorstAreNamedAndTheRestCounted) {
    const auto gpu = [](unsigned number) { return sim::PortName{fmt::format("gpu{:03}", number)}; };
    for (unsigned number = 1; number <= 32; ++number) spoil(gpu(number), 100 + number);
    loop.run_for(1min);
    const std::vector<Event> crossings = events_of("over_threshold");
    ASSERT_THAT(crossings, SizeIs(pm::ThresholdChecker::most_named + 1));
    EXPECT_THAT(crossings.front(), names_ends("gpu032 mlx5_0", "leaf04:8"));
    EXPECT_EQ(crossings.back().message, "integrity of 22 more ports has reached its threshold of 100");

    for (unsigned number = 1; number <= 32; ++number) spoil(gpu(number), 0);
    loop.run_for(1min);
    EXPECT_THAT(events_of("under_threshold"), SizeIs(crossings.size()));
}

TEST_F(Monitoring, ATrapAboutALinkNamesBothEnds) {
    const Lid leaf = network.lid({"leaf02", 0});
    mad::Packet trap{.peer = {.lid = network.lid({"mgmt01"})}};
    trap.mad.set_header(
        {.mad_class = wire::MadClass::subnet, .method = wire::Method::trap, .attribute = wire::Notice::id});
    trap.mad.set_payload(wire::Notice{.number = wire::TrapNumber::link_integrity_errors,
                                      .issuer = leaf,
                                      .lid = leaf,
                                      .port = PortNumber{1}});
    const auto agent = network.attach("leaf02", 0);
    for (int repeats = 0; repeats < 3; ++repeats) {
        EXPECT_THAT(agent->send(trap, {}), Succeeds());
        loop.run_for(1s);
    }
    EXPECT_THAT(events_of("trap"), ElementsAre(names_ends("leaf02:1", "gpu009 mlx5_0")));
}

TEST_F(Monitoring, AThresholdOfZeroIsNeverCrossed) {
    site.crash();
    site.set("thresholds.integrity=0");
    bring_up();
    spoil({"leaf01", 17}, 20);
    loop.run_for(1min);
    EXPECT_THAT(events_of("over_threshold"), IsEmpty());
}

}  // namespace
}  // namespace weft::test
