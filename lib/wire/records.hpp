// The records of subnet administration (IBA 15.2.5). `Part` names the bits of a record's component mask.
#pragma once

#include <array>
#include <cstdint>

#include "base/gid.hpp"
#include "wire/administration.hpp"
#include "wire/lanes.hpp"
#include "wire/performance.hpp"
#include "wire/selection.hpp"
#include "wire/subnet.hpp"

namespace weft::wire {

// The administrator's own ClassPortInfo.
struct AdministratorInfo {
    static constexpr AttributeId id = AttributeId::class_port_info;
    static constexpr std::size_t record_size = 72;

    ClassPortInfo info;
};

// Records about the fabric. Each begins with the LID of the end port that it belongs to.

struct NodeRecord {
    static constexpr AttributeId id = AttributeId::node_record;
    static constexpr std::size_t record_size = 112;
    enum class Part : std::uint8_t { lid = 0, port_guid = 8 };

    Lid lid;
    NodeInfo info;
    NodeDescription description;
};

struct PortInfoRecord {
    static constexpr AttributeId id = AttributeId::port_info_record;
    static constexpr std::size_t record_size = 72;

    Lid lid;
    PortNumber port;
    PortInfo info;
};

struct SwitchInfoRecord {
    static constexpr AttributeId id = AttributeId::switch_info_record;
    static constexpr std::size_t record_size = 24;

    Lid lid;
    SwitchInfo info;
};

struct LinkRecord {
    static constexpr AttributeId id = AttributeId::link_record;
    static constexpr std::size_t record_size = 8;

    Lid lid;
    PortNumber from_port;
    PortNumber to_port;
    Lid to_lid;
};

struct SmInfoRecord {
    static constexpr AttributeId id = AttributeId::sm_info_record;
    static constexpr std::size_t record_size = 32;

    Lid lid;
    SmInfo info;
};

struct GuidInfoRecord {
    static constexpr AttributeId id = AttributeId::guid_info_record;
    static constexpr std::size_t record_size = 72;
    enum class Part : std::uint8_t { lid = 0, block = 1, first_guid = 4 };

    Lid lid;
    std::uint8_t block = 0;
    GuidBlock guids;
};

struct PKeyTableRecord {
    static constexpr AttributeId id = AttributeId::pkey_table_record;
    static constexpr std::size_t record_size = 72;

    Lid lid;
    std::uint16_t block = 0;
    PortNumber port;
    PKeyBlock keys;
};

struct Sl2VlRecord {
    static constexpr AttributeId id = AttributeId::sl_to_vl_record;
    static constexpr std::size_t record_size = 16;

    Lid lid;
    PortNumber input;
    PortNumber output;
    Sl2VlTable map;
};

struct VlArbRecord {
    static constexpr AttributeId id = AttributeId::vl_arbitration_record;
    static constexpr std::size_t record_size = 72;

    Lid lid;
    PortNumber port;
    VlArbBlock::Part block{};
    VlArbBlock table;
};

struct LftRecord {
    static constexpr AttributeId id = AttributeId::linear_forwarding_record;
    static constexpr std::size_t record_size = 72;

    Lid lid;
    std::uint16_t block = 0;
    LftBlock exits;
};

struct MftRecord {
    static constexpr AttributeId id = AttributeId::multicast_forwarding_record;
    static constexpr std::size_t record_size = 72;

    Lid lid;
    std::uint8_t position = 0;
    std::uint16_t block = 0;
    MftBlock exits;
};

struct PathRecord {
    static constexpr AttributeId id = AttributeId::path_record;
    static constexpr std::size_t record_size = 64;
    enum class Part : std::uint8_t {
        service_id_high,
        service_id_low,
        destination,
        source,
        destination_lid,
        source_lid,
        raw_traffic,
        reserved,
        flow_label,
        hop_limit,
        traffic_class,
        reversible,
        path_count,
        pkey,
        qos_class,
        service_level,
        mtu_selector,
        mtu,
        rate_selector,
        rate,
        life_selector,
        life,
        preference,
    };

