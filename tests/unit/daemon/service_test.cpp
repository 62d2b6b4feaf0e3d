#include "daemon/service.hpp"

#include "base/virtual_loop.hpp"
#include "base/waiting.hpp"
#include "support/idle_control.hpp"
#include "support/matchers.hpp"

namespace weft::daemon {
namespace {

using testing::ElementsAre;
using testing::StartsWith;

class SupervisedManager : public testing::Test, public test::IdleControl {
public:
    admin::ManagerStatus status() const override { return current; }
    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return {}; }
    Task<Result<admin::ReloadReport>> reload(policy::Requester /*requested_by*/, bool /*force*/) override {
        ++reloads;
        co_await sleep_for(loop, 1s);
        co_return admin::ReloadReport{};
    }

protected:
    std::vector<std::string> heard_within(Duration span) {
        loop.run_for(span);
        return std::exchange(heard, {});
    }

    admin::ManagerStatus current;
    int reloads = 0;
    std::vector<std::string> heard;
    Service service{loop, *this, [this](const std::string& lines) { heard.push_back(lines); }};
};

TEST_F(SupervisedManager, IsReadyOnceItHasARole) {
    current.problems = {{"slow_link", "a link is slow", Problem::Severity::warning}};
    EXPECT_THAT(heard_within(1min), ElementsAre("STATUS=discovering"));

    current.subnet.role = sm::Role::standby;
    EXPECT_THAT(heard_within(1min), ElementsAre("STATUS=standby", "READY=1"));
}

TEST_F(SupervisedManager, IsReadyWhenAnErrorKeepsItFromARole) {
    current.problems = {{"port_down", "the port is down\nREADY=0"}};

    EXPECT_THAT(
        heard_within(1min),
        ElementsAre("STATUS=discovering", R"(STATUS=discovering; the port is down\x0aREADY=0)", "READY=1"));
}

TEST_F(SupervisedManager, ABurstOfReloadsCostsTwo) {
    current.subnet.role = sm::Role::master;
    heard_within(1min);
    for (int signals = 0; signals < 5; ++signals) service.reload();

    EXPECT_THAT(heard_within(1min), ElementsAre(StartsWith("RELOADING=1\n"), "READY=1"));
    EXPECT_EQ(reloads, 2);
}

TEST_F(SupervisedManager, AReloadDuringTheStartDoesNotMakeItReady) {
    service.reload();

    EXPECT_THAT(heard_within(1min), ElementsAre("STATUS=discovering"));
    EXPECT_EQ(reloads, 1);
}

}  // namespace
}  // namespace weft::daemon
