#include "base/paged.hpp"

#include <map>
#include <random>
#include <ranges>

#include <gmock/gmock.h>

#include "base/ids.hpp"
#include "base/paged_map.hpp"

namespace weft::test {
namespace {

using testing::ElementsAre;
using testing::ElementsAreArray;

TEST(Paged, ACopyKeepsItsItemsAndSharesThoseOfPagesThatWereNotWritten) {
    Paged<Lid, int> earlier(1000, 7);
    Paged<Lid, int> later = earlier;
    later.set(Lid{3}, 8);
    later.set(Lid{900}, 7);

    EXPECT_EQ(earlier[Lid{3}], 7);
    EXPECT_EQ(&earlier[Lid{900}], &later[Lid{900}]);
    EXPECT_THAT(differences(earlier, later), ElementsAre(Lid{3}));
}

TEST(Paged, WhatLiesPastTheEndCountsAsBlank) {
    const Paged<Lid, int> earlier(10);
    Paged<Lid, int> later = earlier;
    later.grow(200);
    later.set(Lid{150}, 1);

    EXPECT_EQ(earlier.at_or_blank(Lid{150}), 0);
    EXPECT_THAT(differences(earlier, later), ElementsAre(Lid{150}));
    EXPECT_THAT(differences(later, earlier), ElementsAre(Lid{150}));
}

std::vector<std::size_t> keys_that_differ(const std::map<std::size_t, std::size_t>& one,
                                          const std::map<std::size_t, std::size_t>& other) {
    std::map<std::size_t, std::size_t> entries;
    std::ranges::set_symmetric_difference(one, other, std::inserter(entries, entries.end()));
    const auto keys = std::views::keys(entries);
    return {keys.begin(), keys.end()};
}

TEST(PagedMap, AgreesWithAPlainMapInEveryGeneration) {
    std::mt19937 random{1};
    PagedMap<std::size_t, std::size_t> paged;
    std::map<std::size_t, std::size_t> plain;
    for (unsigned generation = 0; generation < 100; ++generation) {
        const auto paged_before = paged;
        const auto plain_before = plain;
        for (std::size_t edits = random() % 80; edits > 0; --edits) {
            const std::size_t key = random() % 600;
            // It grows at first, and then shrinks until pages are empty.
            if (random() % 80 < generation) {
                paged.erase(key);
                plain.erase(key);
            } else {
                paged[key] = plain[key] = random() % 3;
            }
        }
        ASSERT_THAT((std::vector<std::pair<const std::size_t, std::size_t>>{paged.begin(), paged.end()}),
                    ElementsAreArray(plain));
        ASSERT_EQ(differences(paged_before, paged), keys_that_differ(plain_before, plain));
    }
}

}  // namespace
}  // namespace weft::test
