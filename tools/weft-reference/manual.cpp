#include "weft-reference/manual.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/setting_table.hpp"
#include "weft-reference/help.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::reference {
namespace {

std::string escaped(std::string_view text) {
    std::string roff = "\\&";  // lest a first dot or quote be a request
    for (const char letter : text) {
        switch (letter) {
            case '\\': roff += "\\e"; break;
            case '-': roff += "\\-"; break;
            case '\'': roff += "\\(aq"; break;
            case '\n': roff += "\n\\&"; break;
            default: roff += letter;
        }
    }
    return roff;
}

std::string entry(std::string_view name, std::string_view value, std::string_view meaning) {
    return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", escaped(name), escaped(value), escaped(meaning));
}

std::string argument_entry(const ctl::Argument& argument) {
    std::string meaning{argument.help};
    if (!argument.choices.empty()) meaning += fmt::format(": {}", fmt::join(argument.choices, ", "));
    if (argument.required && argument.is_option()) meaning += "; required";
    return entry(argument.name, argument.value_name, meaning);
}

std::string usage_of(const ctl::Command& command) {
    std::string usage{command.name};
    for (const ctl::Argument& argument : command.arguments) {
        if (argument.is_option()) continue;
        const std::string_view more = argument.type == ctl::Argument::Type::list ? "..." : "";
        usage += fmt::format(fmt::runtime(argument.required ? " {}{}" : " [{}{}]"), argument.name, more);
    }
    return usage;
}

// Indented lines are examples and tables. The others are prose, which man fills anew.
std::string details_in_roff(std::string_view details) {
    std::string roff = ".PP\n";
    for (const std::string_view line : split(details, '\n')) {
        if (line.empty()) {
            roff += ".PP\n";
        } else {
            roff += line.starts_with(' ') ? verbatim_in_roff(line) : escaped(line) + '\n';
        }
    }
    return roff;
}

}  // namespace

std::string verbatim_in_roff(std::string_view text) {
    return fmt::format(".nf\n{}\n.fi\n", escaped(text));
}

std::string options_in_roff(std::string_view help) {
    std::string roff;
    for (const Option& option : options_in(help)) roff += entry(option.names, option.value, option.meaning);
    return roff;
}

std::string commands_in_roff() {
    std::string roff;
    for (const ctl::Command& command : ctl::all_commands()) {
        roff += fmt::format(".SS \"{}\"\n{}.\n", escaped(usage_of(command)), escaped(command.summary));
        for (const ctl::Argument& argument : command.arguments) roff += argument_entry(argument);
        if (!command.details.empty()) roff += details_in_roff(command.details);
    }
    return roff;
}

std::string settings_in_roff() {
    std::string roff;
    for (const config::Setting& setting : config::setting_table()) {
        const std::string usual = setting.value.show({});
        roff += entry(std::string{setting.key} + ':', usual.empty() ? "\"\"" : usual,
                      fmt::format("{}\n{}", setting.meaning, setting.values_in_words()));
    }
    return roff;
}

}  // namespace weft::reference
