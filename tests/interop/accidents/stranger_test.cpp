// Someone starts OpenSM on a compute node.
#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Optional;

class WithOpenSm : public Site {
protected:
    static constexpr const char* not_active = "state 0 ";
    static constexpr const char* standing_by = "state 2 ";
    static constexpr const char* in_charge = "state 3 ";

    // With no partitions.conf, it makes every port a full member of the default partition.
    void start_opensm(const std::string& host, unsigned priority = 0) {
        Environment environment = fabric.environment(host);
        environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = elsewhere.path();
        opensm_host = host;
        opensm.emplace(Command{{"opensm", "--config", "/dev/null", "--Pconfig", "partitions.conf",
                                "--priority", std::to_string(priority), "-f", "opensm.log"},
                               elsewhere.path(),
                               environment});
    }

    void give_opensm_the_same_tenants() const {
        elsewhere.write("partitions.conf",
                        fmt::format("Default=0x7fff : ALL, SELF=full;\n"
                                    "red=0x10 : {}=full, {}=full;\nblue=0x20 : {}=full, {}=full;\n",
                                    guid("h3"), guid("h4"), guid("h5"), guid("h6")));
    }

    std::string sminfo() const { return on(opensm_host, {"sminfo", "-t", "200", "-D", "0"}).output; }
    bool opensm_is(const char* state) const { return sminfo().find(state) != std::string::npos; }

    testing::AssertionResult opensm_becomes(const char* state) const {
        if (eventually([&] { return opensm_is(state); }, soon)) return testing::AssertionSuccess();
        return testing::AssertionFailure() << sminfo();
    }

    std::string opensm_host;
    std::optional<Process> opensm;
};

struct Rank {
    const char* name;
    const char* host;
    unsigned priority;
};

void PrintTo(const Rank& rank, std::ostream* out) {
    *out << rank.name;
}

class AStranger : public WithOpenSm, public testing::WithParamInterface<Rank> {
protected:
    void start_stranger() { start_opensm(GetParam().host, GetParam().priority); }
};

INSTANTIATE_TEST_SUITE_P(With, AStranger,
                         testing::Values(Rank{"LowerGuid", "h1", 0}, Rank{"HigherGuid", "h8", 0},
                                         Rank{"HigherPriority", "h8", 15}),
                         testing::PrintToStringParamName());

TEST_P(AStranger, IsMadeNotActiveAndNamed) {
    bring_up();
    start_stranger();

    ASSERT_TRUE(opensm_becomes(not_active));
    EXPECT_TRUE(reports_warning(master, "unlisted_manager"));
    EXPECT_THAT(message_of(master, "unlisted_manager"),
                Optional(AllOf(HasSubstr(GetParam().host), HasSubstr("sm.managers"))));
    EXPECT_THAT(master.control({"handover"}), ExitsWith(1));
    EXPECT_TRUE(stays([&] { return status_of(master)["state"] == "master" && opensm_is(not_active); }));
    EXPECT_TRUE(becomes_healthy(master));
}

TEST_P(AStranger, DoesNotGetTheFabricWhenWeftIsRestarted) {
    bring_up();
    start_stranger();
    EXPECT_TRUE(opensm_becomes(not_active));

    EXPECT_THAT(master.stop(), ExitsWith(0));
    EXPECT_TRUE(stays([&] { return opensm_is(not_active); })) << sminfo();

    master.launch();
    ASSERT_TRUE(becomes(master, "master"));
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_TRUE(opensm_becomes(not_active));
}

TEST_P(AStranger, IsLockedOutWhileWeftIsAway) {
    bring_up();
    move_h4_to_blue();
    master.stop();
    start_stranger();
    // It calls itself master, though no port obeys it.
    ASSERT_TRUE(opensm_becomes(in_charge));
    ASSERT_TRUE(stays([&] { return keys.differences().empty(); }));

    master.launch();
    ASSERT_TRUE(becomes(master, "master"));
    EXPECT_TRUE(opensm_becomes(not_active));
    EXPECT_TRUE(becomes_healthy(master));
    create_green_with_h8();
}

