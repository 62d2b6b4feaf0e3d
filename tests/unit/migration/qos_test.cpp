// From OpenSM's QoS options and qos-policy.conf to the section qos of the policy.
#include "config/policy_writer.hpp"
#include "config/qos_yaml.hpp"
#include "unit/migration/installed_opensm.hpp"

namespace weft::migration {
namespace {

class QosImport : public InstalledOpenSm {
protected:
    Result<Import> import_with(std::string_view rules, std::string_view conf = "qos TRUE") const {
        write_conf(conf);
        root.write("etc/opensm/qos-policy.conf", rules);
        return import();
    }
    std::string rules() const { return to_yaml(config::Qos{policy().qos->rules}); }
};

TEST_F(QosImport, ProtocolsBecomeServiceIdsAndTheDefaultComesLast) {
    ASSERT_THAT(
        import_with(
            "\xef\xbb\xbf$ cat qos-policy.conf\r\nqos-ulps\r\n default : 1\r\n\r\n IPoIB : 4 # IP\r\n"
            " ipoib, pkey 0x8010:2\n sdp : 3\n iser, port-num 900-901 , 010 : 5\n rds:6\n"
            " srp, target-port-guid 0x21 : 7\n any, source-target-port-guid 0x21,0x23 : 8\nend-qos-ulps\n"),
        Succeeds());
    EXPECT_EQ(rules(), R"(qos:
  rules:
    - {pkey: [0x7fff], service_level: 4}
    - {pkey: [0x0010], service_level: 2}
    - {service_id: [0x00010000-0x0001ffff], service_level: 3}
    - {service_id: [0x01060008, 0x01060384-0x01060385], service_level: 5}
    - {service_id: [0x010648ca], service_level: 6}
    - {destination: [0x0000000000000021], service_level: 7}
    - {source: [0x0000000000000021, 0x0000000000000023], destination: [0x0000000000000021, 0x0000000000000023], service_level: 8}
    - {service_level: 1}
)");
    EXPECT_EQ(policy().partitions, config::load_policy("config/partitions.yaml")->partitions);
}

TEST_F(QosImport, MatchRulesComeFirstAndWhatIsLeftOutIsNamed) {
    write_partitions("Part1=0x10 : ALL=full;");
    const Result<Import> imported = import_with(R"(qos-ulps
    ipoib : 4
end-qos-ulps
qos-match-rules
    qos-match-rule
        use: storage, by class: 7 to 9
        qos-class: 7-9
        source: Storage
        qos-level-name: Slow
    end-qos-match-rule
    qos-match-rule
        destination: Named
        qos-level-name: slow
    end-qos-match-rule
end-qos-match-rules
port-groups
    port-group
        name: Storage
        partition: Part1
        node-type: SWITCH, SELF
    end-port-group
    port-group
        name: Named
        port-name: vs1 HCA-1/P1
    end-port-group
end-port-groups
qos-levels
    qos-level
        name: DEFAULT
    end-qos-level
    qos-level
        name: slow
        sl: 3
        mtu-limit: 3
        rate-limit: 3
        packet-life: 12
        pkey: 0x10
    end-qos-level
end-qos-levels
)");
    ASSERT_THAT(imported, Succeeds());
    EXPECT_EQ(rules(), R"(qos:
  rules:
    - {qos_class: [0x7-0x9], source: [partition 0x0010, switches, self], service_level: 3, mtu: 1024, rate: 10Gb/s, packet_life: 12}
    - {pkey: [0x7fff], service_level: 4}
)");
    EXPECT_THAT(imported->translation.notes,
                ElementsAre(HasSubstr(":24: port-name"), HasSubstr(":37: a level's pkey"),
                            HasSubstr(":11: this rule is not carried over"), HasSubstr("2 rules")));
}

TEST_F(QosImport, EachKindOfPortHasItsTablesWithinMaxOpVls) {
    const Result<Import> imported = import_with(
        "", "qos TRUE\nmax_op_vls 2\nqos_vlarb_low 0:64,1:128\nqos_ca_high_limit 240\nqos_sl2vl 0,1,2,15\n");
    EXPECT_THAT(imported.value().translation.left_out, ElementsAre(Field(&LeftOut::option, "max_op_vls")));
    const std::string text = to_yaml(policy());
    EXPECT_THAT(
        text,
        HasSubstr("    sl2vl: [0, 1, 0, 15, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]\n"
                  "    vlarb_low: \"0:64,1:128\"\n    vlarb_high: \"0:4\"\n    high_limit: 0\n    hosts:\n"));
    EXPECT_THAT(text, testing::EndsWith("      high_limit: 240\n"));
}

TEST_F(QosImport, WhatOpenSmIgnoresIsNotImported) {
    const std::string without_default = "qos-ulps\nipoib : 4\nend-qos-ulps\n";
    EXPECT_THAT(import_with(without_default, "qos FALSE").value().translation.notes,
                Contains(HasSubstr("qos is off")));
    EXPECT_EQ(config::load_policy(sources()), std::nullopt);
    EXPECT_THAT(import_with(without_default).value().translation.notes,
                Contains(HasSubstr("no default level")));
    EXPECT_THAT(policy().qos->rules, IsEmpty());
}

TEST_F(QosImport, ANamedFileCountsAsForOpenSmWithQ) {
    named.qos_policy = root.write("rules", "qos-ulps\ndefault : 0\nipoib : 4\nend-qos-ulps\n");
    ASSERT_THAT(import_with("", "qos FALSE"), Succeeds());
    EXPECT_EQ(rules(), "qos:\n  rules:\n    - {pkey: [0x7fff], service_level: 4}\n");
}

TEST_F(QosImport, AMistakeIsRefusedWithItsLine) {
    const std::vector<std::pair<const char*, const char*>> mistakes{
        {"qos-ulps\ndefault : 16\nend-qos-ulps", ":2:1: \"16\" is not a number from 0 to 15"},
        {"qos-ulps\nlustre : 1\nend-qos-ulps", ":2:1: OpenSM knows no \"lustre\""},
        {"qos-ulps\nany, pkey : 1\nend-qos-ulps", ":2:1: pkey: expected a number"},
        {"qos-ulps\ndefault : 0\n", ":1:1: there is no end-qos-ulps"},
        {"default : 0\nend-qos-ulps", ":2:1: \"end-qos-ulps\" ends nothing"},
        {"qos-match-rule\nqos-level-name: x\nend-qos-match-rule", ":2:1: there is no qos-level \"x\""}};
    for (const auto& [text, cause] : mistakes)
        EXPECT_THAT(import_with(text), FailsWith(ErrorCode::invalid_argument, cause));
}

}  // namespace
}  // namespace weft::migration
