// The steps of docs/from-opensm.md, with the real OpenSM on ibsim.
#include <csignal>
#include <regex>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

// OpenSM runs on h6, and Weft on h2.
class FromOpenSm : public testing::Test {
protected:
    std::string guid(const std::string& host) const { return to_string(fabric.wiring().port_guid({host})); }

    void start_opensm(const std::string& more_options = "", const std::string& more_partitions = "") {
        const std::filesystem::path partitions = opensm_home.write(
            "partitions.conf",
            fmt::format("Default=0x7fff, ipoib : ALL=full;\nred=0x10, ipoib, sl=1 : {}=full, {}=both, {};\n"
                        "blue=0x20 : {}=full, {}=full;\n{}",
                        guid("h1"), guid("h3"), guid("h5"), guid("h3"), guid("h4"), more_partitions));
        opensm_home.write("opensm.conf",
                          fmt::format("sm_priority 3\nsm_key 0x5ec2e75ec2e7\nrouting_engine updn\n"
                                      "subnet_prefix 0xfec0000000000000\npartition_config_file {}\n{}",
                                      partitions.native(), more_options));
        Environment environment = fabric.environment("h6");
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = opensm_home.path();
        opensm.emplace(Command{
            {"opensm", "--config", "opensm.conf", "-f", "opensm.log"}, opensm_home.path(), environment});
        ASSERT_TRUE(
            eventually([&] { return fabric.link_states()["Active"] == 24 && fabric.is_served_by("h6"); }));
    }

    Outcome import(const std::filesystem::path& conf, const Words& flags = {}) const {
        return weftd.control(Words{"import-opensm", conf, "--config-dir", weftd.home().path(), "--state-dir",
                                   weftd.state_folder} +
                             flags);
    }
    void add_settings(const std::string& lines) const { weftd.home().write("weft.yaml", settings() + lines); }
    void change_setting(const std::string& from, const std::string& to) const {
        weftd.home().write("weft.yaml", settings().replace(settings().find(from), from.size(), to));
    }
    std::string settings() const {
        return read_text_file(weftd.home().path() / "weft.yaml", 1 << 20).value();
    }

    bool sees_opensm_as(const std::string& state) const {
        return eventually([&] { return weftd.ask({"status"})["other_managers"][0]["state"] == state; });
    }

    // Each host's LID, GID, keys by index and way to every other; and that all links are up.
    std::string what_hosts_see() const {
        const std::map<std::string, unsigned> lids = fabric.lids();
        std::string text = fmt::format("{} active\n", fabric.link_states()["Active"]);
        for (const auto& [host, lid] : lids) {
            if (!host.starts_with('h')) continue;
            text += fabric.tool({"ibaddr", std::to_string(lid)}) +
                    fabric.tool({"smpquery", "pkeys", std::to_string(lid)});
            for (const auto& [other, other_lid] : lids) {
                if (other.starts_with('h'))
                    text += fmt::format("{}\n", fmt::join(fabric.trace(lid, other_lid), " "));
            }
        }
        return text;
    }

    // Lustre, IPoIB, one host and some QoS classes each have a service level.
    void start_opensm_with_qos() {
        const std::filesystem::path rules = opensm_home.write(
            "qos-policy.conf",
            fmt::format(
                "qos-levels\nqos-level\nname: slow\nsl: 5\nmtu-limit: 3\nend-qos-level\nend-qos-levels\n"
                "qos-match-rules\nqos-match-rule\nqos-class: 8-9\nqos-level-name: slow\n"
                "end-qos-match-rule\nend-qos-match-rules\n"
                "qos-ulps\ndefault : 0\nany, service-id 0x010603db : 2\n"
                "any, target-port-guid {} : 3\nipoib : 4\nend-qos-ulps\n",
                guid("h4")));
        start_opensm(
            fmt::format("qos TRUE\nqos_policy_file {}\nqos_swe_sl2vl 0,1,2,3,1,1,9\nqos_high_limit 240\n"
                        "qos_vlarb_low 0:64,1:128,2:192,3:32\nqos_ca_vlarb_high 0:8,2:16\n",
                        rules.native()));
    }

