#include "migration/opensm_conf.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "config/lines.hpp"
#include "config/values.hpp"

namespace weft::migration {
namespace {

using Kind = Option::Kind;

constexpr std::string_view blanks = " \t";
constexpr std::string_view name_letters = "abcdefghijklmnopqrstuvwxyz0123456789_";

std::optional<wire::PortMask> parse_mask(std::string_view text) {
    if (to_lower(text).starts_with("0x")) text.remove_prefix(2);
    wire::PortMask mask;
    if (text.empty() || text.size() > mask.size() / 4) return std::nullopt;
    for (const char& letter : text) {
        const std::optional<std::uint64_t> digit = parse_digits({&letter, 1}, 16);
        if (!digit) return std::nullopt;
        mask = (mask << 4) | wire::PortMask{*digit};
    }
    return mask;
}

std::pair<std::string_view, std::string_view> first_word_and_rest(std::string_view line) {
    const std::string_view word = line.substr(0, line.find_first_of(blanks));
    return {word, trim(line.substr(word.size()))};
}

std::string_view without_quotes(std::string_view value) {
    const bool is_quoted =
        value.size() >= 2 && (value.front() == '"' || value.front() == '\'') && value.back() == value.front();
    return is_quoted ? value.substr(1, value.size() - 2) : value;
}

// Distributions build OpenSM with different folders.
bool is_usual_file(const std::filesystem::path& file, std::string_view name) {
    return file.filename() == name &&
           (file.parent_path() == "/etc/opensm" || file.parent_path() == "/etc/rdma");
}

}  // namespace

std::optional<std::uint64_t> parse_c_number(std::string_view text) {
    const bool is_octal = text.size() > 1 && text[0] == '0' && text[1] != 'x' && text[1] != 'X';
    return is_octal ? parse_digits(text, 8) : parse_unsigned(text);
}

Result<OpenSmConf> OpenSmConf::parse(std::string_view text, std::string file_name) {
    OpenSmConf conf;
    conf.file_name_ = std::move(file_name);
    std::vector<std::string> strays;
    config::Lines lines{text, conf.file_name_};
    for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
        const config::Place place = lines.place_of(line);
        const auto [word, value] = first_word_and_rest(line);
        const std::string lower = to_lower(word);
        const Option* option = find_option(lower.substr(0, lower.find_first_not_of(name_letters)));
        if (option != nullptr && option->name == word) {
            WEFT_TRY(
                conf.add({option, place.line, std::string{without_quotes(value)}}, lines.place_of(value)));
        } else if (option != nullptr && option->name == lower) {
            conf.notes_.push_back(
                fmt::format("line {}: OpenSM knows {} only in lower case, so this line has no effect",
                            place.line, lower));
        } else if (option != nullptr) {
            return place.refuse("{} must be followed by a blank and its value", option->name);
        } else if (word.find_first_not_of(name_letters) == std::string_view::npos && word.front() >= 'a') {
            conf.unknown_names_.emplace_back(word);
        } else {
            strays.push_back(std::to_string(place.line));
        }
    }
    if (conf.lines_.empty() && !(strays.empty() && conf.unknown_names_.empty() && conf.notes_.empty())) {
        return config::Place{conf.file_name_}.refuse(
            "no line holds one of OpenSM's options, which are written like `sm_priority 5`");
    }
    if (conf.lines_.empty()) conf.notes_.emplace_back("opensm.conf sets nothing, so all has its default");
    if (!strays.empty()) conf.notes_.push_back("lines that hold no option were skipped: " + listed(strays));
    return conf;
}

Result<> OpenSmConf::add(ConfLine line, const config::Place& place) {
    const Option& option = *line.option;
    const auto refuse = [&](std::string_view wanted) {
        return place.refuse("{}: {} is not {}", option.name,
                            option.kind == Kind::key ? "the value" : in_quotes(line.value), wanted);
    };
    if (line.is_placeholder()) {
        // Going on without the partitions would open the fabric.
        if (option.name == "partition_config_file") return refuse("a path; fill in the template first");
    } else if (option.kind == Kind::number || option.kind == Kind::key) {
        if (!parse_c_number(line.value)) return refuse("a number");
    } else if (option.kind == Kind::mask) {
        if (!parse_mask(line.value)) return refuse("a mask of up to 64 hexadecimal digits");
    } else if (option.kind == Kind::per_level) {
        const auto [first, second] = first_word_and_rest(line.value);
        const std::optional<std::uint64_t> level = parse_c_number(first);
        const std::optional<std::uint64_t> value = parse_c_number(second);
        if (!level || *level > config::last_service_level || !value || *value > 0xffff)
            return refuse("a service level and a number");
        levels_[option.name].at(*level) = static_cast<unsigned>(*value);
    } else if (option.kind == Kind::flag && line.value != "TRUE") {
        const Result<bool> meant = config::parse_switch(line.value);
        if (!meant && line.value != "0" && line.value != "1") return refuse("TRUE or FALSE");
        if (meant.value_or(line.value == "1")) {
            notes_.push_back(
                fmt::format("line {}: OpenSM takes only TRUE for true, so {} {} is imported as FALSE",
                            line.number, option.name, line.value));
        }
        line.value = "FALSE";
    }
    lines_[option.name] = std::move(line);
    return {};
}

void OpenSmConf::turn_on(std::string_view flag) {
    const Option* option = find_option(flag);
    lines_[option->name] = {option, place_of(flag).line, "TRUE"};
}

std::string_view OpenSmConf::text(std::string_view name) const {
    const auto found = lines_.find(name);
    return found != lines_.end() && !found->second.is_placeholder() ? found->second.value
                                                                    : find_option(name)->usual;
}

std::uint64_t OpenSmConf::number(std::string_view name) const {
    return parse_c_number(text(name)).value();
}

wire::PortMask OpenSmConf::mask(std::string_view name) const {
    return parse_mask(text(name)).value();
}

config::PerServiceLevel OpenSmConf::per_level(std::string_view name) const {
    const auto found = levels_.find(name);
    return found != levels_.end() ? found->second : config::PerServiceLevel{};
}

bool OpenSmConf::is_changed(std::string_view name) const {
    const Option& option = *find_option(name);
    switch (option.kind) {
        case Kind::number:
        case Kind::key: return number(name) != parse_c_number(option.usual);
        case Kind::mask: return mask(name).any();
        case Kind::per_level: return per_level(name) != config::PerServiceLevel{};
        case Kind::file:
            if (is_usual_file(text(name), option.usual)) return false;
            break;
        case Kind::flag:
        case Kind::text: break;
    }
    return text(name) != option.usual && !(text(name).empty() && option.usual == no_value);
}

std::vector<ConfLine> OpenSmConf::changed_lines() const {
    std::vector<ConfLine> changed;
    for (const auto& [name, line] : lines_) {
        if (line.is_placeholder() || is_changed(name)) changed.push_back(line);
    }
    std::ranges::sort(changed, {}, &ConfLine::number);
    return changed;
}

config::Place OpenSmConf::place_of(std::string_view name) const {
    const auto found = lines_.find(name);
    return {file_name_, found != lines_.end() ? found->second.number : 1};
}

}  // namespace weft::migration
