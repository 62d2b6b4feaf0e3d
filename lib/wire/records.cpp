// Each record is declared once, as its components in order. That gives both its codec and its component
// table.
#include "wire/records.hpp"

#include <vector>

#include "wire/layout.hpp"

namespace weft::wire {
namespace {

using enum MatchRule;

struct Extent {
    Extent(std::uint16_t count, MatchRule how = exact)
        : bits(count), rule(how) {}  // NOLINT(google-explicit-constructor): for lists

    std::uint16_t bits;
    MatchRule rule;
};

// Reads, writes or lists one component after another.
template <class Field>
class Sequence {
public:
    explicit Sequence(Field& field) : field_(field) {}

    void operator()(std::uint16_t width, auto& value, MatchRule rule = exact) {
        field_(offset_, width, value);
        pass({width, rule});
    }
    void operator()(Gid& gid) {
        field_(offset_, 64, gid.high);
        field_(offset_ + 64U, 64, gid.low);
        pass(128);
    }
    void selected(auto& selected, MatchRule rule) {
        (*this)(2, selected.selector, ignored);
        (*this)(6, selected.code, rule);
    }
    template <class Byte, std::size_t Count>
    void bytes(std::array<Byte, Count>& bytes) {
        array_layout(field_, offset_, 8, bytes);
        pass(Count * 8);
    }
    void each(std::uint16_t width, auto& entries) {
        for (auto& entry : entries) (*this)(width, entry);
    }
    void reserved(std::uint16_t width) { pass({width, ignored}); }
    // An attribute with a layout of its own, and the components into which it falls.
    void nested(auto& attribute, std::initializer_list<Extent> extents) {
        field_.nested(offset_, attribute);
        for (const Extent extent : extents) pass(extent);
    }

private:
    void pass(Extent extent) {
        if constexpr (requires { field_.components; })
            field_.components.push_back({offset_, extent.bits, extent.rule});
        offset_ = static_cast<std::uint16_t>(offset_ + extent.bits);
    }

    Field& field_;
    std::uint16_t offset_ = 0;
};

struct ComponentLister {
    std::vector<Component> components;

