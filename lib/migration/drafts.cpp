#include "migration/drafts.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/spelling.hpp"
#include "config/policy_writer.hpp"
#include "config/yaml.hpp"

namespace weft::migration {
namespace {

namespace yaml = config::yaml;

constexpr std::string_view settings_heading =
    "# Imported from OpenSM. A setting that is not here has its default.\n";

std::string as_yaml_scalar(std::string_view text) {
    if (is_plain_name(text)) return std::string{text};
    std::string quoted = "'";
    for (const char letter : text) quoted.append(letter == '\'' ? 2 : 1, letter);
    return quoted + '\'';
}

// Whole keys, so that more can be appended without regard to sections.
std::string settings_text(const std::vector<Carried>& settings) {
    std::string text{settings_heading};
    for (const Carried& setting : settings)
        text += fmt::format("{}: {}  # {}\n", setting.key, as_yaml_scalar(setting.value), setting.option);
    return text;
}

Result<std::optional<std::string>> present_text(const std::filesystem::path& file) {
    Result<std::string> text = read_text_file(file, yaml::most_bytes);
    if (!text && text.error().code == ErrorCode::not_found) return std::nullopt;
    return WEFT_TRY(std::move(text));
}

bool says_nothing(const std::string& text) {
    const Result<yaml::ValuePtr> root = yaml::parse(text, "");
    const auto is_empty = [](const yaml::Field& section) {
        return section.value->kind == yaml::Kind::nothing;
    };
    return root && ((*root)->kind == yaml::Kind::nothing ||
                    ((*root)->kind == yaml::Kind::map && std::ranges::all_of((*root)->fields, is_empty)));
}

Result<Draft> draft_of(std::filesystem::path file, std::string text) {
    const std::optional<std::string> present = WEFT_TRY(present_text(file));
    Draft draft{std::move(file), std::move(text)};
    if (present == draft.text) {
        draft.effect = Draft::Effect::unchanged;
    } else if (present && !says_nothing(*present)) {
        draft.effect = Draft::Effect::replaces;
    }
    return draft;
}

// Losing shared_secret would lock the manager out of ports with M_Keys.
Result<Draft> draft_secrets(const std::filesystem::path& file, std::map<std::string, std::string> secrets) {
    const std::string present = WEFT_TRY(present_text(file)).value_or("");
    const yaml::ValuePtr root = WEFT_TRY(yaml::parse(present, file.native(), yaml::Contents::secret));
    for (const yaml::Field& field : root->fields) secrets.emplace(field.name, field.value->text);
    std::string text;
    for (const auto& [name, value] : secrets) text += fmt::format("{}: {}\n", name, as_yaml_scalar(value));
    Draft draft = WEFT_TRY(draft_of(file, std::move(text)));
    draft.is_secret = true;
    return draft;
}

}  // namespace

Result<std::vector<Draft>> draft_files(Import& import, const std::filesystem::path& folder) {
    std::vector<Carried>& settings = import.translation.settings;
    const std::filesystem::path map_file = folder / "node-name-map";
    if (import.node_name_map) settings.push_back({"names.map_file", map_file, "node_name_map_name"});

    std::vector<Draft> drafts{WEFT_TRY(draft_of(folder / "weft.yaml", settings_text(settings)))};
    // With nothing to carry over, the file stays, unless it holds what an earlier import carried.
    const std::optional<std::string> present = WEFT_TRY(present_text(drafts.front().file));
    if (settings.empty() && present && !present->starts_with(settings_heading))
        drafts.front().effect = Draft::Effect::unchanged;
    if (import.policy)
        drafts.push_back(WEFT_TRY(draft_of(folder / "partitions.yaml", config::to_yaml(*import.policy))));
    if (!import.translation.secrets.empty())
        drafts.push_back(WEFT_TRY(draft_secrets(folder / "secrets.yaml", import.translation.secrets)));
    if (import.node_name_map) drafts.push_back(WEFT_TRY(draft_of(map_file, *import.node_name_map)));
    return drafts;
}

}  // namespace weft::migration
