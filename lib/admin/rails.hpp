// The ports that a name stands for, and which of them meet when two hosts talk. Pure, so for any thread.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "policy/hosts.hpp"

namespace weft::admin {

struct RailEnd {
    std::optional<fabric::PortIndex> port;  // nothing if it is known, but not on the fabric now
    std::string label;
    std::string device;
    bool is_whole_host = false;  // none of the host is on the fabric
};

// A host's name stands for all its cards, whatever they show now. Anything else is one port.
Result<std::vector<RailEnd>> ends_called(std::string_view text, const fabric::Fabric& fabric,
                                         const policy::Hosts& hosts);

// Each card meets the one with its device name, or else one on its switch, or else the next in turn.
std::vector<std::pair<RailEnd, RailEnd>> pair_rails(const std::vector<RailEnd>& from,
                                                    const std::vector<RailEnd>& to,
                                                    const fabric::Fabric& fabric);

}  // namespace weft::admin
