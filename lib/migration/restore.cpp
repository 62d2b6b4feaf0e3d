#include "migration/restore.hpp"

#include "migration/installation.hpp"
#include "state/codec.hpp"
#include "state/log_storage.hpp"
#include "state/marks.hpp"

namespace weft::migration {
namespace {

Result<> write_database(const state::Backup& backup, const std::filesystem::path& folder) {
    const state::Delta& whole = backup.whole;
    const std::unique_ptr<store::StateStore> store = WEFT_TRY(store::StateStore::open(folder));
    WEFT_TRY(state::save_log(
        *store, {std::make_shared<const state::State>(*whole.state), {}, whole.trail, backup.known_files}));
    WEFT_TRY(store->save(whole.assignments));
    return store->save_registrations(whole.registrations);
}

Result<> restore_into(const std::filesystem::path& path, const state::Backup& backup) {
    const Result<store::StateFolder> folder = store::StateFolder::lock(path);
    if (!folder && folder.error().code == ErrorCode::conflict)
        return fail(ErrorCode::conflict, "weftd is using {}; stop it first", path.native());
    if (!folder) return fail(folder.error());

    std::error_code error;
    const std::filesystem::path draft = path / "restoring";
    remove_all(draft, error);
    Result<> written = write_database(backup, draft);
    if (written && backup.secret) written = folder->save_secret(*backup.secret);
    if (written) folder->set_database_aside("replaced");
    if (written) rename(draft / "state.db", path / "state.db", error);
    if (error) written = fail_with_errno(error.value(), path.native());
    remove_all(draft, error);
    WEFT_TRY(std::move(written));

    // Any number of changes may have come after the backup, so the ports have to confirm it.
    state::RecoveryFlags marks{state::load_marks(*folder).awaited, false, backup.whole.marks.has_claim};
    marks.awaited.insert(state::lost_entries);
    state::save_marks(*folder, marks);
    folder->set_mark(store::policy_behind, false);
    folder->set_mark(store::registrations_behind, true);
    return {};
}

}  // namespace

Result<std::uint64_t> restore(const std::filesystem::path& file, const std::filesystem::path& state_folder) {
    const Result<state::Backup> backup =
        state::unpack<state::Backup>(WEFT_TRY(read_binary_file(file, state::longest_message)));
    if (!backup || !backup->whole.state) {
        return fail(ErrorCode::invalid_argument, "{} is not a whole backup from `weftctl backup`: {}",
                    file.native(), backup ? "it has no state" : backup.error().message);
    }
    WEFT_TRY(write_state_for_daemon(state_folder, Destination{}.account,
                                    [&] { return restore_into(state_folder, *backup); }));
    return backup->whole.state->revision->number;
}

}  // namespace weft::migration
