// The lines of a port list.
#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "topology/listing_line.hpp"
#include "topology/port_list.hpp"

namespace weft::topology {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view link_start = "==(";
constexpr std::string_view link_end = ")==>";

bool is_ibnetdiscover_line(std::string_view line) {
    const std::vector<std::string> words = lower_case_words(line.substr(0, 64));
    return words.size() > 2 && node_type_called(words[0]) && parse_digits(words[1], 10) &&
           parse_digits(words[2], 10);
}

bool is_iblinkinfo_line(std::string_view line) {
    return parse_digits(line.substr(0, 1), 10) && line.find(link_start) != npos;
}

// From the first quote to the last, since a description may hold any character.
std::string_view quoted_in(std::string_view text, char quote) {
    const std::size_t first = text.find(quote);
    const std::size_t last = text.rfind(quote);
    return first == last ? "" : text.substr(first + 1, last - first - 1);
}

Result<ListedPort> port_with(std::string_view lid, std::string_view number, std::string_view guid) {
    const std::optional<std::uint64_t> address = parse_digits(lid, 10);
    const std::optional<std::uint64_t> port = parse_digits(number, 10);
    if (!address || *address > permissive_lid.value() || !port || *port < 1 || *port > 254)
        return fail(ErrorCode::invalid_argument, "{} and {} are not a LID and a port", in_quotes(lid),
                    in_quotes(number));
    const Guid parsed = guid.empty() ? Guid{} : WEFT_TRY(parse_guid(guid));
    return ListedPort{.guid = parsed, .lid = Lid{*address}, .number = PortNumber{*port}};
}

Failure fail_as_cut() {
    return fail(ErrorCode::invalid_argument, "the line is not whole; was it wrapped or cut short?");
}

// CA  2  1 0x0002c90300000021 4x EDR - SW  100  2 0x0002c90200000100 ( 'n01 mlx5_0' - 'leaf' )
Result<PortListLine> parse_ibnetdiscover_line(std::string_view line) {
    const std::vector<std::string> words = lower_case_words(line.substr(0, line.find('\'')));
    const auto dash = std::ranges::find(words, "-");
    const bool is_cabled = dash != words.end();
    if (words.size() < 6 || !line.ends_with(is_cabled ? ')' : '\'') || (is_cabled && words.end() - dash < 5))
        return fail_as_cut();
    const auto port_at = [](auto first, std::string_view description) -> Result<ListedPort> {
        ListedPort port = WEFT_TRY(port_with(first[1], first[2], first[3]));
        port.type = node_type_called(first[0]);
        port.description = description;
        return port;
    };
    constexpr std::string_view between = "' - '";
    const std::string_view names = quoted_in(line, '\'');
    const std::size_t middle = is_cabled ? names.find(between) : npos;
    PortListLine parsed{.rate = wire::parse_link_rate(words[4] + words[5])};
    parsed.own = WEFT_TRY(port_at(words.begin(), names.substr(0, middle)));
    if (is_cabled)
        parsed.far = WEFT_TRY(port_at(dash + 1, middle == npos ? "" : names.substr(middle + between.size())));
    return parsed;
}

// "4X  25.78125 Gbps Active/  LinkUp"
std::optional<wire::LinkRate> rate_in(std::string_view link) {
    constexpr auto speeds = std::to_array<std::pair<std::string_view, std::string_view>>({{"2.5", "SDR"},
                                                                                          {"5.0", "DDR"},
                                                                                          {"10.0", "QDR"},
                                                                                          {"14.0625", "FDR"},
                                                                                          {"25.78125", "EDR"},
                                                                                          {"53.125", "HDR"},
                                                                                          {"106.25", "NDR"},
                                                                                          {"212.5", "XDR"}});
    const std::vector<std::string> words = lower_case_words(link);
    if (words.size() < 2) return std::nullopt;
    if (std::ranges::count(words, "(fdr10)") > 0) return wire::parse_link_rate(words[0] + "FDR10");
    const auto* speed = std::ranges::find_if(speeds, [&](const auto& one) { return one.first == words[1]; });
    return speed != speeds.end() ? wire::parse_link_rate(words[0] + std::string{speed->second})
                                 : std::nullopt;
}

// Either side of iblinkinfo's arrow: perhaps a GUID, perhaps a description, and "LID PORT[LABEL]".
Result<ListedPort> parse_iblinkinfo_end(std::string_view text) {
    std::string numbers{text.substr(0, text.find('"'))};
    if (numbers.find('[') == npos && text.find('"') != npos) numbers += text.substr(text.rfind('"') + 1);
    const std::vector<std::string> words = lower_case_words(numbers.substr(0, numbers.find('[')));
    if (words.size() < 2 || words.size() > 3) return fail_as_cut();
    ListedPort port =
        WEFT_TRY(port_with(words[words.size() - 2], words.back(), words.size() == 3 ? words[0] : ""));
    port.description = trim(quoted_in(text, '"'));
    return port;
}

// `node` is that of the last heading, if there was one.
Result<PortListLine> parse_iblinkinfo_line(std::string_view line, const ListedPort& node) {
    const std::size_t start = line.find(link_start);
    const std::size_t end = line.find(link_end, start);
    if (end == npos) return fail_as_cut();
    PortListLine parsed;
    parsed.own = WEFT_TRY(parse_iblinkinfo_end(line.substr(0, start)));
    parsed.own.type = node.type;
    if (node.type) parsed.own.description = node.description;
    if (parsed.own.guid == Guid{}) parsed.own.guid = node.guid;
    if (parsed.own.guid == Guid{})
        return fail(ErrorCode::invalid_argument, "there is no line above it that names its switch");
    const std::string_view far = trim(line.substr(end + link_end.size()));
    if (far.starts_with('[') || far.starts_with('"')) return parsed;  // it is down, or its far end is silent
    parsed.far = WEFT_TRY(parse_iblinkinfo_end(far));
    parsed.rate = rate_in(line.substr(start + link_start.size(), end - start - link_start.size()));
    return parsed;
}

// "Switch: 0x0002c90200000100 leaf:" or "CA: n01 mlx5_0:". Older versions have no colon after "Switch".
std::optional<ListedPort> parse_heading(std::string_view line) {
    const std::size_t colon = line.find_first_of(": ");
    ListedPort node{.type = node_type_called(to_lower(line.substr(0, colon)))};
    if (!node.type || !line.ends_with(':') || colon + 1 == line.size()) return std::nullopt;
    std::string_view rest = trim(line.substr(colon + 1, line.size() - colon - 2));
    if (node.type == wire::NodeType::switch_node) {
        const std::string_view guid = rest.substr(0, rest.find(' '));
        node.guid = parse_guid(guid).value_or(Guid{});
        rest = trim(rest.substr(guid.size()));
    }
    node.description = rest;
    return node;
}

}  // namespace

