// A policy reaches the tables that smpquery reads, and a broken one never does.
#include <csignal>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::UnorderedElementsAre;

class Partitions : public testing::Test {
protected:
    void SetUp() override {
        weftd.write_policy(tenant_with("h2"));
        weftd.start();
    }

    std::string tenant_with(const std::string& full_member) const {
        return fmt::format(
            "partitions:\n  - name: tenant\n    pkey: 0x10\n    full: [{}]\n    limited: [{}]\n",
            fabric.wiring().port_guid({full_member}), fabric.wiring().port_guid({"h3"}));
    }

    std::string broken_policy() const { return tenant_with("h4") + "    limted: [all]\n"; }

    void expect_full_member(const std::string& member, const std::string& outsider) const {
        EXPECT_THAT(fabric.pkeys(member), UnorderedElementsAre(0x7fff, 0x8010));
        EXPECT_THAT(fabric.pkeys(outsider), UnorderedElementsAre(0x7fff));
    }

    Ibsim fabric{leaves_and_spines(2, 1, 2)};
    Weftd weftd{fabric.environment()};
};

TEST_F(Partitions, ReachHostsAndTheSwitchPortsThatFaceThem) {
    expect_full_member("h2", "h4");
    EXPECT_THAT(fabric.pkeys("h1"), UnorderedElementsAre(0xffff));
    EXPECT_THAT(fabric.pkeys("h3"), UnorderedElementsAre(0x7fff, 0x0010));
    EXPECT_THAT(fabric.pkeys("leaf1", 2), UnorderedElementsAre(0x7fff, 0x8010));
    EXPECT_THAT(fabric.pkeys("leaf2", 2), UnorderedElementsAre(0x7fff));
}

TEST_F(Partitions, ReloadReturnsWhenTheHardwareHasTheChange) {
    weftd.write_policy(tenant_with("h4"));

    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    expect_full_member("h4", "h2");
}

TEST_F(Partitions, SighupAppliesAnEdit) {
    weftd.write_policy(tenant_with("h4"));
    weftd.process().signal(SIGHUP);

    EXPECT_TRUE(
        eventually([&] { return fabric.pkeys("h4").contains(0x8010) && fabric.pkeys("h2").size() == 1; }));
}

TEST_F(Partitions, ReloadRefusesABrokenFileWhole) {
    const std::size_t sets = weftd.sets_sent();
    weftd.write_policy(broken_policy());

    EXPECT_THAT(weftd.control({"reload"}), ExitsSaying(1, "partitions.yaml:6:"));
    EXPECT_EQ(weftd.sets_sent(), sets);
    expect_full_member("h2", "h4");
}

TEST_F(Partitions, SighupWithABrokenFileLogsTheCauseAndKeepsThePolicy) {
    weftd.write_policy(broken_policy());
    weftd.process().signal(SIGHUP);

    EXPECT_TRUE(
        eventually([&] { return weftd.process().errors().find("partitions.yaml:6:") != std::string::npos; }));
    EXPECT_EQ(weftd.ask({"status"})["state"], "master");
    expect_full_member("h2", "h4");
}

TEST_F(Partitions, ARestartWithABrokenFileOpensNothingUntilItIsMended) {
    weftd.stop();
    weftd.write_policy(broken_policy());
    weftd.launch();
    ASSERT_TRUE(eventually([&] { return weftd.ask({"status"})["passes"] > 0; }));

    EXPECT_THAT(weftd.control({"status"}), ExitsSaying(1, "partitions.yaml:6:"));
    expect_full_member("h2", "h4");

    weftd.write_policy(tenant_with("h4"));
    EXPECT_THAT(weftd.control({"reload"}), ExitsWith(0));
    expect_full_member("h4", "h2");
}

}  // namespace
}  // namespace weft::test
