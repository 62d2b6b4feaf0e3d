// state.db. Every call blocks on the disk, so once the manager runs they are all made from one Worker. Each
// save is all or nothing, and durable on return.
//
// It has a rollback journal, so the one file is whole between transactions, and can be read on a full disk.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "fabric/lid_lease.hpp"
#include "partition/key_records.hpp"
#include "store/database.hpp"
#include "store/registrations.hpp"
#include "store/state_folder.hpp"

namespace weft::store {

constexpr Duration pause_after_disk_failure = 5s;

// Bytes that their owner replaces whole.
struct Document {
    std::uint64_t decisions = 0;  // how often a person has changed it
    WallTime begun;
    std::uint64_t generation = 0;
    std::shared_ptr<const std::string> body = std::make_shared<const std::string>();

    // Where two managers differ, the higher stands: the one with a person's latest word, or the longer
    // memory.
    auto rank() const { return std::tuple{decisions, -begun.time_since_epoch(), generation}; }
};

// What the planners and the health checks must remember.
struct Assignments {
    std::vector<fabric::LidLease> leases;  // oldest first; no two share a port or a LID
    partition::PKeyIndexHistory pkey_index_history;
    partition::KeyRecords key_records;
    std::map<std::string, Document> health;

    bool empty() const {
        return leases.empty() && pkey_index_history.empty() && key_records.empty() && health.empty();
    }
};

class StateStore {
public:
    // A damaged file is set aside, and the policy put on hold. A full disk puts off creating or migrating it.
    static Result<std::unique_ptr<StateStore>> open(const std::filesystem::path& path);

    const StateFolder& folder() const { return folder_; }
    bool was_damaged() const { return was_damaged_; }
    // For damage that SQLite cannot see. It keeps a copy of the file, and puts the policy on hold.
    void note_damage();

    Result<Assignments> load_assignments();
    Result<> save(const Assignments& changed);  // a lease replaces any other of the same port or the same LID

    Result<Registrations> load_registrations();
    Result<> save_registrations(const RegistrationChanges& changes);

    // For the tables of the log. Nothing is read from a table that does not exist yet.
    using RowReader = std::function<Result<>(const Statement& row)>;
    Result<> for_each_row(std::string_view table, std::string_view clauses, const RowReader& read);
    Result<> write(const std::function<Result<>(Database&)>& changes);

private:
    StateStore(StateFolder folder, Database database, bool was_damaged)
        : folder_(std::move(folder)), database_(std::move(database)), was_damaged_(was_damaged) {}

    StateFolder folder_;  // first, so that its lock is released after the database has closed
    Database database_;
    bool was_damaged_;
    bool is_up_to_date_ = false;  // its schema
};

}  // namespace weft::store