bool is_port_list(std::string_view text) {
    return std::ranges::any_of(split(text, '\n'), [](std::string_view line) {
        return is_ibnetdiscover_line(trim(line)) || is_iblinkinfo_line(trim(line));
    });
}

Result<PortList> parse_port_list(std::string_view text, std::string_view file_name) {
    PortList list{.file_name = printable(file_name)};
    ListedPort node;
    std::size_t number = 0;
    for (const std::string_view written : split(text, '\n')) {
        const std::string_view line = trim(written);
        ++number;
        node = parse_heading(line).value_or(node);
        const bool is_ibnetdiscovers = is_ibnetdiscover_line(line);
        if (!is_ibnetdiscovers && !is_iblinkinfo_line(line)) continue;
        Result<PortListLine> parsed =
            is_ibnetdiscovers ? parse_ibnetdiscover_line(line) : parse_iblinkinfo_line(line, node);
        if (line.size() > most_line_bytes)
            parsed = fail(ErrorCode::limit_exceeded, "the line is longer than {} bytes", most_line_bytes);
        if (list.lines.size() == most_ports_in_a_file)
            parsed =
                fail(ErrorCode::limit_exceeded, "the fabric has more than {} ports", most_ports_in_a_file);
        if (!parsed)
            return fail(parsed.error().code, "{}:{}: {}", list.file_name, number, parsed.error().message);
        list.lines.emplace_back(*std::move(parsed)).line_number = number;
    }
    return list;
}

}  // namespace weft::topology
