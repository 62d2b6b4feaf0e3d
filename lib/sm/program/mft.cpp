// Trees move in two rounds. The first only clears bits, which leaves parts of the old trees, and the second
// only sets them, which gives parts of the new. So at no moment do the tables hold a loop.
#include "sm/program/mft.hpp"

#include "base/task_group.hpp"
#include "sm/program/lft.hpp"

namespace weft::sm {
namespace {

using fabric::MftBlockSet;
using fabric::NodeIndex;
using wire::MftBlock;

MftBlock keeping_only(MftBlock block, const MftBlock& kept) {
    for (std::size_t entry = 0; entry < MftBlock::size; ++entry) block.masks[entry] &= kept.masks[entry];
    return block;
}

class MftWriter {
public:
    MftWriter(Writing& writing, const fabric::MulticastTables& tables) : writing_(writing), tables_(tables) {}

    Task<> write(MftBlockSet in_use) {
        std::vector<NodeIndex> switches;
        for (const NodeIndex node : writing_.fabric().switches()) {
            const ConfirmedMft& known = device_of(node).mft;
            if (known.in_place == tables_[node] && !known.keeps_old_branches &&
                (in_use & ~known.in_use).none())
                continue;
            ConfirmedMft& record = mft_of(node);
            record.in_place.reset();
            record.in_use |= in_use;
            if (device_of(node).has_routes()) switches.push_back(node);
        }
        std::vector<NodeIndex> cleared;
        const auto clear = [&](NodeIndex node) { return clear_table(node, cleared); };
        co_await for_each_concurrently(switches, task_width, clear);
        const auto fill = [&](NodeIndex node) { return fill_table(node); };
        co_await for_each_concurrently(cleared, task_width, fill);
    }

private:
    fabric::PortIndex port0_of(NodeIndex node) const { return writing_.fabric()[node].first_port; }
    const Device& device_of(NodeIndex node) const { return writing_.device_of(port0_of(node)); }
    ConfirmedMft& mft_of(NodeIndex node) const {
        return writing_.access.inventory().mft_of(writing_.fabric()[node].guid);
    }

    std::size_t planned_blocks(NodeIndex node) const {
        return tables_[node] ? tables_[node]->block_count() : 0;
    }

    // A running host that has yet to be told to register again, or that has not even answered.
    bool awaits_reregistration(fabric::PortIndex outlet) const {
        const PortRecord& record = writing_.record_of(outlet);
        const std::optional<fabric::PortIndex> peer = writing_.fabric()[outlet].peer;
        if (peer) return writing_.record_of(*peer).must_reregister;
        // Only a host's switch port enforces partitions. A branch to a silent switch could close a loop.
        return record.hides_running_node() && (record.info->enforce_inbound || record.info->enforce_outbound);
    }

    // Their old branches stay: nothing else would tell the next manager that they belong to groups.
    std::uint16_t kept_ports(NodeIndex node, std::size_t position) const {
        const fabric::Node& device = writing_.fabric()[node];
        const std::size_t first = position * MftBlock::ports_per_position;
        const std::size_t end =
            std::min<std::size_t>(first + MftBlock::ports_per_position, device.port_count + 1U);
        std::uint16_t mask = 0;
        for (std::size_t number = first; number < end; ++number) {
            if (awaits_reregistration(fabric::PortIndex{device.first_port.value() + number}))
                mask |= static_cast<std::uint16_t>(1U << (number - first));
        }
        return mask;
    }

    bool has_kept_ports(NodeIndex node) const {
        for (std::size_t position = 0; position < device_of(node).multicast_positions(); ++position) {
            if (kept_ports(node, position) != 0) return true;
        }
        return false;
    }

