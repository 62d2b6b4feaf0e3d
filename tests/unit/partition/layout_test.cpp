#include "partition/layout.hpp"

#include "support/matchers.hpp"

namespace weft::partition {
namespace {

using fabric::PKeyTable;
using ::testing::ElementsAre;

PKeyTable table_of(const std::vector<unsigned>& keys) {
    return PKeyTable{std::vector<PKey>(keys.begin(), keys.end())};
}

std::vector<unsigned> values_of(const PKeyTable& table) {
    std::vector<unsigned> values;
    for (const PKey key : table.entries()) values.push_back(key.value());
    return values;
}

// One port's table through a series of policies.
struct Table {
    std::vector<unsigned> grant(const std::vector<unsigned>& keys, std::optional<PKey> at_index0 = {}) {
        const TableState state{held, last_keys, capacity};
        const PKeyTable next = lay_out(table_of(keys).entries(), at_index0, state);
        last_keys = last_keys_after(state, next);
        held = next;
        return values_of(held);
    }

    PKeyTable held = PKeyTable::default_only();
    PKeyTable last_keys;
    std::size_t capacity = 4;
};

TEST(KeyLayout, AKeyKeepsItsIndexWhenOthersGoAndWhenItsMembershipChanges) {
    Table table;
    EXPECT_THAT(table.grant({0x8001, 0x8002, 0x7fff}), ElementsAre(0x7fff, 0x8001, 0x8002));
    EXPECT_THAT(table.grant({0x0002, 0x7fff}), ElementsAre(0x7fff, 0, 0x0002));
}

TEST(KeyLayout, AFreedIndexIsReusedLastAndGoesBackToItsOldKey) {
    Table table;
    table.grant({0x8001, 0x8002, 0x7fff});
    table.grant({0x7fff});
    EXPECT_THAT(table.grant({0x8003, 0x7fff}), ElementsAre(0x7fff, 0, 0, 0x8003));
    EXPECT_THAT(table.grant({0x8002, 0x8003, 0x7fff}), ElementsAre(0x7fff, 0, 0x8002, 0x8003));
    EXPECT_THAT(table.grant({0x8002, 0x8003, 0x8004, 0x7fff}), ElementsAre(0x7fff, 0x8004, 0x8002, 0x8003));
}

TEST(KeyLayout, IndicesSurviveARebootOfTheHost) {
    Table table;
    table.grant({0x8002, 0x7fff});
    table.grant({0x8001, 0x8002, 0x7fff});
    table.held = PKeyTable::default_only();
    EXPECT_THAT(table.grant({0x8001, 0x8002, 0x7fff}), ElementsAre(0x7fff, 0x8002, 0x8001));
}

TEST(KeyLayout, AnotherManagersHolesAreLeftForLast) {
    Table table{.held = table_of({0x7fff, 0, 0x8002})};
    EXPECT_THAT(table.grant({0x8001, 0x8002, 0x7fff}), ElementsAre(0x7fff, 0, 0x8002, 0x8001));
}

TEST(KeyLayout, AClaimOnIndex0MovesOnlyTheClaimantAndTheKeyThatWasThere) {
    Table table;
    table.grant({0x8001, 0x8002, 0x7fff});
    EXPECT_THAT(table.grant({0x8001, 0x8002, 0x7fff}, PKey{0x8001}), ElementsAre(0x8001, 0, 0x8002, 0x7fff));
    EXPECT_THAT(table.grant({0x8001, 0x8002, 0x7fff}), ElementsAre(0x8001, 0, 0x8002, 0x7fff));
}

TEST(KeyLayout, OfABaseHeldTwiceTheGrantedKeyStaysWhereItIs) {
    const PKeyTable twice = table_of({0x7fff, 0x0001, 0x8001});
    EXPECT_THAT(Table{.held = twice}.grant({0x8001, 0x7fff}), ElementsAre(0x7fff, 0, 0x8001));
    EXPECT_THAT(Table{.held = twice}.grant({0x8001, 0x0001, 0x7fff}), ElementsAre(0x7fff, 0x0001, 0x8001));
}

TEST(KeyLayout, TheFirstStepRevokesAndDemotesButAddsNothing) {
    const PKeyTable held = table_of({0xffff, 0x8001, 0x0002});
    const PKeyTable wanted = table_of({0x7fff, 0x8003, 0x8002, 0x8004});
    EXPECT_THAT(values_of(without_revoked(held, wanted)), ElementsAre(0x7fff, 0, 0x0002));
}

}  // namespace
}  // namespace weft::partition
