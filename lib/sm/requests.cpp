// What the subnet manager does for others between and during passes: it answers SMPs and reads tables.
#include "sm/subnet_manager.hpp"

namespace weft::sm {
namespace {

// The inventory is left before the first wait, since a pass may drop the device meanwhile.
template <class Attribute>
Task<Result<Attribute>> peek(SmpClient& smp, Inventory& inventory, PortId id, std::uint32_t switch_modifier,
                             std::uint32_t host_modifier) {
    const Device* device = inventory.find(id.node);
    const bool is_known = device != nullptr && id.number.value() < device->ports.size();
    const std::optional<Target> target = is_known ? inventory.target_of(id) : std::nullopt;
    if (!target)
        co_return fail(ErrorCode::unavailable, "there is no way to port {} of {}", id.number, id.node);
    co_return co_await smp.get<Attribute>(*target, device->is_switch() ? switch_modifier : host_modifier);
}

}  // namespace

void SubnetManager::serve(const mad::Packet& request) {
    const wire::Header header = request.mad.header();
    if (header.method == wire::Method::trap) take_trap(request);
    if (header.method != wire::Method::get && header.method != wire::Method::set) return;
    mad::Packet reply{request.peer, response_to(request.mad, wire::Status::unsupported_attribute)};
    if (header.attribute == wire::AttributeId::sm_info) {
        if (election_.puts_off(request)) return;
        reply.mad = election_.answer(request);
    }
    dispatcher_.respond(reply);
}

Task<Result<wire::LaneMap>> SubnetManager::peek_lane_map(fabric::PortId output, PortNumber input) {
    return peek<wire::LaneMap>(smp_, inventory_, output, wire::LaneMap::modifier(input, output.number), 0);
}

Task<Result<wire::ArbitrationBlock>> SubnetManager::peek_arbitration(fabric::PortId port,
                                                                     wire::ArbitrationBlock::Part part) {
    using wire::ArbitrationBlock;
    return peek<ArbitrationBlock>(smp_, inventory_, port, ArbitrationBlock::modifier(port.number, part),
                                  ArbitrationBlock::modifier(PortNumber{0}, part));
}

}  // namespace weft::sm
