#include "store/state_folder.hpp"

#include <cerrno>
#include <fstream>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "store/database.hpp"

namespace weft::store {
namespace {

constexpr std::string_view secret_file = "secret";
constexpr std::string_view previous_secret_file = "secret.previous";
constexpr std::string_view lock_id_file = "lock-id";
constexpr std::size_t longest_file = 4096;

Failure unusable_folder(const std::filesystem::path& folder, int error_number) {
    Error error = fail_with_errno(error_number, "cannot use the state folder " + folder.native()).value();
    error.message += "; make it a folder that this user can write, or name another with --state-dir";
    return fail(std::move(error));
}

}  // namespace

// The kernel drops the lock however the process ends, so there is never a stale one.
Result<StateFolder> StateFolder::lock(const std::filesystem::path& path) {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    if (error) return unusable_folder(path, error.value());

    // Whoever can open the file can hold the lock, so only its owner may.
    FileDescriptor lock{::open((path / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600)};
    if (lock && ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) return StateFolder{path, std::move(lock)};
    if (errno != EWOULDBLOCK) return unusable_folder(path, errno);
    return fail(
        ErrorCode::conflict,
        "another weftd is using the state folder {}; stop it, or give this one its own with --state-dir",
        path.native());
}

std::vector<std::string> StateFolder::file_names() const {
    std::vector<std::string> names;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator{path_, ignored})
        names.push_back(entry.path().filename());
    return names;
}

bool StateFolder::has_mark(std::string_view name) const {
    std::error_code ignored;
    return exists(path_ / name, ignored);
}

void StateFolder::set_mark(std::string_view name, bool is_set) const {
    if (has_mark(name) == is_set) return;
    std::error_code ignored;
    if (is_set) {
        const std::ofstream empty{path_ / name};
    } else {
        remove(path_ / name, ignored);
    }
    sync_folder(path_);
}

// The lock is never written, so these change only with a copy. Its ctime would change with a chown too.
std::string StateFolder::lock_id() const {
    struct statx status{};
    ::statx(lock_.get(), "", AT_EMPTY_PATH, STATX_INO | STATX_BTIME | STATX_MTIME, &status);
    return fmt::format("{} {}.{:09} {}.{:09}\n", status.stx_ino, status.stx_btime.tv_sec,
                       status.stx_btime.tv_nsec, status.stx_mtime.tv_sec, status.stx_mtime.tv_nsec);
}

bool StateFolder::is_copy() const {
    return read_text_file(path_ / lock_id_file, longest_file).value_or(lock_id()) != lock_id();
}

// If the disk is full it stays a copy, which is the safe side.
void StateFolder::take_as_original() const {
    if (is_copy() || !has_mark(lock_id_file))
        std::ignore = write_private_file(path_ / lock_id_file, lock_id());
}

void StateFolder::set_database_aside(std::string_view ending) const {
    std::ignore = move_database(path_ / "state.db", path_ / fmt::format("state.db.{}", ending));
}

Result<std::vector<SecretKey>> StateFolder::load_secrets() const {
    std::vector<SecretKey> secrets;
    for (const std::string_view name : {secret_file, previous_secret_file}) {
        const Result<SecretKey> secret =
            read_text_file(path_ / name, longest_file).and_then(SecretKey::from_token);
        if (!secret && secret.error().code == ErrorCode::permission_denied) return fail(secret.error());
        if (!secret) break;
        secrets.push_back(*secret);
    }
    return secrets;
}

Result<> StateFolder::save_secret(const SecretKey& secret) const {
    const std::vector<SecretKey> old = WEFT_TRY(load_secrets());
    if (!old.empty() && old.front() == secret) return {};
    if (!old.empty())
        WEFT_TRY(write_private_file(path_ / previous_secret_file, old.front().to_token() + '\n'));
    return write_private_file(path_ / secret_file, secret.to_token() + '\n');
}

}  // namespace weft::store
