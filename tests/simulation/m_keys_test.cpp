#include <set>

#include "simulation/host.hpp"
#include "sm/m_key.hpp"
#include "sm/smp_client.hpp"
#include "wire/bad_m_key.hpp"

namespace weft::test {
namespace {

using sm::Role;
using ::testing::Each;
using ::testing::Field;

class ProtectedFabric : public ::testing::Test {
protected:
    static constexpr std::string_view secret = "the first long secret";
    static constexpr std::string_view next_secret = "the second long secret";
    static constexpr std::uint64_t foreign_key = 0xbad'c0ffee;
    static constexpr std::string_view policy =
        "partitions: [{name: red, pkey: 0x10, full: [gpu002, gpu003]}]";

    explicit ProtectedFabric(sim::Topology topology = sim::fat_tree(), std::uint64_t seed = 1)
        : rig{std::move(topology), {}, seed} {
        protect(rig.site);
        protect(standby);
    }

    void protect(Site& site) const {
        site.write_policy(policy);
        site.write_secrets(fmt::format("shared_secret: {}", secret));
        write_settings(site, "m_keys: true");
    }
    void write_settings(const Site& site, std::string_view protection) const {
        site.files().write("weft.yaml", fmt::format("protection: {{{}}}\nsm: {{managers: [{}, {}]}}",
                                                    protection, rig.guid({"gpu001"}), rig.guid({"gpu004"})));
    }
    static void write_both_secrets(const Site& site) {
        site.write_secrets(fmt::format("shared_secret: {}\nprevious_shared_secret: {}", next_secret, secret));
    }
    void lose_state() const { remove_all(rig.site.files().path() / "state"); }

    std::vector<sim::PortName> end_ports() const {
        std::vector<sim::PortName> ports;
        for (const char* node :
             {"gpu001", "gpu002", "gpu003", "gpu004", "leaf01", "leaf02", "spine01", "spine02"})
            ports.push_back({node});
        return ports;
    }
    static bool is_switch(const sim::PortName& port) { return !port.node.starts_with("gpu"); }
    const wire::PortInfo& info(const sim::PortName& port) const {
        return rig.network.port_info({port.node, is_switch(port) ? 0 : 1});
    }
    std::uint64_t key_from(std::string_view text, const sim::PortName& port) const {
        return sm::derive_m_key(SecretKey{text}, rig.network.guid(port), is_switch(port));
    }
    // The nodes that do not hide the key that this secret gives them.
    std::vector<std::string> not_keyed_by(std::string_view text) const {
        std::vector<std::string> nodes;
        for (const sim::PortName& port : end_ports()) {
            if (info(port).m_key != key_from(text, port) || info(port).m_key_protection != 1)
                nodes.push_back(port.node);
        }
        return nodes;
    }
    std::vector<wire::PortInfo> all_infos() const {
        std::vector<wire::PortInfo> infos;
        for (const sim::PortName& port : end_ports()) infos.push_back(info(port));
        return infos;
    }
    void expect_no_violation() const {
        EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key_violations, 0)));
    }
    void expect_sound(const Site& site, std::string_view text = secret) const {
        EXPECT_THAT(not_keyed_by(text), IsEmpty());
        EXPECT_THAT(site.manager().status().problems, IsEmpty());
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_EQ(rig.network.unrepressed_traps(), 0);
    }

    // Root on gpu003 tries to put its own switch port, leaf02:1, into another partition.
    void rewrite_guard(std::uint64_t key) {
        wire::Mad set = wire::directed_smp(*wire::DirectedRoute{}.then(PortNumber{1}), Method::set,
                                           wire::PKeyBlock::id, wire::PKeyBlock::modifier(PortNumber{1}, 0));
        set.set_payload(wire::PKeyBlock{.entries = {PKey{0xffff}, PKey{0x8066}}});
        sm::put_m_key(set, key);
        const std::unique_ptr<mad::Transport> tool = rig.network.attach("gpu003");
        EXPECT_THAT(tool->send({mad::Address::directed(), set}, 1s), Succeeds());
        rig.loop.run_for(1ms);
    }
    std::vector<std::string> events(std::string_view kind) const {
        std::vector<std::string> messages;
        for (const Event& event : rig.site.manager().events().latest()) {
            if (event.kind == kind) messages.push_back(event.message);
        }
        return messages;
    }

    Rig rig;
    Site standby{rig.loop, rig.network, {"gpu004"}};
};

