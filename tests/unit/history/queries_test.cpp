#include "fabric/names.hpp"
#include "history/focus.hpp"
#include "history/port_report.hpp"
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

TEST(Measure, IsReadByItsName) {
    for (const Measure measure : {Measure::utilization, Measure::integrity, Measure::congestion}) {
        EXPECT_EQ(parse_measure(to_string(measure)), measure);
    }
    EXPECT_EQ(parse_measure("Utilisation"), Measure::utilization);
    EXPECT_THAT(parse_measure("speed"), FailsWith(ErrorCode::invalid_argument, "integrity, congestion"));
}

}  // namespace
}  // namespace weft::history
