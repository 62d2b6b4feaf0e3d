#include "sm/program/lft.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "routing/transition.hpp"
#include "sm/program/activate.hpp"

namespace weft::sm {
namespace {

using fabric::NodeIndex;
using wire::LftBlock;

// A table that is in use is likely to be right already, as after a restart. One that is not holds nothing.
Task<Result<>> read_unknown_lft_blocks(DeviceAccess& access, const Device& device) {
    if (!device.has_routes()) co_return Result<>{};
    const std::size_t entries =
        std::min<std::size_t>(std::min(device.switch_info->linear_fdb_top, last_unicast_lid).value() + 1U,
                              device.switch_info->linear_fdb_cap);
    for (std::size_t block = 0; block < fabric::lft_block_count(entries); ++block) {
        if (device.lft.knows(block)) continue;
        const Result<> read = co_await access.exchange_lft_block(device.guid(), block, std::nullopt);
        if (is_refusal(read))
            access.inventory().note_workaround({device.guid()}, Workaround::lft_read, read.error().message);
        if (!read) co_return read;
    }
    co_return Result<>{};
}

enum class Echo : std::uint8_t { same, zeros, other };

// How the switch's block differs from the wanted one. LID 0 and those above the top have no meaning.
Echo compare_up_to(Lid top, std::size_t block, const LftBlock& shown, const LftBlock& wanted) {
    Echo echo = Echo::same;
    for (std::size_t entry = 0; entry < LftBlock::size; ++entry) {
        const std::size_t lid = (block * LftBlock::size) + entry;
        if (lid == 0 || lid > top.value() || shown.entries[entry] == wanted.entries[entry]) continue;
        if (shown.entries[entry] != PortNumber{0}) return Echo::other;
        echo = Echo::zeros;
    }
    return echo;
}

// What stays unread is routed anew, so it is worth asking again.
Task<> try_to_read_lft(DeviceAccess& access, Guid node) {
    constexpr unsigned most_tries = 3;
    for (unsigned tries = 0; tries < most_tries; ++tries) {
        const Result<> read = co_await read_unknown_lft_blocks(access, access.inventory()[node]);
        if (read || is_refusal(read)) break;
    }
    // A table takes half the memory of its blocks.
    if (const auto& info = access.inventory()[node].switch_info)
        access.inventory().lft_of(node).share(info->linear_fdb_top);
}

fabric::ForwardingTables confirmed_lfts(Inventory& inventory, const fabric::Fabric& fabric) {
    fabric::ForwardingTables tables(fabric.nodes().size());
    for (const NodeIndex node : fabric.switches()) {
        const Device& device = inventory[fabric[node].guid];
        if (device.switch_info)
            tables[node] = inventory.lft_of(device.guid()).share(device.switch_info->linear_fdb_top);
    }
    return tables;
}

// Writes some switches' tables in rounds. An exit that could close a loop with the old ones waits until
// every switch further along its route has its new one.
class LftWriter {
public:
    LftWriter(Writing& writing, std::vector<NodeIndex> switches)
        : writing_(writing), unfinished_(std::move(switches)) {}

    Task<> read() {
        const auto step = [this](NodeIndex node) { return read_table(node); };
        co_await for_each_concurrently(unfinished_, task_width, step);
        unfinished_ = std::exchange(next_round_, {});
    }

    Task<> find_order(Worker& planner) {
        auto job = [fabric = writing_.plan.fabric,
                    held = confirmed_lfts(writing_.access.inventory(), writing_.fabric()),
                    wanted = writing_.plan.routes.tables] {
            return routing::find_order_sensitive_lids(*fabric, held, *wanted);
        };
        std::vector<bool> is_order_sensitive = co_await compute_on(planner, std::move(job));
        // An exit that could not be read may lead anywhere.
        for (const NodeIndex node : unread_) {
            const Device& device = device_of(node);
            const Lid top = std::min(device.switch_info->linear_fdb_top, last_unicast_lid);
            for (const Lid lid : IdRange<Lid>{1, top.value() + 1U}) {
                if (!device.lft.exit_for(lid)) is_order_sensitive[lid.value()] = true;
            }
        }
        for (const Lid lid : IdRange<Lid>{0, is_order_sensitive.size()}) {
            if (is_order_sensitive[lid.value()]) order_sensitive_.push_back(lid);
        }
    }

