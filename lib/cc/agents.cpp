#include "cc/agents.hpp"

#include "mad/channel.hpp"

namespace weft::cc {

Agents::Agents(EventLoop& loop, mad::Dispatcher& dispatcher)
    : client_(loop, dispatcher, {.window = 32, .window_per_gate = 1, .timeout = 250ms, .retries = 3}) {}

Task<Result<wire::Mad>> Agents::ask(Guid end_port, wire::Mad request, std::optional<std::uint64_t> key) {
    const SnapshotPtr snapshot = snapshot_;
    const fabric::Fabric& fabric = *snapshot->fabric;
    const std::optional<fabric::PortIndex> port = fabric.find_end_port(end_port);
    if (!port || !is_unicast(fabric[*port].lid) || !fabric.manager_port())
        co_return fail(ErrorCode::unavailable, "it has no LID");
    request.set_payload(wire::CongestionEnvelope{key.value_or(key_)});
    mad::Channel channel{fabric.node_of(*port).guid, fabric[*port].lid};
    const mad::OwnKeys keys{snapshot->default_pkey_index, snapshot->own_keys()};
    co_return co_await channel.ask(client_, keys, request);
}

}  // namespace weft::cc
