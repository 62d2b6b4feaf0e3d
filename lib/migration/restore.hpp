// Puts a backup into a state folder that no daemon is using.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace weft::migration {

struct Restored {
    std::uint64_t revision = 0;       // of the policy
    std::vector<std::string> tokens;  // their names
};

// The state.db that was there is kept as state.db.replaced.
Result<Restored> restore(const std::filesystem::path& file, const std::filesystem::path& state_folder);

}  // namespace weft::migration
