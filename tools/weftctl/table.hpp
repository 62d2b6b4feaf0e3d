// Text in columns. Every cell is made printable, so a node's name cannot steer the terminal.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace weft::ctl {

enum class Align : std::uint8_t { left, right };

struct Column {
    std::string_view heading;  // if no column has one, there is no line of headings
    Align align = Align::left;
};

class Table {
public:
    explicit Table(std::vector<Column> columns);
    // A label and its value on each line.
    static Table of_facts() { return Table{{Column{}, Column{}}}; }

    void add(std::vector<std::string> cells);  // one for each column
    // To a table of facts: one label for a list, which takes as many lines as it needs, or none.
    void add_list(std::string label, const std::vector<std::string>& items);
    std::string text() const;

private:
    std::vector<Column> columns_;
    std::vector<std::size_t> widths_;
    std::vector<std::vector<std::string>> rows_;
};

}  // namespace weft::ctl
