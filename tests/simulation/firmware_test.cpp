// Devices that refuse, lag, mask or are slow. A fault costs only the thing that failed.
#include "simulation/host.hpp"

namespace weft::test {
namespace {

using ::testing::AllOf;
using wire::AttributeId;
using Kind = sim::Misbehaviour::Kind;
using Bits = sim::Misbehaviour::Field;

constexpr std::string_view no_tenants =
    "partitions:\n  - {name: default, pkey: 0x7fff, full: [all], ipoib: true}\n";
constexpr std::string_view tenants = R"(partitions:
  - {name: default, pkey: 0x7fff, limited: [hosts], full: [switches]}
  - {name: red, pkey: 0x10, full: [gpu002, gpu003, gpu004, gpu005], ipoib: true, service_level: 1}
)";

sim::Topology two_levels() {
    sim::Topology topology = sim::fat_tree({.leaves = 3, .spines = 2, .hosts_per_leaf = 2});
    for (sim::NodeSpec& node : topology.nodes) node.model.has_multicast_fdb_top = true;
    return topology;
}

// The manager is on gpu001. gpu003 and gpu004 are on ports 1 and 2 of leaf02.
struct Unkind : Rig {
    explicit Unkind(std::string_view policy = no_tenants, sim::Topology topology = two_levels())
        : Rig(std::move(topology)) {
        site.write_policy(policy);
    }

    void run() {
        if (!site.is_running()) site.start();
        loop.run_for(3min);
    }
    std::size_t pairs_in_touch() const { return sim::reach_among_hosts(network.hardware()).pairs_in_touch; }
    bool is_active(const sim::PortName& port) const {
        return network.port_info(port).state == wire::PortState::active;
    }
    bool broadcast_arrives(const std::string& from, const std::string& to, PKey key) {
        Host sender{*this, from};
        Host receiver{*this, to};
        const auto joined = sender.join_broadcast(key);
        if (joined.status != Status::ok || receiver.join_broadcast(key).status != Status::ok) return false;
        loop.run_for(30s);
        sim::Spread spread = network.multicast({from}, joined.record().mlid, key.as_full());
        return !spread.loops && spread.copies[to] == 1;
    }
};

constexpr std::size_t pairs_among(std::size_t hosts) {
    return hosts * (hosts - 1) / 2;
}
constexpr std::size_t all_pairs = pairs_among(6);

bool is_vital(const sim::Misbehaviour& fault) {
    const bool is_get = fault.method == Method::get;
    if (fault.kind != Kind::refusing && fault.kind != Kind::silent &&
        fault.kind != (is_get ? Kind::masking : Kind::ignoring))
        return false;
    switch (*fault.attribute) {
        case AttributeId::node_info: return is_get;
        case AttributeId::port_info:
        case AttributeId::switch_info: return true;
        case AttributeId::linear_forwarding_table: return !is_get;
        default: return false;
    }
}

class AnyRequest : public ::testing::TestWithParam<Kind> {
protected:
    static std::vector<sim::Misbehaviour> faults() {
        using enum AttributeId;
        std::vector<sim::Misbehaviour> all;
        for (const AttributeId attribute :
             {node_description, node_info, switch_info, port_info, pkey_table, sl_to_vl_table,
              vl_arbitration_table, linear_forwarding_table, multicast_forwarding_table, general_info}) {
            for (const Method method : {Method::get, Method::set})
                all.push_back({GetParam(), attribute, method});
        }
        return all;
    }

