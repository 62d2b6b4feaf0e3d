#include <map>
#include <set>

#include "support/fabrics.hpp"
#include "support/matchers.hpp"
#include "support/paths.hpp"

namespace weft::test {
namespace {

using routing::route;
using routing::Routes;
using FlowCounts = std::map<fabric::PortId, unsigned>;

// Each host sends to the one `shift` places on.
void add_shift(const Routes& routes, std::size_t shift, FlowCounts& flows) {
    const std::vector<fabric::PortIndex> hosts = host_ports(*routes.fabric);
    for (std::size_t from = 0; from < hosts.size(); ++from) {
        const Path path = path_between(routes, hosts[from], hosts[(from + shift) % hosts.size()]);
        for (const fabric::PortId port : path) ++flows[port];
    }
}

FlowCounts all_to_all(const Routes& routes) {
    FlowCounts flows;
    for (std::size_t shift = 1; shift < routes.fabric->host_port_count(); ++shift)
        add_shift(routes, shift, flows);
    return flows;
}

unsigned busiest(const FlowCounts& flows) {
    return std::ranges::max_element(flows, {}, &FlowCounts::value_type::second)->second;
}

TEST(Balance, ShiftsAreFreeOfContentionOnWholeFatTrees) {
    for (const Cabling& cabling :
         {two_level_fat_tree(8, 4), three_level_fat_tree(6), three_level_fat_tree(8)}) {
        const Routes routes = route(cabling.build(), nullptr);
        for (std::size_t shift = 1; shift < routes.fabric->host_port_count(); ++shift) {
            FlowCounts flows;
            add_shift(routes, shift, flows);
            ASSERT_EQ(busiest(flows), 1) << routes.fabric->host_port_count() << " hosts, shift " << shift;
        }
    }
}

TEST(Balance, HostsOnSpinesCostTheLeavesNoCable) {
    Cabling cabling = two_level_fat_tree(8, 4);
    for (const std::string_view spine : {"Spine0", "Spine1", "Spine2", "Spine3"}) cabling.add_hosts(spine, 1);
    const Routes routes = route(cabling.build(), nullptr);
    const FlowCounts flows = all_to_all(routes);
    EXPECT_EQ(flows.size(), 2 * 8 * 4);
    EXPECT_LT(busiest(flows), 1.25 * 36);
}

TEST(Balance, ParallelCablesShareAlike) {
    Cabling cabling{"A-B A-B A-B"};
    cabling.add_hosts("A", 6);
    cabling.add_hosts("B", 6);
    EXPECT_EQ(busiest(all_to_all(route(cabling.build(), nullptr))), 6 * 6 / 3);
}

TEST(Balance, ASlowCableCarriesLess) {
    Cabling cabling{"A-B A-B"};
    cabling.add_hosts("A", 20);
    cabling.add_hosts("B", 20);
    fabric::FabricBuilder builder = cabling.builder();
    for (const std::string_view end : {"A", "B"}) builder.port(cabling.port(end, 1)).rate.lanes = 1;
    const FlowCounts flows = all_to_all(route(share(builder), nullptr));
    EXPECT_NEAR(flows.at(cabling.port("A", 1)), 20 * 20 / 5.0, 20);
}

TEST(Balance, ACableThatRetrainsGetsTheShareOfItsNewRate) {
    Cabling cabling{"A-B A-B"};
    cabling.add_hosts("A", 20);
    cabling.add_hosts("B", 20);
    fabric::FabricBuilder builder = cabling.builder();
    for (const std::string_view end : {"A", "B"}) builder.port(cabling.port(end, 1)).rate.lanes = 1;
    const Routes before = route(cabling.build(), nullptr);
    const Routes slow = route(share(builder), &before);
    EXPECT_NEAR(all_to_all(slow).at(cabling.port("A", 1)), 20 * 20 / 5.0, 20);
    EXPECT_NEAR(all_to_all(route(cabling.build(), &slow)).at(cabling.port("A", 1)), 20 * 20 / 2.0, 20);

    Cabling cut = cabling;
    cut.unplug("A", "B");
    const Routes during = route(cut.build(), &before);
    EXPECT_NEAR(all_to_all(route(share(builder), &during)).at(cabling.port("A", 1)), 20 * 20 / 5.0, 20);
}

TEST(Balance, ASlowedCableKeepsItsSmallShareWhenAnotherReturns) {
    Cabling cabling{"A-B A-B B-C B-C"};
    cabling.add_hosts("A", 20);
    cabling.add_hosts("B", 20);
    const auto slowed = [&](const Cabling& some) {
        fabric::FabricBuilder builder = some.builder();
        for (const std::string_view end : {"A", "B"}) builder.port(cabling.port(end, 1)).rate.lanes = 1;
        return share(builder);
    };
    Cabling cut = cabling;
    cut.unplug("B", "C");
    Routes routes = route(cabling.build(), nullptr);
    for (const Cabling& next : {cabling, cut, cabling}) routes = route(slowed(next), &routes);
    EXPECT_NEAR(all_to_all(routes).at(cabling.port("A", 1)), 20 * 20 / 5.0, 20);
}

TEST(Balance, TheLidsOfOnePortTakeDifferentSpines) {
    Cabling cabling = two_level_fat_tree(4, 4);
    cabling.set_lmc(2);
    const Routes routes = route(cabling.build(), nullptr);
    for (const std::string_view host : {"host4", "host9", "host15"}) {
        std::set<fabric::PortId> uplinks;
        for (unsigned bits = 0; bits < 4; ++bits) {
            const Lid lid{lid_named(*routes.fabric, host).value() + bits};
            uplinks.insert(path_of(routes, node_named(*routes.fabric, "Leaf0"), lid).front());
        }
        EXPECT_EQ(uplinks.size(), 4) << host;
    }
}

TEST(Balance, TheRoutesOfALostCableSpreadOverTheRest) {
    for (const std::string_view leaf : {"Leaf0", "Leaf5", "Leaf11"}) {
        Cabling cabling = two_level_fat_tree(12, 6);
        const Routes before = route(cabling.build(), nullptr);
        cabling.unplug(leaf, "Spine2");
        // Piled on one other cable, they would double its load.
        EXPECT_LT(busiest(all_to_all(route(cabling.build(), &before))), 1.5 * busiest(all_to_all(before)))
            << leaf;
    }
}

}  // namespace
}  // namespace weft::test
