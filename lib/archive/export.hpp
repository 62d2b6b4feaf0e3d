// Copies a part of the history into a file of its own. The daemon hands out pages, and the client writes them
// with its own rights: the daemon never opens a path that a caller names. Every call blocks.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "archive/timeline.hpp"

namespace weft::archive {

// The next few images, of any tier, that lie within the plan. The cursor is empty, or the previous page's.
Result<std::string> export_page(const Timeline& timeline, const Plan& plan, std::string_view cursor);

using FetchPage = std::function<Result<std::string>(const std::string& cursor)>;

// The file appears whole or not at all, and never in place of another. Returns how many damaged images it
// lacks.
Result<std::size_t> write_export(const std::filesystem::path& path, const FetchPage& fetch);

}  // namespace weft::archive
