// The history on disk, as a whole manager keeps it.
#include "api/json.hpp"
#include "simulation/rig.hpp"

namespace weft::test {
namespace {

struct StoredHistory : testing::Test, Rig {
    StoredHistory() {
        site.set("counters.enabled=true");
        site.set("history.reserve=0B");
    }

    api::JsonValue ask(std::string path, api::NamedValues query = {}) {
        api::Request request{.method = "GET",
                             .path = std::move(path),
                             .query = std::move(query),
                             .caller = {"root", api::Access::read}};
        return api::JsonValue::parse(finish(loop, site.manager().api().handle(std::move(request))).body, 16)
            .value();
    }
};

TEST_F(StoredHistory, ErrorsFromBeforeARestartAreStillThere) {
    bring_up();
    const sim::PortName host{"gpu002"};
    const std::string port = guid(host);
    network.set_counter(host, wire::PortCounter::symbol_errors, 17);
    loop.run_for(15s);
    site.crash();
    loop.run_for(1min);
    bring_up();

    const api::JsonValue reply = ask("/v1/counters", {{"port", port}, {"delta", ""}, {"from", "1h ago"}});
    EXPECT_EQ(reply["counters"]["symbol_errors"].count(), 17);
    EXPECT_LT(reply["image_covered_seconds"].number(), reply["image_seconds"].number() - 50);
}

TEST_F(StoredHistory, OneThatCannotBeWrittenIsOnlyAWarningAndHeals) {
    const std::filesystem::path obstacle =
        site.files().write("state/history", "a file where the folder belongs");
    bring_up();
    loop.run_for(1min);
    EXPECT_THAT(site.problems(), ElementsAre(IsProblem("history_not_written", "state/history")));
    EXPECT_TRUE(ask("/v1/status")["healthy"].is_true());
    EXPECT_THAT(defects(), IsEmpty());

    std::filesystem::remove(obstacle);
    loop.run_for(1min);
    EXPECT_THAT(site.problems(), IsEmpty());
    EXPECT_GT(ask("/v1/history")["bytes"].count(), 0);
}

}  // namespace
}  // namespace weft::test
