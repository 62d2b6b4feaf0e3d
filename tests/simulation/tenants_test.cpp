// Exclusive tenants, moves, and changes that a control plane can repeat.
#include <random>

#include "simulation/gpu_rack.hpp"

namespace weft::test {
namespace {

using api::JsonValue;

constexpr std::string_view cloud = R"(partitions:
  - {name: red, pkey: 0x10, exclusive: true, full: ["gpu[01-02]"], index0: [gpu01]}
  - {name: blue, pkey: 0x20, exclusive: true, full: [gpu03]}
  - {name: storage, pkey: 0x30, full: [gpu08], limited: ["gpu[01-03]"]}
)";

JsonValue body_of(const api::Response& response) {
    return JsonValue::parse(response.body, api::limits::body_depth).value();
}

class Tenants : public ::testing::Test, protected GpuRack {
protected:
    void SetUp() override {
        for (unsigned machine = 1; machine <= 8; ++machine) boot(machine, fmt::format("gpu0{}", machine), 0s);
        start(cloud);
    }

    std::uint64_t revision() const { return rig.site.manager().policy()->revision.number; }
    unsigned at_index0(unsigned machine) const { return rig.keys({card_id(machine, 1)}).at(0); }
    api::Response put(const std::string& name, const std::string& body, api::NamedValues headers = {}) {
        return send(
            {.method = "PUT", .path = "/v1/partitions/" + name, .body = body, .headers = std::move(headers)});
    }
};

TEST_F(Tenants, NoCommandOrFilePutsAHostIntoTwo) {
    const std::string refusal = "gpu03 would be in both red and blue, which are exclusive";
    EXPECT_THAT(ctl({"partition", "add", "red", "gpu03"}), Ends(1, refusal));
    EXPECT_THAT(ctl({"partition", "add", "red", to_string(guid(3, 2))}), Ends(1, "exclusive"));
    EXPECT_THAT(ctl({"partition", "add", "red", "hosts"}), Ends(1, "exclusive"));
    EXPECT_THAT(ctl({"partition", "create", "green", "--exclusive", "--limited", "gpu03"}),
                Ends(1, "exclusive"));
    EXPECT_THAT(ctl({"partition", "add", "red", "gpu99"}), Ends(0, "Pending"));
    EXPECT_THAT(ctl({"partition", "add", "blue", "gpu99"}), Ends(1, "exclusive"));
    EXPECT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, exclusive: true, full: [gpu03]},"
                                " {name: blue, pkey: 0x20, exclusive: true, full: [gpu03]}]"),
                FailsWith(ErrorCode::conflict, refusal));
    EXPECT_EQ(rails_with(red, 3) + rails_with(blue, 3), "....xxxx");
}

TEST_F(Tenants, APortThatTurnsOutToBeInTwoGetsNeitherUntilItIsMoved) {
    constexpr Guid unseen{0x0002c903'77770001};
    ASSERT_THAT(ctl({"partition", "add", "red", to_string(unseen)}), Ends(0, "Done"));
    ASSERT_THAT(ctl({"partition", "add", "blue", "gpu09"}), Ends(0, "Done"));
    replace_card(5, 0, unseen, "gpu09 mlx5_0");
    rig.settle();
    EXPECT_EQ(rails_with(red, 5) + rails_with(blue, 5), "........");
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("exclusive_conflict", "gpu09 mlx5_0")));
    EXPECT_THAT(ctl({"partition", "move", "blue", "gpu09"}), Ends(0, "Done"));
    EXPECT_EQ(rails_with(red, 5) + rails_with(blue, 5), "....x...");
}

TEST_F(Tenants, AMoveIsOneChangeThatTakesIndex0AlongAndLeavesSharedPartitions) {
    EXPECT_EQ(at_index0(1), red);
    EXPECT_EQ(at_index0(2), 0x7fff);
    const std::uint64_t before = revision();
    EXPECT_THAT(ctl({"partition", "move", "blue", "gpu[01-02]", "gpu04"}), Ends(0, "gpu[01-02,04]"));
    EXPECT_EQ(revision(), before + 1);
    restart();
    EXPECT_EQ(rails_with(red, 1) + rails_with(blue, 1) + rails_with(0x30, 1), "....xxxxxxxx");
    EXPECT_THAT((std::vector{at_index0(1), at_index0(2), at_index0(4)}), ElementsAre(blue, 0x7fff, 0x7fff));
    EXPECT_THAT(ctl({"partition", "export"}).out, HasSubstr("index0: [gpu01]"));
    EXPECT_THAT(ctl({"undo"}), Ends(0, "Done"));
    EXPECT_EQ(at_index0(1), red);
}

