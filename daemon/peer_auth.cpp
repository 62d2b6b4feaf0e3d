#include "daemon/peer_auth.hpp"

#include <algorithm>
#include <cerrno>
#include <limits>

#include <grp.h>
#include <pwd.h>
#include <sys/socket.h>

#include "base/file.hpp"
#include "base/text.hpp"

namespace weft::daemon {
namespace {

std::optional<gid_t> find_group(const std::string& name) {
    group entry{};
    group* found = nullptr;
    // The entry holds the name of every member.
    std::vector<char> buffer(4096);
    while (::getgrnam_r(name.c_str(), &entry, buffer.data(), buffer.size(), &found) == ERANGE) {
        buffer.resize(buffer.size() * 4);
    }
    if (found != nullptr) return found->gr_gid;
    const std::optional<std::uint64_t> number = parse_digits(name, 10);
    if (number && *number < std::numeric_limits<gid_t>::max()) return static_cast<gid_t>(*number);
    return std::nullopt;
}

std::optional<gid_t> group_setting(const std::string& name, const std::string& by_default, const Log& log) {
    if (name.empty()) return std::nullopt;
    const std::optional<gid_t> found = find_group(name);
    if (!found && name != by_default) {
        log.warning("there is no group {}, so it admits nobody to the admin socket", in_quotes(name));
    }
    return found;
}

std::string numbered_user(uid_t user) {
    return fmt::format("uid {}", user);
}

std::string user_name(uid_t user) {
    passwd entry{};
    passwd* found = nullptr;
    std::vector<char> buffer(16384);
    ::getpwuid_r(user, &entry, buffer.data(), buffer.size(), &found);
    return found != nullptr ? printable(found->pw_name) : numbered_user(user);
}

}  // namespace

Result<Credentials> credentials_of_peer(int socket) {
    ucred peer{};
    socklen_t length = sizeof peer;
    if (::getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &length) != 0) {
        return fail_with_errno(errno, "cannot identify a caller");
    }
    // The first call only learns the length. On a kernel without this option the primary group is all.
    length = 0;
    ::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, nullptr, &length);
    std::vector<gid_t> groups(length / sizeof(gid_t));
    if (::getsockopt(socket, SOL_SOCKET, SO_PEERGROUPS, groups.data(), &length) != 0) groups.clear();
    groups.push_back(peer.gid);
    return Credentials{peer.uid, std::move(groups)};
}

PeerAuth::PeerAuth(const config::AdminSettings& settings, uid_t own_user, const Log& log)
    : own_user_(own_user),
      read_group_(group_setting(settings.read_group, config::AdminSettings{}.read_group, log)),
      change_group_(group_setting(settings.change_group, config::AdminSettings{}.change_group, log)) {}

api::Caller PeerAuth::identify(const Credentials& credentials) {
    const api::Access access = access_of(credentials);
    // A directory service may be slow, so it is asked once a user, and never on a stranger's account.
    if (access == api::Access::none) return {numbered_user(credentials.user), access};
    const auto [known, is_new] = names_.try_emplace(credentials.user);
    if (is_new) known->second = user_name(credentials.user);
    return {known->second, access};
}

api::Access PeerAuth::access_of(const Credentials& credentials) const {
    const auto is_in = [&](std::optional<gid_t> wanted) {
        return wanted && std::ranges::count(credentials.groups, *wanted) > 0;
    };
    if (credentials.user == 0 || credentials.user == own_user_ || is_in(change_group_)) {
        return api::Access::change;
    }
    return is_in(read_group_) ? api::Access::read : api::Access::none;
}

}  // namespace weft::daemon
