// A fabric as `ibnetdiscover -p` and `iblinkinfo` print it, with a line for each port. They give port GUIDs
// but no node GUIDs, so such a list can only be compared with a fabric that supplies those.
#pragma once

#include "topology/listing.hpp"

namespace weft::topology {

struct ListedPort {
    std::optional<wire::NodeType> type;  // `iblinkinfo -l` does not say
    Guid guid;                           // plain `iblinkinfo` has none for the far end
    Lid lid;
    PortNumber number;
    std::string description;
};

struct PortListLine {
    std::size_t line_number = 0;
    ListedPort own;
    std::optional<ListedPort> far;
    std::optional<wire::LinkRate> rate;
};

struct PortList {
    std::string file_name;  // printable
    std::vector<PortListLine> lines;
};

bool is_port_list(std::string_view text);
// Other lines are passed over. An error names the file, the line and the cause.
Result<PortList> parse_port_list(std::string_view text, std::string_view file_name);

// A port that `known` lacks is a node of its own, with the port's GUID.
Result<Listing> to_listing(PortList list, const fabric::Fabric& known);

}  // namespace weft::topology
