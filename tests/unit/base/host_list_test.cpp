#include "base/host_list.hpp"

#include "support/matchers.hpp"

namespace weft {
namespace {

std::string written_out(std::string_view list) {
    return fmt::to_string(fmt::join(expand_host_list(list, 100).value(), " "));
}

TEST(HostList, ExpandsInTheOrderWritten) {
    EXPECT_EQ(written_out("login"), "login");
    EXPECT_EQ(written_out("n[3,1-2], login.ib"), "n3 n1 n2 login.ib");
    EXPECT_EQ(written_out("r[1-2]n[1, 5]-ib"), "r1n1-ib r1n5-ib r2n1-ib r2n5-ib");
}

TEST(HostList, PadsToTheWidthOfEachRangesStart) {
    EXPECT_EQ(written_out("n[9-10]"), "n9 n10");
    EXPECT_EQ(written_out("n[009-10,7,099-100]"), "n009 n010 n7 n099 n100");
}

TEST(HostList, RefusesWhatIsMalformed) {
    for (const char* list : {"", "a,,b", "a,", "n[1", "n1]", "n[]", "n[2-1]", "n[1-]", "n[1-2-3]", "n[a-c]",
                             "n[[1]]", "a b", "n*"}) {
        EXPECT_THAT(expand_host_list(list, 100), test::FailsWith(ErrorCode::invalid_argument, "host list"))
            << list;
    }
    EXPECT_THAT(expand_host_list(std::string(63, 'n') + "[9-10]", 100),
                test::FailsWith(ErrorCode::invalid_argument, "at most 64 characters"));
}

TEST(HostList, StopsExactlyAtTheLimit) {
    for (const char* list : {"n[1-6]", "n[1-3,4-6]", "r[1-2]n[1-3]", "n[1-5],login"}) {
        EXPECT_THAT(expand_host_list(list, 6), test::Succeeds()) << list;
        EXPECT_THAT(expand_host_list(list, 5), test::FailsWith(ErrorCode::limit_exceeded, "too many"))
            << list;
    }
}

}  // namespace
}  // namespace weft
