// Puts an import in place, for the user that the daemon runs as. Whatever can fail is tried before the first
// file is replaced.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>

#include "config/usual_places.hpp"
#include "fabric/lid_lease.hpp"
#include "migration/drafts.hpp"

namespace weft::migration {

struct Destination {
    std::filesystem::path config_folder;
    std::filesystem::path state_folder;
    bool force = false;                           // replace files, and LIDs that Weft remembers
    std::string account = config::usual_account;  // the daemon's user and group, which need not exist
};

// Makes the state folder if need be, and afterwards gives its files to whoever owns it.
Result<> write_state_for_daemon(const std::filesystem::path& folder, const std::string& account,
                                const std::function<Result<>()>& write);

// Refuses to replace what an administrator has written, unless forced.
Result<> check_replacements(std::span<const Draft> drafts, const Destination& destination);

// Returns how many of the leases Weft has afterwards.
Result<std::size_t> install(std::span<const Draft> drafts, std::span<const fabric::LidLease> leases,
                            const Destination& destination);

}  // namespace weft::migration
