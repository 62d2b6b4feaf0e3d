// A switch's LFT as the switch confirmed it. A block is unknown until it is read, and again
// after a failed Set. While the switch holds exactly some plan's table, this is only a pointer to that.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fabric/forwarding.hpp"

namespace weft::sm {

class ConfirmedLft {
public:
    using SharedTable = std::shared_ptr<const fabric::ForwardingTable>;

    bool are(const SharedTable& table) const { return whole_ == table; }
    bool knows(std::size_t block) const;
    bool holds(std::size_t block, const wire::LftBlock& exits) const;
    wire::LftBlock block_at(std::size_t block) const;  // with no route where it is not known
    std::optional<PortNumber> exit_for(Lid lid) const;

    void confirm(std::size_t block, const wire::LftBlock& exits);
    void doubt(std::size_t block);
    // The switch would not take it, and asking again at every sweep would not help.
    void assume(std::size_t block, const wire::LftBlock& exits) {
        confirm(block, exits);
        has_assumed_blocks_ = true;
    }
    bool has_assumed_blocks() const { return has_assumed_blocks_; }
    // The switch has every block of it, and its top.
    void settle_on(SharedTable table);

    // Up to the switch's top, with no route where it is not known. Null if the table is not in use.
    SharedTable share(Lid top);

private:
    void unpack(std::size_t least_blocks);

    SharedTable whole_;
    fabric::ForwardingTable exits_;  // these two, if there is no whole table
    std::vector<bool> is_known_;
    bool has_assumed_blocks_ = false;
};

}  // namespace weft::sm