TEST_P(AStranger, LosesAFabricWithoutMKeysThatItTookWhileWeftWasAway) {
    const Words no_m_keys{"--set", "protection.m_keys=false"};
    bring_up(no_m_keys);
    move_h4_to_blue();
    create_green_with_h8();
    master.stop();

    keys.pause();
    start_stranger();
    ASSERT_TRUE(eventually([&] { return fabric.is_served_by(GetParam().host); }, soon));
    ASSERT_EQ(keys.tenant_keys("h4"), Keys{});
    keys.resume();

    master.launch(no_m_keys);
    ASSERT_TRUE(becomes(master, "master"));
    EXPECT_TRUE(keys_settle());
    EXPECT_TRUE(opensm_becomes(not_active));
    EXPECT_TRUE(becomes_healthy(master));
    EXPECT_TRUE(fabric_is_up());
}

TEST_F(WithOpenSm, AStrangerThatIsRestartedIsMadeNotActiveAgain) {
    bring_up();
    start_opensm("h1");
    ASSERT_TRUE(opensm_becomes(not_active));

    opensm.reset();
    ASSERT_TRUE(eventually([&] { return !testing::Value(keys.console("Attached"), HasSubstr("\"h1\"")); }));
    start_opensm("h1");
    EXPECT_TRUE(opensm_becomes(not_active));
    EXPECT_EQ(status_of(master)["state"], "master");
}

TEST_F(WithOpenSm, AWeftThatHasNeverBeenMasterStandsBy) {
    start_opensm("h1");
    ASSERT_TRUE(fabric_is_up());
    keys.start();

    master.launch();
    ASSERT_TRUE(becomes(master, "standby"));
    EXPECT_TRUE(stays([&] { return status_of(master)["state"] == "standby" && opensm_is(in_charge); }));
    EXPECT_EQ(master.sets_sent(), 0U);
}

TEST_F(WithOpenSm, TheElectionIsTheStandardOneWithoutTenants) {
    master.write_policy("partitions: []");
    master.start();

    start_opensm("h1");
    EXPECT_TRUE(opensm_becomes(in_charge));
    EXPECT_TRUE(becomes(master, "standby"));
}

class AListedOpenSm : public WithOpenSm {
protected:
    AListedOpenSm() {
        give_opensm_the_same_tenants();
        keys.allow_manager_on("h8");
    }

    void list_it() const {
        master.home().write("weft.yaml", fmt::format("sm: {{managers: [{}, {}]}}\n", guid("h2"), guid("h8")));
    }

    void expect_handover() {
        ASSERT_TRUE(opensm_becomes(standing_by));
        ASSERT_TRUE(sees_standby(master));
        EXPECT_THAT(master.control({"handover"}), ExitsWith(0));
        EXPECT_TRUE(opensm_becomes(in_charge));
        const Words path_in_red{"saquery", "-t", "50", "--src-to-dst", lid("h3") + ":" + lid("h4")};
        EXPECT_TRUE(eventually(
            [&] {
                return testing::Value(on("h3", {"sminfo"}), Says(guid("h8").substr(5))) &&
                       testing::Value(on("h3", path_in_red), Says("PathRecord dump"));
            },
            soon));
        EXPECT_TRUE(fabric_is_up());
        for (const auto& [node, lid] : fabric.lids()) EXPECT_FALSE(has_m_key(node)) << node;
    }
};

TEST_F(AListedOpenSm, KeepsMKeysOffAndIsHandedTheFabric) {
    list_it();
    bring_up();
    start_opensm("h8");

    ASSERT_TRUE(sees_standby(master));
    EXPECT_TRUE(eventually([&] { return !has_m_key("leaf1") && !has_m_key("h3"); }, soon));
    EXPECT_EQ(message_of(master, "unlisted_manager"), std::nullopt);
    expect_handover();
}

TEST_F(AListedOpenSm, IsHandedTheFabricThoughItWasAStrangerFirst) {
    bring_up();
    start_opensm("h8");
    ASSERT_TRUE(opensm_becomes(not_active));
    ASSERT_TRUE(has_m_key("leaf1"));

    list_it();
    EXPECT_THAT(master.control({"reload"}), ExitsWith(0));
    expect_handover();
}

}  // namespace
}  // namespace weft::test
