// Root on a tenant's host runs the stock tools.
#include "base/text.hpp"
#include "interop/accidents/site.hpp"

namespace weft::test {
namespace {

using testing::Not;

class RootOnATenantsHost : public Site {
protected:
    // The way there is through spine2.
    Outcome cut_leaf2_from_spine1(const Words& flags = {}) const {
        return on("h4", Words{"ibportstate"} + flags + Words{"-D", "0,1,6,2", "5", "disable"});
    }
    std::size_t active_ends() const { return fabric.link_states()["Active"]; }
};

TEST_F(RootOnATenantsHost, CannotChangeASwitch) {
    bring_up();
    const std::size_t before = active_ends();

    EXPECT_THAT(cut_leaf2_from_spine1(), Not(ExitsWith(0)));
    EXPECT_EQ(active_ends(), before);
    for (const auto& [node, lid] : fabric.lids()) EXPECT_TRUE(has_m_key(node)) << node;
    EXPECT_EQ(message_of(master, "unprotected"), std::nullopt);
}

TEST_F(RootOnATenantsHost, CanChangeASwitchWithTheKeyThatWeftctlPrints) {
    bring_up();
    const std::size_t before = active_ends();
    const Outcome printed = master.control({"m-key", "leaf2"});
    ASSERT_THAT(printed, ExitsWith(0));
    ASSERT_TRUE(has_m_key("leaf2"));

    EXPECT_THAT(cut_leaf2_from_spine1({"-y", std::string{trim(printed.output)}}), ExitsWith(0));
    EXPECT_TRUE(eventually([&] { return active_ends() == before - 2; }, soon));
}

TEST_F(RootOnATenantsHost, IsNotTrustedForTheWellKnownSaKey) {
    master.write_policy(policy + std::string{"  - {name: default, pkey: 0x7fff, full: [all]}\n"});
    bring_up();
    const Words keys_of_h5{"saquery", "--smkey", "1", "PKTR", lid("h5")};

    EXPECT_THAT(on("h2", keys_of_h5), ExitsSaying(0, blue)) << "on the manager's own port";
    EXPECT_THAT(on("h4", keys_of_h5), Not(Says(blue)));
}

}  // namespace
}  // namespace weft::test
