// opensm.conf, read as OpenSM reads it, since that is what the fabric runs with: the last of two lines wins,
// names and TRUE count only in their own case, and a leading zero means octal.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "config/congestion.hpp"
#include "config/place.hpp"
#include "migration/options.hpp"

namespace weft::migration {

std::optional<std::uint64_t> parse_c_number(std::string_view text);  // as strtoul with base 0

struct ConfLine {
    const Option* option = nullptr;
    int number = 0;
    std::string value;  // without its quotes

    bool is_placeholder() const { return value.starts_with("<%") || value.starts_with("{{"); }
};

class OpenSmConf {
public:
    // An error has its place, and quotes no key.
    static Result<OpenSmConf> parse(std::string_view text, std::string file_name);

    void turn_on(std::string_view flag);  // as OpenSM's command line can

    // Each gives OpenSM's default for an option that the file lacks.
    std::string_view text(std::string_view name) const;
    std::uint64_t number(std::string_view name) const;
    bool flag(std::string_view name) const { return text(name) == "TRUE"; }
    wire::PortMask mask(std::string_view name) const;
    config::PerServiceLevel per_level(std::string_view name) const;

    bool is_changed(std::string_view name) const;  // from that default
    std::vector<ConfLine> changed_lines() const;   // in the order of the file, placeholders included
    config::Place place_of(std::string_view name) const;

    const std::vector<std::string>& unknown_names() const { return unknown_names_; }
    const std::vector<std::string>& notes() const { return notes_; }

private:
    Result<> add(ConfLine line, const config::Place& place);

    std::string file_name_;
    std::map<std::string_view, ConfLine> lines_;
    std::map<std::string_view, config::PerServiceLevel> levels_;
    std::vector<std::string> unknown_names_;
    std::vector<std::string> notes_;
};

}  // namespace weft::migration