    static void expect_least_loss(std::string_view policy, const sim::Misbehaviour& fault) {
        for (const auto& [node, hosts_behind] : {std::pair{"spine01", 0}, {"leaf02", 2}, {"gpu003", 1}}) {
            SCOPED_TRACE(fmt::format("{} of attribute {:#x} on {}",
                                     fault.method == Method::get ? "Get" : "Set",
                                     static_cast<unsigned>(*fault.attribute), node));
            const bool leaves_keys_in_doubt = policy == tenants &&
                                              fault.attribute == AttributeId::pkey_table &&
                                              is_vital({fault.kind, AttributeId::port_info, fault.method});
            Unkind rig{policy};
            rig.network.misbehave(node, fault);
            rig.run();
            EXPECT_GE(rig.pairs_in_touch(),
                      pairs_among(is_vital(fault) || leaves_keys_in_doubt ? 6 - hosts_behind : 6))
                << ::testing::PrintToString(rig.site.problems());
            if (policy == tenants && rig.is_active({"gpu003"})) {
                EXPECT_THAT(rig.keys({"leaf02", 1}), Not(Contains(0xffff)));
                EXPECT_TRUE(rig.enforces({"leaf02", 1}));
            }
            rig.network.mend(node);
            rig.loop.run_for(6min);
            EXPECT_EQ(rig.pairs_in_touch(), all_pairs) << "once it is mended";
            EXPECT_TRUE(rig.site.manager().status().is_healthy())
                << ::testing::PrintToString(rig.site.problems());
        }
    }
};

TEST_P(AnyRequest, CostsNoMoreThanItMustWithoutTenants) {
    for (const sim::Misbehaviour& fault : faults()) expect_least_loss(no_tenants, fault);
}

TEST_P(AnyRequest, CostsNoMoreThanItMustWithTenants) {
    for (const sim::Misbehaviour& fault : faults()) expect_least_loss(tenants, fault);
}

INSTANTIATE_TEST_SUITE_P(Firmware, AnyRequest,
                         ::testing::Values(Kind::slow, Kind::busy, Kind::refusing, Kind::silent,
                                           Kind::ignoring, Kind::masking, Kind::lagging, Kind::complaining,
                                           Kind::mute),
                         [](const auto& kind) {
                             return std::string{
                                 sim::misbehaviour_names.at(static_cast<std::size_t>(kind.param))};
                         });

TEST(Firmware, EveryKnownQuirkOnEveryDeviceCostsNothing) {
    for (std::size_t quirk = 0; quirk < sim::quirk_names.size(); ++quirk) {
        SCOPED_TRACE(sim::quirk_names.at(quirk));
        sim::Topology topology = two_levels();
        for (sim::NodeSpec& node : topology.nodes) node.model.quirks = {static_cast<sim::Quirk>(quirk)};
        Unkind rig{tenants, topology};
        rig.run();
        EXPECT_TRUE(rig.broadcast_arrives("gpu002", "gpu005", PKey{0x10}));
        rig.network.reboot("leaf02");
        rig.run();
        rig.site.crash();
        rig.run();
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_TRUE(rig.site.manager().status().is_healthy())
            << ::testing::PrintToString(rig.site.problems());
    }
}

TEST(Firmware, StatusNamesTheDeviceItsModelAndWhatItRefused) {
    Unkind rig;
    rig.network.add_quirk("spine02", sim::Quirk::refuses_mft_top);
    rig.run();
    EXPECT_THAT(
        rig.site.problems(),
        ElementsAre(IsProblem(
            "workaround",
            "MulticastFDBTop is not used (Set(SwitchInfo): invalid field; vendor 0x0002c9, device ")));
    EXPECT_THAT(weftctl(rig, {"status"}), AllOf(HasSubstr("master, healthy"), HasSubstr("spine02")));
    rig.network.reset_mad_counts();
    rig.loop.run_for(1h);
    EXPECT_EQ(rig.network.sets_sent(), 0) << "it is not asked again";
}

TEST(Firmware, ARunningSwitchThatRefusesBlocksAboveItsTopHasItRaised) {
    for (const sim::Quirk quirk : {sim::Quirk::refuses_above_top, sim::Quirk::drops_above_top}) {
        Unkind rig{no_tenants, sim::fat_tree({.leaves = 8, .spines = 2, .hosts_per_leaf = 8})};
        rig.network.add_quirk("spine01", quirk);
        for (const unsigned port : {9, 10}) {
            for (const char* leaf : {"leaf07", "leaf08"}) rig.network.unplug({leaf, port});
        }
        rig.run();
        for (const unsigned port : {9, 10}) {
            for (const char* leaf : {"leaf07", "leaf08"}) rig.network.plug({leaf, port});
        }
        rig.run();
        EXPECT_THAT(rig.defects(), IsEmpty());
        EXPECT_THAT(rig.site.problems(),
                    ElementsAre(IsProblem("workaround", "LinearFDBTop is raised before")));
    }
}

TEST(Firmware, APortThatRefusesPortInfoCostsOnlyItsLink) {
    for (const auto& [port, hosts_left] : {std::pair{1U, 5U}, {3U, 6U}, {5U, 6U}}) {
        Unkind rig{tenants};
        rig.network.misbehave("leaf02", {Kind::refusing, AttributeId::port_info, {}, PortNumber{port}});
        rig.run();
        EXPECT_EQ(rig.pairs_in_touch(), pairs_among(hosts_left));
        EXPECT_THAT(rig.site.problems(), Contains(IsProblem("device_fault", fmt::format("leaf02:{}", port))));
    }
}

TEST(Firmware, ARunningHostKeepsItsRoutesBehindAPortThatStopsTelling) {
    Unkind rig{tenants};
    rig.run();
    rig.network.misbehave("leaf02", {Kind::refusing, AttributeId::port_info, Method::get, PortNumber{1}});
    rig.site.crash();
    rig.run();
    EXPECT_EQ(rig.pairs_in_touch(), all_pairs);
}

TEST(Firmware, AFieldOfPortInfoThatIsRefusedIsLeftAlone) {
    const std::map<std::string, Bits> fields{{"the M_Key", {0, 64}},
                                             {"VLHighLimit", {304, 8}},
                                             {"lifetimes", {339, 5}},
                                             {"error thresholds", {424, 8}}};
    for (const auto& [name, field] : fields) {
        Unkind rig{tenants};
        for (const char* node : {"leaf02", "gpu003"})
            rig.network.misbehave(node, {Kind::refusing, AttributeId::port_info, Method::set, {}, field});
        rig.run();
        EXPECT_EQ(rig.pairs_in_touch(), all_pairs) << name;
        EXPECT_THAT(rig.site.problems(), Contains(IsProblem("workaround", name)));
    }
}

TEST(Firmware, EnforcementKeepsALinkDownOnlyWhereThereAreTenants) {
    for (const Kind kind : {Kind::refusing, Kind::ignoring}) {
        for (const std::string_view policy : {no_tenants, tenants}) {
            Unkind rig{policy};
            rig.network.misbehave("leaf02",
                                  {kind, AttributeId::port_info, Method::set, PortNumber{1}, Bits{348, 2}});
            rig.run();
            EXPECT_EQ(rig.is_active({"gpu003"}), policy == no_tenants);
            EXPECT_TRUE(rig.is_active({"gpu004"}));
        }
    }
}

TEST(Firmware, ALinkThatCameUpUnguardedGoesDownWhenTenantsArrive) {
    for (const sim::Misbehaviour& fault :
         {sim::Misbehaviour{Kind::ignoring, AttributeId::port_info, Method::set, PortNumber{1}, Bits{348, 2}},
          sim::Misbehaviour{Kind::refusing, AttributeId::pkey_table, {}, PortNumber{1}}}) {
        Unkind rig;
        rig.network.misbehave("leaf02", fault);
        rig.run();
        ASSERT_TRUE(rig.is_active({"gpu003"}));
        std::ignore = rig.site.reload(tenants);
        rig.run();
        EXPECT_FALSE(rig.is_active({"gpu003"}));
        EXPECT_EQ(rig.pairs_in_touch(), pairs_among(5));
    }
}

TEST(Firmware, TheOwnPortAndASwitchMayBothBeSlowOverPortInfo) {
    Unkind rig{tenants};
    for (const char* node : {"gpu001", "leaf02"})
        rig.network.misbehave(node, {Kind::slow, AttributeId::port_info});
    rig.run();
    EXPECT_EQ(rig.pairs_in_touch(), all_pairs);
}

TEST(Firmware, AHostThatShowsNoPortStateComesUp) {
    Unkind rig{tenants};
    rig.network.misbehave("gpu003", {Kind::masking, AttributeId::port_info, {}, {}, Bits{260, 4}});
    rig.run();
    EXPECT_EQ(rig.pairs_in_touch(), all_pairs);
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("workaround", "PortState")));
}