TEST_F(Tenants, AMoveLeavesTheSharedPartitionThatItNamesAndKeepsItsTenantUnlessItGoesToAnother) {
    ctl({"partition", "create", "scratch", "--pkey", "0x40", "--full", "gpu03"});
    const std::uint64_t before = revision();
    EXPECT_THAT(ctl({"partition", "move", "scratch", "gpu01", "--from", "0x30"}), Ends(0, "Done"));
    EXPECT_EQ(revision(), before + 1);
    EXPECT_EQ(rails_with(0x30, 1) + rails_with(0x8040, 1) + rails_with(red, 1), "....xxxxxxxx");

    EXPECT_THAT(ctl({"partition", "move", "blue", "gpu01", "--from", "scratch"}), Ends(0, "Done"));
    EXPECT_EQ(rails_with(0x8040, 1) + rails_with(red, 1) + rails_with(blue, 1), "........xxxx");
    EXPECT_THAT(ctl({"partition", "move", "blue", "gpu01", "--from", "nowhere"}), Ends(1, "nowhere"));
}

TEST_F(Tenants, AMovedHostGainsNothingWhileOneOfItsCardsIsStillInTheOldTenant) {
    rig.network.misbehave("rail2", {.kind = sim::Misbehaviour::Kind::refusing,
                                    .attribute = wire::AttributeId::pkey_table,
                                    .method = wire::Method::set});
    EXPECT_THAT(ctl({"partition", "move", "blue", "gpu02"}), Ends(1, "not confirmed"));
    EXPECT_EQ(rails_with(blue, 2), "....");
    rig.network.mend("rail2");
    rig.loop.run_for(2min);
    EXPECT_EQ(rails_with(red, 2) + rails_with(blue, 2), "....xxxx");
}

TEST_F(Tenants, Index0IsGivenToSingleMembersAndOutlastsAnExportToTheFiles) {
    EXPECT_THAT(ctl({"partition", "add", "blue", "gpu04", "--index0"}), Ends(0, "Done"));
    EXPECT_THAT(ctl({"partition", "add", "blue", "gpu03", "--index0"}), Ends(0, "moves live keys"));
    EXPECT_THAT(ctl({"partition", "add", "blue", "gpu04"}), Ends(0, "No port's keys changed"));
    EXPECT_THAT(ctl({"partition", "add", "storage", "gpu04", "--limited", "--index0"}),
                Ends(1, "both claim index 0"));
    ASSERT_THAT(rig.site.reload(ctl({"partition", "export"}).out), Succeeds());
    EXPECT_TRUE(rig.site.manager().policy()->revision.edits.empty());
    EXPECT_THAT(ctl({"partition", "move", "red", "gpu[03-04]"}), Ends(0, "Done"));
    EXPECT_THAT((std::vector{at_index0(3), at_index0(4)}), ElementsAre(red, red));
}

TEST_F(Tenants, EveryChangeCanBeRepeatedAndThenChangesNothing) {
    const std::vector<std::vector<std::string>> commands{
        {"partition", "create", "green", "--exclusive", "--full", "gpu05"},
        {"partition", "add", "green", "gpu06", "gpu99"},
        {"partition", "add", "storage", "gpu06", "--limited"},
        {"partition", "move", "green", "gpu01"},
        {"partition", "remove", "red", "gpu02"},
        {"partition", "remove", "green", "gpu99", to_string(guid(5, 0))},
        {"partition", "delete", "green"}};
    for (const std::vector<std::string>& command : commands) {
        EXPECT_THAT(ctl(command), Ends(0, "Done"));
        const std::uint64_t once = revision();
        EXPECT_THAT(ctl(command), Ends(0, "No port's keys changed"));
        EXPECT_EQ(revision(), once) << command[1];
    }
    EXPECT_THAT(ctl({"partition", "remove", "red", "gpu0l"}),
                Ends(1, "gpu0l is not a member of red, and has never been seen"));
    EXPECT_THAT(ctl({"partition", "remove", "red", "0x0002c90312345678"}), Ends(1, "never been seen"));
    EXPECT_THAT(ctl({"partition", "delete", "grene"}), Ends(1, "grene"));
}

