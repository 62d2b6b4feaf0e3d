// Where the settings and the policy come from.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace weft::config {

struct Sources {
    std::optional<std::filesystem::path> settings_file;  // --config: must exist
    std::optional<std::filesystem::path> policy_file;    // --partitions: must exist
    std::vector<std::string> overrides;  // --set KEY=VALUE, over the file, the last one winning
    // Where weft.yaml and partitions.yaml are looked for when they are not named. Empty: nowhere.
    std::filesystem::path default_folder;

    // The file to read now: the named one, or the default one if it exists.
    std::optional<std::filesystem::path> find_settings_file() const;
    std::optional<std::filesystem::path> find_policy_file() const;
};

}  // namespace weft::config
