#include "weft-sim/arguments.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::weft_sim {

constexpr ErrorCode malformed = ErrorCode::invalid_argument;

std::vector<sim::PortIndex> Target::ports() const {
    if (number) return {node->port(PortNumber{*number})};
    std::vector<sim::PortIndex> all;
    for (const sim::PortIndex port : node->all_ports()) all.push_back(port);
    return all;
}

bool Arguments::at_end() const {
    return trim(rest_).empty() || trim(rest_).starts_with('#');
}

Result<> Arguments::end() const {
    if (!at_end()) return fail(malformed, "{} is left over", in_quotes(trim(rest_)));
    return {};
}

Result<std::string_view> Arguments::take(std::string_view what, std::string_view ends) {
    if (at_end()) return fail(malformed, "{} is missing", what);
    const std::string_view text = trim(rest_);
    if (!text.starts_with('"')) {
        const std::size_t length = std::min(text.find_first_of(ends), text.size());
        rest_ = text.substr(length);
        return text.substr(0, length);
    }
    const std::size_t closing = text.find('"', 1);
    if (closing == std::string_view::npos) return fail(malformed, "{} lacks its closing quote", what);
    rest_ = text.substr(closing + 1);
    return text.substr(1, closing - 1);
}

Result<std::string_view> Arguments::word(std::string_view what) {
    return take(what, " \t");
}

Result<std::uint64_t> Arguments::number(std::string_view what, std::uint64_t least, std::uint64_t most) {
    const std::string_view text = WEFT_TRY(word(what));
    const auto value = parse_unsigned(text);
    if (value && *value >= least && *value <= most) return *value;
    return fail(malformed, "{} must be from {} to {}, not {}", what, least, most, in_quotes(text));
}

Result<Target> Arguments::node_or_port() {
    const std::string_view name = WEFT_TRY(take("the node", " \t["));
    const auto index = hardware_.find_node(name);
    if (!index) return fail(ErrorCode::not_found, "no node is named {}", in_quotes(name));
    Target target{&hardware_[*index]};
    if (!trim(rest_).starts_with('[')) return target;

    const std::string_view text = trim(rest_).substr(1);
    const std::size_t closing = text.find(']');
    if (closing == std::string_view::npos) return fail(malformed, "the port lacks its closing bracket");
    const auto value = parse_unsigned(trim(text.substr(0, closing)));
    if (!value || *value > sim::most_ports || !target.node->has_port(static_cast<unsigned>(*value))) {
        return fail(ErrorCode::not_found, "{} has no port {}", in_quotes(name),
                    in_quotes(text.substr(0, closing)));
    }
    rest_ = text.substr(closing + 1);
    target.number = static_cast<unsigned>(*value);
    return target;
}

Result<Target> Arguments::node() {
    const Target target = WEFT_TRY(node_or_port());
    if (target.number) return fail(malformed, "this takes a whole node, not a port");
    return target;
}

Result<Target> Arguments::port() {
    const Target target = WEFT_TRY(node_or_port());
    if (!target.number) return fail(malformed, "the port is missing");
    return target;
}

}  // namespace weft::weft_sim
