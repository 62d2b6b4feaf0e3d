// A switch's LFT as the switch confirmed it. A block is unknown until it is read, and again after a failed
// Set. It is kept as a pointer to some plan's table, and the blocks that have changed since.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fabric/forwarding.hpp"

namespace weft::sm {

class ConfirmedLft {
public:
    using SharedTable = std::shared_ptr<const fabric::ForwardingTable>;

    bool are(const SharedTable& table) const { return changes_.empty() && whole_ == table; }
    bool knows(std::size_t block) const;
    bool holds(std::size_t block, const wire::LftBlock& exits) const;
    wire::LftBlock block_at(std::size_t block) const;  // with no route where it is not known
    std::optional<PortNumber> exit_for(Lid lid) const;
    std::vector<std::size_t> blocks_that_differ(
        const fabric::ForwardingTable& wanted) const;  // or are unknown

    void confirm(std::size_t block, const wire::LftBlock& exits) { change_of(block) = exits; }
    void doubt(std::size_t block) { change_of(block).reset(); }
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
    struct Change {
        std::uint16_t block = 0;
        std::optional<wire::LftBlock> exits;
    };

    std::size_t place_of(std::size_t block) const;
    const Change* find_change(std::size_t block) const;
    std::optional<wire::LftBlock>& change_of(std::size_t block);
    std::span<const PortNumber> base() const { return whole_ ? *whole_ : std::span<const PortNumber>{}; }

    SharedTable whole_;
    std::vector<Change> changes_;  // in order
    bool has_assumed_blocks_ = false;
};

}  // namespace weft::sm
