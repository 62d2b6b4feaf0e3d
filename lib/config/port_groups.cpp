#include "config/port_groups.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "base/host_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/values.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

// Reads selections, and keeps them all together within the limits.
class SelectionReader {
public:
    Result<> add(PortSelection& selection, std::string_view text) {
        for (const std::string_view part : split_host_list(text)) {
            const bool is_pattern = part.find_first_of("*?") != std::string_view::npos;
            WEFT_TRY(is_pattern ? add_pattern(selection, part) : add_selectors(selection, part));
        }
        return {};
    }

    // Lists may hold lists, so that one can be put together from aliases.
    // It recurses no deeper than the YAML may nest.
    Result<> add(PortSelection& selection, const yaml::Field& field) {
        if (field.value->kind == yaml::Kind::nothing) return {};
        if (field.value->kind != yaml::Kind::list) {
            return field.read([&](std::string_view text) { return add(selection, text); });
        }
        for (const yaml::ValuePtr& item : field.value->items) {
            WEFT_TRY(add(selection, yaml::Field{.name = field.name, .place = item->place, .value = item}));
        }
        return {};
    }

private:
    Result<> add_pattern(PortSelection& selection, std::string_view pattern) {
        // In "gpu[01-16]*", brackets would mean one thing to Slurm and another to a shell.
        if (pattern.size() > longest_host_name || pattern.find_first_of("[]") != std::string_view::npos) {
            return fail(ErrorCode::invalid_argument,
                        "{} is not a name pattern: one has * and ?, no brackets, and at most {} characters",
                        in_quotes(pattern), longest_host_name);
        }
        if (++patterns_ > most_name_patterns) {
            return fail(ErrorCode::limit_exceeded, "there are over {} name patterns", most_name_patterns);
        }
        selection.patterns.push_back(to_lower(pattern));
        return {};
    }

    Result<> add_selectors(PortSelection& selection, std::string_view text) {
        std::vector<Selector> more = WEFT_TRY(parse_selectors(text, most_group_members - members_));
        members_ += more.size();
        std::ranges::move(more, std::back_inserter(selection.selectors));
        return {};
    }

    std::size_t members_ = 0;
    std::size_t patterns_ = 0;
};

Result<> check_group_name(const yaml::Field& field) {
    if (!is_valid_name(field.name)) {
        return field.place.refuse(
            "{} is not a group's name: one has up to {} letters, digits, '.', '_' and '-'",
            in_quotes(field.name), longest_partition_name);
    }
    if (find_built_in_group(field.name)) {
        return field.place.refuse("{} is the name of a built-in group", in_quotes(field.name));
    }
    return {};
}

}  // namespace

const std::vector<PortGroup>& built_in_groups() {
    static const std::vector<PortGroup> groups{
        {"all", {.selectors = {Keyword::all}}},
        {"hosts", {.selectors = {Keyword::hosts}}},
        {"switches", {.selectors = {Keyword::switches}}},
    };
    return groups;
}

const PortGroup* find_built_in_group(std::string_view name) {
    constexpr auto omni_path_names = std::to_array<std::string_view>({"all", "hfis", "sws"});
    const std::string wanted = to_lower(name);
    for (std::size_t at = 0; at < omni_path_names.size(); ++at) {
        const PortGroup& group = built_in_groups().at(at);
        if (wanted == group.name || wanted == omni_path_names.at(at)) return &group;
    }
    return nullptr;
}

Result<PortSelection> parse_port_selection(std::string_view text) {
    PortSelection selection;
    WEFT_TRY(SelectionReader{}.add(selection, text));
    if (selection.patterns.size() > most_patterns_in_a_query) {
        return fail(ErrorCode::limit_exceeded, "there are over {} name patterns", most_patterns_in_a_query);
    }
    return selection;
}

Result<std::vector<PortGroup>> read_port_groups(const yaml::Value& groups) {
    if (groups.kind != yaml::Kind::map && groups.kind != yaml::Kind::nothing) {
        return groups.place.refuse("groups is a section; indent \"name: [members]\" lines below it");
    }
    if (groups.fields.size() > most_groups) {
        return groups.place.refuse_excess("there are over {} groups", most_groups);
    }
    std::vector<PortGroup> read;
    std::set<std::string> names;
    SelectionReader reader;
    for (const yaml::Field& field : groups.fields) {
        WEFT_TRY(check_group_name(field));
        if (!names.insert(to_lower(field.name)).second) {
            return field.place.refuse("{} differs from another group's name only in letter case",
                                      in_quotes(field.name));
        }
        read.push_back({.name = field.name});
        WEFT_TRY(reader.add(read.back().members, field));
    }
    return read;
}

}  // namespace weft::config
