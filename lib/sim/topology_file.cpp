#include <algorithm>
#include <map>
#include <unordered_map>

#include "base/file.hpp"
#include "base/text.hpp"
#include "sim/topology.hpp"
#include "sim/topology_line.hpp"

namespace weft::sim {
namespace {

constexpr std::size_t most_file_bytes = std::size_t{64} << 20;
constexpr std::size_t most_line_bytes = 1024;
constexpr std::size_t most_ports_in_a_file = 500'000;
constexpr wire::LinkRate unstated_rate{wire::Speed::sdr, 4};  // as in ibsim

// "Ca" starts a host, and "caguid=" gives its GUID.
std::optional<wire::NodeType> type_named(std::string_view word) {
    if (word == "switch") return wire::NodeType::switch_node;
    if (word == "ca" || word == "hca") return wire::NodeType::host;
    if (word == "rt") return wire::NodeType::router;
    return std::nullopt;
}

class TopologyReader {
public:
    explicit TopologyReader(std::string_view file_name) : file_name_(printable(file_name)) {}

    Result<Topology> read(std::string_view text) {
        for (std::size_t start = 0; start < text.size();) {
            const std::size_t end = std::min(text.find('\n', start), text.size());
            ++line_number_;
            WEFT_TRY(at_line(line_number_, read_line(trim(text.substr(start, end - start)))));
            start = end + 1;
        }
        if (topology_.nodes.empty()) {
            return fail(ErrorCode::invalid_argument,
                        "{}: no node in it; expected the output of ibnetdiscover", file_name_);
        }
        for (const Mention& mention : mentions_) WEFT_TRY(at_line(mention.line_number, lay_cable(mention)));
        return std::move(topology_);
    }

private:
    // A cable, as one of its ends tells of it.
    struct Mention {
        std::size_t line_number;
        NodeIndex node;
        PortLine port;
    };

    // What the lines above a node said about it.
    struct Preamble {
        Model model;
        std::optional<Guid> system_guid;
    };

    Result<> at_line(std::size_t number, const Result<>& result) const {
        if (result) return {};
        return fail(result.error().code, "{}:{}: {}", file_name_, number, result.error().message);
    }

    Result<> read_line(std::string_view line) {
        if (line.size() > most_line_bytes) {
            return fail(ErrorCode::limit_exceeded, "the line is longer than {} bytes", most_line_bytes);
        }
        if (line.empty() || line.starts_with('#')) return {};
        const std::string keyword = to_lower(line.substr(0, line.find_first_of(" \t=")));
        const std::string_view rest = trim(line.substr(keyword.size()));
        const bool has_begun = !topology_.nodes.empty();
        const auto type = type_named(keyword);
        if (type && (has_begun || rest.find('"') != std::string_view::npos)) return read_node(*type, rest);
        if (line.starts_with('[') && has_begun) return read_port(line);
        if (rest.starts_with('=') && is_setting(keyword)) return read_setting(keyword, rest.substr(1));

        // A banner or a prompt may come before the first node, and `ibnetdiscover -g` adds headings.
        if (!has_begun || keyword == "chassis" || keyword == "non-chassis" || keyword == "hostname:")
            return {};
        return fail(ErrorCode::invalid_argument, "expected a node or a port, not {}", in_quotes(line));
    }

    static std::optional<wire::NodeType> type_of_guid_setting(std::string_view key) {
        const std::size_t guid = key.find("guid");
        return guid == std::string_view::npos ? std::nullopt : type_named(key.substr(0, guid));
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
        if (key == "vendid") preamble_.model.vendor_id = static_cast<std::uint32_t>(*value);
        if (key == "devid") preamble_.model.device_id = static_cast<std::uint16_t>(*value);
        if (key == "sysimgguid") preamble_.system_guid = Guid{*value};
        return {};
    }