    std::string paths() const {
        const std::vector<Words> conditions{{},
                                            {"--pkey", "0xffff"},
                                            {"--pkey", "0x8010"},
                                            {"--service_id", "0x010603db"},
                                            {"--qos_class", "9"}};
        const std::regex term{R"((sl|pkey|mtu|rate|pkt_life)\.+\w+)"};
        const std::map<std::string, unsigned> lids = fabric.lids();
        std::string text;
        for (const auto& [from, to] : {std::pair{"h1", "h3"}, {"h3", "h4"}, {"h4", "h3"}, {"h5", "h6"}}) {
            for (const Words& condition : conditions) {
                const std::string record = fabric.tool(
                    Words{"saquery", "-p", "--src-to-dst", fmt::format("{}:{}", lids.at(from), lids.at(to))} +
                    condition);
                text += fmt::format("\n{} {} {}:", from, to, fmt::join(condition, " "));
                for (std::sregex_iterator next{record.begin(), record.end(), term};
                     next != std::sregex_iterator{}; ++next)
                    text += ' ' + next->str();
            }
        }
        return text;
    }

    std::string lane_tables() const {
        std::string text;
        for (const auto& [node, lid] : fabric.lids()) {
            for (unsigned port = node.starts_with('h') ? 1 : 0; port <= (node.starts_with('h') ? 1 : 3);
                 ++port) {
                for (const char* table : {"sl2vl", "vlarb"})
                    text += fabric.tool({"smpquery", table, std::to_string(lid), std::to_string(port)});
            }
        }
        return text;
    }

    Ibsim fabric{leaves_and_spines(3, 2, 2)};
    ScratchFolder opensm_home;
    std::optional<Process> opensm;
    Weftd weftd{fabric.environment("h2")};
    const Words files{"--partitions", "partitions.yaml", "--secrets", "secrets.yaml"};
};

TEST_F(FromOpenSm, NoHostNoticesTheWayOverOrTheWayBack) {
    ASSERT_NO_FATAL_FAILURE(start_opensm());
    const std::string before = what_hosts_see();

    weftd.home().write("weft.yaml", read_text_file("config/weft.yaml", 1 << 20).value());
    const Outcome imported = import(opensm_home.path() / "opensm.conf");
    ASSERT_THAT(imported, ExitsSaying(0, "11 LIDs"));
    EXPECT_THAT(imported, ExitsSaying(0, "routing_engine updn"));
    EXPECT_THAT(imported.output, testing::Not(testing::HasSubstr("5ec2e7")));
    add_settings(fmt::format("sm.managers: [{}, {}]\nsm.fail_back: false\n", guid("h2"), guid("h6")));
    weftd.launch(files + Words{"--check"});
    ASSERT_THAT(weftd.process().wait(), ExitsWith(0));

    weftd.start(files + Words{"--observe"}, "observing");
    EXPECT_THAT(weftd.control({"plan"}), ExitsSaying(0, "No running host would notice"));
    const Json plan = weftd.ask({"plan"});
    EXPECT_EQ(plan["ports_changed"], 0);
    EXPECT_EQ(plan["takeover"]["lids_changed"], 0);
    EXPECT_EQ(plan["takeover"]["routes_changed"]["host_routes"], 0);
    EXPECT_EQ(plan["takeover"]["state_at_start"], "standby");
    weftd.stop();

    // Its GUID is the lower one, so only sm.fail_back keeps it waiting, also through OpenSM's next sweep.
    weftd.start(files, "standby");
    opensm->signal(SIGHUP);
    EXPECT_FALSE(eventually([&] { return weftd.ask({"status"})["state"] != "standby"; }, 1s));
    EXPECT_THAT(weftd.control({"status"}), ExitsWith(0));
    EXPECT_EQ(weftd.sets_sent(), 0U);

    change_setting("sm.priority: 3", "sm.priority: 15");
    change_setting("sm.fail_back: false", "");
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h2"); }));
    ASSERT_TRUE(sees_opensm_as("standby"));
    EXPECT_THAT(weftd.control({"verify"}), ExitsWith(0));
    EXPECT_EQ(what_hosts_see(), before);

    EXPECT_THAT(weftd.control({"handover"}), ExitsSaying(0, "is master now"));
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h6"); }));
    EXPECT_THAT(weftd.stop(), ExitsWith(0));
    EXPECT_EQ(what_hosts_see(), before);
}

