#include "admin/metrics/exposition.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace weft::admin {

std::string metric_labels(std::initializer_list<std::pair<std::string_view, std::string_view>> labels) {
    std::string text = "{";
    for (const auto& [name, value] : labels) {
        if (text.size() > 1) text += ',';
        text.append(name).append("=\"");
        for (const char letter : printable(value)) {
            if (letter == '"' || letter == '\\') text += '\\';
            text += letter;
        }
        text += '"';
    }
    text += '}';
    return text;
}

void MetricFamily::add(std::string_view labels, std::uint64_t value) {
    const fmt::format_int digits{value};
    add_sample(labels, {digits.data(), digits.size()});
}

void MetricFamily::add_seconds(double value) {
    add_sample({}, fmt::to_string(value));
}

void MetricFamily::add_sample(std::string_view labels, std::string_view value) {
    if (!std::exchange(has_heading_, true)) {
        text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help_,
                             name_.ends_with("_total") ? "counter" : "gauge");
    }
    text_.append(name_).append(labels).push_back(' ');
    text_.append(value).push_back('\n');
}

}  // namespace weft::admin
