// Puts a backup into a state folder that no daemon is using.
#pragma once

#include <cstdint>
#include <filesystem>

#include "base/result.hpp"

namespace weft::migration {

// Returns the revision of the policy. The state.db that was there is kept as state.db.replaced.
Result<std::uint64_t> restore(const std::filesystem::path& file, const std::filesystem::path& state_folder);

}  // namespace weft::migration
