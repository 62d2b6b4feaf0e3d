// A switch's MFT as the switch confirmed it.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "fabric/multicast_entries.hpp"

namespace weft::sm {

struct ConfirmedMft {
    // As in a MulticastTable. Each is unknown until it is read, and again after a failed Set.
    std::vector<std::optional<wire::MftBlock>> blocks;
    bool rest_is_empty = false;  // the switch was found as it comes from a reboot

    // The blocks that any group has been in, which may not stay unknown.
    fabric::MftBlockSet in_use;
    // The plan that it has in full, which is null if it forwards no group.
    std::optional<std::shared_ptr<const fabric::MulticastTable>> in_place;
    bool keeps_old_branches = false;  // beside that plan, to hosts that have yet to register again

    std::optional<wire::MftBlock> at(std::size_t index) const;
    void make_room_for(std::size_t index);
    // What is true whether or not the switch has rebooted since.
    ConfirmedMft empty_blocks() const;
};

}  // namespace weft::sm