    MftBlock planned(NodeIndex node, std::size_t index) const {
        const bool is_planned = tables_[node] && index < tables_[node]->blocks.size();
        MftBlock block = is_planned ? tables_[node]->blocks[index] : MftBlock{};
        const Device& device = device_of(node);
        const std::uint16_t kept = kept_ports(node, index % device.multicast_positions());
        const std::optional<MftBlock> held =
            kept != 0 && is_live(node, index) ? device.mft.at(index) : std::nullopt;
        for (std::size_t entry = 0; held && entry < MftBlock::size; ++entry)
            block.masks[entry] |= static_cast<std::uint16_t>(held->masks[entry] & kept);
        return block;
    }

    // What is past the switch's top forwards nothing, whatever it holds.
    bool is_live(NodeIndex node, std::size_t index) const {
        return index / device_of(node).multicast_positions() < device_of(node).live_multicast_blocks();
    }

    bool has_bits_to_clear(NodeIndex node, std::size_t index) const {
        const Device& device = device_of(node);
        const std::optional<MftBlock> held = device.mft.at(index);
        if (!held) return device.mft.in_use[index / device.multicast_positions()];
        return *held != MftBlock{} && keeping_only(*held, planned(node, index)) != *held;
    }

    // False if it did not work. A block that cannot be read is emptied, which makes it known.
    Task<bool> read_block(NodeIndex node, std::size_t index) {
        if (writing_.has_given_up()) co_return false;
        const Device& device = device_of(node);
        const Result<> read = co_await writing_.access.exchange_mft_block(device.guid(), index, std::nullopt);
        if (!is_refusal(read)) co_return writing_.check(port0_of(node), read);
        writing_.note(Workaround::mft_read, port0_of(node), read.error().message);
        const MftBlock empty;
        co_return co_await write_block(node, index, empty);
    }

    // A refusal costs only this switch's part in the trees, unless a branch stays that could close a loop.
    Task<bool> write_block(NodeIndex node, std::size_t index, MftBlock wanted) {
        if (writing_.has_given_up()) co_return false;
        const Device& device = device_of(node);
        const MftBlock before = device.mft.at(index).value_or(MftBlock{});
        Result<> written = co_await writing_.access.exchange_mft_block(device.guid(), index, wanted);
        if (written && device.mft.at(index) == wanted) co_return true;
        if (!is_live(node, index) && (written || is_refusal(written)) && device.has_multicast_fdb_top()) {
            const bool has_answered = co_await write_top(node);
            if (!has_answered) co_return false;
            written = co_await writing_.access.exchange_mft_block(device.guid(), index, wanted);
            if (written && device.mft.at(index) == wanted) co_return true;
        }
        if (!written && !is_refusal(written)) co_return writing_.check(port0_of(node), written);

        const MftBlock shown = device.mft.at(index).value_or(before);
        const bool keeps_a_branch = keeping_only(shown, wanted) != shown;
        writing_.note(written && !keeps_a_branch ? Workaround::mft_read : Workaround::mft, port0_of(node),
                      written ? "it shows another table than it was given" : written.error().message);
        if (keeps_a_branch && !is_left_out_of_trees(writing_, node))
            co_return writing_.check(port0_of(node),
                                     fail(ErrorCode::refused, "it did not keep its multicast table"));
        mft_of(node).make_room_for(index);
        mft_of(node).blocks[index] = wanted;
        co_return true;
    }

    Task<bool> write_top(NodeIndex node) {
        const Device& device = device_of(node);
        const bool would_hide_old_branches =
            device.mft.keeps_old_branches && planned_blocks(node) < device.live_multicast_blocks();
        if (!device.has_multicast_fdb_top() || would_hide_old_branches ||
            device.switch_info->multicast_fdb_top == device.multicast_fdb_top_for(planned_blocks(node)))
            co_return true;
        if (writing_.has_given_up()) co_return false;
        const Result<> written =
            co_await writing_.access.write_multicast_fdb_top(device.guid(), planned_blocks(node));
        co_return writing_.check(port0_of(node), written);
    }

