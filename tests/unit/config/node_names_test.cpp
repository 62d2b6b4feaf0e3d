#include "config/node_names.hpp"

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::config {
namespace {

Result<NodeNames> names_in(std::string_view text) {
    const test::ScratchFolder folder;
    return load_node_names(folder.write("map", text));
}

TEST(NodeNameMap, IsReadAsPeopleSaveIt) {
    const NodeNames wanted{{Guid{0x2c90300000a20}, "Leaf 1"}, {Guid{32}, "gpu001"}};
    EXPECT_EQ(names_in("0x0002c90300000a20 \"Leaf 1\"\n32 gpu001"), wanted);
    EXPECT_EQ(names_in("\xef\xbb\xbf# racks\r\n\r\n 0X2C90300000A20\t\"Leaf 1\" # top\r\n0x20 gpu001 \r\n"),
              wanted);
    EXPECT_EQ(names_in("# none yet\n"), NodeNames{});
    EXPECT_THAT(names_in(""), test::FailsWith(ErrorCode::invalid_argument, "the file is empty"));
}

TEST(NodeNameMap, AHashEndsANameAsInInfinibandDiags) {
    EXPECT_EQ(names_in("0x20 \"Voltaire 4036 # rack7\"").value().at(Guid{0x20}), "Voltaire 4036");
}

TEST(NodeNameMap, NamesAreMadePrintable) {
    EXPECT_EQ(names_in("0x20 \"a\x1b[2J\"").value().at(Guid{0x20}), "a\\x1b[2J");
}

TEST(NodeNameMap, ABadLineIsRefusedWithItsNumber) {
    for (const char* line : {"gpu001 0x20", "0x2g \"a\"", "0002090300000020 a", "040 a", "-1 a",
                             "0x10002c90300000020 a", "0x20", "0x20 \"\"", "0x20 \"cut", "0x10 \"other\""}) {
        EXPECT_THAT(names_in(fmt::format("# map\n0x10 \"first\"\n{}\n0x30 last\n", line)),
                    test::FailsWith(ErrorCode::invalid_argument, "map:3:1: "))
            << line;
    }
}

TEST(NodeNameMap, HasLimits) {
    const auto is_over = [](const char* limit) { return test::FailsWith(ErrorCode::limit_exceeded, limit); };
    EXPECT_THAT(names_in("0x20 " + std::string(249, 'a')), test::Succeeds());
    EXPECT_THAT(names_in("0x20 " + std::string(250, 'a')), is_over("254 bytes"));
    EXPECT_THAT(names_in(std::string(most_node_name_map_bytes + 1, '\n')), is_over("limit"));
    EXPECT_THAT(
        names_in(fmt::to_string(fmt::join(std::vector<std::string>(most_node_names + 1, "1 a"), "\n"))),
        is_over("250000 names"));
}

}  // namespace
}  // namespace weft::config
