// The pieces of one line of a topology file. An error says what is wrong; the caller adds where.
#pragma once

#include <optional>
#include <string_view>

#include "base/result.hpp"
#include "fabric/fabric.hpp"

namespace weft::topology {

// Switch  36 "S-f4521403001165a0"  # "ib5" enhanced port 0 lid 128 lmc 0
struct NodeLine {
    unsigned port_count = 0;
    std::string_view id;
    std::string_view description;  // the id, if the line has none
    bool enhanced_port0 = false;
    fabric::Port port0;
};

// [1](24be05ffff98cb31)  "S-f452140300115da0"[1]  # lid 36 lmc 0 "ib1" lid 64 4xQDR
struct PortLine {
    PortNumber number;
    fabric::Port own;  // the GUID is zero if the line has none
    std::string_view peer_id;
    PortNumber peer_number;
    std::optional<wire::LinkRate> rate;
};

std::vector<std::string> lower_case_words(std::string_view text);       // "#" counts as a blank
std::optional<wire::NodeType> node_type_called(std::string_view word);  // in lower case

// Whether it was meant as a node or a port, however badly, and so is no prompt or banner.
bool resembles_node_line(std::string_view after_keyword);
bool resembles_port_line(std::string_view line);

Result<NodeLine> parse_node_line(std::string_view after_keyword);
Result<PortLine> parse_port_line(std::string_view line);

}  // namespace weft::topology
