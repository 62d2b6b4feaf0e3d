#include "policies.hpp"

namespace weft::policy {
namespace {

using testing::ElementsAre;

std::vector<std::string> changes(std::string_view before, std::string_view after) {
    return describe(diff(policy_of(before), policy_of(after), hosts));
}

TEST(Diff, AHostIsTheSameByNameAndByGuid) {
    EXPECT_THAT(
        changes("{name: a, pkey: 0x10, full: [n1]}", "{name: a, pkey: 0x10, full: [0x0000000000000001]}"),
        ElementsAre());
}

TEST(Diff, OnePortOfAHostIsNamedByItsGuid) {
    EXPECT_THAT(
        changes("{name: a, pkey: 0x10, full: [n3]}", "{name: a, pkey: 0x10, full: [0x0000000000000003]}"),
        ElementsAre("remove 0x0000000000000004 from a"));
}

TEST(Diff, AnExceptionFromAKeywordIsARemoval) {
    EXPECT_THAT(
        changes("{name: a, pkey: 0x10, full: [hosts]}", "{name: a, pkey: 0x10, full: [hosts], except: [n2]}"),
        ElementsAre("remove n2 from a"));
}

TEST(Diff, PartitionsAreMatchedByTheirKeys) {
    EXPECT_THAT(changes("{name: a, pkey: 0x10}, {name: b, pkey: 0x20}",
                        "{name: c, pkey: 0x10}, {name: b, pkey: 0x30, limited: [n1]}"),
                ElementsAre("rename a (0x0010) to c", "delete b (0x0020)", "create b (0x0030)",
                            "add n1 (limited) to b"));
}

}  // namespace
}  // namespace weft::policy
