#include "config/settings_file.hpp"

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

class SettingsFile : public testing::Test {
protected:
    Result<Settings> load(std::string_view text, std::vector<std::string> overrides = {}) const {
        return load_settings(
            {.settings_file = folder.write("weft.yaml", text), .overrides = std::move(overrides)});
    }

    static Result<Settings> set(const std::string& assignment) {
        return load_settings({.overrides = {assignment}});
    }
    static auto is_refused(const char* words) { return test::FailsWith(ErrorCode::invalid_argument, words); }

    test::ScratchFolder folder;
};

TEST_F(SettingsFile, NothingWrittenMeansTheDefaults) {
    EXPECT_EQ(load_settings({}), Settings{});
    EXPECT_EQ(load_settings({.default_folder = folder.path()}), Settings{});
    for (const char* text : {"", "\n\n", "# all comment\n", "---\n", "sm:\n  # priority: 3\n", "{}"}) {
        EXPECT_EQ(load(text), Settings{}) << text;
    }
}

TEST_F(SettingsFile, EachKeyReachesItsOwnMember) {
    const Settings wanted{.port = {"mlx5_1", 2},
                          .sm = {7, 0xfec0'0000'0000'0001, 0, 5min, 1min, 32, 4, 50ms, 9},
                          .counters = {false, 500ms, 60, 3, 2h},
                          .admin = {"", "ops"},
                          .log = {LogLevel::warning}};
    EXPECT_EQ(load(R"(
port: {device: mlx5_1, number: 2}
sm:
  priority: 7
  subnet_prefix: 0xFEC0000000000001
  poll_interval: 1m
  smp_window: 32
  smp_window_per_switch: 4
  smp_timeout: 50 ms
  smp_retries: "9"
counters: {enabled: No, interval: 0.5s, images: 60, frozen_images: 3, freeze_lease: 2h}
admin:
  read_group:
  change_group: ops
log.level: WARNING
)"),
              wanted);
}

TEST_F(SettingsFile, CongestionControlTakesListsAndRanges) {
    const CongestionSettings settings = load(R"(
congestion_control:
  victim_ports: [Hosts, 1-3, 65]
  service_levels: 0, 4 - 5
  ccti_increase: 3
  table: [0:0, 1:20, 3:16383]
)")
                                            .value()
                                            .congestion;
    EXPECT_EQ(settings.victim_ports, (SwitchPorts{true, wire::PortMask{0b1110}.set(65)}));
    EXPECT_EQ(settings.service_levels, 0b110001);
    EXPECT_EQ(settings.ccti_increase, for_every_level(3));
    EXPECT_EQ(settings.table, (DelayTable{{0, 0}, {1, 20}, {3, 16383}}));

    EXPECT_THAT(set("congestion_control.victim_ports=9-2"), is_refused("not a number or a range"));
    EXPECT_THAT(set("congestion_control.service_levels=16"), is_refused("from 0 to 15"));
    EXPECT_THAT(set("congestion_control.ccti_min=1,2"), is_refused("each of the 16"));
    EXPECT_THAT(set("congestion_control.table=4:1"), is_refused("shift:multiplier"));
    EXPECT_THAT(set("congestion_control.ports_per_block=40"), is_refused("neither 48 nor 32"));
}

TEST_F(SettingsFile, OverridesBeatTheFileAndTheLastOneWins) {
    const Settings settings =
        load("sm: {priority: 1, smp_window: 8}", {"sm.priority=2", "sm.priority = 3"}).value();
    EXPECT_EQ(settings.sm.priority, 3);
    EXPECT_EQ(settings.sm.smp_window, 8);
}

TEST_F(SettingsFile, RangesIncludeTheirEnds) {
    EXPECT_THAT(set("sm.priority=15"), test::Succeeds());
    EXPECT_THAT(set("sm.priority=16"), is_refused("from 0 to 15"));
    EXPECT_THAT(set("sm.priority=4294967296"), is_refused("from 0 to 15"));
    EXPECT_THAT(set("counters.images=2"), test::Succeeds());
    EXPECT_THAT(set("counters.images=1"), is_refused("from 2 to"));
    EXPECT_THAT(set("counters.interval=100ms"), test::Succeeds());
    EXPECT_THAT(set("counters.interval=99ms"), is_refused("from 100ms to"));
}

TEST_F(SettingsFile, SubnetPrefixTakesEachUsualSpelling) {
    for (const std::string text :
         {"0xfec0000000000001", "fec0:0000:0000:0001", "fec0:0:0:1::", "fec0:0:0:1::/64"}) {
        EXPECT_EQ(set("sm.subnet_prefix=" + text).value().sm.subnet_prefix, 0xfec0'0000'0000'0001) << text;
    }
    for (const std::string text : {"0xfe80", "0", "fe80::1", "ff12::", "fe80::/10"}) {
        EXPECT_THAT(set("sm.subnet_prefix=" + text), is_refused("unicast prefix")) << text;
    }
}

TEST_F(SettingsFile, AnErrorInTheFileHasItsPlaceAndCause) {
    EXPECT_THAT(load("sm:\n  priorty: 1"),
                is_refused(R"(weft.yaml:2:3: unknown setting "sm.priorty"; did you mean "sm.priority"?)"));
    EXPECT_THAT(load("sm:\npriority: 1"), is_refused(R"(did you mean "sm.priority"?)"));
    EXPECT_THAT(load("counter:\n  images: 4"), is_refused(R"(did you mean "counters"?)"));
    EXPECT_THAT(load("counters:\n  interval: 10"),
                is_refused(R"(:2:13: counters.interval: "10" is not a duration)"));
    EXPECT_THAT(load("sm:\n  priority:\n"), is_refused(":2:3: sm.priority has no value"));
    EXPECT_THAT(load("sm: {priority: [1]}"), is_refused("takes a single value"));
    EXPECT_THAT(load("sm: 5"), is_refused(":1:5: sm is a section"));
    EXPECT_THAT(load("sm: {priority: 1}\nsm.priority: 2"),
                is_refused(":2:1: sm.priority is already set on line 1"));
    EXPECT_THAT(load("sm_priority 5\n"), is_refused(":1:1: expected sections"));
}

TEST_F(SettingsFile, AnErrorInAnOverrideQuotesIt) {
    EXPECT_THAT(set("sm.priority"), is_refused(R"(--set "sm.priority": expected KEY=VALUE)"));
    EXPECT_THAT(set("log.level=warn"), is_refused("warning"));
    EXPECT_THAT(set("counters.enabled=maybe"), is_refused("true or false"));
    EXPECT_THAT(set("nonsense=1"), is_refused("choose from port, sm, sa"));
}

TEST_F(SettingsFile, ANamedFileMustExist) {
    EXPECT_THAT(load_settings({.settings_file = folder.path() / "gone.yaml"}),
                test::FailsWith(ErrorCode::not_found, "gone.yaml"));
}

TEST_F(SettingsFile, ADanglingLinkIsNotTakenForNoFile) {
    const Sources sources{.default_folder = folder.path()};
    EXPECT_EQ(sources.find_policy_file(), std::nullopt);
    std::filesystem::create_symlink("unmounted/partitions.yaml", folder.path() / "partitions.yaml");
    EXPECT_EQ(sources.find_policy_file(), folder.path() / "partitions.yaml");
}

TEST_F(SettingsFile, OnlyThePortAndTheSocketsGroupsNeedARestart) {
    const Settings wanted =
        load("port: {number: 2}\nsm: {priority: 3}\ncounters: {images: 4}\nadmin: {change_group: ops}")
            .value();
    EXPECT_THAT(settings_needing_restart({}, wanted),
                testing::ElementsAre("port.number", "admin.change_group"));
    EXPECT_THAT(settings_needing_restart(wanted, wanted), testing::IsEmpty());
}

}  // namespace
}  // namespace weft::config
