// A file of the state folder that is replaced whole or not at all. Its first line gives its kind, its version
// and a checksum of the rest. It blocks, so it is for a worker.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace weft::pm {

enum class Survives : std::uint8_t { crash, power_cut };

// Fails with `not_found` if there is none.
Result<std::string> read_state_file(const std::filesystem::path& path, std::string_view kind);
Result<> write_state_file(const std::filesystem::path& path, std::string_view kind, std::string_view content,
                          Survives survives);

}  // namespace weft::pm
