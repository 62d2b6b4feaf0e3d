// Topology files as people save them: with a banner or a prompt around them, and with spaces for tabs.
#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "base/file.hpp"
#include "base/text.hpp"
#include "topology/listing.hpp"
#include "topology/listing_line.hpp"
#include "topology/port_list.hpp"

namespace weft::topology {
namespace {

class ListingReader {
public:
    explicit ListingReader(std::string_view file_name) : listing_{.file_name = printable(file_name)} {}

    Result<Listing> read(std::string_view text) {
        for (std::size_t start = 0; start < text.size();) {
            const std::size_t end = std::min(text.find('\n', start), text.size());
            ++line_number_;
            WEFT_TRY(at_line(line_number_, read_line(trim(text.substr(start, end - start)))));
            WEFT_TRY(check_for_stray_line());
            start = end + 1;
        }
        if (listing_.nodes.empty() && is_port_list(text)) {
            return fail(ErrorCode::invalid_argument,
                        "{}: a list of ports has no node GUIDs, so only topology diff takes it; save plain "
                        "ibnetdiscover",
                        listing_.file_name);
        }
        if (listing_.nodes.empty()) {
            return fail(ErrorCode::invalid_argument,
                        "{}: no node in it; expected the output of ibnetdiscover", listing_.file_name);
        }
        for (const Mention& mention : mentions_) WEFT_TRY(at_line(mention.line_number, lay_cable(mention)));
        return std::move(listing_);
    }

private:
    struct Line {
        std::size_t number;
        std::string_view text;
    };

    // A cable, as one of its ends tells of it.
    struct Mention {
        std::size_t line_number;
        std::size_t node;
        PortLine port;
    };

    // What the lines above a node said about it.
    struct Preamble {
        std::uint32_t vendor_id = wire::MellanoxPortInfo::vendor;
        std::uint16_t device_id = 0;
        std::optional<Guid> system_guid;
    };

    Result<> at_line(std::size_t number, const Result<>& result) const {
        if (result) return {};
        return fail(result.error().code, "{}:{}: {}", listing_.file_name, number, result.error().message);
    }

    Result<> read_line(std::string_view line) {
        if (line.size() > most_line_bytes) {
            return fail(ErrorCode::limit_exceeded, "the line is longer than {} bytes", most_line_bytes);
        }
        if (line.empty() || line.starts_with('#')) return {};
        // Where the tab was lost, a digit follows the keyword at once.
        const std::string keyword = to_lower(line.substr(0, line.find_first_of(" \t=0123456789")));
        const std::string_view rest = trim(line.substr(keyword.size()));
        const bool has_begun = !listing_.nodes.empty();
        const auto type = node_type_called(keyword);
        if (type && (has_begun || resembles_node_line(rest))) return read_node(*type, rest);
        if (has_begun && resembles_port_line(line)) return read_port(line);
        if (rest.starts_with('=') && is_setting(keyword)) return read_setting(keyword, rest.substr(1));
        if (!has_begun || is_heading(keyword)) return {};

        if (resembles_node_line(rest)) return fail_as_stray(line);
        if (!stray_) stray_ = {line_number_, line};
        return {};
    }

    static Failure fail_as_stray(std::string_view line) {
        return fail(ErrorCode::invalid_argument, "expected a node or a port, not {}", in_quotes(line));
    }

    // A prompt may follow the last node. Among the nodes, such a line may be what is left of a cable.
    Result<> check_for_stray_line() const {
        if (!stray_ || stray_->number > last_record_) return {};
        return at_line(stray_->number, fail_as_stray(stray_->text));
    }

    // Those that `ibnetdiscover -g` adds.
    static bool is_heading(std::string_view keyword) {
        return keyword == "chassis" || keyword == "non-chassis" || keyword == "hostname:";
    }

    static std::optional<wire::NodeType> type_of_guid_setting(std::string_view key) {
        constexpr std::string_view ending = "guid";
        return key.ends_with(ending) ? node_type_called(key.substr(0, key.size() - ending.size()))
                                     : std::nullopt;
    }

    static bool is_setting(std::string_view key) {
        return key == "vendid" || key == "devid" || key == "sysimgguid" || type_of_guid_setting(key);
    }

    Result<> read_setting(std::string_view key, std::string_view text) {
        const std::string digits = to_lower(trim(text.substr(0, text.find_first_of("(#"))));
        const auto value = parse_unsigned(digits);
        const unsigned bits = key == "devid" ? 16 : 24;
        if (!value || (key.find("guid") == std::string_view::npos && *value >> bits != 0)) {
            return fail(ErrorCode::invalid_argument, "{} is not a value for {}", in_quotes(digits), key);
        }
        if (const auto type = type_of_guid_setting(key)) next_guids_[*type] = *value;
        if (key == "vendid") preamble_.vendor_id = static_cast<std::uint32_t>(*value);
        if (key == "devid") preamble_.device_id = static_cast<std::uint16_t>(*value);
        if (key == "sysimgguid") preamble_.system_guid = Guid{*value};
        return {};
    }