TEST_F(ProtectedFabric, EveryPortGetsAKeyOfItsOwnAndThenNoSet) {
    rig.bring_up();
    expect_sound(rig.site);
    std::set<std::uint64_t> keys;
    for (const wire::PortInfo& port : all_infos()) keys.insert(port.m_key);
    EXPECT_EQ(keys.size(), end_ports().size());
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key_lease_seconds, 300)));

    rig.network.reset_mad_counts();
    rig.loop.run_for(1h);
    EXPECT_EQ(rig.network.sets_sent(), 0);
    expect_no_violation();
}

TEST_F(ProtectedFabric, RootOnAHostCannotRewriteItsSwitchPortAndIsNamed) {
    rig.bring_up();
    const std::vector<unsigned> before = rig.keys({"leaf02", 1});
    rewrite_guard(0);
    rewrite_guard(info({"gpu003"}).m_key);
    EXPECT_EQ(rig.keys({"leaf02", 1}), before);
    rig.settle();
    EXPECT_THAT(events("bad_m_key"),
                ElementsAre(::testing::ContainsRegex("^gpu003.* tried to set P_KeyTable of leaf02")));
    expect_sound(rig.site);

    rewrite_guard(info({"leaf02"}).m_key);
    EXPECT_THAT(rig.keys({"leaf02", 1}), Contains(0x8066)) << "the key was all that it lacked";
}

TEST_F(ProtectedFabric, NoNodeIsEverSentTheKeyOfAnother) {
    std::map<std::uint64_t, std::set<Guid>> receivers;
    rig.network.before_each_smp([&](const sim::Delivery& smp) {
        const sim::Hardware& hardware = rig.network.hardware();
        receivers[smp.packet.mad.payload<wire::SmpEnvelope>().m_key].insert(
            rig.network.guid({hardware.node_of(smp.arrival).description}));
    });
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    rig.network.reboot("leaf02");
    rig.network.unplug({"gpu002"});
    rig.settle();
    rig.network.plug({"gpu002"});
    rig.site.crash();
    rig.loop.run_for(10min);
    rig.network.before_each_smp({});

    expect_sound(standby);
    for (const sim::PortName& port : end_ports())
        EXPECT_THAT(receivers[info(port).m_key], ElementsAre(rig.network.guid(port))) << port.node;
}

TEST_F(ProtectedFabric, AHostThatShowsTheGuidOfARunningOneIsNotSentItsKey) {
    rig.bring_up();
    rig.site.crash();
    const std::uint64_t coveted = info({"gpu003"}).m_key;
    const Guid victim = rig.network.guid({"gpu003"});
    rig.network.set_guid({"gpu002", 1}, victim);
    unsigned leaks = 0;
    rig.network.before_each_smp([&](const sim::Delivery& smp) {
        if (rig.network.hardware().node_of(smp.arrival).description.starts_with("gpu002") &&
            smp.packet.mad.payload<wire::SmpEnvelope>().m_key == coveted)
            ++leaks;
    });
    rig.bring_up();
    rig.loop.run_for(10min);
    rig.network.before_each_smp({});
    EXPECT_EQ(leaks, 0);
    EXPECT_NE(info({"gpu002"}).m_key, coveted);
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("duplicate_guid", to_string(victim))));
}

TEST_F(ProtectedFabric, TrapsAreRepressedWithTheKeyAndARebootedNodeGetsItsKeyBack) {
    rig.bring_up();
    rig.network.unplug({"gpu003"});
    rig.network.rename("gpu002", "gpu002 mlx5_1");
    rig.loop.run_for(500ms);
    EXPECT_EQ(rig.network.unrepressed_traps(), 0);
    EXPECT_EQ(rig.site.fabric()->host_port_count(), 3);

    rig.network.plug({"gpu003"});
    rig.network.reboot("gpu002");
    rig.network.reboot("spine01");
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
}

TEST_F(ProtectedFabric, AManagerThatLostItsStateNeedsOnlyTheSecret) {
    rig.bring_up();
    rig.site.crash();
    lose_state();
    rig.network.reset_mad_counts();
    ASSERT_TRUE(rig.site.becomes(Role::master, 1s));
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
    EXPECT_EQ(rig.sent(Method::set, wire::PKeyBlock::id), 0);
}

