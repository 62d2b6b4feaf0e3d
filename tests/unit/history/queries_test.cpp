#include "fabric/names.hpp"
#include "history/focus.hpp"
#include "history/port_report.hpp"
#include "history/statistics.hpp"
#include "support/matchers.hpp"
#include "support/star_fabric.hpp"

namespace weft::history {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::IsEmpty;
using enum Counter;

constexpr auto leaf = test::StarFabric::leaf_port;
constexpr auto host = test::StarFabric::host_port;
constexpr std::uint64_t ten_seconds_of_hdr = 250'000'000'000;

// Every port with a link was read ten seconds after its last reading, and counted nothing.
class QuietImage : public testing::Test {
protected:
    QuietImage() { lay_out(test::StarFabric{4}); }

    void lay_out(const test::StarFabric& star) {
        image.fabric = star.build();
        image.readings.assign(image.fabric->ports().size(), {});
        Reading fresh{.period = 10s, .status = ReadingStatus::ok};
        for (const CounterInfo& info : all_counters) fresh.supported.insert(info.counter);
        for (const fabric::PortIndex port : image.readings.indices()) {
            if ((*image.fabric)[port].is_active()) image.readings[port] = fresh;
        }
    }

    fabric::PortIndex index(fabric::PortId id) const { return image.fabric->find_port(id).value(); }
    Reading& reading(fabric::PortId id) { return image.readings[index(id)]; }

    void count(fabric::PortId id, Counter counter, std::uint64_t delta) {
        fabric::PerPort<std::uint64_t> values;
        for (const fabric::PortIndex port : image.readings.indices())
            values.push_back(image.deltas[counter][port]);
        values[index(id)] = delta;
        image.deltas[counter] = Column{values};
        values[index(id)] += 1000;
        image.totals[counter] = Column{values};
    }

    void silence(fabric::PortId id) {
        reading(id).status = ReadingStatus::no_response;
        reading(id).period = {};
    }

    std::vector<std::string> ranking(const FocusQuery& query) const {
        std::vector<std::string> lines;
        for (const FocusLink& link : focus(image, all_ports(*image.fabric), query).links) {
            lines.push_back(fmt::format("{} {} {:g}", port_label(*image.fabric, link.port.port),
                                        link.peer ? port_label(*image.fabric, link.peer->port) : "?",
                                        *link.port.value));
        }
        return lines;
    }

    PortSet select(std::string_view list) const {
        return PortFinder{*image.fabric, {}}.find(config::parse_port_selection(list).value());
    }
    Statistics statistics_of(std::string_view list) const { return summarise(image, select(list), {}); }

