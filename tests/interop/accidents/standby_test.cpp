// A second Weft with the same files, enrolled or not.
#include <csignal>
#include <list>

#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;

class WithStandby : public Site {
protected:
    WithStandby() {
        standby.write_policy(policy);
        keys.allow_manager_on("h7");
    }

    void start_both() {
        bring_up();
        standby.start({}, "standby");
    }

    testing::AssertionResult come_into_step() const {
        const auto is_in_step = [](const Weftd& weftd) {
            Json status = status_of(weftd);
            return status["healthy"] == true && status["other_managers"][0]["same_policy"] == true;
        };
        if (eventually([&] { return is_in_step(master) && is_in_step(standby); }, soon))
            return testing::AssertionSuccess();
        return testing::AssertionFailure() << status_of(master) << '\n' << status_of(standby);
    }

    Weftd standby{fabric.environment("h7")};
};

class AStandbyWithNoSecret : public WithStandby {
protected:
    void SetUp() override {
        start_both();
        ASSERT_TRUE(sees_standby(master));
        move_h4_to_blue();
        create_green_with_h8();
    }

    void expect_the_master_back_with_its_changes() {
        master.launch();
        ASSERT_TRUE(becomes(master, "master"));
        EXPECT_TRUE(becomes(standby, "standby"));
        EXPECT_EQ(message_of(master, "policy_on_hold"), std::nullopt);
        EXPECT_THAT(partitions_of(master), Contains("green"));
        EXPECT_TRUE(fabric_is_up());
    }
};

TEST_F(AStandbyWithNoSecret, IsAnErrorAndIsNotHandedTheFabric) {
    EXPECT_TRUE(reports_problem(master, "standby_not_enrolled"));
    EXPECT_THAT(master.control({"handover"}), ExitsWith(1));
    EXPECT_EQ(status_of(master)["state"], "master");
}

TEST_F(AStandbyWithNoSecret, RevertsNothingWhenTheMasterIsRestarted) {
    master.stop();
    expect_the_master_back_with_its_changes();
}

TEST_F(AStandbyWithNoSecret, HoldsWhileTheMasterIsDead) {
    master.process().signal(SIGKILL);
    master.process().wait();
    ASSERT_TRUE(holds(standby));

    expect_the_master_back_with_its_changes();
}

TEST_F(AStandbyWithNoSecret, IsEnrolledByOneCommandOnEachSide) {
    ASSERT_NO_FATAL_FAILURE(enrol(standby));
    ASSERT_TRUE(come_into_step());

    master.stop();
    ASSERT_TRUE(becomes(standby, "master"));
    EXPECT_TRUE(becomes_healthy(standby));
    keys.expect("h1", {green});
    EXPECT_THAT(standby.control({"partition", "add", "green", "h1"}), ExitsWith(0));
}

TEST_F(AStandbyWithNoSecret, StaysEnrolledAcrossARestart) {
    ASSERT_NO_FATAL_FAILURE(enrol(standby));
    ASSERT_TRUE(come_into_step());

    standby.stop();
    standby.start({}, "standby");
    EXPECT_TRUE(come_into_step());
}

// The parameter says how it was enrolled.
class AnEnrolledStandby : public WithStandby, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        if (GetParam() == "SecretsFile") {
            for (Weftd* weftd : {&master, &standby})
                weftd->write_secrets("shared_secret: 6d1f0c4be27a49d38c5f71e09ab3d462");
        }
        start_both();
        if (GetParam() == "Token") {
            ASSERT_NO_FATAL_FAILURE(enrol(standby));
        }
        ASSERT_TRUE(sees_standby(master));
        ASSERT_TRUE(come_into_step());
    }
};

INSTANTIATE_TEST_SUITE_P(By, AnEnrolledStandby, testing::Values("Token", "SecretsFile"),
                         [](const auto& each) { return each.param; });

TEST_P(AnEnrolledStandby, KeepsItsChangesWhenAFrozenMasterWakesWithCallsWaiting) {
    master.process().signal(SIGSTOP);
    // More changes than the standby will take.
    std::list<Process> calls;
    for (const char* host : {"h1", "h5", "h6", "h8"}) {
        calls.emplace_back(Command{{"weftctl", "--socket", master.socket, "partition", "add", "red", host},
                                   elsewhere.path()});
    }
    ASSERT_TRUE(becomes(standby, "master"));
    keys.expect("h4", {});
    keys.expect("h8", {green});
    ASSERT_THAT(standby.control({"partition", "remove", "red", "h4"}), ExitsWith(0));
    ASSERT_THAT(standby.control({"partition", "create", "green", "--pkey", "0x30", "--full", "h8"}),
                ExitsWith(0));
    const std::string acknowledged = standby.control({"partition", "export"}).output;
    for (Process& call : calls) ASSERT_TRUE(call.is_running()) << call.errors();

    master.process().signal(SIGCONT);
    for (Process& call : calls) EXPECT_THAT(call.wait(), ExitsWith(1));
    EXPECT_TRUE(come_into_step());
    EXPECT_TRUE(becomes(master, "master"));
    EXPECT_TRUE(becomes(standby, "standby"));
    EXPECT_EQ(master.control({"partition", "export"}).output, acknowledged);
}

TEST_P(AnEnrolledStandby, HasTheOldMastersAuditTrailAfterAFailover) {
    move_h4_to_blue();
    create_green_with_h8();
    const Words audit_trail = audit_trail_of(master);
    ASSERT_THAT(audit_trail, Contains(AllOf(HasSubstr("h4"), HasSubstr("blue"))));

    master.process().signal(SIGKILL);
    ASSERT_TRUE(becomes(standby, "master"));
    EXPECT_THAT(audit_trail_of(standby), testing::IsSupersetOf(audit_trail));
}

// Four clients that create partitions with no members, each as fast as it can.
class StreamOfChanges {
public:
    StreamOfChanges(const Weftd& weftd, unsigned round) {
        for (unsigned client = 0; client < 4; ++client) {
            clients_.emplace_back([this, &weftd, round, client](const std::stop_token& stop) {
                for (unsigned count = 0; !stop.stop_requested(); ++count)
                    create(weftd, fmt::format("job-{}-{}-{}", round, client, count));
            });
        }
    }

    Words acknowledged() {
        const std::scoped_lock lock{mutex_};
        return acknowledged_;
    }
    void stop() { clients_.clear(); }

private:
    void create(const Weftd& weftd, const std::string& name) {
        if (weftd.control({"partition", "create", name}).status != 0) return;
        const std::scoped_lock lock{mutex_};
        acknowledged_.push_back(name);
    }

    std::mutex mutex_;
    Words acknowledged_;
    std::vector<std::jthread> clients_;
};

TEST_P(AnEnrolledStandby, IsHandedTheFabricUnderAStreamOfChanges) {
    Weftd* from = &master;
    Weftd* to = &standby;
    for (unsigned round = 0; round < 4; ++round, std::swap(from, to)) {
        ASSERT_TRUE(sees_standby(*from));
        StreamOfChanges stream{*from, round};
        ASSERT_TRUE(eventually([&] { return stream.acknowledged().size() >= 8; }, soon));

        ASSERT_THAT(from->control({"handover"}), ExitsWith(0)) << "round " << round;
        stream.stop();
        ASSERT_TRUE(becomes(*to, "master"));
        EXPECT_THAT(partitions_of(*to), testing::IsSupersetOf(stream.acknowledged()));
    }
}

}  // namespace
}  // namespace weft::test