TEST_F(ProtectedFabric, AManagerThatLostTheSecretSaysSoAndGetsInWhenTheLeasesEnd) {
    rig.bring_up();
    rig.site.crash();
    lose_state();
    rig.site.write_secrets(fmt::format("shared_secret: {}", next_secret));
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("m_key_unknown", "when its lease of 300 s ends")));
    EXPECT_THAT(rig.site.problems(), Not(Contains(Field(&Problem::code, "silent_node"))));
    EXPECT_THAT(rig.defects(), IsEmpty()) << "the fabric runs on meanwhile";

    rig.loop.run_for(5min + 30s);
    EXPECT_THAT(not_keyed_by(next_secret), IsEmpty());
    rig.loop.run_for(6min);  // for the warning of traps that could not be repressed
    expect_sound(rig.site, next_secret);
}

TEST_F(ProtectedFabric, AHostThatLocksItsOwnPortIsNamedAndStillLosesWhatThePolicyTakes) {
    rig.bring_up();
    rig.network.set_m_key({"gpu003"}, foreign_key, 1, 0);
    rig.loop.run_for(3min);
    EXPECT_THAT(rig.site.problems(), Contains(AllOf(IsProblem("m_key_unknown", "gpu003"),
                                                    IsProblem("m_key_unknown", "reboot it"))));

    EXPECT_THAT(rig.site.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002]}]"),
                FailsWith(ErrorCode::timeout, "gpu003"));
    EXPECT_THAT(rig.keys({"leaf02", 1}), Not(Contains(0x8010)));
    EXPECT_TRUE(rig.enforces({"leaf02", 1}));

    rig.network.reboot("gpu003");
    rig.settle();
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, KeysThatAnotherManagerLeftAtAnyLevelAreReplacedAfterTheirLease) {
    rig.network.set_m_key({"gpu002"}, foreign_key, 0, 0);
    rig.network.set_m_key({"leaf01"}, foreign_key, 1, 60);
    rig.network.set_m_key({"spine01"}, foreign_key, 2, 60);
    rig.network.set_m_key({"gpu001"}, foreign_key, 3, 60);
    rig.site.start();
    rig.loop.run_for(5min);
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, NoLeaseRunsOutUnderALiveMasterEvenIfTheTrapIsLost) {
    rig.bring_up();
    rig.network.set_loss({"leaf01", 1}, {.share = 1, .attribute = wire::Notice::id});
    rig.network.set_loss({"gpu001", 1}, {.share = 1, .attribute = wire::Notice::id});
    rig.tamper_with_keys({"gpu003"}, {0x8066});
    ASSERT_EQ(info({"gpu003"}).m_key_violations, 1);
    for (int second = 0; second < 900; ++second) {
        rig.loop.run_for(1s);
        ASSERT_EQ(info({"gpu003"}).m_key_protection, 1);
    }
    EXPECT_THAT(events("bad_m_key"), IsEmpty());
}

TEST_F(ProtectedFabric, AKeyThatWasExposedWhileNoManagerRanIsReported) {
    rig.bring_up();
    rig.site.crash();
    rewrite_guard(0);
    rig.loop.run_for(6min);
    rig.bring_up();
    EXPECT_THAT(events("m_key_exposed"), ElementsAre(HasSubstr(rig.guid({"leaf02"}))));
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, AReloadChangesTheSecretAlsoOfAPortThatWasAway) {
    rig.bring_up();
    rig.network.unplug({"gpu003"});
    rig.settle();
    rig.site.write_secrets(fmt::format("shared_secret: {}", next_secret));
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(not_keyed_by(next_secret), ElementsAre("gpu003"));
    rig.network.plug({"gpu003"});
    rig.settle();
    expect_sound(rig.site, next_secret);
    expect_no_violation();
}

TEST_F(ProtectedFabric, ARestartChangesTheSecretWhenThePreviousOneIsGiven) {
    rig.bring_up();
    rig.site.crash();
    write_both_secrets(rig.site);
    rig.bring_up();
    expect_sound(rig.site, next_secret);
    expect_no_violation();
}

TEST_F(ProtectedFabric, AChangeOfSecretSurvivesLostMadsAndACrashAtAnySet) {
    rig.bring_up();
    for (unsigned round = 0; round < 16; ++round) {
        SCOPED_TRACE(round);
        const auto [to, from] =
            round % 2 == 0 ? std::pair{next_secret, secret} : std::pair{secret, next_secret};
        rig.site.crash();
        rig.site.write_secrets(fmt::format("shared_secret: {}\nprevious_shared_secret: {}", to, from));
        rig.network.set_loss({.requests = 0.1, .responses = 0.1});
        rig.network.reset_mad_counts();
        rig.site.start();
        ASSERT_TRUE(rig.loop.run_until([&] { return rig.network.sets_sent() > round / 2; }, 1min));
        rig.site.crash();
        rig.site.start();
        rig.loop.run_for(20s);
        rig.network.set_loss({});
        rig.loop.run_for(30s);
        expect_sound(rig.site, to);
    }
}

