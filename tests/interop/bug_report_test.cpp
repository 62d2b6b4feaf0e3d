// weftctl bug-report, with a daemon that holds every kind of secret, and with none.
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

class BugReport : public testing::Test {
protected:
    BugReport() {
        weftd.write_secrets(
            "shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462\nsm_key: 0x5ec2e75ec2e7\n"
            "sa_key: 0x00000a11ce0a11ce\n");
        weftd.write_policy(
            "partitions: [{name: red, pkey: 0x10, full: [gpu002]}]  # root password: hunter2\n");
    }

    Outcome gather(const Words& flags = {}) const {
        return weftd.control(
            Words{"bug-report", "report.txt", "--config-dir", ".", "--state-dir", weftd.state_folder} +
            flags);
    }
    std::string report() const { return read_text_file(file, 64 << 20).value(); }

    Weftd weftd;
    const std::filesystem::path file = weftd.home().path() / "report.txt";
};

TEST_F(BugReport, ItHoldsTheFabricAndTheLogButNoSecret) {
    weftd.home().write("weft.yaml", "protection.m_keys: true\n");
    weftd.start({"--simulate"});
    const std::string m_key = weftd.ask({"m-key", "leaf01", "--secrets", "secrets.yaml"})["m_key"];
    weftd.home().write("log", weftd.process().errors() + "someone ran saquery --smkey 0xA11CE0A11CE\n");
    ASSERT_THAT(gather({"--log", "log"}), ExitsSaying(0, "report.txt"));

    const std::string text = report();
    for (const char* wanted : {R"("state":"master")", "leaf01", "protection.m_keys: true", "name: red",
                               "now master", "sa_key: true", "state.db", "--smkey 0x***********\n"})
        EXPECT_THAT(text, testing::HasSubstr(wanted));
    for (const std::string& secret : Words{"6d1f0c4be27a", "5ec2e7", "a11ce", "hunter2", m_key.substr(6)})
        EXPECT_THAT(text, testing::Not(testing::HasSubstr(secret)));
    EXPECT_THAT(text, testing::Not(testing::HasSubstr(R"({"error")")));
    EXPECT_EQ(status(file).permissions(), std::filesystem::perms{0600});
}

TEST_F(BugReport, WithNoDaemonItSaysWhyTheFilesAreRefused) {
    weftd.home().write("weft.yaml", "sm: {priority: 99}\n");
    const Outcome outcome = gather({"--json"});
    ASSERT_THAT(outcome, ExitsWith(0));
    EXPECT_THAT(Json::parse(outcome.output)["missing"].get<Words>(),
                testing::IsSupersetOf({"daemon", "settings"}));
    for (const char* wanted : {"weft.yaml:1:16: sm.priority", "name: red", "Kernel"})
        EXPECT_THAT(report(), testing::HasSubstr(wanted));
}

TEST_F(BugReport, SecretsAreStruckOutEvenIfTheirFileIsBroken) {
    weftd.write_secrets("sa_key: '0x00000a11ce0a11ce\n");
    weftd.home().write("log", "someone ran saquery --smkey 0xA11CE0A11CE\n");
    ASSERT_THAT(gather({"--log", "log"}), ExitsWith(0));
    EXPECT_THAT(report(), testing::HasSubstr("--smkey 0x***********\n"));
}

TEST_F(BugReport, ItReplacesNoFile) {
    weftd.home().write("report.txt", "mine");
    EXPECT_THAT(gather(), ExitsSaying(1, "File exists"));
    EXPECT_EQ(report(), "mine");
}

}  // namespace
}  // namespace weft::test
