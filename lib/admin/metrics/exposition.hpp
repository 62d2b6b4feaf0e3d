// Prometheus's text format, version 0.0.4.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace weft::admin {

constexpr std::string_view exposition_type = "text/plain; version=0.0.4; charset=utf-8";

// `{name="value",...}`. Any bytes in a value stay text.
std::string metric_labels(std::initializer_list<std::pair<std::string_view, std::string_view>> labels);

// The samples of one metric, appended to a text. Without samples it leaves no trace.
class MetricFamily {
public:
    // A name that ends in "_total" is a counter's, and any other a gauge's. The text must outlive the family.
    MetricFamily(std::string& text, std::string name, std::string help)
        : text_(text), name_(std::move(name)), help_(std::move(help)) {}

    void add(std::string_view labels, std::uint64_t value);
    void add(std::uint64_t value) { add({}, value); }
    void add_seconds(double value);

private:
    void add_sample(std::string_view labels, std::string_view value);

    std::string& text_;
    std::string name_;
    std::string help_;
    bool has_heading_ = false;
};

}  // namespace weft::admin
