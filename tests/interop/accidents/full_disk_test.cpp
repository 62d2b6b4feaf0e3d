// The disk of the state folder is full.
#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

class FullDisk : public Site {
protected:
    FullDisk() {
        weftd.state_folder = disk.path() / "state";
        weftd.write_policy(policy);
    }

    Environment environment() const {
        Environment environment = fabric.environment("h2");
        environment["LD_PRELOAD"].insert(0, WEFT_FULL_DISK " ");
        environment["FULL_DISK_FLAG"] = disk.path() / "full";
        return environment;
    }
    void fill_disk() const { disk.write("full", ""); }
    void make_room() const { remove(disk.path() / "full"); }

    ScratchFolder disk;
    Weftd weftd{environment()};
};

TEST_F(FullDisk, WeftdStartsAfterACleanStopAndRunsTheFabric) {
    weftd.start();
    ASSERT_THAT(weftd.control({"partition", "remove", "red", "h4"}), ExitsWith(0));
    keys.start();
    weftd.stop();

    fill_disk();
    weftd.start();
    keys.console(R"(Reboot "spine1")");
    EXPECT_TRUE(fabric_is_up());
    EXPECT_EQ(message_of(weftd, "policy_on_hold"), std::nullopt);
    EXPECT_EQ(message_of(weftd, "m_key_unknown"), std::nullopt);

    make_room();
    keys.expect("h4", {blue});
    EXPECT_THAT(weftd.control({"partition", "add", "blue", "h4"}), ExitsWith(0));
    EXPECT_TRUE(becomes_healthy(weftd));
}

TEST_F(FullDisk, AChangeThatCannotBeStoredIsRefused) {
    weftd.start();
    keys.start();

    fill_disk();
    EXPECT_THAT(weftd.control({"partition", "add", "blue", "h1"}), ExitsWith(1));
    EXPECT_THAT(weftd.stop(), ExitsWith(0));

    make_room();
    weftd.start();
    EXPECT_TRUE(becomes_healthy(weftd));
}

TEST_F(FullDisk, AFirstStartDoesNotLockPortsWithASecretThatItCannotStore) {
    fill_disk();
    weftd.start();
    EXPECT_TRUE(fabric_is_up());
    EXPECT_EQ(keys.tenant_keys("h3"), Keys{red});
    keys.start();
    weftd.stop();

    make_room();
    weftd.start();
    keys.console(R"(Reboot "spine1")");
    EXPECT_TRUE(fabric_is_up());
    EXPECT_EQ(message_of(weftd, "m_key_unknown"), std::nullopt);
}

}  // namespace
}  // namespace weft::test
