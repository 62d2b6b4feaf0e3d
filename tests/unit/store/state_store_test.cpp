#include "store/state_store.hpp"

#include <fstream>

#include <unistd.h>

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::store {
namespace {

using Leases = std::vector<fabric::LidLease>;

fabric::LidLease lease(std::uint64_t port, unsigned lid) {
    return {Guid{port}, Lid{lid}};
}

// Every step opens the folder anew, as a restarted daemon would.
class StateOnDisk : public testing::Test {
protected:
    auto open() const { return StateStore::open(folder); }
    Result<> save(const Leases& leases) const { return open().value()->save({.leases = leases}); }
    Leases load() const { return open().value()->load_assignments().value().leases; }
    void edit_by_hand(std::string_view statements) const {
        ASSERT_THAT(Database::open(file).value().execute(statements), test::Succeeds());
    }

    test::ScratchFolder scratch;
    std::filesystem::path folder = scratch.path() / "lib/weft";
    std::filesystem::path file = folder / "state.db";
};

TEST_F(StateOnDisk, StartsEmptyAndKeepsLeasesInTheOrderSaved) {
    EXPECT_EQ(load(), Leases{});
    const Leases leases{lease(0xffff'0000'0000'0001, 0xbfff), lease(2, 1), lease(1, 7)};
    ASSERT_THAT(save(leases), test::Succeeds());
    EXPECT_EQ(load(), leases);
}

TEST_F(StateOnDisk, ALeaseReplacesThoseOfItsPortAndOfItsLid) {
    ASSERT_THAT(save({lease(1, 1), lease(2, 2), lease(3, 3), lease(4, 4)}), test::Succeeds());
    ASSERT_THAT(save({lease(1, 2), lease(3, 3)}), test::Succeeds());
    EXPECT_EQ(load(), (Leases{lease(4, 4), lease(1, 2), lease(3, 3)}));
}

TEST_F(StateOnDisk, AFailedSaveChangesNothingAndTheNextOneWorks) {
    ASSERT_THAT(save({lease(1, 1)}), test::Succeeds());
    edit_by_hand(
        "CREATE TRIGGER jam BEFORE INSERT ON lid_leases WHEN new.lid = 13 BEGIN SELECT raise(FAIL, "
        "'jammed'); END");

    const auto store = open().value();
    EXPECT_THAT(store->save({.leases = {lease(1, 2), lease(2, 13)}}),
                test::FailsWith(ErrorCode::io_error, "jammed"));
    EXPECT_THAT(store->save({.leases = {lease(3, 3)}}), test::Succeeds());
    EXPECT_EQ(store->load_assignments()->leases, (Leases{lease(1, 1), lease(3, 3)}));
}

TEST_F(StateOnDisk, InvalidRowsAreIgnored) {
    ASSERT_THAT(save({lease(1, 1), lease(2, 0), lease(3, 0xc000), lease(0, 4)}), test::Succeeds());
    edit_by_hand(R"(INSERT INTO lid_leases (port_guid, lid) VALUES
        ('nonsense', 5), ('0x1', 6), ('0x0000000000000007', 65543), ('0x0000000000000008', 'eight'))");
    EXPECT_EQ(load(), Leases{lease(1, 1)});
}

TEST_F(StateOnDisk, ADamagedRegistrationIsDroppedAndMarkedAsMissing) {
    const Registration row{Guid{1}, "a record"};
    ASSERT_THAT(open().value()->save_registrations({{{"member", "a"}, row}, {{"member", "b"}, row}}),
                test::Succeeds());
    edit_by_hand("UPDATE registrations SET detail = 4 WHERE key = 'b'");
    const auto store = open().value();
    EXPECT_EQ(store->load_registrations().value(), (Registrations{{{"member", "a"}, row}}));
    EXPECT_TRUE(store->folder().has_mark(registrations_behind));
}

TEST_F(StateOnDisk, ASecondInstanceIsRefusedUntilTheFirstHasGone) {
    auto first = open().value();
    EXPECT_THAT(open(), test::FailsWith(ErrorCode::conflict, "another weftd is using"));
    first.reset();
    EXPECT_THAT(open(), test::Succeeds());
}

TEST_F(StateOnDisk, WithoutPermissionTheErrorSaysWhatToDo) {
    std::filesystem::permissions(scratch.path(), std::filesystem::perms{0500});
    // Permissions do not bind root, so under root the test steps down for the one call.
    constexpr uid_t nobody = 65534;
    const uid_t user = ::geteuid();
    ASSERT_EQ(::seteuid(user == 0 ? nobody : user), 0);
    const auto opened = open();
    ASSERT_EQ(::seteuid(user), 0);
    EXPECT_THAT(opened, test::FailsWith(ErrorCode::permission_denied, "--state-dir"));
}

TEST_F(StateOnDisk, AFileInPlaceOfTheFolderIsRefused) {
    scratch.write("lib/weft", "");
    EXPECT_THAT(open(), test::FailsWith(ErrorCode::io_error, "make it a folder"));
}

TEST_F(StateOnDisk, AFileFromANewerWeftIsLeftAlone) {
    ASSERT_THAT(open(), test::Succeeds());
    edit_by_hand("PRAGMA user_version = 1000");
    EXPECT_THAT(open(), test::FailsWith(ErrorCode::unsupported, "upgrade Weft"));
    EXPECT_EQ(Database::open(file).value().query_integer("PRAGMA user_version"), 1000);
}

TEST_F(StateOnDisk, AnotherProgramsDatabaseIsRefused) {
    std::filesystem::create_directories(folder);
    edit_by_hand("CREATE TABLE recipes (name)");
    EXPECT_THAT(open(), test::FailsWith(ErrorCode::invalid_argument, "another program's"));
}

TEST_F(StateOnDisk, ADamagedFileIsKeptAsideAndPutsThePolicyOnHold) {
    const auto expect_damage_found = [this] {
        const auto store = open().value();
        EXPECT_TRUE(store->was_damaged());
        EXPECT_TRUE(store->folder().has_mark(on_hold_mark));
        EXPECT_TRUE(remove(folder / "state.db.damaged"));
        EXPECT_EQ(store->load_assignments()->leases, Leases{});
        EXPECT_THAT(store->save({.leases = {lease(1, 1)}}), test::Succeeds());
    };
    ASSERT_THAT(save({lease(1, 1)}), test::Succeeds());
    EXPECT_FALSE(open().value()->was_damaged());
    std::fstream{file, std::ios::in | std::ios::out}.seekp(-4096, std::ios::end) << std::string(64, 'x');
    expect_damage_found();
    std::filesystem::resize_file(file, 5000);
    expect_damage_found();
    edit_by_hand("ALTER TABLE lid_leases RENAME COLUMN lid TO lit");
    expect_damage_found();
    scratch.write("lib/weft/state.db", "not a database at all");
    expect_damage_found();
}

}  // namespace
}  // namespace weft::store
