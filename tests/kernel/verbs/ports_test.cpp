#include <regex>

#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "kernel/guest.hpp"

namespace weft::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;

json port_of(const std::string& device) {
    return json::parse(shell_output("weftctl --json ports " + device)).at("ports").at(0);
}

std::map<unsigned, std::string> gids_by_index(const json& port) {
    std::map<unsigned, std::string> gids;
    for (const json& entry : port.at("gids")) {
        gids[entry.at("index")] =
            entry.at("gid").get<std::string>() + (entry.at("type") == "roce_v2" ? ", RoCE v2" : "");
    }
    return gids;
}

void expect_agreement_with_devinfo(const std::string& device) {
    const json port = port_of(device);
    const std::string theirs = shell_output("ibv_devinfo -v -d " + device);
    const auto field = [&](const std::string& name) {
        std::smatch found;
        std::regex_search(theirs, found, std::regex{"\t" + name + ":\t+(\\S+)"});
        return to_lower(found.str(1));
    };
    const int lanes = std::stoi(field("active_width"));
    const json expected{{"number", std::stoi(field("port"))},
                        {"state", field("state").substr(std::size("port"))},
                        {"physical_state", field("phys_state")},
                        {"link_layer", field("link_layer")},
                        {"lid", std::stoi(field("port_lid"))},
                        {"sm_lid", std::stoi(field("sm_lid"))},
                        {"mtu_bytes", std::stoi(field("active_mtu"))},
                        {"width_lanes", lanes},
                        {"rate_bits_per_second", lanes * std::stod(field("active_speed")) * 1e9}};
    for (const auto& [name, value] : expected.items()) EXPECT_EQ(port.at(name), value) << name;
    EXPECT_EQ(port.at("pkeys").size(), std::stoul(field("pkey_tbl_len")));

    std::map<unsigned, std::string> gids;
    const std::regex line{R"(GID\[ *(\d+)\]:\t+(.*))"};
    for (std::sregex_iterator each{theirs.begin(), theirs.end(), line}; each != std::sregex_iterator{};
         ++each)
        gids[std::stoi(each->str(1))] = each->str(2);
    EXPECT_EQ(gids_by_index(port), gids);
}

TEST(Ports, AgreeWithDevinfo) {
    require_guest();
    expect_agreement_with_devinfo("rxe0");
    EXPECT_EQ(port_of("rxe0").at("pkeys").at(0).at("pkey"), "0xffff");
    EXPECT_THAT(shell_output("weftctl ports"),
                ContainsRegex("::ffff:192.0.2.1 +RoCE v2 +wire0 +recommended\n"));
}

TEST(Ports, GoOnPastAGapAndShowAPortThatIsDown) {
    const SecondDevice device;
    shell_output("ip address add 198.51.100.1/32 dev wire1; ip address add 198.51.100.2/32 dev wire1");
    ASSERT_TRUE(eventually([] { return port_of("rxe1").at("gids").size() == 3; }));
    shell_output("ip address delete 198.51.100.1/32 dev wire1");
    ASSERT_TRUE(eventually([] { return port_of("rxe1").at("gids").size() == 2; }));
    expect_agreement_with_devinfo("rxe1");
    EXPECT_THAT(shell_output("weftctl ports rxe1"),
                ContainsRegex("1  \\(empty\\)\n +2  ::ffff:198.51.100.2 .* recommended\n"));

    shell_output("ip link set wire1 down");
    EXPECT_EQ(port_of("rxe1").at("state"), "down");
    expect_agreement_with_devinfo("rxe1");
}

TEST(Ports, AnUnknownDeviceIsRefused) {
    EXPECT_THAT(run(in_guest({"weftctl", "ports", "mlx5_9"})),
                ExitsSaying(1, "no device or port \"mlx5_9\""));
}

TEST(Weftd, DeclinesAnEthernetPortEvenByName) {
    require_guest();
    for (const Words& flags : {Words{}, Words{"--set", "port.device=rxe0"}}) {
        EXPECT_THAT(run(in_guest(Words{"weftd"} + flags)),
                    ExitsSaying(1, "no InfiniBand port that can manage a fabric (rxe0 port 1 is Ethernet)"));
    }
}

}  // namespace
}  // namespace weft::test