    Result<> read_node(wire::NodeType type, std::string_view text) {
        const NodeLine line = WEFT_TRY(parse_node_line(text));
        if (!ids_.emplace(line.id, listing_.nodes.size()).second) {
            return fail(ErrorCode::invalid_argument, "node {} appears twice", in_quotes(line.id));
        }
        ports_so_far_ += line.port_count;
        if (ports_so_far_ > most_ports_in_a_file) {
            return fail(ErrorCode::limit_exceeded, "the fabric has more than {} ports", most_ports_in_a_file);
        }
        const Preamble preamble = std::exchange(preamble_, {});
        ListedNode& node = listing_.nodes.emplace_back();
        node.id = line.id;
        node.line_number = last_record_ = line_number_;
        node.description = line.description;
        node.type = type;
        node.guid = Guid{next_guids_[type]};
        node.system_guid = preamble.system_guid.value_or(node.guid);
        node.vendor_id = preamble.vendor_id;
        node.device_id = preamble.device_id;
        node.port_count = static_cast<std::uint8_t>(line.port_count);
        node.enhanced_port0 = line.enhanced_port0;
        node.ports.resize(line.port_count + 1);
        node.ports[0] = line.port0;
        for (std::size_t number = 0; number < node.ports.size(); ++number) {
            node.ports[number].guid = Guid{node.guid.value() + (node.is_switch() ? 0 : number)};
        }
        next_guids_[type] += node.is_switch() ? 1 : node.ports.size();
        return {};
    }

    Result<> read_port(std::string_view text) {
        PortLine line = WEFT_TRY(parse_port_line(text));
        const std::size_t index = listing_.nodes.size() - 1;
        WEFT_TRY(check_end({index, line.number}));
        mentions_.push_back({line_number_, index, line});
        last_record_ = line_number_;
        if (listing_.nodes[index].is_switch()) return {};
        fabric::Port& port = listing_.nodes[index].ports[line.number.value()];
        if (line.own.guid == Guid{}) line.own.guid = port.guid;
        port = line.own;
        return {};
    }

    Result<> check_end(ListedEnd end) const {
        const ListedNode& node = listing_.nodes[end.node];
        if (end.port.value() <= node.port_count) return {};
        return fail(ErrorCode::invalid_argument, "{} has {}, so no port {}", in_quotes(node.id),
                    counted(node.port_count, "port"), end.port);
    }

    Result<> lay_cable(const Mention& mention) {
        const auto peer = ids_.find(mention.port.peer_id);
        if (peer == ids_.end()) {
            return fail(ErrorCode::invalid_argument, "the file has no node {}; was it cut short?",
                        in_quotes(mention.port.peer_id));
        }
        const ListedEnd near{mention.node, mention.port.number};
        const ListedEnd far{peer->second, mention.port.peer_number};
        WEFT_TRY(check_end(far));
        if (near == far) return fail(ErrorCode::invalid_argument, "a port cannot be cabled to itself");

        const std::size_t cable = cable_at_.emplace(near, listing_.cables.size()).first->second;
        const bool is_new = cable == listing_.cables.size();
        const auto [at_far, far_was_free] = cable_at_.emplace(far, cable);
        if (at_far->second != cable || far_was_free != is_new) {
            const ListedEnd taken = is_new ? far : near;
            return fail(ErrorCode::invalid_argument, "an earlier line cables port {} of {} elsewhere",
                        taken.port, in_quotes(listing_.nodes[taken.node].id));
        }
        if (is_new) listing_.cables.push_back({near, far, std::nullopt});
        if (mention.port.rate) listing_.cables[cable].rate = *mention.port.rate;
        return {};
    }

    std::size_t line_number_ = 0;
    std::size_t ports_so_far_ = 0;
    std::size_t last_record_ = 0;  // the line of the latest node or port
    std::optional<Line> stray_;    // the first after a node that means nothing
    Listing listing_;
    Preamble preamble_;
    std::map<wire::NodeType, std::uint64_t> next_guids_{{wire::NodeType::host, 0x10'0000},
                                                        {wire::NodeType::switch_node, 0x20'0000},
                                                        {wire::NodeType::router, 0x30'0000}};
    std::unordered_map<std::string_view, std::size_t> ids_;
    std::vector<Mention> mentions_;
    std::map<ListedEnd, std::size_t> cable_at_;
};

}  // namespace

Result<Listing> parse_listing(std::string_view text, std::string_view file_name) {
    return ListingReader{file_name}.read(text);
}

Result<Listing> read_listing(const std::filesystem::path& path) {
    return parse_listing(WEFT_TRY(read_text_file(path, most_file_bytes)), path.string());
}

}  // namespace weft::topology
