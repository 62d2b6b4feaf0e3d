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

// The state that is replaced may know of revocations that came after the backup. A copy is read, since
// opening a database can change it.
void keep_revocations(state::Backup& backup, const std::filesystem::path& folder,
                      const std::filesystem::path& scratch) {
    std::error_code error;
    create_directory(scratch, error);
    if (!copy_file(folder / "state.db", scratch / "state.db", error)) return;
    const Result<state::StoredLog> replaced = store::StateStore::open(scratch).and_then(
        [](const auto& store) { return state::load_log(*store, {}); });
    if (!replaced) return;
    policy::Tokens tokens = *backup.whole.state->tokens;
    std::erase_if(tokens, [&](const auto& entry) {
        const auto later = replaced->state.tokens->find(entry.first);
        return replaced->state.includes(entry.second.logged_at) &&
               (later == replaced->state.tokens->end() || later->second.logged_at != entry.second.logged_at);
    });
    backup.whole.state->tokens = std::make_shared<const policy::Tokens>(std::move(tokens));
}

Result<> restore_into(const std::filesystem::path& path, state::Backup& backup) {
    const Result<store::StateFolder> folder = store::StateFolder::lock(path);
    if (!folder && folder.error().code == ErrorCode::conflict)
        return fail(ErrorCode::conflict, "weftd is using {}; stop it first", path.native());
    if (!folder) return fail(folder.error());

    std::error_code error;
    const std::filesystem::path draft = path / "restoring";
    remove_all(draft, error);
    keep_revocations(backup, path, draft);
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

Result<Restored> restore(const std::filesystem::path& file, const std::filesystem::path& state_folder) {
    Result<state::Backup> backup =
        state::unpack<state::Backup>(WEFT_TRY(read_binary_file(file, state::longest_message)));
    if (!backup || !backup->whole.state) {
        return fail(ErrorCode::invalid_argument, "{} is not a whole backup from `weftctl backup`: {}",
                    file.native(), backup ? "it has no state" : backup.error().message);
    }
    WEFT_TRY(write_state_for_daemon(state_folder, Destination{}.account,
                                    [&] { return restore_into(state_folder, *backup); }));
    Restored restored{backup->whole.state->revision->number};
    for (const auto& [hash, token] : *backup->whole.state->tokens) restored.tokens.push_back(token.name);
    return restored;
}

}  // namespace weft::migration
