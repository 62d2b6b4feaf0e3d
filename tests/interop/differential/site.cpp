#include "interop/differential/site.hpp"

#include <algorithm>

namespace weft::test::differential {

Wiring site_wiring() {
    // Neither links nor requests have 60 or 120 Gb/s, which OpenSM 3.3.23 ranks below 56 and 100.
    constexpr auto host_rates =
        std::to_array({"4xEDR", "4xEDR", "4xQDR", "4xDDR", "4xFDR", "1xQDR", "4xEDR", "12xSDR", "1xSDR"});
    constexpr auto leaf_rates = std::to_array({"4xEDR", "4xFDR", "8xDDR"});
    // Switches get the lowest GUIDs. OpenSM lists by GUID and Weft lists switches first, so cut tables begin
    // alike.
    Wiring wiring;
    wiring.add_switch("spine", 3);
    for (unsigned leaf = 1; leaf <= leaf_rates.size(); ++leaf) {
        wiring.add_switch(fmt::format("leaf{}", leaf), 4);
        wiring.connect({fmt::format("leaf{}", leaf), 4}, {"spine", leaf}, leaf_rates.at(leaf - 1));
    }
    for (unsigned host = 0; host < host_rates.size(); ++host) {
        const std::string name = fmt::format("h{}", host + 1);
        wiring.add_host(name);
        wiring.connect({name}, {fmt::format("leaf{}", host / 3 + 1), host % 3 + 1}, host_rates.at(host));
    }
    return wiring;
}

std::string site_partitions_conf() {
    const auto guid = [wiring = site_wiring()](const char* host) { return wiring.port_guid({host}); };
    return fmt::format("Default=0x7fff : ALL, ALL_SWITCHES=full, SELF=full, {}=full ;\n", guid(admin_host)) +
           fmt::format("red={:#x}, ipoib, sl={}, rate={} : {}=full, {}=full, {}, {}, {}=full ;\n", red.pkey,
                       red.service_level, red.rate, guid("h2"), guid("h3"), guid("h4"), guid("h5"),
                       guid("h9")) +
           fmt::format("blue={:#x}, ipoib, sl={}, rate={} : {}, {}=full, {}=full, {}=full, {}=full ;\n",
                       blue.pkey, blue.service_level, blue.rate, guid("h2"), guid("h5"), guid("h6"),
                       guid("h7"), guid("h8"));
}

// Without QoS, OpenSM ignores a partition's service level. These are the lanes that Weft derives from the
// policy.
std::string site_opensm_conf() {
    return "qos TRUE\nqos_policy_file none\nqos_sl2vl 0,0,0,3,0,0,0,0,0,0,0,0,0,0,0,0\n"
           "qos_vlarb_low 0:64,3:64\nqos_vlarb_high 0:0\n";
}

ib_gid_t make_gid(std::uint64_t high, std::uint64_t low) {
    return read_as<ib_gid_t>(bytes_of(std::array{cl_hton64(high), cl_hton64(low)}));
}

Site::Site(const Ibsim& fabric) {
    for (const auto& [node, lid] : fabric.lids())
        ports.push_back({node, cl_hton16(static_cast<std::uint16_t>(lid)),
                         make_gid(IB_DEFAULT_SUBNET_PREFIX_HO, fabric.wiring().port_guid({node}).value())});
}

const SitePort& Site::operator[](const std::string& node) const {
    return ports.at(std::ranges::find(ports, node, &SitePort::node) - ports.begin());
}

}  // namespace weft::test::differential
