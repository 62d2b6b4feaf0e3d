// Keeps a weftd that root starts by hand from leaving files that the service cannot open.
#pragma once

#include <filesystem>
#include <string>

#include "base/log.hpp"
#include "base/result.hpp"
#include "config/usual_places.hpp"

namespace weft::daemon {

struct StatePlaces {
    std::filesystem::path state_folder;
    std::filesystem::path socket;
    std::filesystem::path service_folder = config::usual_state_folder;
    std::filesystem::path service_socket = config::usual_socket;
    std::string service_account = config::usual_account;  // it need not exist
};

// If this process is root's and the state folder is another user's, it becomes that user for good. So it is
// never root that writes there, however the run ends. The service's folder counts as the service's even
// before it exists. The socket's folder is made for that user, if it is missing.
Result<> become_state_owner(const StatePlaces& places, const Log& log);

}  // namespace weft::daemon
