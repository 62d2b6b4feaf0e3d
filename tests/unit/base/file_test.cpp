#include "base/file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft {
namespace {

class Files : public testing::Test {
protected:
    Result<std::string> read_back(std::string_view bytes) const {
        return read_text_file(folder.write("f", bytes), 1024);
    }

    test::ScratchFolder folder;
};

TEST_F(Files, LoseTheirByteOrderMarkAndGetPlainLineEnds) {
    EXPECT_EQ(read_back("\xef\xbb\xbfone\r\n\r\ntwo\rthree\n\n"), "one\n\ntwo\nthree\n\n");
    EXPECT_EQ(read_back(""), "");
}

TEST_F(Files, ThatAreNotUtf8AreNamedAsSuch) {
    EXPECT_THAT(read_back({"\xff\xfex\0", 4}), test::FailsWith(ErrorCode::invalid_argument, "UTF-16"));
    EXPECT_THAT(read_back({"x\0", 2}), test::FailsWith(ErrorCode::invalid_argument, "NUL"));
}

TEST_F(Files, MayBeExactlyAsLargeAsTheLimit) {
    EXPECT_THAT(read_back(std::string(1024, 'x')), test::Succeeds());
    EXPECT_THAT(read_back(std::string(1025, 'x')), test::FailsWith(ErrorCode::limit_exceeded, "1 KiB"));
}

TEST_F(Files, ThatAreMissingOrSpecialAreRefusedWithoutWaiting) {
    const std::filesystem::path pipe = folder.path() / "pipe";
    EXPECT_THAT(read_text_file(pipe, 1024), test::FailsWith(ErrorCode::not_found, "pipe: No such file"));
    ASSERT_EQ(::mkfifo(pipe.c_str(), 0600), 0);
    for (const std::filesystem::path& path : {pipe, folder.path()}) {
        EXPECT_THAT(read_text_file(path, 1024),
                    test::FailsWith(ErrorCode::invalid_argument, "not a regular file"));
    }
}

TEST_F(Files, ADescriptorIsClosedByItsLastOwner) {
    const int number = ::open(folder.write("f", "").c_str(), O_RDONLY);
    FileDescriptor last;
    {
        FileDescriptor first{number};
        last = std::move(first);
    }
    EXPECT_NE(::fcntl(number, F_GETFD), -1);
    last = {};
    EXPECT_EQ(::fcntl(number, F_GETFD), -1);
}

}  // namespace
}  // namespace weft
