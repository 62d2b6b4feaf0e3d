#include "migration/guid2lid.hpp"

#include "unit/migration/installed_opensm.hpp"

namespace weft::migration {
namespace {

using fabric::LidLease;

TEST(Guid2Lid, ARangeGivesItsFirstLidAndPromptsAreSkipped) {
    const LidCache cache =
        parse_guid2lid(
            "$ cat guid2lid\n0x0002C90300000021 0x0008 0x000b\n\n0x31\t0x0001  0x0001\n\n[root@sm1 ~]#", "")
            .value();
    EXPECT_THAT(cache.leases,
                ElementsAre(LidLease{Guid{0x2c90300000021}, Lid{8}}, LidLease{Guid{0x31}, Lid{1}}));
    EXPECT_THAT(cache.notes, IsEmpty());
}

TEST(Guid2Lid, TheFirstClaimOnAPortOrALidStands) {
    const LidCache cache =
        parse_guid2lid("0x21 0x8 0xb\n0x21 0x1 0x1\n0x31 0xa 0xa\n0x41 0x1 0x1\n", "").value();
    EXPECT_THAT(cache.leases, ElementsAre(LidLease{Guid{0x21}, Lid{8}}, LidLease{Guid{0x41}, Lid{1}}));
    EXPECT_THAT(cache.notes, ElementsAre(HasSubstr("were skipped: 2 and 3")));
}

TEST(Guid2Lid, ABadLineIsRefusedByItsNumberAndNotQuoted) {
    for (const char* line : {"0x31 0x5ec2e7", "0x31 0x0 0x0", "0x31 0xc000 0xc000", "0x31 0x9 0x8",
                             "0x31 0x100 0x180", "0x31 0010 0010", "Ox31 0x2 0x2", "0x0 0x2 0x2"}) {
        const Result<LidCache> cache = parse_guid2lid(fmt::format("0x21 0x1 0x1\n\n{}\n", line), "guid2lid");
        ASSERT_THAT(cache, FailsWith(ErrorCode::invalid_argument, "guid2lid:3:1: ")) << line;
        EXPECT_THAT(cache.error().message, Not(HasSubstr("5ec2e7")));
    }
    EXPECT_THAT(parse_guid2lid("0x21 0x1 0x1\n--More--\n0x31 0x2 0x2\n", "f"),
                FailsWith(ErrorCode::invalid_argument, "f:3:1: a line above this one is no entry"));
    EXPECT_THAT(parse_guid2lid("sm_priority 5\n", "f"),
                FailsWith(ErrorCode::invalid_argument, "f:1:1: expected"));
}

}  // namespace
}  // namespace weft::migration