TEST_F(ProtectedFabric, TheKeysComeAndGoWithTheSettingAndNoLinkDrops) {
    write_settings(rig.site, "m_keys: false");
    rig.bring_up();
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key, 0)));

    write_settings(rig.site, "m_keys: true, m_key_level: 0, m_key_lease: 1m");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_EQ(sm::MKey::of(info({"leaf02"})), (sm::MKey{key_from(secret, {"leaf02"}), 0, 60}));

    write_settings(rig.site, "m_keys: true");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    expect_sound(rig.site);

    write_settings(rig.site, "m_keys: false");
    rig.site.write_secrets("");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key, 0)));
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key_protection, 0)));
    EXPECT_THAT(events("link_down"), IsEmpty());
    expect_no_violation();
}

TEST_F(ProtectedFabric, ARestartWithTheSettingOffRemovesTheKeys) {
    rig.bring_up();
    rig.site.crash();
    write_settings(rig.site, "m_keys: false");
    rig.bring_up();
    EXPECT_THAT(all_infos(), Each(Field(&wire::PortInfo::m_key, 0)));
    expect_no_violation();
}

TEST_F(ProtectedFabric, LinksCanBeDisabledAndEnabled) {
    rig.bring_up();
    EXPECT_THAT(weftctl(rig, {"link", "disable", "gpu003"}), Not(HasSubstr("weftctl:")));
    EXPECT_EQ(info({"gpu003"}).state, wire::PortState::down);
    EXPECT_THAT(weftctl(rig, {"link", "enable", "leaf02:1"}), Not(HasSubstr("weftctl:")));
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
}

TEST_F(ProtectedFabric, AStandbyTakesOverInSecondsAndCanConfigure) {
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    rig.loop.run_for(1min);
    EXPECT_THAT(standby.manager().status().problems, IsEmpty());

    rig.site.crash();
    ASSERT_TRUE(standby.becomes(Role::master, 3s));
    EXPECT_THAT(standby.reload("partitions: [{name: red, pkey: 0x10, full: [gpu002]}]"), Succeeds());
    EXPECT_THAT(rig.keys({"gpu003"}), Not(Contains(0x8010)));
    rig.settle();
    expect_sound(standby);
    expect_no_violation();
}

TEST_F(ProtectedFabric, MastershipIsHandedOverAndBack) {
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    rig.settle();
    ASSERT_THAT(finish(rig.loop, rig.site.manager().hand_over({})), Succeeds());
    ASSERT_TRUE(standby.becomes(Role::master, 1s));
    rig.settle();
    ASSERT_THAT(finish(rig.loop, standby.manager().hand_over({})), Succeeds());
    ASSERT_TRUE(rig.site.becomes(Role::master, 1s));
    rig.settle();
    expect_sound(rig.site);
    expect_no_violation();
}

TEST_F(ProtectedFabric, TwoMastersMeetAndOneIsLeft) {
    rig.network.unplug({"leaf02", 3});
    rig.network.unplug({"leaf02", 4});
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::master));
    rig.network.plug({"leaf02", 3});
    rig.network.plug({"leaf02", 4});
    rig.loop.run_for(1min);
    EXPECT_TRUE(standby.becomes(Role::standby, 10ms));
    expect_sound(rig.site);
}

TEST_F(ProtectedFabric, AStandbyThatGotTheNewSecretFirstCanTakeOver) {
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    write_both_secrets(standby);
    std::ignore = standby.reload();
    rig.settle();
    rig.site.crash();
    ASSERT_TRUE(standby.becomes(Role::master, 3s));
    rig.settle();
    expect_sound(standby, next_secret);
}

TEST_F(ProtectedFabric, AStandbyWithTheOldSecretDoesNotKeepItsMasterLockedOut) {
    rig.bring_up();
    rig.site.crash();
    rig.site.write_secrets(fmt::format("shared_secret: {}", next_secret));
    rig.bring_up();
    ASSERT_TRUE(standby.becomes(Role::standby));
    ASSERT_THAT(not_keyed_by(secret), IsEmpty());
    rig.loop.run_for(6min);
    EXPECT_THAT(not_keyed_by(next_secret), IsEmpty());
}