TEST(Firmware, ARunningHostWhoseKeysCannotBeReadIsAnErrorUntilItsLinkRestarts) {
    Unkind rig{tenants};
    rig.network.misbehave("gpu003", {Kind::refusing, AttributeId::pkey_table, Method::get});
    rig.run();
    rig.site.crash();
    rig.run();
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("write_failed", "until its link restarts")));
    rig.network.reboot("gpu003");
    rig.run();
    EXPECT_TRUE(rig.site.manager().status().is_healthy());
}

TEST(Firmware, AChangeFlagThatSticksHidesNoChange) {
    Unkind rig{tenants};
    rig.network.misbehave("leaf02", {Kind::ignoring, AttributeId::switch_info, Method::set});
    rig.run();
    EXPECT_TRUE(rig.is_active({"gpu003"}));
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("workaround", "PortStateChange")));
    rig.network.set_loss({.traps = 1});
    rig.network.reboot("gpu003");
    rig.settle();
    EXPECT_TRUE(rig.is_active({"gpu003"}));
    EXPECT_THAT(rig.keys({"gpu003"}), Contains(0x8010));
}

TEST(Firmware, MulticastGoesRoundASpineThatRefusesItsTable) {
    for (const char* spine : {"spine01", "spine02"}) {
        Unkind rig;
        rig.network.misbehave(spine, {Kind::refusing, AttributeId::multicast_forwarding_table});
        rig.run();
        EXPECT_TRUE(rig.broadcast_arrives("gpu002", "gpu005", default_partition)) << spine;
    }
}

