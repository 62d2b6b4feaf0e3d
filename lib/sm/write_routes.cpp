#include <algorithm>

#include "base/task_group.hpp"
#include "sm/writing.hpp"

namespace weft::sm {
namespace {

using fabric::NodeIndex;
using wire::ForwardingBlock;

Task<Result<>> settle_block(DeviceAccess& access, Device& device, std::size_t block, ForwardingBlock wanted) {
    const auto is_known = [&] { return block < device.forwarding.size() && device.forwarding[block]; };
    const Lid top = device.switch_info->linear_top;
    // A table that is in use is likely to be right already, as after a restart. One that is not holds
    // nothing.
    if (!is_known() && top != Lid{} && block * ForwardingBlock::size <= top.value()) {
        const Result<> read = co_await access.read_forwarding_block(device.guid(), block);
        if (!read) co_return read;
    }
    if (is_known() && device.forwarding[block]->entries == wanted.entries) co_return Result<>{};
    co_return co_await access.write_forwarding_block(device.guid(), block, wanted);
}

Task<> write_forwarding_table(Writing& writing, NodeIndex node) {
    const fabric::PortIndex port = writing.fabric()[node].first_port;
    Device& device = writing.device_of(port);
    const std::shared_ptr<const fabric::ForwardingTable> table = (*writing.plan.routes.tables)[node];

    for (std::size_t block = 0; block * ForwardingBlock::size < table->size(); ++block) {
        const ForwardingBlock wanted = fabric::forwarding_block_of(*table, block);
        const Result<> settled = co_await settle_block(writing.access, device, block, wanted);
        if (!writing.check(port, settled)) co_return;
    }
    // The top is raised last, so that the switch never uses an entry that nobody wrote.
    const Lid top{std::max<std::size_t>(table->size(), 1) - 1};
    if (device.switch_info->linear_top != top) {
        const Result<> written = co_await writing.access.write_forwarding_top(device.guid(), top);
        if (!writing.check(port, written)) co_return;
    }
    device.forwarding_in_place = table;
}

}  // namespace

bool has_planned_routes(const Writing& writing, NodeIndex node) {
    return writing.device_of(writing.fabric()[node].first_port).forwarding_in_place ==
           (*writing.plan.routes.tables)[node];
}

Task<> write_routes(Writing& writing) {
    std::vector<NodeIndex> switches = writing.fabric().switches();
    std::erase_if(switches, [&](NodeIndex node) {
        return !(*writing.plan.routes.tables)[node] || has_planned_routes(writing, node);
    });
    const auto step = [&](NodeIndex node) { return write_forwarding_table(writing, node); };
    co_await for_each_concurrently(switches, task_width, step);
}

}  // namespace weft::sm