TEST_F(ProtectedFabric, AStandbyWarnsIfItWouldRemoveTheKeys) {
    rig.bring_up();
    write_settings(standby, "m_keys: false");
    ASSERT_TRUE(standby.becomes(Role::standby));
    EXPECT_THAT(standby.problems(), Contains(IsProblem("m_keys_off_here", "protection.m_keys")));
}

TEST_F(ProtectedFabric, AnObserverNeedsNoSecret) {
    rig.bring_up();
    Site observer{rig.loop, rig.network, {"gpu002"}};
    observer.only_observe();
    ASSERT_TRUE(observer.becomes(Role::observing));
    rig.network.unplug({"gpu003"});
    rig.settle();
    EXPECT_EQ(observer.fabric()->host_port_count(), 3);
    EXPECT_THAT(observer.problems(), IsEmpty());
    expect_no_violation();
}

TEST_F(ProtectedFabric, TheAdministratorTrustsItsKeyAloneAndShowsNobodyAnMKey) {
    rig.site.write_secrets(fmt::format("shared_secret: {}\nsa_key: 0x5a5a", secret));
    rig.bring_up();
    Host host{rig, "gpu001"};
    const wire::PKeyTableRecord own_keys{.lid = host.lid()};
    for (const auto& [key, status] : std::map<std::uint64_t, std::optional<Status>>{
             {0, Status::invalid_request}, {1, std::nullopt}, {0x5a5a, Status::ok}}) {
        host.key = key;
        EXPECT_EQ(host.ask(Method::get_table, own_keys, ComponentMask{1}).status, status) << key;
        if (!status) continue;
        const std::vector<wire::PortInfoRecord> records = host.table<wire::PortInfoRecord>();
        ASSERT_THAT(records, Not(IsEmpty()));
        for (const wire::PortInfoRecord& record : records) EXPECT_EQ(record.info.m_key, 0);
    }

    rig.site.write_secrets(fmt::format("shared_secret: {}\nsa_key: 0x6b6b", secret));
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_EQ(host.ask(Method::get_table, own_keys, ComponentMask{1}).status, std::nullopt);
}

TEST_F(ProtectedFabric, ASubscriberHearsOfViolationsWithoutTheKeyAndOnlyUntilTheSaKeyChanges) {
    rig.site.write_secrets(fmt::format("shared_secret: {}\nsa_key: 0x5a5a", secret));
    rig.site.write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
    rig.bring_up();
    Host host{rig, "gpu002"};
    host.key = 0x5a5a;
    const wire::InformInfo subscription{.first_lid = permissive_lid,
                                        .is_generic = 1,
                                        .subscribe = 1,
                                        .type = wire::InformInfo::any,
                                        .number = static_cast<std::uint16_t>(wire::TrapNumber::bad_m_key),
                                        .producer = wire::InformInfo::any_producer};
    ASSERT_EQ(host.ask(Method::set, subscription, {}).status, Status::ok);
    rewrite_guard(foreign_key);
    rig.settle();
    ASSERT_THAT(host.reports, ::testing::SizeIs(1));
    wire::Mad report;
    std::ranges::copy(host.last_report.notice, report.bytes.begin() + wire::payload_offset<wire::Notice>);
    EXPECT_EQ(report.payload<wire::BadMKey>().attribute, wire::PKeyBlock::id);
    EXPECT_EQ(report.payload<wire::BadMKey>().m_key, 0);

    rig.site.write_secrets(fmt::format("shared_secret: {}\nsa_key: 0x6b6b", secret));
    ASSERT_THAT(rig.site.reload(), Succeeds());
    rewrite_guard(foreign_key);
    rig.settle();
    EXPECT_THAT(host.reports, ::testing::SizeIs(1));
}

