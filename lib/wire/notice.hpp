// Notice (IBA 13.4.8.2), the payload of a trap.
#pragma once

#include <cstdint>
#include <string>

#include "base/gid.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

enum class TrapNumber : std::uint16_t {
    port_came = 64,  // these four are raised by the subnet administrator
    port_went = 65,
    group_created = 66,
    group_deleted = 67,
    link_state_changed = 128,
    link_integrity_errors = 129,
    buffer_overruns = 130,
    flow_control_timeout = 131,
    local_change = 144,  // capabilities, description, enabled speeds or widths
    system_guid_changed = 145,
    bad_m_key = 256,
    bad_pkey = 257,
    bad_qkey = 258,
    bad_pkey_at_switch = 259,
};

enum class NoticeType : std::uint8_t { fatal, urgent, security, subnet_management, informational };

struct Notice {
    static constexpr AttributeId id = AttributeId::notice;

    bool is_generic = true;  // if not, the number is a vendor's device id and there are no details
    NoticeType type{};
    std::uint32_t producer = 0;  // a NodeType
    TrapNumber number{};
    Lid issuer;
    bool toggle = false;
    std::uint16_t count = 0;

    // The details. Which of them a notice carries, and where, depends on its number.
    Lid lid;                         // 128-131, 144, 145: the port concerned; 256-259: the packet's source
    PortNumber port;                 // 129-131, 259
    std::uint32_t capabilities = 0;  // 144
    Lid destination;                 // 257-259
    PKey pkey;                       // 257, 259
    std::uint16_t valid_fields = 0;  // 259: from the top bit, the source, the destination, the key
    Gid gid;                         // 64-67
};

}  // namespace weft::wire
