// Every setting, declared once. The file's reader, --set, reloading, the manuals and the schema all follow
// this table. To add a setting, give it a member in settings.hpp and a row in setting_table.cpp.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "config/settings.hpp"

namespace weft::config {

enum class TakesEffect : std::uint8_t { on_reload, on_restart };

// As much of a value's syntax as a JSON Schema can say.
struct Shape {
    enum class Kind : std::uint8_t { text, boolean, number, real, word, list };

    Kind kind =
        Kind::text;      // a list's text has commas between the items, and a file may also hold a YAML list
    unsigned least = 0;  // of a number
    unsigned most = 0;
    std::vector<std::string_view> words;  // of a word, or those that a boolean takes besides true and false
};

// One member of Settings, seen as text. What `show` gives, `assign` takes.
struct SettingValue {
    std::string accepted;  // in words: "0 to 15"
    std::function<Result<>(Settings&, std::string_view)> assign;
    std::function<std::string(const Settings&)> show;
    Shape shape;

    bool is_list() const { return shape.kind == Shape::Kind::list; }
};

struct Setting {
    std::string_view key;  // section.name
    SettingValue value;
    std::string_view meaning;
    TakesEffect takes_effect = TakesEffect::on_reload;

    std::string values_in_words() const;  // "Values: 0 to 254. A change needs a restart."
};

const std::vector<Setting>& setting_table();

}  // namespace weft::config
