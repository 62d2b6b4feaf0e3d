#include "fabric/pkey_table.hpp"

#include "support/matchers.hpp"

namespace weft::fabric {
namespace {

PKeyTable holding(std::initializer_list<unsigned> keys) {
    return PKeyTable{std::vector<PKey>(keys.begin(), keys.end())};
}

TEST(PKeyTable, KeysMatchWhenBasesAgreeAndOneIsFull) {
    EXPECT_TRUE(keys_match(PKey{0x8010}, PKey{0x8010}));
    EXPECT_TRUE(keys_match(PKey{0x8010}, PKey{0x0010}));
    EXPECT_TRUE(keys_match(PKey{0x0010}, PKey{0x8010}));
    EXPECT_FALSE(keys_match(PKey{0x0010}, PKey{0x0010}));
    EXPECT_FALSE(keys_match(PKey{0x8010}, PKey{0x8011}));
    EXPECT_FALSE(keys_match(PKey{0x8000}, PKey{0x8000}));
}

TEST(PKeyTable, EmptyEntriesKeepTheirPlaceButNotTheirSpelling) {
    const PKeyTable table = holding({0x8000, 0x8010, 0, 0x8000});
    EXPECT_EQ(table, holding({0, 0x8010}));
    EXPECT_EQ(table.index_of(PKey{0x8010}), 1);
    EXPECT_EQ(table.index_of(PKey{0x0010}), std::nullopt);
    EXPECT_EQ(table.index_of(PKey{}), std::nullopt);
    EXPECT_EQ(table.at(100), PKey{});
}

TEST(PKeyTable, FullWinsWhereABaseIsHeldTwice) {
    const PKeyTable both = holding({0x0010, 0x8010});
    EXPECT_EQ(both.key_for(PKey{0x10}), PKey{0x8010});
    EXPECT_EQ(both.key_for(PKey{0x11}), std::nullopt);
    EXPECT_EQ(both.common_key(holding({0x0010})), PKey{0x8010});
}

TEST(PKeyTable, TenantsReachStorageAndTheManagerButNotEachOther) {
    const PKeyTable one = holding({0x7fff, 0, 0x8010});
    const PKeyTable other = holding({0x7fff, 0, 0x8011});
    const PKeyTable storage = holding({0x7fff, 0x0011, 0x0010});
    EXPECT_FALSE(one.shares_any(other));
    EXPECT_EQ(one.common_key(storage), PKey{0x8010});
    EXPECT_EQ(storage.common_key(one), PKey{0x0010});
    EXPECT_FALSE(one.shares(storage, PKey{0x11}));
    EXPECT_EQ(one.common_key(PKeyTable::default_only()), default_partition);
    EXPECT_FALSE(PKeyTable{}.shares_any(PKeyTable::default_only()));
}

}  // namespace
}  // namespace weft::fabric
