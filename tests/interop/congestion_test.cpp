// Congestion control against ibccquery and ibccconfig. Only on weft-sim: ibsim takes these MADs for SMPs.
#include <regex>
#include <thread>

#include <arpa/inet.h>

#include "base/text.hpp"
#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::SizeIs;

// Each field's values, in the order of the entries, as numbers in decimal or long ones in hexadecimal.
using CcFields = std::map<std::string, Words>;

// Without case and underscores, most of Weft's names are ibccquery's.
std::string common_cc_name(const std::string& name) {
    static const std::map<std::string, std::string> others{{"resptimeval", "resptimevalue"},
                                                           {"localqpcnentry", "localqp"},
                                                           {"slcnentry", "sl"},
                                                           {"servicetypecnentry", "servicetype"},
                                                           {"remoteqpnumbercnentry", "remoteqp"},
                                                           {"locallidcn", "locallid"},
                                                           {"remotelidcnentry", "remotelid"},
                                                           {"timestampcnentry", "timestamp"}};
    std::string plain = to_lower(name);
    std::erase(plain, '_');
    return others.contains(plain) ? others.at(plain) : plain;
}

std::string common_cc_value(const std::string& text) {
    if (const std::optional<std::uint64_t> number = text.size() <= 18 ? parse_unsigned(text) : std::nullopt)
        return std::to_string(*number);
    return text.starts_with("0x") ? text.substr(2) : text;
}

std::string common_cc_json(const Json& value) {
    if (value.is_boolean()) return value ? "1" : "0";
    if (value.is_number()) return value.dump();
    std::array<std::uint8_t, 32> bytes{};
    if (value.is_array()) {
        for (const unsigned port : value)
            bytes.at(31 - (port / 8)) |= static_cast<std::uint8_t>(1U << port % 8);
        return fmt::format("{:02x}", fmt::join(bytes, ""));
    }
    if (::inet_pton(AF_INET6, value.get<std::string>().c_str(), bytes.data()) == 1)
        return fmt::format("{:02x}", fmt::join(std::span{bytes}.first(16), ""));
    return common_cc_value(value);
}

void gather_cc_fields(const Json& object, CcFields& fields) {
    for (const auto& [name, value] : object.items()) {
        if (name == "entries" || value.is_object()) continue;  // the latter names a node
        fields[common_cc_name(name)].push_back(common_cc_json(value));
    }
}

class CongestionControl : public testing::Test {
protected:
    static Wiring one_big_switch() {
        Wiring wiring;
        for (const char* host : {"h1", "h2", "h3", "h4"}) wiring.add_host(host);
        wiring.add_switch("big", 65);
        unsigned host = 0;
        for (const unsigned port : {1, 33, 47, 65})
            wiring.connect({fmt::format("h{}", ++host)}, {"big", port});
        return wiring;
    }

    void SetUp() override {
        weftd.home().write("weft.yaml", R"(
congestion_control:
  enabled: true
  log_interval: 1h
  threshold: 9
  packet_size: 4
  marking_rate: 3
  starvation_ports: [2-4, 64]
  starvation_threshold: 5
  starvation_delay: "2:77"
  service_levels: [0-3, 15]
  ccti_timer: [10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25]
  ccti_increase: 6
  ccti_min: 1
  trigger_threshold: 7
)");
        weftd.start();
        ASSERT_THAT(weftd.control({"reload"}), ExitsWith(0));
        lids = fabric.lids();
    }

    Environment on(const std::string& host) const {
        Environment environment = fabric.environment(host);
        environment["LD_PRELOAD"] += " " WEFT_WHOLE_MADS;
        return environment;
    }
    std::string stock(const std::string& tool, const std::string& operation, const std::string& node,
                      const Words& more = {}) const {
        const Outcome outcome = run(
            {Words{tool, operation, std::to_string(lids.at(node))} + more, weftd.home().path(), on("h2")});
        EXPECT_THAT(outcome, ExitsWith(0)) << tool << ' ' << operation;
        return outcome.output;
    }