TEST(Firmware, AFabricOfSlowDevicesComesUpAndSaysSo) {
    Unkind rig{tenants};
    const sim::Topology topology = two_levels();
    for (const sim::NodeSpec& node : topology.nodes)
        rig.network.misbehave(node.description, {.kind = Kind::slow, .delay = 700ms});
    rig.run();
    rig.run();
    EXPECT_THAT(rig.defects(), IsEmpty());
    EXPECT_THAT(rig.site.problems(), Contains(IsProblem("workaround", "up to 800 ms")));
}

TEST(Firmware, AHostThatKeepsOneKeyOfAPairGetsTheFullOne) {
    Unkind rig{"partitions:\n  - {name: red, pkey: 0x10, both: [gpu003]}\n"};
    rig.network.add_quirk("gpu003", sim::Quirk::keeps_one_key_of_a_pair);
    for (int start = 0; start < 2; ++start) {
        rig.run();
        EXPECT_TRUE(rig.is_active({"gpu003"}));
        EXPECT_THAT(rig.keys({"gpu003"}), Contains(0x8010));
        EXPECT_TRUE(rig.site.manager().status().is_healthy())
            << ::testing::PrintToString(rig.site.problems());
        rig.site.crash();
    }
}

TEST(Firmware, ANameThatChangesWithoutATrapIsReadSoonAfterActiveAndInTheBackground) {
    Unkind rig;
    rig.network.add_quirk("gpu003", sim::Quirk::renames_silently);
    ASSERT_TRUE(rig.site.becomes(sm::Role::master));
    rig.network.rename("gpu003", "early mlx5_0");
    rig.loop.run_for(6s);
    EXPECT_THAT(weftctl(rig, {"nodes"}), HasSubstr("early"));
    rig.run();
    rig.network.rename("gpu003", "late mlx5_0");
    rig.loop.run_for(10min);
    EXPECT_THAT(weftctl(rig, {"nodes"}), HasSubstr("late"));
}