TEST_F(ProtectedFabric, WeftctlMakesTheKeyOfAPortFromTheFileOfSecrets) {
    rig.bring_up();
    const std::string file = rig.site.files().path() / "secrets.yaml";
    for (const char* node : {"gpu003", "leaf02"}) {
        EXPECT_EQ(weftctl(rig, {"m-key", node, "--secrets", file}),
                  fmt::format("{:#018x}\n", info({node}).m_key));
    }
    EXPECT_EQ(weftctl(rig, {"m-key", "leaf02:1", "--secrets", file, "--json"}),
              fmt::format("{{\"m_key\":\"{:#018x}\"}}\n", info({"leaf02"}).m_key));
    EXPECT_THAT(weftctl(rig, {"m-key", "leaf02:6", "--secrets", file}), HasSubstr("name the switch alone"));

    // Worked out with Python's hashlib. Ports hold such keys across upgrades.
    rig.site.write_secrets("shared_secret: 0123456789abcdef");
    EXPECT_EQ(weftctl(rig, {"m-key", "0x0002c90300000021", "--type", "host", "--secrets", file}),
              "0x798de559a454a13e\n");
    EXPECT_EQ(weftctl(rig, {"m-key", "0x0002c90300000021", "--type", "switch", "--secrets", file}),
              "0x7f06d491fac9cece\n");
    rig.site.write_secrets("sa_key: 2");
    EXPECT_THAT(weftctl(rig, {"m-key", "leaf02", "--secrets", file}), HasSubstr("has no shared_secret"));
}

TEST_F(ProtectedFabric, OneLineSaysWhatAFabricWithTenantsLacks) {
    rig.site.files().write("weft.yaml", "");
    rig.site.write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
    rig.bring_up();
    EXPECT_THAT(weftctl(rig, {"status"}), Not(HasSubstr("unprotected")));

    ASSERT_THAT(rig.site.reload("partitions: [{name: default, pkey: 0x7fff, full: [all]}, "
                                "{name: red, pkey: 0x10, full: [gpu002]}]"),
                Succeeds());
    EXPECT_THAT(weftctl(rig, {"status"}),
                AllOf(HasSubstr("master, healthy"),
                      HasSubstr("\n  - the fabric is unprotected against root on tenants' hosts; set "
                                "protection.m_keys, sm.managers, sa_key in secrets.yaml\n")));

    protect(rig.site);
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_THAT(weftctl(rig, {"status"}), Not(HasSubstr("unprotected")));
}

TEST_F(ProtectedFabric, AManagerSaysIfItsOwnListLacksIt) {
    rig.site.set("sm.managers=" + rig.guid({"gpu004"}));
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("unlisted_here", rig.guid({"gpu001"}))));
}

class LargerProtectedFabric : public ProtectedFabric {
protected:
    LargerProtectedFabric()
        : ProtectedFabric(sim::fat_tree({.leaves = 12, .spines = 6, .hosts_per_leaf = 12})) {}

    std::size_t ports_keyed_by(std::string_view text) const {
        const auto fabric = rig.site.fabric();
        return std::ranges::count_if(fabric->end_ports(), [&](fabric::PortIndex port) {
            const std::string& name = fabric->node_of(port).description;
            const sim::PortName node{name.substr(0, name.find(' '))};
            return info(node).m_key == key_from(text, node) && info(node).m_key_protection == 1;
        });
    }
};

TEST_F(LargerProtectedFabric, ComesUpAndChangesItsSecretThoughMadsAreLost) {
    constexpr std::size_t all = 144 + 18;
    rig.network.set_loss({.requests = 0.05, .responses = 0.05});
    rig.bring_up();
    rig.loop.run_for(1min);
    EXPECT_EQ(ports_keyed_by(secret), all);

    write_both_secrets(rig.site);
    std::ignore = rig.site.reload();
    rig.loop.run_for(1min);
    EXPECT_EQ(ports_keyed_by(next_secret), all);
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(events("link_down"), IsEmpty());
    EXPECT_THAT(events("bad_m_key"), IsEmpty());
}

class ForgetfulFabric : public ProtectedFabric {
protected:
    static sim::Topology like_ibsim() {
        sim::Topology topology = sim::fat_tree();
        for (sim::NodeSpec& node : topology.nodes) node.model.keeps_m_key = false;
        return topology;
    }

    ForgetfulFabric() : ProtectedFabric(like_ibsim()) {}
};

TEST_F(ForgetfulFabric, IsReportedAndNotWrittenAgain) {
    rig.bring_up();
    rig.network.reset_mad_counts();
    rig.loop.run_for(1h);
    EXPECT_EQ(rig.network.sets_sent(), 0);
    EXPECT_THAT(rig.site.problems(),
                ElementsAre(IsProblem("m_key_not_kept", "leaf01, leaf02, spine01 and 5 more")));
    EXPECT_THAT(rig.defects(), IsEmpty());
}

}  // namespace
}  // namespace weft::test
