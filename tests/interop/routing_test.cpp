// Weft's routes as the stock tools read them from ibsim, judged by ibdmchk, and routes that OpenSM left.
#include <regex>
#include <sstream>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct ListedPort {
    std::string type;  // "SW" or "CA"
    unsigned lid = 0;
    unsigned number = 0;
    std::uint64_t guid = 0;
};

std::istream& operator>>(std::istream& in, ListedPort& port) {
    return in >> port.type >> std::dec >> port.lid >> port.number >> std::hex >> port.guid;
}

// Each cable twice, once from each end.
std::vector<std::pair<ListedPort, ListedPort>> cables_in(const Ibsim& fabric) {
    std::vector<std::pair<ListedPort, ListedPort>> cables;
    std::istringstream lines{fabric.tool({"ibnetdiscover", "-p"})};
    for (std::string line; std::getline(lines, line);) {
        std::istringstream fields{line};
        std::pair<ListedPort, ListedPort> cable;
        std::string width;
        std::string speed;
        std::string dash;
        if (fields >> cable.first >> width >> speed >> dash >> cable.second && dash == "-")
            cables.push_back(cable);
    }
    return cables;
}

using Exits = std::map<unsigned, unsigned>;  // by LID

std::map<std::uint64_t, Exits> tables_in(const Ibsim& fabric) {
    const std::regex row{R"((?:^|\n)0x([0-9a-f]{4}) (\d+))"};
    std::map<std::uint64_t, Exits> tables;
    for (const auto& [port, peer] : cables_in(fabric)) {
        if (port.type != "SW" || tables.contains(port.guid)) continue;
        const std::string text = fabric.tool({"ibroute", "-n", std::to_string(port.lid)});
        for (std::sregex_iterator found{text.begin(), text.end(), row}; found != std::sregex_iterator{};
             ++found)
            tables[port.guid][static_cast<unsigned>(std::stoi((*found)[1], nullptr, 16))] =
                static_cast<unsigned>(std::stoi((*found)[2]));
    }
    return tables;
}

// For routes to and from switches too. It crashes after printing, so its exit status means nothing.
std::string verdict_of_ibdmchk(const Ibsim& fabric) {
    const auto block = [](const ListedPort& port) {
        return fmt::format(
            "{{ {0} Ports:24 SystemGUID:{1:016x} NodeGUID:{1:016x} PortGUID:{1:016x} VenID:000000 DevID:0000 "
            "Rev:000000A1 {{n{1:x}}} LID:{2:04X} PN:{3:02X} }}",
            port.type, port.guid, port.lid, port.number);
    };
    std::string links;
    for (const auto& [port, peer] : cables_in(fabric))
        links += fmt::format("{} {} PHY=4x LOG=ACT SPD=2.5\n", block(port), block(peer));
    std::string routes;
    for (const auto& [guid, exits] : tables_in(fabric)) {
        routes += fmt::format("dump_ucast_routes: Switch {:#018x}\nLID    : Port : Hops : Optimal\n", guid);
        for (const auto& [lid, exit] : exits)
            routes += fmt::format("0x{:04X} : {:03}  : 00   : yes\n", lid, exit);
    }
    const ScratchFolder folder;
    Process check{{{"stdbuf", "-oL", "ibdmchk", "-a", "-s", folder.write("links", links), "-f",
                    folder.write("routes", routes), "-m", folder.write("groups", "")},
                   folder.path()}};
    return check.wait().output;
}

auto is_found_sound() {
    return AllOf(HasSubstr("no credit loops found"), Not(HasSubstr("-E-")));
}

// Brings the fabric up, and leaves it.
void run_opensm_once(const Ibsim& fabric, const std::string& engine) {
    const ScratchFolder home;
    Environment environment = fabric.environment("h2");
    environment["OSM_CACHE_DIR"] = environment["OSM_TMP_DIR"] = home.path();
    Process opensm{
        {{"opensm", "--once", "--config", "/dev/null", "--Pconfig", "none", "-R", engine, "-f", "opensm.log"},
         home.path(),
         environment}};
    opensm.wait();
    ASSERT_EQ(fabric.link_states()["Active"], 2 * fabric.wiring().cable_count());
}

TEST(Ibdmchk, FindsWeftsRoutesCompleteAndFreeOfCreditLoopsAlsoAfterALostCable) {
    Ibsim fabric{leaves_and_spines(4, 3, 2)};
    Weftd weftd{fabric.environment()};
    weftd.start();
    EXPECT_THAT(verdict_of_ibdmchk(fabric), is_found_sound());

    const auto before = tables_in(fabric);
    fabric.console(R"(Unlink "leaf4"[5])");
    ASSERT_TRUE(eventually(
        [&] { return weftd.ask({"links"})["links"].size() == fabric.wiring().cable_count() - 1; }));
    EXPECT_NE(tables_in(fabric), before);
    EXPECT_THAT(verdict_of_ibdmchk(fabric), is_found_sound());
}

TEST(Ibdmchk, FindsACreditLoopInOpenSmsRingAndNoneOnceWeftHasTakenItOver) {
    const Ibsim fabric{ring_of_switches(7)};
    run_opensm_once(fabric, "minhop");
    EXPECT_THAT(verdict_of_ibdmchk(fabric), HasSubstr("Found credit loop"));
    Weftd weftd{fabric.environment()};
    weftd.start();
    EXPECT_THAT(verdict_of_ibdmchk(fabric), is_found_sound());
}

TEST(TakingOverFromOpenSm, MovesNoRouteBetweenHosts) {
    for (const std::string engine : {"ftree", "minhop"}) {
        const Ibsim fabric{leaves_and_spines(4, 3, 3)};
        run_opensm_once(fabric, engine);
        const auto before = tables_in(fabric);
        Weftd weftd{fabric.environment()};
        weftd.start();
        const auto after = tables_in(fabric);
        for (const auto& [port, peer] : cables_in(fabric)) {
            if (port.type != "CA") continue;
            for (const auto& [guid, exits] : before)
                EXPECT_EQ(after.at(guid).at(port.lid), exits.at(port.lid)) << engine;
        }
        EXPECT_THAT(verdict_of_ibdmchk(fabric), is_found_sound()) << engine;
    }
}

}  // namespace
}  // namespace weft::test