TEST_F(Tenants, JoiningAPartitionWithLimitedMembersNeedsTheMembershipNamed) {
    EXPECT_THAT(ctl({"partition", "add", "storage", "gpu04"}), Ends(1, "name its membership"));
    EXPECT_THAT(ctl({"partition", "move", "storage", "gpu04"}), Ends(1, "name its membership"));
    EXPECT_THAT(ctl({"partition", "add", "default", "gpu04"}), Ends(1, "name its membership"));
    EXPECT_THAT(ctl({"partition", "add", "storage", "gpu01"}), Ends(0, "No port's keys changed"));
    EXPECT_THAT(ctl({"partition", "add", "storage", "gpu04", "--full"}), Ends(0, "Done"));
}

TEST_F(Tenants, PutCreatesAPartitionOrSetsAllOfIt) {
    const api::Response made = put("green", R"({"full": ["gpu[04-05]"], "exclusive": true, "ipoib": true})");
    ASSERT_EQ(body_of(made)["pkey"].text(), "0x0001") << made.body;
    rig.network.reset_mad_counts();
    EXPECT_EQ(put("green", R"({"full": ["gpu04", "gpu05"], "exclusive": true, "ipoib": true})").headers,
              made.headers);
    EXPECT_EQ(rig.network.sets_sent(), 0);

    EXPECT_EQ(body_of(put("green", R"({"full": ["gpu05"], "limited": ["gpu06"]})"))["ports_changed"].count(),
              8);
    EXPECT_EQ(rails_with(0x8001, 4) + rails_with(0x8001, 5) + rails_with(0x0001, 6), "....xxxxxxxx");
    EXPECT_EQ(put("green", R"({"pkey": "0x55"})").status, 409);

    EXPECT_EQ(put("blue", R"({"full": ["gpu07"], "exclusive": true})").status, 200);
    ASSERT_THAT(rig.site.reload(), Succeeds());
    restart();
    EXPECT_EQ(rails_with(blue, 3) + rails_with(blue, 7), "....xxxx");
    ASSERT_THAT(rig.site.reload(ctl({"partition", "export"}).out), Succeeds());
    EXPECT_TRUE(rig.site.manager().policy()->revision.edits.empty());
}

TEST_F(Tenants, IfMatchRefusesAChangeThatWasMadeOnAnOlderRevision) {
    const std::string tag = send({.method = "GET", .path = "/v1/partitions/red"}).headers.at(0).second;
    EXPECT_EQ(tag, "\"1\"");
    const api::Response first = put("green", R"({"full": ["gpu04"]})", {{"If-Match", "\"7\", " + tag}});
    EXPECT_THAT(first.headers, ElementsAre(testing::Pair("ETag", "\"2\"")));
    for (const char* stale : {"\"1\"", "W/\"2\"", "nonsense", ""})
        EXPECT_EQ(put("green", R"({"full": ["gpu05"]})", {{"if-match", stale}}).status, 412) << stale;
    for (const char* path : {"/v1/reload", "/v1/policy/undo"})
        EXPECT_EQ(send({.method = "POST", .path = path, .headers = {{"If-Match", tag}}}).status, 412) << path;
    EXPECT_EQ(put("green", R"({"dry_run": true})", {{"If-Match", tag}}).status, 412);
    EXPECT_EQ(put("absent", "{}", {{"If-Match", "*"}}).status, 412);
    EXPECT_EQ(put("green", "{}", {{"If-None-Match", "*"}}).status, 412);
    EXPECT_EQ(put("absent", R"({"dry_run": true})", {{"If-None-Match", "*"}}).status, 200);
    EXPECT_EQ(revision(), 2);
    EXPECT_TRUE(rig.site.manager().status().is_healthy());
}

TEST_F(Tenants, VerifyPrintsWhoCanReachWhomFromTheTablesAsTheyWereFound) {
    using testing::ContainsRegex;
    EXPECT_THAT(ctl({"verify", "--reach"}).out,
                AllOf(ContainsRegex(R"(red +0x0010 +gpu\[01-02\] +each other)"),
                      ContainsRegex(R"(storage +0x0030 +gpu\[01-03\] +gpu08)"),
                      ContainsRegex(R"(default +0x7fff +gpu\[01-08\], mgmt02 +mgmt01)")));
    rig.tamper_with_keys({card_id(4, 1)}, {0x7fff, blue});
    rig.tamper_with_keys({card_id(5, 1)}, {0x7fff, blue});
    rig.tamper_with_keys({"rail1", 5}, {0x7fff, blue});
    EXPECT_THAT(ctl({"verify", "--reach"}).out,
                ContainsRegex("blue +0x0020 +gpu03, gpu05 mlx5_1 +each other"));
}