TEST(Firmware, AnEnhancedPort0IsGivenTheMtuThatPathsState) {
    sim::Topology topology = two_levels();
    topology.node("leaf02").model.boot_mtu = wire::Mtu::bytes_256;
    Unkind rig{no_tenants, topology};
    rig.run();
    EXPECT_EQ(rig.network.port_info({"leaf02", 0}).neighbor_mtu,
              rig.network.port_info({"leaf02", 0}).mtu_supported);
}

TEST(Firmware, CountersOfAHostThatLeavesPortSelectEmptyAreTaken) {
    Unkind rig;
    rig.site.set("counters.enabled=true");
    rig.network.add_quirk("gpu003", sim::Quirk::omits_port_select);
    rig.network.set_counter({"gpu003"}, wire::PortCounter::symbol_errors, 77);
    rig.run();
    EXPECT_THAT(rig.site.problems(), IsEmpty());
    EXPECT_THAT(weftctl(rig, {"counters", "gpu003"}), HasSubstr("77"));
}

TEST(VendorFeatures, PlanAndStatusNameTheDevicesThatUseThem) {
    Unkind rig;
    const std::map<std::string, std::pair<std::string, sim::Quirk>> uses{
        {"adaptive_routing_in_use", {"spine01", sim::Quirk::adaptive_routing}},
        {"sharp_in_use", {"spine02", sim::Quirk::sharp}},
        {"virtual_ports_in_use", {"gpu004", sim::Quirk::virtual_ports}},
        {"planes_in_use", {"leaf03", sim::Quirk::planes}}};
    for (const auto& [code, use] : uses) rig.network.add_quirk(use.first, use.second);
    rig.run();
    Site observer{rig.loop, rig.network, {"gpu003"}};
    observer.only_observe();
    ASSERT_TRUE(observer.becomes(sm::Role::observing));
    const std::string plan = weftctl(rig, observer, {"plan"});
    EXPECT_THAT(plan, Not(HasSubstr("No running host would notice")));
    for (const auto& [code, use] : uses) {
        EXPECT_THAT(rig.site.problems(), Contains(IsProblem(code, use.first)));
        EXPECT_THAT(plan, HasSubstr(use.first));
    }
    for (const AttributeId attribute :
         {AttributeId::general_info, AttributeId::adaptive_routing_info, AttributeId::virtualization_info,
          AttributeId::mellanox_port_info, AttributeId::hierarchy_info})
        EXPECT_EQ(rig.sent(Method::set, attribute), 0);
}

TEST(VendorFeatures, ADeviceThatDoesNotAnswerIsAskedOnceAndDelaysNothing) {
    Unkind rig;
    rig.network.misbehave("spine01", {Kind::silent, AttributeId::general_info});
    ASSERT_TRUE(rig.site.becomes(sm::Role::master, 1s));
    rig.run();
    rig.network.unplug({"leaf03", 3});
    rig.run();
    EXPECT_EQ(rig.sent(Method::get, AttributeId::general_info), two_levels().nodes.size());
    EXPECT_THAT(rig.site.problems(), ElementsAre(IsProblem("trunk_missing", "leaf03:3")));
}

TEST(Evidence, HasFailedExchangesWithoutKeysAndTheVendorAnswers) {
    Unkind rig{tenants};
    rig.network.add_quirk("spine02", sim::Quirk::refuses_mft_top);
    rig.run();
    ASSERT_NE(rig.network.port_info({"spine02", 0}).m_key, 0U);
    const admin::Evidence evidence = rig.site.manager().evidence();
    ASSERT_EQ(evidence.failed_exchanges.size(), 1U);
    const mad::Exchange& failure = evidence.failed_exchanges.front();
    EXPECT_EQ(failure.request.mad.header().attribute, AttributeId::switch_info);
    EXPECT_EQ(failure.request.mad.payload<wire::SmpEnvelope>().m_key, 0U);
    EXPECT_EQ(failure.response.value().payload<wire::SmpEnvelope>().m_key, 0U);
    EXPECT_THAT(evidence.vendor_answers, Not(IsEmpty()));
}

}  // namespace
}  // namespace weft::test
