// What Weft remembers across restarts: state.db in the state folder, which one instance holds at a time.
// Every call blocks on the disk, so once the manager runs they are all made from one Worker.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "base/file.hpp"
#include "base/result.hpp"
#include "fabric/lid_lease.hpp"
#include "fabric/link_hold.hpp"
#include "fabric/pkey_table.hpp"
#include "store/database.hpp"
#include "store/records.hpp"

namespace weft::store {

class StateStore {
public:
    // Creates the folder and the database where they are missing. An error says what to do about it.
    static Result<std::unique_ptr<StateStore>> open(const std::filesystem::path& folder);

    // The oldest saved first. No two share a port or a LID.
    Result<std::vector<fabric::LidLease>> load_lid_leases();
    // All or none, and durable on return. A lease replaces any other of the same port or the same LID.
    Result<> save_lid_leases(std::span<const fabric::LidLease> changed);

    // By port, the last key that each index of its table held.
    Result<std::map<Guid, fabric::PKeyTable>> load_key_pasts();
    Result<> save_key_pasts(const std::map<Guid, fabric::PKeyTable>& changed);

    Result<std::optional<RevisionRecord>> load_revision(unsigned steps_back);
    Result<std::vector<PinRecord>> load_pins();
    Result<Provenance> load_provenance();
    Result<std::vector<AuditRecord>> load_audit_trail(std::size_t most);  // newest first
    Result<> commit(const PolicyCommit& commit);  // all or none, and durable on return

    // That the fabric may show something newer than what is stored. It is kept as an empty file, for which a
    // full disk still has room.
    enum class Part : std::uint8_t { policy, registrations };
    bool is_marked_as_behind(Part part) const;
    void mark_as_behind(Part part, bool is_behind) const;

    Result<Registrations> load_registrations();
    Result<> save_registrations(const RegistrationChanges& changes);  // all or none, and durable on return

    Result<fabric::LinkHolds> load_link_holds();
    Result<> save_link_holds(const fabric::LinkHolds& holds);  // in place of all others; durable on return

private:
    StateStore(FileDescriptor lock, Database database, std::filesystem::path folder)
        : lock_(std::move(lock)), database_(std::move(database)), folder_(std::move(folder)) {}

    std::filesystem::path mark_of(Part part) const {
        return folder_ / (part == Part::policy ? "policy-behind" : "registrations-behind");
    }

    FileDescriptor lock_;  // first, so that it is released after the database has closed
    Database database_;
    std::filesystem::path folder_;
};

}  // namespace weft::store