    Result<> read_node(wire::NodeType type, std::string_view text) {
        const NodeLine line = WEFT_TRY(parse_node_line(text));
        if (!ids_.emplace(line.id, NodeIndex{topology_.nodes.size()}).second) {
            return fail(ErrorCode::invalid_argument, "node {} appears twice", in_quotes(line.id));
        }
        ports_so_far_ += line.port_count;
        if (ports_so_far_ > most_ports_in_a_file) {
            return fail(ErrorCode::limit_exceeded, "the fabric has more than {} ports", most_ports_in_a_file);
        }
        const Preamble preamble = std::exchange(preamble_, {});
        NodeSpec& node = topology_.nodes.emplace_back(NodeSpec{.id = std::string{line.id},
                                                               .description = std::string{line.description},
                                                               .type = type,
                                                               .model = preamble.model});
        node.model.enhanced_port0 = line.enhanced_port0;
        node.ports.resize(line.port_count + 1);
        node.ports[0] = line.port0;
        node.set_guid(Guid{next_guids_[type]});
        node.system_guid = preamble.system_guid.value_or(node.guid);
        next_guids_[type] += node.is_switch() ? 1 : node.ports.size();
        return {};
    }

    Result<> read_port(std::string_view text) {
        const PortLine line = WEFT_TRY(parse_port_line(text));
        const NodeIndex index{topology_.nodes.size() - 1};
        WEFT_TRY(check_end({index, line.number}));
        mentions_.push_back({line_number_, index, line});
        if (topology_.nodes[index].is_switch()) return {};
        PortSpec& port = topology_.nodes[index].ports[line.number.value()];
        port = {line.own.guid == Guid{} ? port.guid : line.own.guid, line.own.lid, line.own.lmc};
        return {};
    }

    Result<> check_end(CableEnd end) const {
        const NodeSpec& node = topology_.nodes[end.node];
        if (end.port.value() <= node.port_count()) return {};
        return fail(ErrorCode::invalid_argument, "{} has {}, so no port {}", in_quotes(node.id),
                    counted(node.port_count(), "port"), end.port);
    }

    Result<> lay_cable(const Mention& mention) {
        const auto peer = ids_.find(mention.port.peer_id);
        if (peer == ids_.end()) {
            return fail(ErrorCode::invalid_argument, "the file has no node {}; was it cut short?",
                        in_quotes(mention.port.peer_id));
        }
        const CableEnd near{mention.node, mention.port.number};
        const CableEnd far{peer->second, mention.port.peer_number};
        WEFT_TRY(check_end(far));
        if (near == far) return fail(ErrorCode::invalid_argument, "a port cannot be cabled to itself");

        const std::size_t cable = cable_at_.emplace(near, topology_.cables.size()).first->second;
        const bool is_new = cable == topology_.cables.size();
        const auto [at_far, far_was_free] = cable_at_.emplace(far, cable);
        if (at_far->second != cable || far_was_free != is_new) {
            const CableEnd taken = is_new ? far : near;
            return fail(ErrorCode::invalid_argument, "an earlier line cables port {} of {} elsewhere",
                        taken.port, in_quotes(topology_.nodes[taken.node].id));
        }
        if (is_new) topology_.cables.push_back({near, far, unstated_rate});
        if (mention.port.rate) topology_.cables[cable].rate = *mention.port.rate;
        return {};
    }

    std::string file_name_;
    std::size_t line_number_ = 0;
    std::size_t ports_so_far_ = 0;
    Topology topology_;
    Preamble preamble_;
    std::map<wire::NodeType, std::uint64_t> next_guids_{{wire::NodeType::host, 0x10'0000},
                                                        {wire::NodeType::switch_node, 0x20'0000},
                                                        {wire::NodeType::router, 0x30'0000}};
    std::unordered_map<std::string_view, NodeIndex> ids_;
    std::vector<Mention> mentions_;
    std::map<CableEnd, std::size_t> cable_at_;
};

}  // namespace

Result<Topology> parse_topology(std::string_view text, std::string_view file_name) {
    return TopologyReader{file_name}.read(text);
}

Result<Topology> read_topology(const std::filesystem::path& path) {
    return parse_topology(WEFT_TRY(read_text_file(path, most_file_bytes)), path.string());
}

}  // namespace weft::sim
