#include "history/column.hpp"

#include <algorithm>
#include <limits>

namespace weft::history {

Column::Column(std::span<const std::uint64_t> values, const Column& earlier) {
    blocks_.reserve((values.size() + block_size - 1) / block_size);
    for (std::size_t first = 0; first < values.size(); first += block_size) {
        const auto packed = pack(values.subspan(first, std::min(block_size, values.size() - first)));
        const auto before = earlier.block_at(blocks_.size());
        blocks_.push_back(packed && before && *packed == *before ? before : packed);
    }
}

std::vector<fabric::PortIndex> Column::nonzero_ports() const {
    std::vector<fabric::PortIndex> ports;
    for (std::size_t position = 0; position < blocks_.size(); ++position) {
        const auto add = [&](const auto& values) {
            for (std::size_t at = 0; at < values.size(); ++at) {
                if (values[at] != 0) ports.emplace_back((position * block_size) + at);
            }
        };
        if (blocks_[position]) std::visit(add, *blocks_[position]);
    }
    return ports;
}

std::size_t Column::bytes_beyond(const Column& earlier) const {
    std::size_t bytes = 0;
    for (std::size_t position = 0; position < blocks_.size(); ++position) {
        if (!blocks_[position] || blocks_[position] == earlier.block_at(position)) continue;
        bytes +=
            std::visit([](const auto& values) { return std::span{values}.size_bytes(); }, *blocks_[position]);
    }
    return bytes;
}

std::shared_ptr<const Column::Block> Column::pack(std::span<const std::uint64_t> values) {
    const auto as = [&]<class Narrow>(Narrow /*type*/) {
        return std::make_shared<const Block>(std::vector<Narrow>(values.begin(), values.end()));
    };
    const std::uint64_t largest = std::ranges::max(values);
    if (largest == 0) return nullptr;
    if (largest <= std::numeric_limits<std::uint8_t>::max()) return as(std::uint8_t{});
    if (largest <= std::numeric_limits<std::uint16_t>::max()) return as(std::uint16_t{});
    if (largest <= std::numeric_limits<std::uint32_t>::max()) return as(std::uint32_t{});
    return as(std::uint64_t{});
}

std::shared_ptr<const Column::Block> Column::block_at(std::size_t position) const {
    return position < blocks_.size() ? blocks_[position] : nullptr;
}

}  // namespace weft::history
