#include "admin/jobs.hpp"
#include "simulation/rig.hpp"
#include "weftctl/top/browser.hpp"

namespace weft::test {
namespace {

using ctl::top::Key;

class Top : public ::testing::Test {
protected:
    void SetUp() override {
        rig.site.set("counters.enabled=true");
        rig.site.set("counters.images=4");
        rig.bring_up();
        rig.network.traffic().add_flow(
            {.source = {"gpu002"}, .destination = {"gpu001"}, .rate = BitRate::gigabits(150)});
        rig.loop.run_for(30s);
    }

    Result<api::Response> handle(api::Request request) {
        request.caller = {"alice", api::Access::read};
        return finish(rig.loop, rig.site.manager().api().handle(std::move(request)));
    }

    // The whole screen after those keys.
    std::string after(std::initializer_list<Key> keys = {}) {
        for (const Key key : keys) {
            browser.look({});
            browser.press(key);
        }
        const ctl::top::Screen screen = browser.look({});
        std::string text = screen.title + '\n';
        for (const ctl::top::Row& row : screen.rows) {
            EXPECT_LE(std::ranges::count_if(row.text, [](char byte) { return (byte & 0xc0) != 0x80; }), 80)
                << row.text;
            text += row.text + '\n';
        }
        return text + screen.footer;
    }

    Rig rig;
    ctl::top::Browser browser{
        {}, [this](const ctl::Daemon& /*daemon*/, const api::Request& request, Duration /*patience*/) {
            return handle(request);
        }};
};

TEST_F(Top, OpensOnHealthAndProblems) {
    EXPECT_THAT(after(), HasSubstr("\nNow master, healthy: 0 problems"));
    rig.network.unplug({"leaf01", 3});
    rig.loop.run_for(1s);
    EXPECT_THAT(
        after(),
        HasSubstr("NOT HEALTHY: 1 problem, 0 warnings\n- 1 cable between switches is missing: leaf01:3"));
}

TEST_F(Top, LeadsFromTheGroupsToTheBusiestLinkAndItsTwoPorts) {
    EXPECT_THAT(after(),
                AllOf(HasSubstr("LIVE"), HasSubstr("4 host ports"), HasSubstr("75%"), HasSubstr("default")));
    EXPECT_THAT(after({Key::open}),
                AllOf(HasSubstr("PORTS BY LOAD"), HasSubstr("By utilization"), HasSubstr("gpu002")));
    EXPECT_THAT(after({Key::open}), AllOf(HasSubstr("75.0% sending"), HasSubstr("150 Gb/s")));
    EXPECT_THAT(after({Key::open}), HasSubstr("75.0% receiving"));
    EXPECT_THAT(after({Key::back, Key::back, Key::next_ranking}), HasSubstr("By integrity: 0 links"));
}

TEST_F(Top, WithAJobItShowsOnlyThatJobsLinksAndOnceItHasEndedItsTime) {
    admin::Jobs& jobs = *rig.site.manager().jobs().value();
    ASSERT_THAT(finish(rig.loop, jobs.start("7", "gpu[003-004]", "alice")), Succeeds());
    rig.loop.run_for(25s);
    ASSERT_THAT(finish(rig.loop, jobs.end("7")), Succeeds());
    rig.loop.run_for(10s);

    EXPECT_THAT(browser.keep_to_job("8").value().err, HasSubstr("there is no job"));
    ASSERT_FALSE(browser.keep_to_job("7"));
    EXPECT_THAT(after({Key::open}),
                AllOf(HasSubstr("HELD"), HasSubstr("job 7"), HasSubstr("gpu003"), Not(HasSubstr("gpu002"))));
}

TEST_F(Top, AJobWhoseImagesAreGoneIsRefusedAndNotShownAsLive) {
    admin::Jobs& jobs = *rig.site.manager().jobs().value();
    ASSERT_THAT(finish(rig.loop, jobs.start("7", "gpu[003-004]", "alice")), Succeeds());
    rig.loop.run_for(25s);
    ASSERT_THAT(finish(rig.loop, jobs.end("7")), Succeeds());
    rig.loop.run_for(30min);
    rig.site.stop();
    std::filesystem::remove_all(rig.site.files().path() / "state/history");
    rig.bring_up();

    EXPECT_THAT(browser.keep_to_job("7").value().err, HasSubstr("no image lies between"));
}

TEST_F(Top, AHeldImageStaysWhileTheRingTurnsAndIsReleasedAfterwards) {
    const std::string live = after();
    const std::string earlier = after({Key::earlier});
    EXPECT_THAT(earlier, HasSubstr("HELD"));
    EXPECT_EQ(after({Key::later}).substr(10), live.substr(10));
    EXPECT_THAT(after({Key::much_later}), HasSubstr(live.substr(10)))
        << "there is nothing later, and the hold stays";
    EXPECT_EQ(after({Key::earlier}), earlier);
    for (int turn = 0; turn < 10; ++turn) {
        rig.loop.run_for(20s);
        EXPECT_EQ(after(), earlier);
    }
    EXPECT_THAT(after({Key::live}), HasSubstr("LIVE"));
    EXPECT_EQ(handle({.method = "GET", .path = "/v1/freezes"})->body, "{\"freezes\":[]}\n");
}

TEST_F(Top, ALongHostileNameStaysInItsColumn) {
    rig.network.rename("gpu002", "\x1b[2J" + std::string(59, 'x'));
    rig.loop.run_for(20s);
    EXPECT_THAT(after({Key::open}), AllOf(HasSubstr("~xxxx"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace weft::test