    CcFields theirs(const std::string& operation, const std::string& node, const Words& more = {}) const {
        const std::string output = stock("ibccquery", operation, node, more);
        static const std::regex field{R"((\w+):\.+(\w+)\n)"};
        CcFields fields;
        for (std::sregex_iterator match{output.begin(), output.end(), field}; match != std::sregex_iterator{};
             ++match)
            fields[common_cc_name((*match)[1])].push_back(common_cc_value((*match)[2]));
        return fields;
    }

    CcFields ours(const std::string& operation, const std::string& node, const Words& more = {}) const {
        Json object = weftd.ask(Words{"cc", operation, node} + more).at("fields");
        if (object.contains("cs_return_delay_shift")) {
            object["cs_return_delay"] = object["cs_return_delay_shift"].get<unsigned>() << 14 |
                                        object["cs_return_delay_multiplier"].get<unsigned>();
            object.erase("cs_return_delay_shift");
            object.erase("cs_return_delay_multiplier");
        }
        CcFields fields;
        gather_cc_fields(object, fields);
        for (const Json& entry : object.value("entries", Json::array())) gather_cc_fields(entry, fields);
        return fields;
    }

    // Often enough to fill every log.
    void jam() {
        for (int round = 0; round < 5; ++round) {
            for (const char* command : {"HotSpot \"h4\"", "HotSpot"}) {
                fabric.console(command);
                std::this_thread::sleep_for(60ms);
            }
        }
    }

    Ibsim fabric{one_big_switch(), Simulator::weft_sim};
    Weftd weftd{on("h1")};
    std::map<std::string, unsigned> lids;
};

TEST_F(CongestionControl, SettingsReadAsIbccqueryReadsThem) {
    for (const char* operation : {"CP", "ci", "CongestionKeyInfo"}) {
        for (const char* node : {"h3", "big"}) {
            const CcFields expected = theirs(operation, node);
            EXPECT_FALSE(expected.empty());
            EXPECT_EQ(ours(operation, node), expected) << operation << " of " << node;
        }
    }
    EXPECT_EQ(ours("SS", "big"), theirs("SS", "big"));
    EXPECT_EQ(ours("CS", "h3"), theirs("CS", "h3"));
    EXPECT_EQ(ours("ct", "h3"), theirs("ct", "h3"));
}

TEST_F(CongestionControl, WhatANodeLacksIsRefusedByBoth) {
    for (const auto& [operation, node] :
         {std::pair{"CS", "big"}, {"CT", "big"}, {"SS", "h3"}, {"SP", "h3"}}) {
        const Words query{"ibccquery", operation, std::to_string(lids.at(node))};
        EXPECT_THAT(run({query, weftd.home().path(), on("h2")}), ExitsWith(255)) << operation;
        EXPECT_THAT(weftd.control({"cc", operation, node}), ExitsSaying(1, node)) << operation;
    }
}

TEST_F(CongestionControl, EachOfSixtyFivePortsReadsAsIbccqueryReadsIt) {
    // ibccconfig is right only below port 32.
    stock("ibccconfig", "SP", "big", {"7", "1", "0", "12", "13", "14"});
    CcFields all = ours("SP", "big");
    EXPECT_EQ(all, theirs("SP", "big"));
    ASSERT_THAT(all["threshold"], SizeIs(66));
    EXPECT_EQ(all["threshold"][7], "12");
    EXPECT_EQ(all["threshold"][47], "9");
    for (const char* port : {"7", "47", "48", "65"}) {
        CcFields one = ours("SP", "big", {port});
        EXPECT_THAT(one.extract("port").mapped(), ElementsAre(port));
        EXPECT_EQ(one, theirs("SP", "big", {port}));
    }
    EXPECT_THAT(weftd.control({"cc", "SP", "big", "66"}), ExitsSaying(1, "has no port 66"));
    EXPECT_THAT(weftd.control({"cc", "SP", "h3"}), ExitsSaying(1, "is not a switch"));
}