    Image image;
};

TEST_F(QuietImage, ReportsTotalsOrDeltasWithRates) {
    count(host(1), xmit_bytes, 150'000'000'000);
    const PortReport totals = report_port(image, index(host(1)), Quantity::total).value();
    const PortReport deltas = report_port(image, index(host(1)), Quantity::delta).value();

    EXPECT_EQ(totals.counters[xmit_bytes], 150'000'001'000);
    EXPECT_EQ(deltas.counters[xmit_bytes], 150'000'000'000);
    EXPECT_EQ(deltas.per_second[xmit_bytes], 15e9);
    EXPECT_EQ(deltas.xmit_utilization_percent, 60);
    EXPECT_EQ(deltas.rcv_utilization_percent, 0);
}

TEST_F(QuietImage, AMissedSweepDoesNotDoubleTheRate) {
    count(host(1), xmit_bytes, ten_seconds_of_hdr);
    reading(host(1)).period = 20s;
    EXPECT_EQ(report_port(image, index(host(1)), Quantity::delta).value().xmit_utilization_percent, 50);
}

TEST_F(QuietImage, AnUnsupportedCounterIsNotZero) {
    reading(host(1)).supported.erase(xmit_wait);
    const PortReport report = report_port(image, index(host(1)), Quantity::total).value();
    EXPECT_EQ(report.counters[xmit_wait], std::nullopt);
    EXPECT_EQ(report.per_second[xmit_wait], std::nullopt);
    EXPECT_EQ(report.counters[symbol_errors], 0);
}

TEST_F(QuietImage, AStalePortHasTotalsButNoDeltas) {
    count(host(1), symbol_errors, 0);
    silence(host(1));
    EXPECT_EQ(report_port(image, index(host(1)), Quantity::total).value().counters[symbol_errors], 1000);
    const PortReport deltas = report_port(image, index(host(1)), Quantity::delta).value();
    EXPECT_EQ(deltas.counters[symbol_errors], std::nullopt);
    EXPECT_EQ(deltas.xmit_utilization_percent, std::nullopt);
    EXPECT_THAT(flag_names(deltas.reading), ElementsAre("stale"));
}

TEST_F(QuietImage, SaysWhyAPortHasNoCounters) {
    reading(leaf(0)) = {};
    reading(host(1)) = {.status = ReadingStatus::no_response};
    const auto report = [&](fabric::PortId id) { return report_port(image, index(id), Quantity::total); };
    EXPECT_THAT(report(leaf(5)), FailsWith(ErrorCode::unavailable, "not been active"));
    EXPECT_THAT(report(leaf(0)), FailsWith(ErrorCode::unavailable, "one of the switch's ports"));
    EXPECT_THAT(report(host(1)), FailsWith(ErrorCode::unavailable, "never answered"));
}

TEST_F(QuietImage, ListsEachLinkOnceWithItsBusierEndFirst) {
    count(host(3), xmit_bytes, ten_seconds_of_hdr * 8 / 10);
    count(leaf(3), xmit_bytes, ten_seconds_of_hdr / 10);
    count(host(2), rcv_bytes, ten_seconds_of_hdr / 2);
    EXPECT_THAT(ranking({}),
                ElementsAre("host3 leaf:3 80", "leaf:2 host2 50", "leaf:1 host1 0", "leaf:4 host4 0"));
    EXPECT_EQ(focus(image, all_ports(*image.fabric), {}).links.front().peer.value().value, 10);
    EXPECT_EQ(focus(image, all_ports(*image.fabric), {.skip_zero = true}).total, 2);
}

TEST_F(QuietImage, PagesOfEqualLinksNeverOverlap) {
    lay_out(test::StarFabric{40});
    std::vector<std::string> paged;
    for (std::size_t offset = 0; offset < 40; offset += 7) {
        std::ranges::copy(ranking({.offset = offset, .limit = 7}), std::back_inserter(paged));
    }
    EXPECT_EQ(paged, ranking({.limit = SIZE_MAX}));
    EXPECT_EQ(focus(image, all_ports(*image.fabric), {.limit = 0}).total, 40);
    EXPECT_THAT(ranking({.offset = SIZE_MAX, .limit = SIZE_MAX}), IsEmpty());
}

TEST_F(QuietImage, ALinkIsRankedWhileOneEndAnswers) {
    count(leaf(1), rcv_bytes, ten_seconds_of_hdr / 4);
    for (const fabric::PortId id : {host(1), host(2), leaf(2)}) silence(id);
    EXPECT_THAT(ranking({}), ElementsAre("host1 leaf:1 25", "leaf:3 host3 0", "leaf:4 host4 0"));
    EXPECT_EQ(focus(image, all_ports(*image.fabric), {}).without_data, 1);
}

TEST_F(QuietImage, ALinkWithAnUnknownFarEndIsListed) {
    test::StarFabric star{4};
    star.activate(leaf(5));
    lay_out(star);
    count(leaf(5), link_downs, 1);
    EXPECT_THAT(ranking({.by = Measure::integrity, .skip_zero = true}), ElementsAre("leaf:5 ? 25"));
}

TEST_F(QuietImage, IntegrityWeighsErrorsPerTenSeconds) {
    count(host(1), rcv_errors, 2);
    count(host(1), link_downs, 1);
    count(leaf(1), excessive_buffer_overruns, 1);
    count(leaf(2), symbol_errors, 300);
    reading(leaf(2)).period = 30s;
    EXPECT_THAT(ranking({.by = Measure::integrity, .skip_zero = true}),
                ElementsAre("leaf:2 host2 1000", "host1 leaf:1 325"));
}

TEST_F(QuietImage, CongestionIsTheShareOfTimeSpentWaitingPlusDiscards) {
    count(leaf(1), xmit_wait, 1'250'000'000);
    count(leaf(1), xmit_bytes, 190'000'000'000);
    count(leaf(2), xmit_discards, 3);
    EXPECT_THAT(ranking({.by = Measure::congestion, .skip_zero = true}),
                ElementsAre("leaf:1 host1 500", "leaf:2 host2 300"));
}

TEST_F(QuietImage, AGroupsPortsAreInternalOrSendAndReceive) {
    test::StarFabric star{2};
    for (const auto id : {host(1), host(2), leaf(1), leaf(2)}) star[id].rate = {wire::Speed::edr, 4};
    lay_out(star);
    constexpr std::uint64_t megabyte_a_second = 10'000'000;
    count(host(1), xmit_bytes, 10'000 * megabyte_a_second);
    count(host(2), xmit_bytes, 2500 * megabyte_a_second);
    count(leaf(1), xmit_bytes, 1249 * megabyte_a_second);
    count(leaf(2), xmit_bytes, 12'500 * megabyte_a_second);

    const Statistics all = statistics_of("all");
    EXPECT_EQ(all.internal.ports, 5);
    EXPECT_EQ(all.external.ports, 0);
    EXPECT_EQ(all.internal.sent.bytes_per_second.total, 26'249e6);
    EXPECT_EQ(all.internal.sent.bytes_per_second.mean(), 26'249e6 / 4) << "port 0 is no sample";
    EXPECT_EQ(all.internal.sent.bytes_per_second.least, 1249e6);
    EXPECT_THAT(all.internal.sent.buckets, ElementsAre(1, 0, 1, 0, 0, 0, 0, 0, 1, 1));

    const Statistics hosts = statistics_of("hosts");
    EXPECT_EQ(hosts.external.ports, 2);
    EXPECT_EQ(hosts.external.sent.bytes_per_second.mean(), 6250e6);
    EXPECT_THAT(hosts.external.sent.buckets, ElementsAre(0, 0, 1, 0, 0, 0, 0, 0, 1, 0));
    EXPECT_EQ(hosts.received.bytes_per_second.total, 13'749e6);
    EXPECT_THAT(hosts.received.buckets, ElementsAre(1, 0, 0, 0, 0, 0, 0, 0, 0, 1));

    const Statistics switches = statistics_of("switches");
    EXPECT_EQ(switches.internal.ports, 1);
    EXPECT_EQ(switches.external.sent.buckets, hosts.received.buckets);
    EXPECT_EQ(switches.received.buckets, hosts.external.sent.buckets);
}

TEST_F(QuietImage, SilentPortsPullNoMeanDown) {
    count(host(1), xmit_bytes, 150'000'000'000);
    for (const fabric::PortId id : {host(2), leaf(2)}) silence(id);
    const Statistics statistics = statistics_of("host[1-2]");
    EXPECT_EQ(statistics.external.sent.utilization_percent.mean(), 60);
    EXPECT_EQ(statistics.external.sent.buckets[6], 1);
    EXPECT_EQ(statistics.external.sent.without_data, 1);
    EXPECT_EQ(statistics.no_response_ports, 1);
    EXPECT_EQ(take_census(image).no_response_nodes, 2);
}

TEST_F(QuietImage, AnExternalPortTakesTheWorseEndsErrors) {
    count(leaf(1), rcv_errors, 64);
    count(host(2), link_downs, 1);
    count(leaf(3), xmit_discards, 5);
    count(leaf(3), xmit_packets, 995);
    const SideStatistics side = statistics_of("hosts").external;
    EXPECT_EQ(side.errors[0].worst, 6400);
    EXPECT_THAT(side.errors[0].buckets, ElementsAre(2, 1, 0, 0, 1));
    EXPECT_EQ(side.worst_discards_percent, 0.5);
}

TEST(Category, BucketsAreQuartersOfTheThreshold) {
    const auto buckets = [](std::vector<std::size_t> scores, std::optional<double> threshold) {
        for (std::size_t& score : scores) score = category_bucket(static_cast<double>(score), threshold);
        return scores;
    };
    EXPECT_THAT(buckets({24, 25, 99, 100, 6400}, 100), ElementsAre(0, 1, 3, 4, 4));
    EXPECT_THAT(buckets({2, 3, 5, 8, 10}, 10), ElementsAre(0, 1, 2, 3, 4));
    EXPECT_THAT(buckets({6400}, threshold_of(Measure::routing, {.routing = 0})), ElementsAre(0));
}

TEST_F(QuietImage, EachCategoryBlamesTheRightEnd) {
    count(leaf(1), rcv_constraint_errors, 3);
    count(host(1), xmit_constraint_errors, 1);
    count(leaf(2), rcv_switch_relay_errors, 7);
    count(leaf(3), vl15_dropped, 2);
    count(host(4), rcv_fecn_packets, 400);
    count(host(4), rcv_packets, 20'000);
    count(leaf(2), xmit_discards, 9);
    count(leaf(2), inactive_discards, 9);
    const auto worst = [&](Measure by) { return ranking({.by = by, .skip_zero = true}); };
    EXPECT_THAT(worst(Measure::security), ElementsAre("host1 leaf:1 4"));
    EXPECT_THAT(worst(Measure::routing), ElementsAre("leaf:2 host2 7"));
    EXPECT_THAT(worst(Measure::sma_congestion), ElementsAre("leaf:3 host3 200"));
    EXPECT_THAT(worst(Measure::congestion), ElementsAre("leaf:4 host4 100"));
    EXPECT_THAT(worst(Measure::packet_rate), ElementsAre("leaf:4 host4 2000"));
    EXPECT_THAT(worst(Measure::bubble), IsEmpty());
}

TEST_F(QuietImage, AServiceLevelIsCongestedOnlyByItsOwnLane) {
    count(leaf(1), xmit_bytes, 1000);
    count(leaf(1), xmit_discards, 3);
    image.lane_maps = std::make_shared<const fabric::LaneMaps>(image.readings.size(), wire::Sl2VlTable{});
    image.parts.push_back({.part = {Split::xmit_wait_by_lane, 0}});
    const Scorer scorer{image, {}, {1}};
    EXPECT_EQ(scorer(index(leaf(1)), Measure::congestion), 300) << "the device counts only the whole port";
    reading(leaf(1)).splits.insert(Split::xmit_wait_by_lane);
    EXPECT_EQ(scorer(index(leaf(1)), Measure::congestion), 0);
}

TEST_F(QuietImage, ALinkShortOfLanesLacksIntegrity) {
    test::StarFabric star{2};
    for (const auto id : {host(1), leaf(1), host(2), leaf(2)}) star[id].widths_enabled = 0x13;
    for (const auto id : {host(1), leaf(1)}) star[id].rate.lanes = 1;
    lay_out(star);
    EXPECT_THAT(ranking({.by = Measure::integrity, .skip_zero = true}), ElementsAre("leaf:1 host1 300"));
}

TEST_F(QuietImage, FocusGoesEitherWayAndByConditionsOnOneEnd) {
    lay_out(test::StarFabric{3});
    for (const auto& [id, percent] :
         {std::pair{host(1), 80}, {leaf(1), 10}, {host(2), 20}, {leaf(2), 80}, {host(3), 5}, {leaf(3), 30}}) {
        count(id, xmit_bytes, ten_seconds_of_hdr / 100 * percent);
    }
    const auto where = [&](std::string_view text) {
        return ranking({.where = parse_conditions(text).value()});
    };
    EXPECT_THAT(ranking({.offset = 1, .limit = 2}), ElementsAre("host1 leaf:1 80", "leaf:3 host3 30"));
    EXPECT_THAT(ranking({.lowest_first = true}),
                ElementsAre("host3 leaf:3 5", "leaf:1 host1 10", "host2 leaf:2 20"));
    EXPECT_THAT(where("utilization >= 20 AND utilization<80%"),
                ElementsAre("leaf:3 host3 30", "host2 leaf:2 20"));
    EXPECT_THAT(where("utilization <= 5 or integrity > 0"), ElementsAre("host3 leaf:3 5"));
}

TEST(Conditions, AreRefusedWithTheCause) {
    for (const char* text : {"", "integrity", "integrity = 1", "integrity >", "integrity > nan",
                             "integrity > 5%", "routing > 1 and"}) {
        EXPECT_THAT(parse_conditions(text), FailsWith(ErrorCode::invalid_argument, "not a condition"))
            << text;
    }
    EXPECT_THAT(parse_conditions("integrety > 1"), FailsWith(ErrorCode::invalid_argument, "did you mean"));
    EXPECT_THAT(parse_conditions("routing>1 and security>1 or discards>1"),
                FailsWith(ErrorCode::invalid_argument, "not by both"));
}

TEST_F(QuietImage, FocusByStatusStartsAtTheAffectedEndAndListsALinkOnce) {
    for (const fabric::PortId id : {host(1), host(2), leaf(2)}) silence(id);
    const FocusPage page = focus(image, all_ports(*image.fabric), {.status = PortStatus::no_response});
    ASSERT_EQ(page.total, 2);
    EXPECT_EQ(page.links[0].port.port, index(host(1)));
    EXPECT_EQ(page.links[1].port.port, index(leaf(2)));
    EXPECT_EQ(focus(image, select("switches"), {.status = PortStatus::no_response}).total, 1);
    EXPECT_EQ(focus(image, select("all"), {.status = PortStatus::unexpected_clear}).total, 0);
}

TEST_F(QuietImage, PortsAreChosenByListPatternOrGuid) {
    EXPECT_EQ(select("HOST[1-2],host2,0x0000000000001004").ports().size(), 3);
    EXPECT_EQ(select("h?st*").ports().size(), 4);
    EXPECT_EQ(select("leaf").ports().size(), 5) << "its active ports, with port 0";
    std::vector<std::string> unmatched;
    PortFinder{*image.fabric, {}}.find(config::parse_port_selection("host[4-5],gpu*").value(), &unmatched);
    EXPECT_THAT(unmatched, ElementsAre("host5", "gpu*"));
}

TEST(Measure, IsReadByItsName) {
    for (const Measure measure : {Measure::utilization, Measure::integrity, Measure::congestion}) {
        EXPECT_EQ(parse_measure(to_string(measure)), measure);
    }
    EXPECT_EQ(parse_measure("Utilisation"), Measure::utilization);
    EXPECT_THAT(parse_measure("speed"), FailsWith(ErrorCode::invalid_argument, "integrity, congestion"));
}

}  // namespace
}  // namespace weft::history
