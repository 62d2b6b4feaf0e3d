#include "migration/installation.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <unordered_map>
#include <unordered_set>

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.hpp"
#include "config/policy_file.hpp"
#include "store/state_store.hpp"

namespace weft::migration {
namespace {

// Only root can give files away. Any other user imports for a daemon of their own.
struct Account {
    std::optional<uid_t> user;
    std::optional<gid_t> group;
};

Account account_named(const std::string& name) {
    Account account;
    if (::geteuid() != 0) return account;
    // NOLINTBEGIN(concurrency-mt-unsafe): weftctl has one thread
    if (const passwd* user = ::getpwnam(name.c_str())) account.user = user->pw_uid;
    if (const group* found = ::getgrnam(name.c_str())) account.group = found->gr_gid;
    // NOLINTEND(concurrency-mt-unsafe)
    return account;
}

// With this mode whatever the umask, unless it is there already. Returns whether it is new.
Result<bool> make_folder(const std::filesystem::path& folder, std::filesystem::perms mode) {
    std::error_code error;
    const bool is_new = create_directories(folder, error);
    if (is_new) permissions(folder, mode, error);
    if (error) return fail_with_errno(error.value(), folder.native());
    return is_new;
}

// A draft on disk under a hidden name, until it is committed or destroyed.
class StagedFile {
public:
    explicit StagedFile(const Draft& draft)
        : draft_(draft),
          name_(draft.file.parent_path() / ('.' + draft.file.filename().native() + ".XXXXXX")) {}
    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    ~StagedFile() {
        if (file_) ::unlink(name_.c_str());
    }

    const std::string& name() const { return name_; }

    Result<> write(const Account& account) {
        file_ = FileDescriptor{::mkstemp(name_.data())};
        if (!file_ || ::dprintf(file_.get(), "%s", draft_.text.c_str()) < 0) return failure();
        const bool is_for_group = draft_.is_secret && account.group;
        if (is_for_group && ::fchown(file_.get(), 0, *account.group) != 0) return failure();
        const mode_t secret_mode = is_for_group ? 0640 : 0600;
        if (::fchmod(file_.get(), draft_.is_secret ? secret_mode : 0644) != 0 || ::fsync(file_.get()) != 0)
            return failure();
        return {};
    }

    Result<> commit() {
        if (::rename(name_.c_str(), draft_.file.c_str()) != 0) return failure();
        file_ = {};
        return {};
    }

private:
    Failure failure() const { return fail_with_errno(errno, "cannot write " + draft_.file.native()); }

    const Draft& draft_;
    std::string name_;
    FileDescriptor file_;
};

// What Weft remembers is newer than OpenSM's cache, or came from it.
Result<std::size_t> save_leases(std::span<const fabric::LidLease> leases, const Destination& destination) {
    Result<std::unique_ptr<store::StateStore>> store = store::StateStore::open(destination.state_folder);
    if (!store && store.error().code == ErrorCode::conflict) {
        return fail(ErrorCode::conflict, "weftd is using {}; stop it for the import",
                    destination.state_folder.native());
    }
    if (!store) return fail(store.error());
    const store::Assignments known = WEFT_TRY((*store)->load_assignments());
    std::unordered_map<Guid, Lid> lid_of;
    std::unordered_set<Lid> taken;
    for (const fabric::LidLease& lease : known.leases) {
        lid_of.emplace(lease.port, lease.lid);
        taken.insert(lease.lid);
    }
    std::vector<fabric::LidLease> saved;
    std::ranges::copy_if(leases, std::back_inserter(saved), [&](const fabric::LidLease& lease) {
        const auto own = lid_of.find(lease.port);
        return destination.force ||
               (own != lid_of.end() ? own->second == lease.lid : !taken.contains(lease.lid));
    });
    WEFT_TRY((*store)->save({.leases = saved}));
    return saved.size();
}

// The store's files go to whoever has the folder. A new folder goes to the daemon's user.
Result<> hand_over_state(const std::filesystem::path& folder, bool is_new, const Account& account) {
    if (::geteuid() != 0) return {};
    if (is_new && ::chown(folder.c_str(), account.user.value_or(0), account.group.value_or(0)) != 0)
        return fail_with_errno(errno, folder.native());
    struct stat owner{};
    if (::stat(folder.c_str(), &owner) != 0) return fail_with_errno(errno, folder.native());
    std::error_code ignored;
    for (const std::filesystem::directory_entry& file :
         std::filesystem::directory_iterator{folder, ignored}) {
        // The daemon's user could have linked another's file here.
        if (file.hard_link_count(ignored) == 1 &&
            ::lchown(file.path().c_str(), owner.st_uid, owner.st_gid) != 0)
            return fail_with_errno(errno, file.path().native());
    }
    return {};
}

}  // namespace

Result<> write_state_for_daemon(const std::filesystem::path& folder, const std::string& account,
                                const std::function<Result<>()>& write) {
    const bool is_new = WEFT_TRY(make_folder(folder, std::filesystem::perms::owner_all));
    Result<> written = write();
    WEFT_TRY(hand_over_state(folder, is_new, account_named(account)));
    return written;
}

Result<> check_replacements(std::span<const Draft> drafts, const Destination& destination) {
    std::vector<std::string> files;
    for (const Draft& draft : drafts) {
        if (draft.effect == Draft::Effect::replaces) files.push_back(draft.file);
    }
    if (files.empty() || destination.force) return {};
    return fail(ErrorCode::conflict,
                "this would replace {}; allow that with --force, or use another --config-dir",
                listed(files, files.size()));
}

Result<std::size_t> install(std::span<const Draft> drafts, std::span<const fabric::LidLease> leases,
                            const Destination& destination) {
    WEFT_TRY(check_replacements(drafts, destination));
    const Account account = account_named(destination.account);
    WEFT_TRY(make_folder(destination.config_folder, std::filesystem::perms{0755}));
    std::list<StagedFile> staged;
    for (const Draft& draft : drafts) {
        if (draft.effect == Draft::Effect::unchanged) continue;
        WEFT_TRY(staged.emplace_back(draft).write(account));
        // Drop-ins that are there already may clash with it.
        if (draft.file.filename() == "partitions.yaml")
            WEFT_TRY(config::load_policy(config::Sources{.policy_file = staged.back().name()}));
    }

    std::size_t remembered = 0;
    const auto write = [&] {
        return save_leases(leases, destination).map([&](std::size_t count) { remembered = count; });
    };
    if (!leases.empty())
        WEFT_TRY(write_state_for_daemon(destination.state_folder, destination.account, write));
    for (StagedFile& file : staged) WEFT_TRY(file.commit());
    return remembered;
}

}  // namespace weft::migration
