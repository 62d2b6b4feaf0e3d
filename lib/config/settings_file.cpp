#include "config/settings_file.hpp"

#include <algorithm>
#include <map>

#include "base/file.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/setting_table.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

// Its keys are the administrator's own, so it has no row in the table.
constexpr std::string_view groups_section = "groups";

std::string_view section_of(std::string_view key) {
    return key.substr(0, key.find('.'));
}

std::string_view last_part_of(std::string_view key) {
    return key.substr(key.rfind('.') + 1);
}

bool is_section(std::string_view name) {
    return std::ranges::any_of(setting_table(),
                               [&](const Setting& row) { return section_of(row.key) == name; });
}

// What an unknown key may have been meant as: the same name in another section, its section's other keys,
// or else a section.
std::vector<std::string_view> keys_like(std::string_view key) {
    std::vector<std::string_view> neighbours;
    std::vector<std::string_view> sections;
    for (const Setting& row : setting_table()) {
        if (last_part_of(row.key) == last_part_of(key)) return {row.key};
        if (section_of(row.key) == section_of(key)) neighbours.push_back(row.key);
        if (sections.empty() || sections.back() != section_of(row.key))
            sections.push_back(section_of(row.key));
    }
    sections.push_back(groups_section);
    return neighbours.empty() ? sections : neighbours;
}

Result<const Setting*> find_setting(std::string_view key) {
    if (section_of(key) == groups_section) {
        return fail(ErrorCode::invalid_argument,
                    "groups are written in the file, indented below \"groups:\"");
    }
    const auto found = std::ranges::find(setting_table(), key, &Setting::key);
    if (found != setting_table().end()) return &*found;
    return fail(ErrorCode::invalid_argument, "unknown setting {}; {}", in_quotes(key),
                suggest(key, keys_like(to_lower(key))));
}

// Sections are opened up, so that "sm: {priority: 1}" and "sm.priority: 1" come to the same.
Result<std::vector<yaml::Field>> with_whole_keys(const yaml::Value& root) {
    if (root.kind != yaml::Kind::map && root.kind != yaml::Kind::nothing) {
        return root.place.refuse("expected sections such as \"sm:\", with settings indented below them");
    }
    std::vector<yaml::Field> fields;
    for (const yaml::Field& outer : root.fields) {
        if (!is_section(outer.name)) {
            fields.push_back(outer);
            continue;
        }
        if (outer.value->kind != yaml::Kind::map && outer.value->kind != yaml::Kind::nothing) {
            return outer.value->place.refuse("{} is a section; indent \"name: value\" lines below it",
                                             outer.name);
        }
        for (const yaml::Field& inner : outer.value->fields) {
            fields.push_back(
                {.name = outer.name + "." + inner.name, .place = inner.place, .value = inner.value});
        }
    }
    return fields;
}

Result<> apply_field(Settings& settings, const yaml::Field& field) {
    if (field.name == groups_section) {
        settings.groups = WEFT_TRY(read_port_groups(*field.value));
        return {};
    }
    const Result<const Setting*> setting = find_setting(field.name);
    if (!setting) return field.place.refuse(setting.error());
    const auto assign = [&](std::string_view text) { return (*setting)->value.assign(settings, text); };
    // "name:" with nothing after it is good where empty text is.
    if (field.value->kind == yaml::Kind::nothing && assign("")) return {};
    if (field.value->kind != yaml::Kind::list || !(*setting)->value.is_list()) return field.read(assign);
    std::string items;
    for (const yaml::ValuePtr& item : field.value->items) {
        WEFT_TRY(yaml::Field{field.name, item->place, item}.read(assign));
        items += item->text + ',';
    }
    return assign(items);
}

Result<> apply_file(Settings& settings, const std::filesystem::path& file) {
    const std::string text = WEFT_TRY(read_text_file(file, yaml::most_bytes));
    const yaml::ValuePtr root = WEFT_TRY(yaml::parse(text, file.native()));
    std::map<std::string, int> line_of;
    for (const yaml::Field& field : WEFT_TRY(with_whole_keys(*root))) {
        WEFT_TRY(apply_field(settings, field));
        if (const auto [first, is_new] = line_of.emplace(field.name, field.place.line); !is_new) {
            return field.place.refuse("{} is already set on line {}", field.name, first->second);
        }
    }
    return {};
}

Result<> apply_override(Settings& settings, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string_view::npos) {
        return fail(ErrorCode::invalid_argument, "expected KEY=VALUE, such as sm.priority=5");
    }
    const Setting* setting = WEFT_TRY(find_setting(trim(assignment.substr(0, equals))));
    std::string_view value = trim(assignment.substr(equals + 1));
    if (setting->value.is_list() && value.starts_with('[') && value.ends_with(']'))
        value = value.substr(1, value.size() - 2);
    return setting->value.assign(settings, value);
}

}  // namespace

Result<Settings> load_settings(const Sources& sources) {
    Settings settings;
    if (const auto file = sources.find_settings_file()) WEFT_TRY(apply_file(settings, *file));
    for (const std::string& assignment : sources.overrides) {
        if (const Result<> applied = apply_override(settings, assignment); !applied) {
            return fail(applied.error().code, "--set {}: {}", in_quotes(assignment), applied.error().message);
        }
    }
    return settings;
}

std::vector<std::string> settings_needing_restart(const Settings& running, const Settings& wanted) {
    std::vector<std::string> keys;
    for (const Setting& row : setting_table()) {
        if (row.takes_effect == TakesEffect::on_restart &&
            row.value.show(running) != row.value.show(wanted)) {
            keys.emplace_back(row.key);
        }
    }
    return keys;
}

}  // namespace weft::config
