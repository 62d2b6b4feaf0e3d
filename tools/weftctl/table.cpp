#include "weftctl/table.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/text.hpp"
#include "weftctl/format.hpp"

namespace weft::ctl {
namespace {

// fmt knows how wide characters are, but tells only by how much it pads them.
std::size_t display_width(std::string_view text) {
    const std::size_t padding = fmt::formatted_size("{:<{}}", text, text.size()) - text.size();
    return text.size() - padding;
}

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)), widths_(columns_.size()) {
    std::vector<std::string> headings;
    headings.reserve(columns_.size());
    for (const Column& column : columns_) headings.emplace_back(column.heading);
    if (!std::ranges::all_of(headings, &std::string::empty)) add(std::move(headings));
}

void Table::add(std::vector<std::string> cells) {
    cells.resize(columns_.size());
    for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = printable(cells[i]);
        widths_[i] = std::max(widths_[i], display_width(cells[i]));
    }
    rows_.push_back(std::move(cells));
}

void Table::add_list(std::string label, const std::vector<std::string>& items) {
    constexpr std::size_t width = 64;
    for (std::string& line : as_lines(items, width)) add({std::exchange(label, ""), std::move(line)});
}

std::string Table::text() const {
    std::string text;
    for (const std::vector<std::string>& cells : rows_) {
        std::string line;
        for (std::size_t i = 0; i < cells.size(); ++i) {
            line += columns_[i].align == Align::left ? fmt::format("{:<{}}  ", cells[i], widths_[i])
                                                     : fmt::format("{:>{}}  ", cells[i], widths_[i]);
        }
        line.erase(line.find_last_not_of(' ') + 1);
        text += line + '\n';
    }
    return text;
}

}  // namespace weft::ctl