    std::uint32_t service_id_high = 0;
    std::uint32_t service_id_low = 0;
    Gid destination;
    Gid source;
    Lid destination_lid;
    Lid source_lid;
    bool raw_traffic = false;
    std::uint32_t flow_label = 0;
    std::uint8_t hop_limit = 0;
    std::uint8_t traffic_class = 0;
    bool reversible = false;
    std::uint8_t path_count = 0;  // in a request: the most for each pair of ports
    PKey pkey;
    std::uint16_t qos_class = 0;
    std::uint8_t service_level = 0;
    Selected<Mtu> mtu;
    Selected<RateCode> rate;
    Selected<PacketLife> life;
    std::uint8_t preference = 0;
};

// Records of what ports have registered.

class JoinState : public Id<struct JoinStateTag, std::uint8_t> {
public:
    using Id::Id;
    enum Bit : std::uint8_t { full = 1, non_member = 2, send_only = 4, send_only_full = 8 };

    constexpr bool receives() const { return (value() & (full | non_member)) != 0; }
    // A group is made by such a member, and ends with the last of them.
    constexpr bool sustains_group() const { return (value() & (full | send_only_full)) != 0; }
    constexpr bool includes(JoinState other) const { return (value() & other.value()) == other.value(); }
    constexpr JoinState with(JoinState other) const { return JoinState{value() | other.value()}; }
    constexpr JoinState without(JoinState other) const { return JoinState{value() & ~other.value()}; }
};

// MCMemberRecord.
struct MemberRecord {
    static constexpr AttributeId id = AttributeId::member_record;
    static constexpr std::size_t record_size = 56;
    enum class Part : std::uint8_t {
        mgid,
        port_gid,
        q_key,
        mlid,
        mtu_selector,
        mtu,
        traffic_class,
        pkey,
        rate_selector,
        rate,
        life_selector,
        life,
        service_level,
        flow_label,
        hop_limit,
        scope,
        join_state,
        proxy_join,
    };

    Gid mgid;
    Gid port_gid;
    std::uint32_t q_key = 0;
    Lid mlid;
    Selected<Mtu> mtu;
    std::uint8_t traffic_class = 0;
    PKey pkey;
    Selected<RateCode> rate;
    Selected<PacketLife> life;
    std::uint8_t service_level = 0;
    std::uint32_t flow_label = 0;
    std::uint8_t hop_limit = 0;
    std::uint8_t scope = 0;
    JoinState join_state;
    bool proxy_join = false;

    bool operator==(const MemberRecord&) const = default;
};

struct ServiceRecord {
    static constexpr AttributeId id = AttributeId::service_record;
    static constexpr std::size_t record_size = 176;
    static constexpr std::uint32_t endless_lease = 0xffff'ffff;
    enum class Part : std::uint8_t { service_id, gid, pkey, reserved, lease, key, name };
    using Key = std::array<std::uint8_t, 16>;
    using Name = std::array<char, 64>;  // chosen by a host, and not always terminated

    std::uint64_t service_id = 0;
    Gid gid;
    PKey pkey;
    std::uint32_t lease_seconds = 0;
    Key key{};
    Name name{};
    std::array<std::uint8_t, 16> data8{};
    std::array<std::uint16_t, 8> data16{};
    std::array<std::uint32_t, 4> data32{};
    std::array<std::uint64_t, 2> data64{};
};

// A subscription to notices. A field with all its bits set selects any value.
struct InformInfo {
    static constexpr AttributeId id = AttributeId::inform_info;
    static constexpr std::size_t record_size = 40;
    static constexpr std::uint16_t any = 0xffff;
    static constexpr std::uint32_t any_producer = 0xff'ffff;

    Gid gid;  // if it is not zero, the LIDs do not count
    Lid first_lid;
    Lid last_lid;
    std::uint8_t is_generic = 0;
    std::uint8_t subscribe = 0;
    std::uint16_t type = 0;
    std::uint16_t number = 0;
    std::uint32_t queue_pair = 0;
    std::uint8_t response_time = 0;
    std::uint32_t producer = 0;

    auto operator<=>(const InformInfo&) const = default;
};

struct InformInfoRecord {
    static constexpr AttributeId id = AttributeId::inform_info_record;
    static constexpr std::size_t record_size = 64;

    Gid subscriber;
    std::uint16_t position = 0;  // among the subscriber's
    InformInfo info;
};

}  // namespace weft::wire
