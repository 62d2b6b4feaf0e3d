// The admin API over a history file, with no daemon. The file's last image is the live one, and its end is
// now.
#pragma once

#include <filesystem>
#include <functional>

#include "admin/api.hpp"

namespace weft::admin {

using AnswerNow = std::function<api::Response(api::Request)>;  // blocks

Result<AnswerNow> serve_history_file(const std::filesystem::path& path);

}  // namespace weft::admin
