// Where the settings and the policy come from.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"

namespace weft::config {

constexpr std::size_t most_drop_ins = 10'000;

struct Sources {
    std::optional<std::filesystem::path> settings_file;  // --config: must exist
    std::optional<std::filesystem::path> policy_file;    // --partitions: must exist
    std::optional<std::filesystem::path> secrets_file;   // --secrets: must exist
    std::vector<std::string> overrides;  // --set KEY=VALUE, over the file, the last one winning
    // Where the three files are looked for when they are not named. Empty: nowhere.
    std::filesystem::path default_folder;
    std::filesystem::path instance_folder;     // --config-dir: a file here hides the default folder's
    std::filesystem::path credentials_folder;  // systemd's, which comes first for secrets.yaml

    // The file to read now: the named one, or the default one if it exists.
    std::optional<std::filesystem::path> find_settings_file() const;
    std::optional<std::filesystem::path> find_policy_file() const;
    std::optional<std::filesystem::path> find_secrets_file() const;
    // partitions.d/*.yaml beside a policy file that is named or the instance's own, or else where the files
    // are looked for, in the order of their names.
    Result<std::vector<std::filesystem::path>> find_drop_ins() const;
};

}  // namespace weft::config
