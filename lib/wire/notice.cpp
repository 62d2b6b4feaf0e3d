#include "wire/notice.hpp"

#include "wire/layout.hpp"

namespace weft::wire {
namespace {

void details_layout(auto& field, Notice& notice) {
    switch (notice.number) {
        case TrapNumber::port_came:
        case TrapNumber::port_went:
        case TrapNumber::group_created:
        case TrapNumber::group_deleted:
            field(128, 64, notice.gid.high);
            field(192, 64, notice.gid.low);
            break;
        case TrapNumber::link_state_changed: field(80, 16, notice.lid); break;
        case TrapNumber::link_integrity_errors:
        case TrapNumber::buffer_overruns:
        case TrapNumber::flow_control_timeout:
            field(96, 16, notice.lid);
            field(112, 8, notice.port);
            break;
        case TrapNumber::local_change:
            field(96, 16, notice.lid);
            field(128, 32, notice.capabilities);
            break;
        case TrapNumber::system_guid_changed:
        case TrapNumber::bad_m_key: field(96, 16, notice.lid); break;
        case TrapNumber::bad_pkey:
        case TrapNumber::bad_qkey:
            field(96, 16, notice.lid);
            field(112, 16, notice.destination);
            field(144, 16, notice.pkey);
            break;
        case TrapNumber::bad_pkey_at_switch:
            field(80, 16, notice.valid_fields);
            field(96, 16, notice.lid);
            field(112, 16, notice.destination);
            field(128, 16, notice.pkey);
            field(464, 16, notice.issuer);
            field(480, 8, notice.port);
            break;
    }
}

}  // namespace

void layout(auto& field, Notice& notice) {
    field(0, 1, notice.is_generic);
    field(1, 7, notice.type);
    field(8, 24, notice.producer);
    field(32, 16, notice.number);
    if (notice.is_generic) details_layout(field, notice);
    field(48, 16, notice.issuer);
    field(64, 1, notice.toggle);
    field(65, 15, notice.count);
}
template struct Codec<Notice>;

}  // namespace weft::wire