TEST(TenantsOfALargeFabric, APlanTakesALineForEachKey) {
    GpuRack rack{60, 8};
    for (unsigned machine = 1; machine <= 60; ++machine)
        rack.boot(machine, fmt::format("gpu{:03}", machine), 0s);
    rack.rig.bring_up();
    rack.rig.site.write_policy(R"(partitions: [{name: a, pkey: 0x10, full: ["gpu[001-030]"]},
                                               {name: b, pkey: 0x20, full: ["gpu[031-900]"]}])");
    const std::string plan = rack.ctl({"plan"}).out;
    EXPECT_THAT(plan, AllOf(HasSubstr("240  gpu[031-060]\n"), HasSubstr("gpu[061-900]")));
    EXPECT_LT(std::ranges::count(plan, '\n'), 15) << plan;
}

TEST(TenantsWithIpoib, OneForWhichNoMulticastLidIsLeftIsRefused) {
    sim::Topology topology = sim::fat_tree();
    topology.node("leaf02").model.multicast_fdb_cap = 32;
    Rig rig{topology};
    std::string policy = "partitions:\n";
    for (unsigned key = 1; key < 32; ++key)
        policy += fmt::format("- {{name: p{0}, pkey: {0:#x}, ipoib: true}}\n", key);
    rig.site.write_policy(policy);
    rig.bring_up();
    const auto create = [&](const char* name) {
        return run_weftctl(rig, rig.site, {"partition", "create", name, "--ipoib"});
    };
    EXPECT_THAT(create("last"), Ends(0, "Done"));
    EXPECT_THAT(create("more"), Ends(1, "no multicast LID is left of the 32"));
    EXPECT_THAT(rig.site.reload(policy + "- {name: more, pkey: 0x99, ipoib: true}"),
                FailsWith(ErrorCode::conflict, "multicast LID"));
    ASSERT_THAT(rig.site.reload(policy), Succeeds());
    EXPECT_THAT(rig.site.change(policy::DeletePartition{"p1"}), Succeeds());
    EXPECT_THAT(create("more"), Ends(0, "Done"));
    EXPECT_THAT(rig.site.problems(), IsEmpty());
}

// Each client repeats a request until some master answers it, as a control plane does.
class ManyClients : public ::testing::TestWithParam<unsigned>, protected GpuRack {
protected:
    static constexpr unsigned machines = 12;
    static constexpr unsigned tenants = 4;
    static constexpr unsigned clients = 32;

    struct Attempt {
        unsigned tenant = 0;
        TimePoint began;
        TimePoint ended = TimePoint::max();
        bool is_acknowledged = false;
    };

    ManyClients() : GpuRack(machines, 2, GetParam()) {}

    unsigned draw(unsigned count) { return static_cast<unsigned>(random_() % count); }

    std::set<unsigned> tenants_of(unsigned machine) const {
        std::set<unsigned> found;
        for (unsigned rail = 0; rail < rails; ++rail) {
            for (const sim::PortName& port :
                 {sim::PortName{card_id(machine, rail)}, {fmt::format("rail{}", rail), machine}}) {
                for (const PKey key : rig.network.pkey_table(port)) {
                    if (key.is_valid() && key.base() != default_partition) found.insert(key.base().value());
                }
            }
        }
        return found;
    }

    // An acknowledged change is on the ports, unless another may have followed it.
    void check_on_ports(unsigned machine, const Attempt& done) {
        const bool may_be_overtaken = std::ranges::any_of(attempts_[machine], [&](const Attempt& other) {
            return other.tenant != done.tenant && other.ended >= done.began;
        });
        if (may_be_overtaken) return;
        ++checked_;
        EXPECT_EQ(rails_with(0x8000 + done.tenant, machine), "xx") << "machine " << machine;
    }

    static Task<> keep_reply(Task<api::Response> call, std::shared_ptr<std::optional<api::Response>> reply) {
        *reply = co_await call;
    }

