#include "weft-reference/completion.hpp"

#include <map>

#include "base/text.hpp"
#include "config/setting_table.hpp"
#include "weft-reference/help.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::reference {
namespace {

using Followers = std::map<std::string, std::vector<std::string>>;

std::string as_entries(const Followers& followers) {
    std::string entries;
    for (const auto& [words, next] : followers)
        entries += fmt::format("        ['{}']='{}'\n", words, fmt::join(next, " "));
    return entries;
}

void add_argument(Followers& followers, const std::string& words, const ctl::Argument& argument) {
    if (argument.is_option()) followers[words].emplace_back(argument.name);
    if (argument.type == ctl::Argument::Type::flag) return;
    auto& values = followers[argument.is_option() ? fmt::format("{} {}", words, argument.name) : words];
    values.insert(values.end(), argument.choices.begin(), argument.choices.end());
    if (argument.choices.empty())
        values.emplace_back(argument.is_option() ? argument.value_name : argument.name);
}

void add_command(Followers& followers, const std::string& words, const ctl::Command& command) {
    const std::size_t last_space = words.rfind(' ');
    followers[words.substr(0, last_space)].push_back(words.substr(last_space + 1));
    followers.try_emplace(words);
    for (const ctl::Argument& argument : command.arguments) add_argument(followers, words, argument);
}

}  // namespace

std::string command_words() {
    Followers followers;
    for (const ctl::Command& command : ctl::all_commands()) {
        add_command(followers, fmt::format("weftctl {}", command.name), command);
        if (!command.also_under.empty())
            add_command(followers, fmt::format("weftctl {} {}", command.also_under, command.name), command);
    }
    return as_entries(followers);
}

std::string option_words(std::string_view help) {
    Followers followers;
    for (const Option& option : options_in(help)) {
        followers["options"].push_back(option.long_name());
        if (!option.value.empty()) followers[option.long_name()].push_back(option.value);
    }
    return as_entries(followers);
}

std::string setting_keys() {
    std::string keys;
    for (const config::Setting& setting : config::setting_table()) keys += fmt::format("{}= ", setting.key);
    return std::string{trim(keys)};
}

}  // namespace weft::reference
