#include "sm/program/vlarb.hpp"

#include <algorithm>

#include "base/sharing.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/sl2vl.hpp"

namespace weft::sm {
namespace {

using fabric::PortIndex;
using wire::VlArbBlock;
using Part = VlArbBlock::Part;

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

constexpr std::array low_first_last{Part::high_first, Part::high_second, Part::low_second, Part::low_first};

Task<Result<bool>> holds_given_vlarb(Writing& writing, PortIndex port,
                                     const partition::GivenArbitration& given) {
    for (const Part part : low_first_last) {
        const std::size_t capacity = capacity_of(*writing.record_of(port).info, part);
        if (capacity == 0) continue;
        const auto held =
            co_await writing.access.exchange_vlarb(writing.fabric().id_of(port), part, std::nullopt);
        if (!held && !is_refusal(held)) co_return fail(held.error());
        if (!held || !arbitrate_alike(*held, given[part], capacity)) co_return false;
    }
    co_return true;
}

// A lane's only entry may move from one block to another, so meanwhile the first of low priority has them
// all.
Task<Result<>> write_given_vlarb(Writing& writing, PortIndex port,
                                 std::shared_ptr<const partition::GivenArbitration> given) {
    PortRecord& record = writing.edit(port);
    Result<bool> is_held = false;
    if (is_running(record)) is_held = co_await holds_given_vlarb(writing, port, *given);
    if (!is_held) co_return fail(is_held.error());
    Result<> outcome;
    if (!*is_held && is_running(record)) {
        const partition::LaneShares even = partition::even_shares(usable_lanes(*record.info));
        outcome = co_await write_vlarb_shares(writing, port, even);
    }
    record.lanes.edit() = {.is_managed = true, .map = record.lanes->map};
    for (const Part part : low_first_last) {
        if (outcome && !*is_held)
            outcome = co_await write_vlarb_block(writing, port, part, (*given)[part], false);
    }
    if (outcome) record.lanes.edit().given = std::move(given);
    co_return outcome;
}

}  // namespace

bool has_planned_vlarb(const Writing& writing, PortIndex port) {
    const PortRecord& record = writing.record_of(port);
    const partition::LaneLayout& layout = layout_of(writing, port);
    if (!arbitrates(*record.info)) return true;
    if (layout.given) return have_same_value(record.lanes->given, layout.given);
    return record.lanes->shares == layout.shares && record.lanes->other_blocks_are_empty;
}

Task<Result<>> write_vlarb_shares(Writing& writing, PortIndex port, partition::LaneShares shares) {
    PortRecord& record = writing.edit(port);
    if (!arbitrates(*record.info)) co_return Result<>{};
    const std::size_t capacity = capacity_of(*record.info, Part::low_first);
    const VlArbBlock wanted = partition::arbitrate(shares, capacity);
    record.lanes.edit().given = nullptr;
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
    if (layout_of(writing, port).given) {
        const Result<> written = co_await write_given_vlarb(writing, port, layout_of(writing, port).given);
        check_lanes(writing, port, written);
        co_return;
    }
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
