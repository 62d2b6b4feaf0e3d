#include "daemon/state_owner.hpp"

#include <algorithm>
#include <cerrno>
#include <optional>

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.hpp"

namespace weft::daemon {
namespace {

struct Owner {
    uid_t user;
    gid_t group;
    std::string name;  // empty if the system has no such account
};

// NOLINTBEGIN(concurrency-mt-unsafe): there is no other thread yet
std::optional<Owner> owner_of(const std::filesystem::path& folder) {
    struct stat status{};
    if (::stat(folder.c_str(), &status) != 0) return std::nullopt;
    const passwd* account = ::getpwuid(status.st_uid);
    if (account == nullptr) return Owner{status.st_uid, status.st_gid, ""};
    return Owner{account->pw_uid, account->pw_gid, account->pw_name};
}

std::optional<Owner> owner_named(const std::string& name) {
    const passwd* account = ::getpwnam(name.c_str());
    if (account == nullptr) return std::nullopt;
    return Owner{account->pw_uid, account->pw_gid, name};
}
// NOLINTEND(concurrency-mt-unsafe)

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    std::error_code ignored;
    const std::filesystem::path whole = absolute(path, ignored).lexically_normal();
    return std::ranges::mismatch(folder, whole).in1 == folder.end();
}

// One that is there already stays as it is. If none can be made, whoever needs it says so.
void make_folder_for(const Owner& owner, const std::filesystem::path& folder, mode_t mode) {
    std::error_code ignored;
    create_directories(folder.parent_path(), ignored);
    if (::mkdir(folder.c_str(), mode) == 0) std::ignore = ::lchown(folder.c_str(), owner.user, owner.group);
}

// The service's is Weft's alone, so it may change hands if a run as root has left it.
void provide_socket_folder(const Owner& owner, const StatePlaces& places) {
    const std::filesystem::path folder = places.socket.parent_path();
    make_folder_for(owner, folder, 0755);
    const std::optional<Owner> present = owner_of(folder);
    if (places.socket == places.service_socket && present && present->user == 0)
        std::ignore = ::lchown(folder.c_str(), owner.user, owner.group);
}

}  // namespace

Result<> become_state_owner(const StatePlaces& places, const Log& log) {
    if (::geteuid() != 0) return {};
    std::optional<Owner> owner = owner_of(places.state_folder);
    if (!owner && lies_within(places.state_folder, places.service_folder)) {
        if (const auto service = owner_named(places.service_account))
            make_folder_for(*service, places.service_folder, 0700);
        owner = owner_of(places.service_folder);
    }
    if (!owner || owner->user == 0) return {};

    provide_socket_folder(*owner, places);
    const std::string who = owner->name.empty() ? std::to_string(owner->user) : owner->name;
    const int groups_set =
        owner->name.empty() ? ::setgroups(0, nullptr) : ::initgroups(owner->name.c_str(), owner->group);
    if (groups_set != 0 || ::setgid(owner->group) != 0 || ::setuid(owner->user) != 0)
        return fail_with_errno(errno, fmt::format("cannot become {}, who owns the state folder", who));
    log.info("running as the user {}, who owns the state folder {}", who, places.state_folder.native());
    return {};
}

}  // namespace weft::daemon