    Task<> write() {
        const auto step = [this](NodeIndex node) { return write_table(node); };
        while (!unfinished_.empty() && std::exchange(made_progress_, false)) {
            co_await for_each_concurrently(unfinished_, task_width, step);
            unfinished_ = std::exchange(next_round_, {});
        }
    }

    Task<> close_exits_of(const std::vector<NodeIndex>& switches) {
        const auto step = [this](NodeIndex node) { return close_order_sensitive_exits(node); };
        co_await for_each_concurrently(switches, task_width, step);
    }

private:
    fabric::PortIndex port0_of(NodeIndex node) const { return writing_.fabric()[node].first_port; }
    const Device& device_of(NodeIndex node) const { return writing_.device_of(port0_of(node)); }
    ConfirmedLft& lft_of(NodeIndex node) const {
        return writing_.access.inventory().lft_of(writing_.fabric()[node].guid);
    }
    const ConfirmedLft::SharedTable& wanted_by(NodeIndex node) const {
        return (*writing_.plan.routes.tables)[node];
    }

    Task<> read_table(NodeIndex node) {
        const Result<> read = co_await read_unknown_lft_blocks(writing_.access, device_of(node));
        if (!read) unread_.push_back(node);
        if (is_refusal(read) || writing_.check(port0_of(node), read)) next_round_.push_back(node);
    }

    // Packets that take them are dropped as it is, since the link is not Active.
    Task<> close_order_sensitive_exits(NodeIndex node) {
        const Device& device = device_of(node);
        std::map<std::size_t, LftBlock> blocks;
        for (const Lid lid : order_sensitive_) {
            const std::optional<PortNumber> exit = device.lft.exit_for(lid);
            if (!exit || *exit == PortNumber{0} || exit->value() >= device.ports.size() ||
                device[*exit].is_active())
                continue;
            const std::size_t block = lid.value() / LftBlock::size;
            const auto [entry, is_new] = blocks.try_emplace(block, device.lft.block_at(block));
            entry->second.entries[lid.value() % LftBlock::size] = wire::no_route;
        }
        for (const auto& [block, exits] : blocks) {
            const bool is_written = co_await write_block(node, block, exits);
            if (!is_written) co_return;
        }
    }

    Lid top_of(NodeIndex node) const { return Lid{std::max<std::size_t>(wanted_by(node)->size(), 1) - 1}; }

    // Raises or lowers LinearFDBTop. False only if the switch is silent. One that refuses costs the routes
    // through it, and holds up nothing.
    Task<bool> set_linear_fdb_top(NodeIndex node) {
        const Device& device = device_of(node);
        Result<> written;
        if (device.switch_info->linear_fdb_top != top_of(node))
            written = co_await writing_.access.write_linear_fdb_top(device.guid(), top_of(node));
        if (written) writing_.forget(Workaround::lft_top, port0_of(node));
        if (is_refusal(written)) writing_.note(Workaround::lft_top, port0_of(node), written.error().message);
        co_return is_refusal(written) || writing_.check(port0_of(node), written);
    }