    void operator()(std::size_t /*offset*/, std::size_t /*width*/, const auto& /*value*/) const {}
    void nested(std::size_t /*offset*/, const auto& /*attribute*/) const {}
};

void parts(auto& next, AdministratorInfo& record) {
    next.nested(record.info, {});
}

void parts(auto& next, NodeRecord& record) {
    next(16, record.lid);
    next.reserved(16);
    next.nested(record.info, {8, 8, 8, 8, 64, 64, 64, 16, 16, 32, 8, 24});
    next.bytes(record.description.bytes);
}

void parts(auto& next, PortInfoRecord& record) {
    next(16, record.lid);
    next(8, record.port);
    next.reserved(8);  // options
    // clang-format off
    next.nested(record.info, {
        64, 64, 16, 16, {32, capabilities}, 16, 16, 8,      // M_Key to LocalPortNum
        8, 8, 8, 4, 4, 4, 4, 2, {3, ignored}, 3, 4, 4,      // LinkWidthEnabled to LinkSpeedEnabled
        4, 4, 4, 4, 8, 8, 8, 4, 4, 3, 5, 4,                 // NeighborMTU to OperationalVLs
        1, 1, 1, 1, 16, 16, 16, 8, 1, {2, ignored},         // enforcement to ClientReregister
        5, {3, ignored}, 5, 4, 4, 16, {8, ignored}, 24,     // SubnetTimeOut to LinkRoundTripLatency
        {16, capabilities2}, 4, 4, {3, ignored}, 5});       // CapabilityMask2 and the extended speeds
    // clang-format on
}

void parts(auto& next, SwitchInfoRecord& record) {
    next(16, record.lid);
    next.reserved(16);
    next.nested(record.info, {16, 16, 16, 16, 8, 8, 8, 5, 1, 2, 16, 16, 1, 1, 1, 1, 1, {11, ignored}, 16});
}

void parts(auto& next, LinkRecord& record) {
    next(16, record.lid);
    next(8, record.from_port);
    next(8, record.to_port);
    next(16, record.to_lid);
}

void parts(auto& next, SmInfoRecord& record) {
    next(16, record.lid);
    next.reserved(16);
    next.nested(record.info, {64, 64, 32, 4, 4});
}

void parts(auto& next, GuidInfoRecord& record) {
    next(16, record.lid);
    next(8, record.block);
    next.reserved(8);
    next.reserved(32);
    next.each(64, record.guids.entries);
}

void parts(auto& next, PKeyTableRecord& record) {
    next(16, record.lid);
    next(16, record.block);
    next(8, record.port);
    next.reserved(24);
    next.nested(record.keys, {512});
}

void parts(auto& next, Sl2VlRecord& record) {
    next(16, record.lid);
    next(8, record.input);
    next(8, record.output);
    next.reserved(32);
    next.nested(record.map, {64});
}

void parts(auto& next, VlArbRecord& record) {
    next(16, record.lid);
    next(8, record.port);
    next(8, record.block);
    next.reserved(32);
    next.nested(record.table, {512});
}

void parts(auto& next, LftRecord& record) {
    next(16, record.lid);
    next(16, record.block);
    next.reserved(32);
    next.nested(record.exits, {512});
}

void parts(auto& next, MftRecord& record) {
    next(16, record.lid);
    next(4, record.position);
    next.reserved(3);
    next(9, record.block);
    next.reserved(32);
    next.nested(record.exits, {512});
}

void parts(auto& next, PathRecord& path) {
    next(32, path.service_id_high);
    next(32, path.service_id_low);
    next(path.destination);
    next(path.source);
    next(16, path.destination_lid);
    next(16, path.source_lid);
    next(1, path.raw_traffic);
    next.reserved(3);
    next(20, path.flow_label);
    next(8, path.hop_limit);
    next(8, path.traffic_class);
    next(1, path.reversible, at_least);
    next(7, path.path_count, ignored);
    next(16, path.pkey, partition);
    next(12, path.qos_class);
    next(4, path.service_level);
    next.selected(path.mtu, mtu);
    next.selected(path.rate, rate);
    next.selected(path.life, life);
    next(8, path.preference);
}

void parts(auto& next, MemberRecord& record) {
    next(record.mgid);
    next(record.port_gid);
    next(32, record.q_key);
    next(16, record.mlid);
    next.selected(record.mtu, mtu);
    next(8, record.traffic_class);
    next(16, record.pkey, partition);
    next.selected(record.rate, rate);
    next.selected(record.life, life);
    next(4, record.service_level);
    next(20, record.flow_label);
    next(8, record.hop_limit);
    next(4, record.scope);
    next(4, record.join_state);
    next(1, record.proxy_join);
}

void parts(auto& next, ServiceRecord& service) {
    next(64, service.service_id);
    next(service.gid);
    next(16, service.pkey, partition);
    next.reserved(16);
    next(32, service.lease_seconds, ignored);
    next.bytes(service.key);
    next.bytes(service.name);
    next.each(8, service.data8);
    next.each(16, service.data16);
    next.each(32, service.data32);
    next.each(64, service.data64);
}

void parts(auto& next, InformInfo& info) {
    next(info.gid);
    next(16, info.first_lid);
    next(16, info.last_lid);
    next.reserved(16);
    next(8, info.is_generic);
    next(8, info.subscribe);
    next(16, info.type);
    next(16, info.number);
    next(24, info.queue_pair);
    next.reserved(3);
    next(5, info.response_time);
    next.reserved(8);
    next(24, info.producer);
}

void parts(auto& next, InformInfoRecord& record) {
    next(record.subscriber);
    next(16, record.position);
    next.reserved(48);
    parts(next, record.info);
}

}  // namespace

void layout(auto& field, Record auto& record) {
    Sequence next{field};
    parts(next, record);
}

template <Record Struct>
std::span<const Component> components_of() {
    static const std::vector<Component> table = [] {
        ComponentLister lister;
        Struct record;
        layout(lister, record);
        return lister.components;
    }();
    return table;
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): only a macro can make explicit instantiations.
#define WEFT_RECORD(Struct)        \
    template struct Codec<Struct>; \
    template std::span<const Component> components_of<Struct>()

WEFT_RECORD(AdministratorInfo);
WEFT_RECORD(NodeRecord);
WEFT_RECORD(PortInfoRecord);
WEFT_RECORD(SwitchInfoRecord);
WEFT_RECORD(LinkRecord);
WEFT_RECORD(SmInfoRecord);
WEFT_RECORD(GuidInfoRecord);
WEFT_RECORD(PKeyTableRecord);
WEFT_RECORD(Sl2VlRecord);
WEFT_RECORD(VlArbRecord);
WEFT_RECORD(LftRecord);
WEFT_RECORD(MftRecord);
WEFT_RECORD(PathRecord);
WEFT_RECORD(MemberRecord);
WEFT_RECORD(ServiceRecord);
WEFT_RECORD(InformInfo);
WEFT_RECORD(InformInfoRecord);

}  // namespace weft::wire
