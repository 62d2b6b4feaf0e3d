#include "admin/reachability.hpp"

#include <gmock/gmock.h>

#include "unit/admin/rig.hpp"

namespace weft::admin {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The rig's fabric, where every port can enforce and holds tenant a's full key, and the routes are sound.
struct Reach : testing::Test {
    Reach() {
        for (const fabric::PortIndex port : ports.indices()) ports.edit(port).pkey_capacity = 8;
        route("leaf1", 1, 3);
        route("leaf10", 3, 1);
    }

    fabric::PortIndex at(std::string_view name) const { return resolve_port(*cabled, name).value(); }

    void route(std::string_view leaf, unsigned to_gpu2, unsigned to_gpu10) {
        fabric::ForwardingTable table(21, wire::no_route);
        table[12] = PortNumber{to_gpu2};
        table[20] = PortNumber{to_gpu10};
        routes[ports[at(leaf)].node] = std::make_shared<fabric::ForwardingTable>(table);
    }

    std::vector<std::string> obstacles() const {
        const fabric::Snapshot snapshot{
            .fabric = std::make_shared<fabric::Fabric>(cabled->nodes(), ports, std::nullopt),
            .routes = std::make_shared<fabric::ForwardingTables>(routes),
            .keys = std::make_shared<fabric::PKeyTables>(keys)};
        const config::Policy policy{{{.name = "a", .pkey = PKey{0x10}}}};
        std::vector<std::string> found;
        for (const Obstacle& each :
             examine_reachability(snapshot, policy, at("gpu2"), at("gpu10")).obstacles) {
            found.push_back(fmt::format("{}: {}", each.code, each.message));
        }
        return found;
    }

    std::shared_ptr<const fabric::Fabric> cabled = test::two_leaves("gpu10");
    fabric::Ports ports = cabled->ports();
    fabric::ForwardingTables routes = fabric::ForwardingTables(cabled->nodes().size());
    fabric::PKeyTables keys =
        fabric::PKeyTables(ports.size(), fabric::PKeyTable{{PKey{0x7fff}, PKey{0x8010}}});
};

TEST_F(Reach, OneFullMemberIsEnough) {
    keys.edit(at("gpu2")) = fabric::PKeyTable{{PKey{0x10}}};
    EXPECT_THAT(obstacles(), testing::IsEmpty());
    keys.edit(at("gpu10")) = fabric::PKeyTable{{PKey{0x10}}};
    EXPECT_THAT(obstacles(), ElementsAre(HasSubstr("both_limited: both are only limited members of a,")));
}

TEST_F(Reach, ASwitchPortThatLacksTheKeyIsBlamedUnlessItCannotEnforce) {
    keys.edit(at("leaf10:1")) = fabric::PKeyTable{{PKey{0x7fff}}};
    EXPECT_THAT(obstacles(),
                testing::Contains(
                    "blocked_by_switch: leaf10:1, the switch port of gpu10, does not hold its key for a"));
    ports.edit(at("leaf10:1")).pkey_capacity = 0;
    EXPECT_THAT(obstacles(), testing::IsEmpty());
}

TEST_F(Reach, TheWayBackCountsToo) {
    route("leaf10", 255, 1);
    EXPECT_THAT(
        obstacles(),
        ElementsAre("no_route: there is no route from gpu10 to gpu2 mlx5_0: leaf10 has no exit for it"));
}

TEST_F(Reach, APortThatIsNotActiveIsTheOnlyReasonGiven) {
    ports.edit(at("gpu10")).state = wire::PortState::init;
    keys.edit(at("gpu10")) = {};
    EXPECT_THAT(obstacles(), ElementsAre(HasSubstr("port_not_active: gpu10 is in state init")));
}

}  // namespace
}  // namespace weft::admin