    // It brings no entry into use that nobody has written.
    bool may_move_top_first(NodeIndex node) const {
        const Device& device = device_of(node);
        const std::size_t positions = device.multicast_positions();
        for (std::size_t index = device.live_multicast_blocks() * positions;
             index < planned_blocks(node) * positions; ++index) {
            if (device.mft.at(index) != MftBlock{}) return !has_active_link(writing_.fabric(), node);
        }
        return true;
    }

    Task<> clear_table(NodeIndex node, std::vector<NodeIndex>& cleared) {
        const Device& device = device_of(node);
        const std::size_t positions = device.multicast_positions();
        bool is_going_well = true;
        for (std::size_t index = 0; index < device.live_multicast_blocks() * positions; ++index) {
            if (!has_bits_to_clear(node, index)) continue;
            if (is_going_well && !device.mft.at(index)) is_going_well = co_await read_block(node, index);
            if (is_going_well && has_bits_to_clear(node, index)) {
                const MftBlock rest = keeping_only(*device.mft.at(index), planned(node, index));
                is_going_well = co_await write_block(node, index, rest);
            }
            if (!is_going_well) uncleared_.set(index / positions);
        }
        if (is_going_well) cleared.push_back(node);
    }

    // While any switch may hold an old branch in this block, a new one could close a loop with it. A member
    // whose switch is in the tree already need not wait.
    MftBlock safe_part(NodeIndex node, std::size_t index) const {
        const fabric::Fabric& fabric = writing_.fabric();
        const Device& device = device_of(node);
        if (!uncleared_[index / device.multicast_positions()]) return planned(node, index);

        MftBlock safe = is_live(node, index) ? device.mft.at(index).value_or(MftBlock{}) : MftBlock{};
        for (const fabric::PortIndex port : fabric.ports_of(node)) {
            const std::size_t number = fabric[port].number.value();
            const bool leads_to_switch = fabric[port].peer && fabric.node_of(*fabric[port].peer).is_switch();
            if (leads_to_switch ||
                number / MftBlock::ports_per_position != index % device.multicast_positions())
                continue;
            for (std::uint16_t& mask : safe.masks)
                mask |= static_cast<std::uint16_t>(1U << (number % MftBlock::ports_per_position));
        }
        return keeping_only(planned(node, index), safe);
    }

    Task<> fill_table(NodeIndex node) {
        const Device& device = device_of(node);
        mft_of(node).keeps_old_branches = has_kept_ports(node);
        const std::size_t live_before = device.live_multicast_blocks() * device.multicast_positions();
        if (may_move_top_first(node)) {
            const bool has_answered = co_await write_top(node);
            if (!has_answered) co_return;
        }
        bool is_whole = true;
        for (std::size_t index = 0; index < planned_blocks(node) * device.multicast_positions(); ++index) {
            const std::optional<MftBlock> held = device.mft.at(index);
            const MftBlock wanted = safe_part(node, index);
            is_whole = is_whole && wanted == planned(node, index);
            // A live block that is still unknown holds no group of ours, and is left to the verification.
            if (held == wanted || (!held && index < live_before)) continue;
            const bool written = co_await write_block(node, index, wanted);
            if (!written) co_return;
        }
        const bool has_top = co_await write_top(node);
        if (is_whole && has_top) mft_of(node).in_place = tables_[node];
    }

    Writing& writing_;
    const fabric::MulticastTables& tables_;
    MftBlockSet uncleared_;
};

}  // namespace

bool is_left_out_of_trees(const Writing& writing, NodeIndex node) {
    return writing.has(Workaround::mft, writing.fabric()[node].first_port) &&
           links::dependants_of(writing.fabric(), node).empty();
}

Task<> write_mfts(Writing& writing, const multicast::Trees& trees) {
    MftWriter writer{writing, *trees.tables};
    co_await writer.write(fabric::blocks_of(*trees.demand));
}

}  // namespace weft::sm
