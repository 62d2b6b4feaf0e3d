// Every setting, declared once. The file's reader, --set, reloading and docs/settings.md all follow this
// table. To add a setting, give it a member in settings.hpp and a row in setting_table.cpp.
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

// One member of Settings, seen as text. What `show` gives, `assign` takes.
struct SettingValue {
    std::string accepted;  // in words: "0 to 15"
    std::function<Result<>(Settings&, std::string_view)> assign;
    std::function<std::string(const Settings&)> show;
    bool is_list = false;  // its text has commas between the items, and a file may also hold a YAML list
};

struct Setting {
    std::string_view key;  // section.name
    SettingValue value;
    std::string_view meaning;
    TakesEffect takes_effect = TakesEffect::on_reload;
};

const std::vector<Setting>& setting_table();

}  // namespace weft::config
