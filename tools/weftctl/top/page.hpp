// What `weftctl top` shows, apart from any terminal.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace weft::ctl::top {

struct Place {
    enum class Kind : std::uint8_t { overview, group, virtual_fabric, port };

    Kind kind = Kind::overview;
    std::string name;  // as the API takes it

    bool operator==(const Place&) const = default;
};

enum class Style : std::uint8_t { plain, heading, alarm };

struct Row {
    std::string text;  // printable
    Style style = Style::plain;
    std::optional<Place> opens;
};

using Rows = std::vector<Row>;

struct Screen {
    std::string title;
    Rows rows;
    std::optional<std::size_t> cursor;  // a row that opens something
    std::string footer;
};

struct Canvas {
    std::size_t columns = 80;
    std::size_t lines = 24;
    bool has_unicode = true;

    bool operator==(const Canvas&) const = default;
};

}  // namespace weft::ctl::top