TEST_F(FromOpenSm, ItsQosPolicyCarriesOverWithNoOtherPathOrLaneTable) {
    ASSERT_NO_FATAL_FAILURE(start_opensm_with_qos());
    const std::string paths_before = paths();
    const std::string tables_before = lane_tables();
    for (const char* level : {"0", "2", "3", "4", "5"})
        ASSERT_THAT(paths_before, testing::ContainsRegex(fmt::format(" sl[.]+0x{} ", level)));
    ASSERT_THAT(tables_before, testing::HasSubstr("0xC0"));

    ASSERT_THAT(import(opensm_home.path() / "opensm.conf", {"--force"}), ExitsSaying(0, "5 rules"));
    add_settings(fmt::format("sm.managers: [{}, {}]\n", guid("h2"), guid("h6")));
    change_setting("sm.priority: 3", "sm.priority: 15");
    weftd.start(files + Words{"--observe"}, "observing");
    EXPECT_THAT(weftd.control({"plan"}), ExitsSaying(0, "No running host would notice"));
    EXPECT_GT(weftd.ask({"plan"})["takeover"]["paths_compared"], 256);
    EXPECT_THAT(weftd.control({"plan", opensm_home.path() / "partitions.conf"}),
                ExitsSaying(1, "h1 to h3 in red (SL 0 -> 1)"));
    EXPECT_EQ(weftd.sets_sent(), 0U);
    weftd.stop();

    weftd.start(files);
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by("h2"); }));
    ASSERT_TRUE(sees_opensm_as("standby"));
    EXPECT_THAT(weftd.control({"status"}), ExitsWith(0));
    EXPECT_EQ(paths(), paths_before);
    EXPECT_EQ(lane_tables(), tables_before);
}

TEST_F(FromOpenSm, ThePlanNamesAnotherChoiceOfKey) {
    // OpenSM orders keys by their low byte first. Only h1 and h3 have both this one and red's.
    ASSERT_NO_FATAL_FAILURE(start_opensm(
        "qos TRUE\n",
        fmt::format("green=0x100 : {}=full, {}=full, {}=full;\n", guid("h1"), guid("h3"), guid("h2"))));
    ASSERT_THAT(import(opensm_home.path() / "opensm.conf", {"--force"}), ExitsWith(0));
    weftd.start(files + Words{"--observe"}, "observing");
    const Outcome plan = weftd.control({"plan"});
    for (const char* warning : {"P_Key 0x0100 -> 0x0010", "another partition's SL"})
        EXPECT_THAT(plan, ExitsSaying(1, warning));
}

TEST_F(FromOpenSm, WithoutAnImportThePlanSaysWhatHostsWouldNotice) {
    ASSERT_NO_FATAL_FAILURE(start_opensm());
    weftd.start({"--observe"}, "observing");
    const Outcome plan = weftd.control({"plan"});
    for (const char* warning : {"another sm_key", "get new GIDs", "no policy is given"})
        EXPECT_THAT(plan, ExitsSaying(1, warning));
    EXPECT_EQ(weftd.sets_sent(), 0U);
}

TEST_F(FromOpenSm, EveryOptionThatOpenSmWritesIsKnownAndAtItsDefault) {
    ASSERT_THAT(
        run({{"opensm", "--config", "/dev/null", "--create-config", "opensm.conf"}, opensm_home.path()}),
        ExitsWith(0));
    const Outcome outcome = import(opensm_home.path() / "opensm.conf", {"--dry-run", "--json"});
    const Json report = Json::parse(outcome.output);
    for (const char* list : {"settings", "secrets", "left_out", "unknown_options"})
        EXPECT_EQ(report[list], Json::array()) << list;
    EXPECT_FALSE(exists(weftd.state_folder));
}

}  // namespace
}  // namespace weft::test
