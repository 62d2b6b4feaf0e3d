#include "wire/performance.hpp"

#include "wire/layout.hpp"

namespace weft::wire {
namespace {

using enum PortCounter;

constexpr auto basic_fields = std::to_array<CounterField>({
    {symbol_errors, 32, 16, 0},
    {link_error_recoveries, 48, 8, 1},
    {link_downs, 56, 8, 2},
    {rcv_errors, 64, 16, 3},
    {rcv_remote_physical_errors, 80, 16, 4},
    {rcv_switch_relay_errors, 96, 16, 5},
    {xmit_discards, 112, 16, 6},
    {xmit_constraint_errors, 128, 8, 7},
    {rcv_constraint_errors, 136, 8, 8},
    {local_link_integrity_errors, 152, 4, 9},
    {excessive_buffer_overruns, 156, 4, 10},
    {qp1_dropped, 160, 16, 17},
    {vl15_dropped, 176, 16, 11},
    {xmit_words, 192, 32, 12},
    {rcv_words, 224, 32, 13},
    {xmit_packets, 256, 32, 14},
    {rcv_packets, 288, 32, 15},
    {xmit_wait, 320, 32, 16},
});

constexpr auto extended_fields = std::to_array<CounterField>({
    {xmit_words, 64, 64, 0},
    {rcv_words, 128, 64, 1},
    {xmit_packets, 192, 64, 2},
    {rcv_packets, 256, 64, 3},
    {unicast_xmit_packets, 320, 64, 4},
    {unicast_rcv_packets, 384, 64, 5},
    {multicast_xmit_packets, 448, 64, 6},
    {multicast_rcv_packets, 512, 64, 7},
    {symbol_errors, 576, 64, 16},
    {link_error_recoveries, 640, 64, 17},
    {link_downs, 704, 64, 18},
    {rcv_errors, 768, 64, 19},
    {rcv_remote_physical_errors, 832, 64, 20},
    {rcv_switch_relay_errors, 896, 64, 21},
    {xmit_discards, 960, 64, 22},
    {xmit_constraint_errors, 1024, 64, 23},
    {rcv_constraint_errors, 1088, 64, 24},
    {local_link_integrity_errors, 1152, 64, 25},
    {excessive_buffer_overruns, 1216, 64, 26},
    {vl15_dropped, 1280, 64, 27},
    {xmit_wait, 1344, 64, 28},
    {qp1_dropped, 1408, 64, 29},
});

void global_route_layout(auto& field, std::size_t offset, ClassPortInfo::GlobalRoute& route) {
    field(offset, 64, route.gid.high);
    field(offset + 64, 64, route.gid.low);
    field(offset + 128, 8, route.traffic_class);
    field(offset + 140, 20, route.flow_label);
}

}  // namespace

template <>
std::span<const CounterField> PortCounters::fields() {
    return basic_fields;
}

template <>
std::span<const CounterField> PortCountersExtended::fields() {
    return extended_fields;
}

template <AttributeId Id>
void layout(auto& field, CounterAttribute<Id>& counters) {
    std::uint32_t select = counters.select & 0xffffU;
    std::uint32_t select2 = counters.select >> 16;
    field(8, 8, counters.port);
    field(16, 16, select);
    if constexpr (Id == AttributeId::port_counters) {
        field(144, 8, select2);
    } else {
        field(48, 16, select2);
    }
    counters.select = select2 << 16 | select;
    for (const CounterField& place : counters.fields())
        field(place.offset, place.width, counters[place.counter]);
}
template struct Codec<PortCounters>;
template struct Codec<PortCountersExtended>;

void layout(auto& field, ClassPortInfo& info) {
    field(0, 8, info.base_version);
    field(8, 8, info.class_version);
    field(16, 16, info.capabilities);
    field(32, 27, info.capabilities2);
    field(59, 5, info.response_time);
    field(200, 4, info.redirect_service_level);
    field(224, 16, info.redirect_lid);
    field(240, 16, info.redirect_pkey);
    field(264, 24, info.redirect_queue_pair);
    field(288, 32, info.redirect_qkey);
    global_route_layout(field, 64, info.redirect_route);
    global_route_layout(field, 320, info.traps.route);
    field(456, 4, info.traps.service_level);
    field(480, 16, info.traps.lid);
    field(496, 16, info.traps.pkey);
    field(512, 8, info.traps.hop_limit);
    field(520, 24, info.traps.queue_pair);
    field(544, 32, info.traps.qkey);
}
template struct Codec<ClassPortInfo>;

}  // namespace weft::wire
