#include "topology/listing_line.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace weft::topology {
namespace {

constexpr unsigned highest_port = 254;

class LineCursor {
public:
    explicit LineCursor(std::string_view text) : rest_(trim(text)) {}

    std::string_view rest() const { return rest_; }

    // Empty at the end of the text.
    std::string_view word() { return take(std::min(rest_.find_first_of(" \t\""), rest_.size()), 0); }

    std::optional<std::string_view> between(char open, char close) {
        const std::size_t end = rest_.find(close, 1);
        if (!rest_.starts_with(open) || end == std::string_view::npos) return std::nullopt;
        return take(end, 1).substr(1);
    }

private:
    std::string_view take(std::size_t length, std::size_t skipped) {
        const std::string_view taken = rest_.substr(0, length);
        rest_ = trim(rest_.substr(length + skipped));
        return taken;
    }

    std::string_view rest_;
};

// A description may hold any character, so it runs from the first quote of a comment to the last.
struct Comment {
    std::string_view before;
    std::optional<std::string_view> description;
    std::string_view after;

    explicit Comment(std::string_view text) : before(text), after(text) {
        const std::size_t first = text.find('"');
        const std::size_t last = text.rfind('"');
        if (first == last) return;
        before = text.substr(0, first);
        description = text.substr(first + 1, last - first - 1);
        after = text.substr(last + 1);
    }
};

Result<unsigned> number_within(std::string_view text, unsigned least, unsigned most, std::string_view what) {
    const auto number = parse_unsigned(trim(text));
    if (number && *number >= least && *number <= most) return static_cast<unsigned>(*number);
    return fail(ErrorCode::invalid_argument, "{} must be a number from {} to {}, not {}", what, least, most,
                in_quotes(text));
}

// A LID that no manager would assign is kept, since real ports boot with such LIDs.
Result<fabric::Port> preset_addresses(std::string_view text) {
    const std::vector<std::string> words = lower_case_words(text);
    fabric::Port port;
    for (std::size_t at = 1; at < words.size(); ++at) {
        if (words[at - 1] == "lid") {
            port.lid = Lid{WEFT_TRY(number_within(words[at], 0, permissive_lid.value(), "a LID"))};
        } else if (words[at - 1] == "lmc") {
            port.lmc = static_cast<std::uint8_t>(WEFT_TRY(number_within(words[at], 0, 7, "an LMC")));
        }
    }
    return port;
}

Result<std::optional<wire::LinkRate>> stated_rate(std::string_view text) {
    for (const std::string& word : lower_case_words(text)) {
        const std::size_t x = word.find('x');
        if (x == std::string::npos || parse_digits(word.substr(0, x), 10).value_or(0) == 0) continue;
        if (const auto rate = wire::parse_link_rate(word)) return rate;
        // What ibnetdiscover prints for a speed that is newer than itself.
        if (word.ends_with('?') || word.ends_with("undefined")) break;
        return fail(ErrorCode::invalid_argument, "{} is not a link rate such as 4xHDR", in_quotes(word));
    }
    return std::nullopt;
}

// [13], then perhaps the label on a chassis as [ext 6], then perhaps a GUID in parentheses.
Result<std::pair<PortNumber, Guid>> port_and_guid(LineCursor& cursor) {
    const auto digits = cursor.between('[', ']');
    if (!digits) return fail(ErrorCode::invalid_argument, "expected a port number in brackets, such as [1]");
    const PortNumber number{WEFT_TRY(number_within(*digits, 1, highest_port, "a port"))};
    cursor.between('[', ']');
    const std::string_view hex = cursor.between('(', ')').value_or("0");
    const auto guid = parse_digits(hex.starts_with("0x") ? hex.substr(2) : hex, 16);
    if (!guid) return fail(ErrorCode::invalid_argument, "{} is not a port GUID", in_quotes(hex));
    return std::pair{number, Guid{*guid}};
}

Result<std::string_view> quoted_id(LineCursor& cursor) {
    const auto id = cursor.between('"', '"');
    if (id && !id->empty()) return *id;
    return fail(ErrorCode::invalid_argument, "expected a node's id in double quotes, not {}",
                in_quotes(cursor.rest()));
}

}  // namespace

std::vector<std::string> lower_case_words(std::string_view text) {
    std::string spaced = to_lower(text);
    std::ranges::replace_if(spaced, [](char letter) { return letter == '\t' || letter == '#'; }, ' ');
    std::vector<std::string> words;
    for (const std::string_view word : split(spaced, ' ')) {
        if (!word.empty()) words.emplace_back(word);
    }
    return words;
}

std::optional<wire::NodeType> node_type_called(std::string_view word) {
    if (word == "sw" || word == "switch") return wire::NodeType::switch_node;
    if (word == "ca" || word == "hca") return wire::NodeType::host;
    if (word == "rt" || word == "router") return wire::NodeType::router;
    return std::nullopt;
}

bool resembles_node_line(std::string_view after_keyword) {
    LineCursor cursor{after_keyword};
    return parse_digits(cursor.word(), 10) && cursor.rest().starts_with('"');
}

bool resembles_port_line(std::string_view line) {
    return parse_digits(trim(LineCursor{line}.between('[', ']').value_or("")), 10).has_value();
}

Result<NodeLine> parse_node_line(std::string_view after_keyword) {
    LineCursor cursor{after_keyword};
    NodeLine line;
    line.port_count = WEFT_TRY(number_within(cursor.word(), 1, highest_port, "the number of ports"));
    line.id = WEFT_TRY(quoted_id(cursor));
    const Comment comment{cursor.rest()};
    line.description = comment.description.value_or(line.id);
    line.enhanced_port0 = to_lower(comment.after).find("enhanced") != std::string::npos;
    line.port0 = WEFT_TRY(preset_addresses(comment.after));
    return line;
}

Result<PortLine> parse_port_line(std::string_view line) {
    LineCursor cursor{line};
    PortLine port;
    const auto own = WEFT_TRY(port_and_guid(cursor));
    port.number = own.first;
    port.peer_id = WEFT_TRY(quoted_id(cursor));
    port.peer_number = WEFT_TRY(port_and_guid(cursor)).first;
    const Comment comment{cursor.rest()};
    port.own = WEFT_TRY(preset_addresses(comment.before));
    port.own.guid = own.second;
    port.rate = WEFT_TRY(stated_rate(comment.after));
    return port;
}

}  // namespace weft::topology
