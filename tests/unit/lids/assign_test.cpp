#include "lids/assign.hpp"

#include "support/fabrics.hpp"
#include "support/matchers.hpp"

namespace weft::lids {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// One switch and three hosts, none of which has a LID yet.
class AssignLids : public ::testing::Test {
protected:
    AssignLids() {
        port("S").lid = {};
        for (const char* host : {"a", "b", "c"}) {
            port(host).lid = {};
            port(host).state = wire::PortState::init;
        }
    }

    fabric::PortId id(std::string_view name) const { return cabling.port(name, name == "S" ? 0 : 1); }
    fabric::Port& port(std::string_view name) { return builder.port(id(name)); }
    void lease(std::string_view name, unsigned lid) { leases.push_back({port(name).guid, Lid{lid}}); }

    std::vector<unsigned> lids_of_hosts() {
        const fabric::Fabric fabric = builder.build();
        assignment = assign_lids(fabric, leases, lmc);
        std::vector<unsigned> lids;
        for (const char* host : {"a", "b", "c"})
            lids.push_back(assignment.lids[*fabric.find_port(id(host))].value());
        return lids;
    }

    test::Cabling cabling{"S-a S-b S-c"};
    fabric::FabricBuilder builder = cabling.builder();
    std::vector<fabric::LidLease> leases;
    std::uint8_t lmc = 0;
    Assignment assignment;
};

TEST_F(AssignLids, TheManagerComesFirstThenSwitchesThenHosts) {
    EXPECT_THAT(lids_of_hosts(), ElementsAre(1, 3, 4));
    renew(leases, assignment.new_leases);
    EXPECT_THAT(lids_of_hosts(), ElementsAre(1, 3, 4));
    EXPECT_THAT(assignment.new_leases, IsEmpty());
}

TEST_F(AssignLids, ALidOnTheFabricBeatsALease) {
    lease("a", 50);
    lease("c", 60);
    port("b").lid = Lid{50};
    EXPECT_THAT(lids_of_hosts(), ElementsAre(1, 50, 60));
}

TEST_F(AssignLids, OfRivalsTheRunningOneWinsAndThenTheLeaseholder) {
    for (const char* host : {"a", "b", "c"}) port(host).lid = Lid{9};
    lease("b", 9);
    EXPECT_EQ(lids_of_hosts()[1], 9);
    port("c").state = wire::PortState::active;
    EXPECT_EQ(lids_of_hosts()[2], 9);
}

TEST_F(AssignLids, TheLidsOfAbsentPortsAreTakenLastAndOldestFirst) {
    leases.push_back({Guid{0xdead}, Lid{77}});
    for (unsigned lid = 4; lid <= last_unicast_lid.value(); ++lid) {
        if (lid != 77) leases.push_back({Guid{0x100000 + lid}, Lid{lid}});
    }
    EXPECT_THAT(lids_of_hosts(), ElementsAre(1, 3, 77));
}

TEST_F(AssignLids, HostsGetAlignedRangesAndGetThemBack) {
    lmc = 2;
    EXPECT_THAT(lids_of_hosts(), ElementsAre(4, 8, 12));
    EXPECT_EQ(std::ranges::count(assignment.lmcs, 2), 3);
    lease("c", 4);
    leases.push_back({Guid{0xdead}, Lid{8}});
    EXPECT_THAT(lids_of_hosts(), ElementsAre(12, 16, 4));
}

TEST_F(AssignLids, AHigherLmcMovesOnlyThoseThatCannotStartARange) {
    lmc = 1;
    port("S").lid = Lid{7};
    port("a").lid = Lid{4};
    port("b").lid = Lid{5};
    port("c").lid = Lid{6};
    EXPECT_THAT(lids_of_hosts(), ElementsAre(4, 2, 8));
}

TEST_F(AssignLids, ALowerLmcMovesNobody) {
    unsigned base = 0;
    for (const char* host : {"c", "b", "a"}) {
        port(host).lid = Lid{base += 8};
        port(host).lmc = 3;
    }
    for (lmc = 0; lmc < 3; ++lmc) EXPECT_THAT(lids_of_hosts(), ElementsAre(24, 16, 8));
}

TEST_F(AssignLids, ANewcomerDoesNotBreakIntoARunningRange) {
    lmc = 2;
    port("c").lid = Lid{4};
    port("c").lmc = 2;
    port("c").state = wire::PortState::active;
    port("a").lid = Lid{6};
    EXPECT_THAT(lids_of_hosts(), ElementsAre(8, 12, 4));
}

}  // namespace
}  // namespace weft::lids