    Task<Result<>> try_block(NodeIndex node, std::size_t block, LftBlock exits) {
        const Device& device = device_of(node);
        const Result<> written = co_await writing_.access.exchange_lft_block(device.guid(), block, exits);
        if (!written || device.lft.holds(block, exits)) co_return written;
        const Echo echo = compare_up_to(top_of(node), block, device.lft.block_at(block), exits);
        const bool may_be_above_top =
            device.switch_info->linear_fdb_top < top_of(node) && !device.workarounds.has(Workaround::lft_top);
        if (echo == Echo::other || (echo == Echo::zeros && may_be_above_top))
            co_return fail(ErrorCode::refused, "it did not keep the routes that it was given");
        if (echo == Echo::zeros) writing_.note(Workaround::lft_read, port0_of(node), "it shows zeros");
        lft_of(node).confirm(block, exits);
        co_return written;
    }

    // False only if the switch is silent.
    Task<bool> write_block(NodeIndex node, std::size_t block, LftBlock exits) {
        const Device& device = device_of(node);
        Result<> written = co_await try_block(node, block, exits);
        if (is_refusal(written) && device.switch_info->linear_fdb_top < top_of(node) &&
            !device.workarounds.has(Workaround::lft_top)) {
            const std::string refusal = written.error().message;
            const bool has_answered = co_await set_linear_fdb_top(node);
            if (!has_answered) co_return false;
            written = co_await try_block(node, block, exits);
            if (written) writing_.note(Workaround::lft_order, port0_of(node), refusal);
        }
        if (!is_refusal(written)) co_return writing_.check(port0_of(node), written);
        writing_.note(Workaround::lft, port0_of(node), written.error().message);
        lft_of(node).assume(block, exits);
        co_return true;
    }

    bool is_ready_beyond(NodeIndex node, Lid lid) const {
        const fabric::Fabric& fabric = writing_.fabric();
        for (std::size_t hops = 0; hops < fabric.switches().size(); ++hops) {
            const std::optional<fabric::PortIndex> exit =
                fabric.find_port(node, fabric::exit_for(*wanted_by(node), lid));
            if (!exit || !fabric[*exit].peer) break;
            node = fabric[*fabric[*exit].peer].node;
            if (!wanted_by(node) || lid.value() >= wanted_by(node)->size()) break;
            if (device_of(node).lft.has_assumed_blocks() ||
                device_of(node).lft.exit_for(lid) != fabric::exit_for(*wanted_by(node), lid))
                return false;
        }
        return true;
    }

    // Whether any had to be held back.
    bool hold_back_early_exits(NodeIndex node, std::size_t block, LftBlock& exits) const {
        bool has_held_back = false;
        const std::size_t first = block * LftBlock::size;
        for (auto lid = std::ranges::lower_bound(order_sensitive_, Lid{first});
             lid != order_sensitive_.end() && lid->value() < first + LftBlock::size; ++lid) {
            const PortNumber held = device_of(node).lft.exit_for(*lid).value_or(wire::no_route);
            PortNumber& exit = exits.entries[lid->value() - first];
            if (exit == held || is_ready_beyond(node, *lid)) continue;
            exit = held;
            has_held_back = true;
        }
        return has_held_back;
    }

    Task<> write_table(NodeIndex node) {
        const Device& device = device_of(node);
        const ConfirmedLft::SharedTable table = wanted_by(node);
        // Only this order, OpenSM's, is proven on all firmware. But a running switch would use entries that
        // nobody has written, so there the top moves last.
        if (!has_active_link(writing_.fabric(), node)) {
            const bool has_answered = co_await set_linear_fdb_top(node);
            if (!has_answered) co_return;
        }
        bool is_complete = true;
        for (const std::size_t block : device.lft.blocks_that_differ(*table)) {
            LftBlock exits = fabric::lft_block_of(*table, block);
            if (hold_back_early_exits(node, block, exits)) is_complete = false;
            if (device.lft.holds(block, exits)) continue;
            const bool is_written = co_await write_block(node, block, exits);
            if (!is_written) co_return;
            made_progress_ = true;
        }
        if (is_complete) {
            co_await finish_table(node);
        } else {
            next_round_.push_back(node);
        }
    }

