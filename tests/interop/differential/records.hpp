// Masks and records from which the requests are made.
#pragma once

#include <algorithm>

#include "interop/differential/site.hpp"

namespace weft::test::differential {

constexpr ib_net64_t components(unsigned first, unsigned last) {
    return CL_HTON64(((2ULL << last) - (1ULL << first)));
}

constexpr ib_net64_t to_join = IB_MCR_COMPMASK_MGID | IB_MCR_COMPMASK_PORT_GID | IB_MCR_COMPMASK_JOIN_STATE;
constexpr ib_net64_t to_create = to_join | IB_MCR_COMPMASK_QKEY | IB_MCR_COMPMASK_PKEY |
                                 IB_MCR_COMPMASK_TCLASS | IB_MCR_COMPMASK_SL | IB_MCR_COMPMASK_FLOW;
constexpr ib_net64_t to_name_service = IB_SR_COMPMASK_SID | IB_SR_COMPMASK_SGID | IB_SR_COMPMASK_SPKEY;
constexpr ib_net64_t between_gids = IB_PR_COMPMASK_SGID | IB_PR_COMPMASK_DGID;
constexpr ib_net64_t group_link =
    IB_MCR_COMPMASK_MTU_SEL | IB_MCR_COMPMASK_MTU | IB_MCR_COMPMASK_RATE_SEL | IB_MCR_COMPMASK_RATE;
constexpr ib_net64_t group_life = IB_MCR_COMPMASK_LIFE_SEL | IB_MCR_COMPMASK_LIFE;

constexpr std::uint8_t exactly(unsigned code) {
    return static_cast<std::uint8_t>(IB_PATH_SELECTOR_EXACTLY << 6 | code);
}

inline ib_gid_t ip_group(const Tenant& tenant, std::uint64_t number, std::uint64_t signature = 0x401b) {
    return make_gid(0xff12ULL << 48 | signature << 32 | std::uint64_t{tenant.pkey} << 16, number);
}

inline ib_member_rec_t membership(const Tenant& tenant, const ib_gid_t& group, const SitePort& port) {
    return {.mgid = group,
            .port_gid = port.gid,
            .qkey = cl_hton32(0xb1b),
            .mtu = exactly(IB_MTU_LEN_2048),
            .pkey = cl_hton16(tenant.pkey),
            .rate = exactly(tenant.rate),
            .pkt_life = exactly(18),
            .sl_flow_hop = ib_member_set_sl_flow_hop(tenant.service_level, 0, 0),
            .scope_state = ib_member_set_scope_state(IB_MC_SCOPE_LINK_LOCAL, IB_JOIN_STATE_FULL)};
}

inline ib_service_record_t service_of(const SitePort& port, std::uint16_t pkey, std::uint8_t number) {
    ib_service_record_t service{.service_id = cl_hton64(0x1000U + number),
                                .service_gid = port.gid,
                                .service_pkey = cl_hton16(pkey),
                                .service_lease = UINT32_MAX};
    std::ranges::copy(fmt::format("service {}", number), std::begin(service.service_name));
    service.service_key[15] = number % 2;
    service.service_data8[number] = number;
    service.service_data32[number % 4] = service.service_data16[number] = port.lid;
    return service;
}

inline ib_inform_info_t subscription_to(std::uint16_t trap) {
    ib_inform_info_t info{.lid_range_begin = 0xffff, .is_generic = 1, .subscribe = 1, .trap_type = 0xffff};
    info.g_or_v.generic.trap_num = cl_hton16(trap);
    info.g_or_v.generic.qpn_resp_time_val = cl_hton32(1U << 8 | 18U);
    info.g_or_v.generic.node_type_lsb = cl_hton16(IB_NODE_TYPE_SWITCH);
    return info;
}

}  // namespace weft::test::differential
