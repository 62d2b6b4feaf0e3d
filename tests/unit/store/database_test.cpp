#include "store/database.hpp"

#include <array>

#include "store/schema.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::store {
namespace {

constexpr auto note_migrations =
    std::to_array<std::string_view>({"CREATE TABLE notes (text); INSERT INTO notes VALUES ('first')",
                                     "ALTER TABLE notes ADD stars DEFAULT 5", "not SQL"});

class Notes : public testing::Test {
protected:
    Result<Database> open(std::size_t version) const {
        return open_with_schema(folder.path() / "notes.db", {7, std::span{note_migrations}.first(version)});
    }

    test::ScratchFolder folder;
};

TEST_F(Notes, AnOlderFileGetsOnlyTheMigrationsThatItLacks) {
    ASSERT_THAT(open(1), test::Succeeds());
    EXPECT_EQ(open(2).value().query_integer("SELECT sum(stars) FROM notes"), 5);
}

TEST_F(Notes, AFailedMigrationLeavesTheFileAsItWas) {
    ASSERT_THAT(open(1), test::Succeeds());
    EXPECT_THAT(open(3), test::FailsWith(ErrorCode::io_error, "syntax error"));
    EXPECT_THAT(open(1).value().prepare("SELECT stars FROM notes"),
                test::FailsWith(ErrorCode::io_error, "no such column"));
}

TEST_F(Notes, CommitsWaitForTheDisk) {
    constexpr int full = 2;
    EXPECT_EQ(open(1).value().query_integer("PRAGMA synchronous"), full);
}

TEST_F(Notes, ATransactionThatIsNotCommittedLeavesNothing) {
    Database database = open(1).value();
    {
        const Transaction transaction = Transaction::begin(database).value();
        ASSERT_THAT(database.execute("DELETE FROM notes"), test::Succeeds());
    }
    EXPECT_EQ(database.query_integer("SELECT count(*) FROM notes"), 1);
}

TEST_F(Notes, ParametersAndColumnsKeepTheirTypes) {
    Database database = open(2).value();
    ASSERT_THAT(
        database.prepare("UPDATE notes SET text = ?, stars = ?").value().run({std::string_view{}, -3}),
        test::Succeeds());

    Statement rows = database.prepare("SELECT text, stars FROM notes").value();
    ASSERT_EQ(rows.next_row(), true);
    EXPECT_EQ(rows.text(0), "");
    EXPECT_EQ(rows.integer(0), std::nullopt);
    EXPECT_EQ(rows.integer(1), -3);
    EXPECT_EQ(rows.text(1), std::nullopt);
    EXPECT_EQ(rows.next_row(), false);
}

}  // namespace
}  // namespace weft::store