    Task<> finish_table(NodeIndex node) {
        const Device& device = device_of(node);
        if (has_active_link(writing_.fabric(), node)) {
            const bool has_answered = co_await set_linear_fdb_top(node);
            if (!has_answered) co_return;
        }
        if (!device.lft.has_assumed_blocks()) writing_.forget(Workaround::lft, port0_of(node));
        lft_of(node).settle_on(wanted_by(node));
    }

    Writing& writing_;
    std::vector<NodeIndex> unfinished_;
    std::vector<NodeIndex> next_round_;
    std::vector<NodeIndex> unread_;
    std::vector<Lid> order_sensitive_;
    bool made_progress_ = true;
};

std::vector<NodeIndex> switches_to_write(const Writing& writing, bool running) {
    std::vector<NodeIndex> switches = writing.fabric().switches();
    std::erase_if(switches, [&](NodeIndex node) {
        return !(*writing.plan.routes.tables)[node] || has_planned_lft(writing, node) ||
               has_active_link(writing.fabric(), node) != running;
    });
    return switches;
}

}  // namespace

std::vector<Guid> switches_without_lft(const Inventory& inventory) {
    std::vector<Guid> switches;
    const auto refuses = [](const Device& device) {
        return device.workarounds.has(Workaround::lft) || device.workarounds.has(Workaround::lft_top);
    };
    for (const Device* device : inventory.where(refuses)) switches.push_back(device->guid());
    return switches;
}

bool has_planned_lft(const Writing& writing, NodeIndex node) {
    return writing.device_of(writing.fabric()[node].first_port).lft.are((*writing.plan.routes.tables)[node]);
}

Task<fabric::ForwardingTables> read_lfts(DeviceAccess& access, const fabric::Fabric& fabric) {
    const auto step = [&](NodeIndex node) { return try_to_read_lft(access, fabric[node].guid); };
    co_await for_each_concurrently(fabric.switches(), task_width, step);
    co_return confirmed_lfts(access.inventory(), fabric);
}

Task<std::shared_ptr<const fabric::Snapshot>> with_lfts_read(DeviceAccess& access, fabric::Snapshot seen) {
    fabric::ForwardingTables held = co_await read_lfts(access, *seen.fabric);
    seen.routes = std::make_shared<const fabric::ForwardingTables>(std::move(held));
    co_return std::make_shared<const fabric::Snapshot>(std::move(seen));
}

Task<> write_idle_lfts(Writing& writing) {
    LftWriter writer{writing, switches_to_write(writing, false)};
    co_await writer.read();
    co_await writer.write();
}

Task<bool> close_stale_exits(Writing& writing, Worker& planner) {
    const fabric::Fabric& fabric = writing.fabric();
    std::set<NodeIndex> ends;
    for (const PortId id : inactive_trunks(writing)) {
        const fabric::PortIndex port = *fabric.find_port(id);
        for (const NodeIndex node : {fabric[port].node, fabric[*fabric[port].peer].node}) {
            if (has_active_link(fabric, node)) ends.insert(node);
        }
    }
    if (ends.empty()) co_return true;
    std::vector<NodeIndex> changing = switches_to_write(writing, true);
    if (changing.empty()) co_return true;
    const std::size_t failures_before = writing.failures.size();
    LftWriter writer{writing, std::move(changing)};
    co_await writer.read();
    co_await writer.find_order(planner);
    const std::vector<NodeIndex> switches{ends.begin(), ends.end()};
    co_await writer.close_exits_of(switches);
    co_return writing.failures.size() == failures_before;
}

Task<> write_running_lfts(Writing& writing, Worker& planner) {
    std::vector<NodeIndex> switches = switches_to_write(writing, true);
    if (switches.empty()) co_return;
    // One switch passes from its old exits to its new ones in one step for each LID.
    const bool needs_order = switches.size() > 1;
    LftWriter writer{writing, std::move(switches)};
    co_await writer.read();
    if (needs_order) co_await writer.find_order(planner);
    co_await writer.write();
}

}  // namespace weft::sm