    Task<unsigned> ask(api::Request request) {
        const std::size_t index = draw(2);
        if (!sites_.at(index)->is_running()) co_return 503;
        const auto reply = std::make_shared<std::optional<api::Response>>();
        calls_.at(index).spawn(
            keep_reply(sites_.at(index)->manager().api().handle(std::move(request)), reply));
        while (!*reply && sites_.at(index)->is_running()) co_await sleep_for(rig.loop, 1ms);
        co_return *reply ? (*reply)->status : 503;
    }

    Task<> crash_master() {
        co_await sleep_for(rig.loop, 1us);
        calls_[0].cancel();
        rig.site.crash();
    }

    Task<> run_client() {
        for (unsigned round = 0; round < 6; ++round) {
            co_await sleep_for(rig.loop, 1ms * draw(4000));
            const unsigned machine = 1 + draw(machines);
            Attempt& attempt = attempts_[machine].emplace_back(Attempt{1 + draw(tenants), rig.loop.now()});
            const bool moves = draw(3) > 0;
            const api::Request request{
                .method = "POST",
                .path = fmt::format("/v1/partitions/t{}/{}", attempt.tenant, moves ? "move" : "add"),
                .body = fmt::format(R"({{"members": ["gpu{}"]}})", machine),
                .caller = {"client", api::Access::change}};
            unsigned status = 0;
            for (unsigned answers = 1 + draw(2); answers > 0; answers -= status >= 500 ? 0 : 1) {
                status = co_await ask(request);
                if (status >= 500) co_await sleep_for(rig.loop, 20ms);
            }
            EXPECT_TRUE(status == 200 || (status == 409 && !moves)) << status;
            attempt.ended = rig.loop.now();
            attempt.is_acknowledged = status == 200;
            if (attempt.is_acknowledged) check_on_ports(machine, attempt);
        }
    }

    Site standby_{rig.loop, rig.network, {"mgmt02"}};
    std::array<Site*, 2> sites_{&rig.site, &standby_};
    std::array<TaskGroup, 2> calls_;
    std::mt19937 random_{GetParam()};
    std::map<unsigned, std::deque<Attempt>> attempts_;
    unsigned checked_ = 0;
};

TEST_P(ManyClients, NoHostIsEverInTwoTenantsAndEachAcknowledgedChangeIsOnThePorts) {
    std::string policy = "partitions:\n";
    for (unsigned key = 1; key <= tenants; ++key)
        policy +=
            fmt::format("- {{name: t{0}, pkey: {0:#x}, exclusive: true, index0: {1}}}\n", key, key % 2 == 0);
    for (const Site* site : sites_) {
        site->write_policy(policy);
        site->write_secrets("shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462\n");
    }
    for (unsigned machine = 1; machine <= machines; ++machine)
        boot(machine, fmt::format("gpu{}", machine), 0s);
    rig.bring_up();
    ASSERT_TRUE(standby_.becomes(sm::Role::standby));
    rig.settle();

    TaskGroup running;
    std::set<unsigned> in_two;
    unsigned sets_to_crash = 200 + draw(400);
    rig.network.after_each_set([&](const sim::AppliedSet& set) {
        if (set.header.attribute != wire::AttributeId::pkey_table) return;
        for (unsigned machine = 1; machine <= machines; ++machine) {
            if (tenants_of(machine).size() > 1) in_two.insert(machine);
        }
        if (--sets_to_crash == 0) running.spawn(crash_master());
    });
    for (unsigned client = 0; client < clients; ++client) running.spawn(run_client());
    rig.loop.run_for(2min);

    ASSERT_EQ(running.size(), 0);
    EXPECT_FALSE(rig.site.is_running());
    EXPECT_THAT(in_two, IsEmpty());
    EXPECT_GT(checked_, 30);
    // In the end a host is where a change put it that no acknowledged one came after.
    for (const auto& [machine, attempts] : attempts_) {
        TimePoint last_began;
        for (const Attempt& attempt : attempts)
            last_began = attempt.is_acknowledged ? attempt.began : last_began;
        std::set<unsigned> possible;
        for (const Attempt& attempt : attempts) {
            if (attempt.ended >= last_began) possible.insert(attempt.tenant);
        }
        ASSERT_EQ(tenants_of(machine).size(), 1) << "machine " << machine;
        EXPECT_THAT(possible, Contains(*tenants_of(machine).begin())) << "machine " << machine;
    }
    EXPECT_TRUE(standby_.manager().status().is_healthy());
}

INSTANTIATE_TEST_SUITE_P(Seeds, ManyClients, ::testing::Range(1U, 13U));

}  // namespace
}  // namespace weft::test
