// Who is at the other end of the admin socket, and what they may do. The kernel vouches for the answer.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "api/http.hpp"
#include "base/log.hpp"
#include "config/settings.hpp"

namespace weft::daemon {

struct Credentials {
    uid_t user = 0;
    std::vector<gid_t> groups;  // the primary one among them
};

// As they were when the peer connected.
Result<Credentials> credentials_of_peer(int socket);

class PeerAuth {
public:
    // A group is a name or a number. One that does not exist admits nobody.
    PeerAuth(const config::AdminSettings& settings, uid_t own_user, const Log& log);

    api::Caller identify(const Credentials& credentials);

private:
    api::Access access_of(const Credentials& credentials) const;

    uid_t own_user_;
    std::optional<gid_t> read_group_;
    std::optional<gid_t> change_group_;
    std::map<uid_t, std::string> names_;
};

}  // namespace weft::daemon
