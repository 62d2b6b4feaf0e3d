// The text of Weft's files for an import, set against what the folder holds already.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "migration/import.hpp"

namespace weft::migration {

struct Draft {
    enum class Effect : std::uint8_t {
        creates,  // or takes the place of a file that says nothing, such as the shipped weft.yaml
        unchanged,
        replaces,
    };

    std::filesystem::path file;
    std::string text;
    bool is_secret = false;
    Effect effect = Effect::creates;
};

// It adds names.map_file to the import's settings. Secrets that the folder has and the import lacks are kept.
Result<std::vector<Draft>> draft_files(Import& import, const std::filesystem::path& folder);

}  // namespace weft::migration
