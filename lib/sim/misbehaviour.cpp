#include "sim/misbehaviour.hpp"

#include <algorithm>

namespace weft::sim {
namespace {

using Kind = Misbehaviour::Kind;
using wire::Method;

constexpr Misbehaviour::Field all_data{0, 512};

void copy_field(const wire::Mad& from, wire::Mad& to, Misbehaviour::Field field) {
    constexpr std::size_t data_offset = 64;
    for (unsigned bit = field.offset; bit < field.offset + field.width; ++bit) {
        const unsigned mask = 0x80U >> bit % 8;
        std::uint8_t& byte = to.bytes.at(data_offset + (bit / 8));
        byte = static_cast<std::uint8_t>((byte & ~mask) | (from.bytes.at(data_offset + (bit / 8)) & mask));
    }
}

bool differ_in(const wire::Mad& one, const wire::Mad& other, Misbehaviour::Field field) {
    wire::Mad mixed = one;
    copy_field(other, mixed, field);
    return mixed != one;
}

void spoil_answer(const Misbehaviour& fault, const wire::Mad& before, wire::Mad& answer, AgentReply& reply) {
    if (fault.kind == Kind::lagging) copy_field(before, answer, all_data);
    if (fault.kind == Kind::masking) copy_field({}, answer, fault.field.value_or(all_data));
    if (fault.kind == Kind::complaining && reply.status) reply.status = fault.status;
    if (fault.kind == Kind::mute) reply.status.reset();
}

PortNumber port_concerned(const Hardware& hardware, const Delivery& request) {
    using enum wire::AttributeId;
    const wire::Header& header = request.header;
    if (!hardware.node_of(request.arrival).is_switch()) return hardware[request.arrival].number;
    if (!header.is_smp()) return request.packet.mad.payload<wire::PortCounters>().port;
    switch (header.attribute) {
        case port_info:
        case mellanox_port_info:
        case sl_to_vl_table:
        case vl_arbitration_table: return PortNumber{header.modifier & 0xffU};
        case pkey_table: return PortNumber{header.modifier >> 16 & 0xffU};
        default: return PortNumber{0};
    }
}

}  // namespace

std::vector<Misbehaviour> Misbehaviours::faults_for(const Delivery& request, const wire::Mad& before) const {
    const wire::Header& header = request.header;
    const PortNumber port = port_concerned(hardware_, request);
    std::vector<Misbehaviour> faults = faults_.at(hardware_[request.arrival].node);
    std::erase_if(faults, [&](const Misbehaviour& fault) {
        const bool is_meant =
            fault.mad_class == (header.is_smp() ? wire::MadClass::subnet : header.mad_class) &&
            fault.attribute.value_or(header.attribute) == header.attribute &&
            fault.method.value_or(header.method) == header.method && fault.port.value_or(port) == port;
        const bool is_of_sets = fault.kind == Kind::ignoring || fault.kind >= Kind::lagging ||
                                (fault.field && fault.kind != Kind::masking);
        const bool is_set_of_it = header.method == Method::set &&
                                  (!fault.field || differ_in(before, request.packet.mad, *fault.field));
        return !is_meant || (is_of_sets && !is_set_of_it);
    });
    return faults;
}

bool Misbehaviours::is_busy(const Delivery& request, unsigned times) {
    const wire::Header& header = request.header;
    unsigned& answers = busy_answers_[{request.arrival, header.method, header.attribute, header.modifier}];
    answers = (answers + 1) % (times + 1);
    return answers != 0;
}

AgentReply Misbehaviours::serve(Delivery& request, const Agent& agent) {
    wire::Mad& mad = request.packet.mad;
    if (!faults_.contains(hardware_[request.arrival].node)) return {agent(mad)};

    wire::Mad before = mad;
    wire::Header get = request.header;
    get.method = Method::get;
    before.set_header(get);
    if (request.header.method == Method::set) agent(before);
    const std::vector<Misbehaviour> faults = faults_for(request, before);

    AgentReply reply;
    bool is_carried_out = true;
    for (const Misbehaviour& fault : faults) {
        if (fault.kind == Kind::slow) reply.delay = std::max(reply.delay, fault.delay);
        if (fault.kind == Kind::ignoring && fault.field) copy_field(before, mad, *fault.field);
        if (fault.kind == Kind::ignoring && !fault.field) is_carried_out = false;
    }
    for (const Misbehaviour& fault : faults) {
        if (fault.kind == Kind::silent) return {};
        if (fault.kind == Kind::busy && is_busy(request, fault.times))
            return {wire::Status::busy, reply.delay};
        if (fault.kind != Kind::refusing) continue;
        copy_field(before, mad, all_data);
        return {fault.status, reply.delay};
    }
    reply.status = is_carried_out ? agent(mad) : wire::Status::ok;
    if (!is_carried_out) copy_field(before, mad, all_data);
    for (const Misbehaviour& fault : faults) spoil_answer(fault, before, mad, reply);
    return reply;
}

}  // namespace weft::sim
