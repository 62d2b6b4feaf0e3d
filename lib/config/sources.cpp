#include "config/sources.hpp"

#include <algorithm>

#include "base/file.hpp"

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

std::optional<std::filesystem::path> look_for(const Sources& sources, const char* name) {
    const auto own = file_if_present(sources.instance_folder, name);
    return own ? own : file_if_present(sources.default_folder, name);
}

std::filesystem::path folder_of(const std::filesystem::path& file) {
    return file.has_parent_path() ? file.parent_path() : ".";
}

}  // namespace

std::optional<std::filesystem::path> Sources::find_settings_file() const {
    return settings_file ? settings_file : look_for(*this, "weft.yaml");
}

std::optional<std::filesystem::path> Sources::find_policy_file() const {
    return policy_file ? policy_file : look_for(*this, "partitions.yaml");
}

std::optional<std::filesystem::path> Sources::find_secrets_file() const {
    if (secrets_file) return secrets_file;
    const auto credential = file_if_present(credentials_folder, "secrets.yaml");
    return credential ? credential : look_for(*this, "secrets.yaml");
}

Result<std::vector<std::filesystem::path>> Sources::find_drop_ins() const {
    std::vector<std::filesystem::path> files;
    // An instance with a policy of its own must not gain the tenants of another fabric.
    const std::optional<std::filesystem::path> main_file = find_policy_file();
    const bool is_own = policy_file || file_if_present(instance_folder, "partitions.yaml");
    const auto folder =
        is_own ? file_if_present(folder_of(*main_file), "partitions.d") : look_for(*this, "partitions.d");
    if (!folder) return files;

    std::error_code error;
    for (std::filesystem::directory_iterator entry{*folder, error}; !error && entry != end(entry);
         entry.increment(error)) {
        const std::string name = entry->path().filename();
        if (name.starts_with('.') || !name.ends_with(".yaml")) continue;
        if (files.size() == most_drop_ins) {
            return fail(ErrorCode::limit_exceeded, "{}: more than the limit of {} files", folder->native(),
                        most_drop_ins);
        }
        files.push_back(entry->path());
    }
    if (error) return fail_with_errno(error.value(), folder->native());
    std::ranges::sort(files);
    return files;
}

}  // namespace weft::config
