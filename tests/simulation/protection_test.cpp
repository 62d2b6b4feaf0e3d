// Who is shown the keys of a protected fabric, and what is said of one that lacks protection.
#include "simulation/protected_fabric.hpp"
#include "wire/bad_m_key.hpp"

namespace weft::test {
namespace {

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

TEST_F(ProtectedFabric, WithNoSettingsMKeysComeWithTheFirstTenantAndStatusSaysWhyNot) {
    std::filesystem::remove(rig.site.files().path() / "secrets.yaml");
    rig.site.files().write("weft.yaml", "");
    rig.site.write_policy("partitions: [{name: default, pkey: 0x7fff, full: [all]}]");
    rig.bring_up();
    EXPECT_EQ(info({"leaf02"}).m_key, 0);

    ASSERT_THAT(rig.site.reload(policy), Succeeds());
    const std::vector<unsigned> keys = rig.keys({"leaf02", 1});
    rewrite_guard(0);
    EXPECT_EQ(rig.keys({"leaf02", 1}), keys);
    EXPECT_THAT(rig.site.problems(), IsEmpty());

    write_settings(rig.site, "");
    ASSERT_THAT(rig.site.reload(), Succeeds());
    EXPECT_EQ(info({"leaf02"}).m_key, 0);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("unprotected", "sm.managers lists gpu004"),
                                                 IsProblem("standby_missing", "gpu004")));
}

TEST_F(ProtectedFabric, AManagerSaysIfItsOwnListLacksIt) {
    rig.site.set("sm.managers=" + rig.guid({"gpu004"}));
    rig.bring_up();
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("unlisted_here", rig.guid({"gpu001"})),
                                                 IsProblem("standby_missing", "gpu004")));
}

}  // namespace
}  // namespace weft::test
