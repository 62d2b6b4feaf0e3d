#include "config/sources.hpp"

namespace weft::config {
namespace {

std::optional<std::filesystem::path> file_if_present(const std::filesystem::path& folder, const char* name) {
    if (folder.empty()) return std::nullopt;
    // A dangling link or a folder that cannot be searched must give an error later, not pass for "no file":
    // having no policy opens the fabric.
    std::filesystem::path file = folder / name;
    std::error_code ignored;
    if (symlink_status(file, ignored).type() == std::filesystem::file_type::not_found) return std::nullopt;
    return file;
}

}  // namespace

std::optional<std::filesystem::path> Sources::find_settings_file() const {
    return settings_file ? settings_file : file_if_present(default_folder, "weft.yaml");
}

std::optional<std::filesystem::path> Sources::find_policy_file() const {
    return policy_file ? policy_file : file_if_present(default_folder, "partitions.yaml");
}

}  // namespace weft::config
