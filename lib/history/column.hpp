// One number for every port of a fabric. Immutable, and small: it is cut into blocks, each as narrow as its
// largest value allows. A block of zeros takes no memory, and one that did not change is shared.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "fabric/fabric.hpp"

namespace weft::history {

class Column {
public:
    Column() = default;  // zero for every port
    // Shares with `earlier` the blocks that are the same there.
    explicit Column(std::span<const std::uint64_t> values, const Column& earlier = {});

    std::uint64_t operator[](fabric::PortIndex port) const {
        const std::size_t block = port.value() / block_size;
        if (block >= blocks_.size() || !blocks_[block]) return 0;
        return std::visit(
            [&](const auto& values) -> std::uint64_t { return values[port.value() % block_size]; },
            *blocks_[block]);
    }

    std::vector<fabric::PortIndex> nonzero_ports() const;

    // The memory of the values, without what is shared with `earlier`.
    std::size_t bytes_beyond(const Column& earlier) const;

private:
    static constexpr std::size_t block_size = 512;
    using Block = std::variant<std::vector<std::uint8_t>, std::vector<std::uint16_t>,
                               std::vector<std::uint32_t>, std::vector<std::uint64_t>>;

    static std::shared_ptr<const Block> pack(std::span<const std::uint64_t> values);
    std::shared_ptr<const Block> block_at(std::size_t position) const;

    std::vector<std::shared_ptr<const Block>> blocks_;
};

}  // namespace weft::history
