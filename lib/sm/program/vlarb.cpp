#include "sm/program/vlarb.hpp"

#include <algorithm>

#include "sm/program/lanes.hpp"
#include "sm/program/sl2vl.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::VlArbBlock;
using Part = VlArbBlock::Part;

// Entries past the port's capacity are undefined, and so is the lane of one that has no weight.
bool arbitrate_alike(const VlArbBlock& one, const VlArbBlock& other, std::size_t capacity) {
    const auto effect = [](wire::VlArbEntry turn) { return turn.weight > 0 ? turn : wire::VlArbEntry{}; };
    return std::ranges::equal(std::span{one.entries}.first(capacity),
                              std::span{other.entries}.first(capacity), {}, effect, effect);
}

Task<Result<>> write_vlarb_block(Writing& writing, PortIndex port, Part part, VlArbBlock wanted,
                                 bool look_first) {
    const PortId id = writing.fabric().id_of(port);
    const std::size_t capacity = capacity_of(*writing.record_of(port).info, part);
    if (capacity == 0) co_return Result<>{};
    if (look_first) {
        const auto held = co_await writing.access.exchange_vlarb(id, part, std::nullopt);
        if (!held && !is_refusal(held)) co_return fail(held.error());
        if (held && arbitrate_alike(*held, wanted, capacity)) co_return Result<>{};
    }
    const auto held = co_await writing.access.exchange_vlarb(id, part, wanted);
    if (!held) co_return fail(held.error());
    if (arbitrate_alike(*held, wanted, capacity)) co_return Result<>{};
    co_return fail(ErrorCode::refused, "it did not keep its VL arbitration table");
}

}  // namespace

Task<Result<>> write_vlarb_shares(Writing& writing, PortIndex port, partition::LaneShares shares) {
    PortRecord& record = writing.edit(port);
    if (!arbitrates(*record.info)) co_return Result<>{};
    const std::size_t capacity = capacity_of(*record.info, Part::low_first);
    const VlArbBlock wanted = partition::arbitrate(shares, capacity);
    const std::optional<partition::LaneShares> before =
        std::exchange(record.lanes.edit().shares, std::nullopt);
    if (!before || partition::arbitrate(*before, capacity) != wanted) {
        const bool look_first = !before && is_running(record);
        const Result<> written =
            co_await write_vlarb_block(writing, port, Part::low_first, wanted, look_first);
        if (!written) co_return written;
    }
    record.lanes.edit().shares = shares;
    co_return Result<>{};
}

Task<> write_vlarb(Writing& writing, PortIndex port) {
    PortRecord& record = writing.edit(port);
    if (!has_planned_sl2vl(writing, port) || !arbitrates(*record.info)) co_return;
    Result<> outcome = co_await write_vlarb_shares(writing, port, layout_of(writing, port).shares);
    static constexpr std::array other_blocks{Part::low_second, Part::high_first, Part::high_second};
    for (const Part part : other_blocks) {
        if (!outcome || record.lanes->other_blocks_are_empty) break;
        const VlArbBlock empty;
        outcome = co_await write_vlarb_block(writing, port, part, empty, is_running(record));
    }
    if (check_lanes(writing, port, outcome)) record.lanes.edit().other_blocks_are_empty = true;
}

}  // namespace weft::sm