// A reading restarts a log's counter and map, so each of the two gets the first look at one jam.
TEST_F(CongestionControl, FullLogsReadAsIbccqueryReadsThem) {
    for (const auto& [node, entries] : {std::pair{"big", 15U}, {"h3", 13U}}) {
        theirs("CL", node);
        jam();
        CcFields expected = theirs("CL", node);
        ASSERT_THAT(expected["timestamp"], SizeIs(entries));
        CcFields read = ours("CL", node);
        jam();
        const CcFields first_look = ours("CL", node);
        for (const char* map : {"portmap", "thresholdcongestioneventmap"}) {
            if (first_look.contains(map)) read[map] = first_look.at(map);
        }
        // No two jams last equally long.
        for (const char* counter : {"logeventscounter", "thresholdeventcounter"}) {
            if (!expected.contains(counter)) continue;
            EXPECT_THAT(expected[counter] + first_look.at(counter), Each(testing::Ne("0")));
            read[counter] = expected[counter];
        }
        const auto clock_in = [](CcFields& fields) {
            return static_cast<std::uint32_t>(std::stoul(fields.extract("currenttimestamp").mapped().at(0)));
        };
        EXPECT_LT(clock_in(read) - clock_in(expected), 60'000'000U);
        EXPECT_EQ(read, expected) << node;
    }
}

TEST_F(CongestionControl, ATimestampLiesBetweenTwoOfIbccquerys) {
    const auto clock_in = [](const CcFields& fields) {
        return static_cast<std::uint32_t>(std::stoul(fields.at("timestamp").at(0)));
    };
    for (const char* node : {"h3", "big"}) {
        const std::uint32_t before = clock_in(theirs("TI", node));
        const std::uint32_t between = clock_in(ours("TI", node));
        EXPECT_LT(between - before, clock_in(theirs("TI", node)) - before);
    }
}

TEST_F(CongestionControl, WhatTheFileSaysIsReadBackByIbccqueryAndWrittenOnce) {
    CcFields big = theirs("SS", "big");
    EXPECT_EQ(big["threshold"] + big["packetsize"] + big["markingrate"] + big["csthreshold"],
              (Words{"9", "4", "3", "5"}));
    EXPECT_THAT(big["csreturndelay"], ElementsAre(std::to_string(2 << 14 | 77)));
    EXPECT_THAT(big["victimmask"], ElementsAre(std::string(47, '0') + "20000800200000002"));
    EXPECT_THAT(big["creditmask"], ElementsAre(std::string(47, '0') + "1000000000000001c"));
    CcFields host = theirs("CS", "h4");
    EXPECT_THAT(host["cctitimer"], ElementsAre("10", "11", "12", "13", "0", "0", "0", "0", "0", "0", "0", "0",
                                               "0", "0", "0", "25"));
    EXPECT_EQ((Words{host["cctiincrease"][15], host["cctimin"][15], host["triggerthreshold"][15]}),
              (Words{"6", "1", "7"}));
    CcFields table = theirs("CT", "h4");
    ASSERT_THAT(table["cctmultiplier"], SizeIs(128));
    EXPECT_EQ(table["cctmultiplier"][127], "127");
    EXPECT_THAT(table["cctshift"], Each("2"));

    const std::size_t written = weftd.congestion_sets_sent();
    EXPECT_EQ(written, 1 + (4 * 3));
    weftd.stop();
    weftd.start();
    ASSERT_THAT(weftd.control({"reload"}), ExitsWith(0));
    EXPECT_EQ(weftd.congestion_sets_sent(), written);
}

TEST_F(CongestionControl, AKeyThatIbccconfigHasSetMustBeGiven) {
    stock("ibccconfig", "CK", "h3", {"0x1234", "1", "60", "0"});
    EXPECT_THAT(weftd.control({"cc", "CI", "h3"}), ExitsSaying(1, "another CC_Key"));
    const CcFields read = ours("CK", "h3", {"--cc-key", "0x1234"});
    EXPECT_EQ(read, theirs("CK", "h3", {"--cckey", "0x1234"}));
    EXPECT_THAT(read.at("cckeyleaseperiod"), ElementsAre("60"));
}

}  // namespace
}  // namespace weft::test
