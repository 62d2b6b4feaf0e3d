// Sound requests to the subnet administrator, to make seeds from.
#pragma once

#include <map>
#include <string>

#include "sim/network.hpp"
#include "wire/notice.hpp"
#include "wire/records.hpp"

namespace weft::fuzz {

inline wire::Mad blank_query(wire::Method method, wire::AttributeId attribute, std::uint64_t components = 0) {
    wire::Mad mad;
    mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                    .class_version = wire::administration_version,
                    .method = method,
                    .attribute = attribute});
    mad.set_payload(wire::AdministrationHeader{.components = wire::ComponentMask{components}});
    return mad;
}

template <class Record>
wire::Mad query(wire::Method method, const Record& record, std::uint64_t components) {
    wire::Mad mad = blank_query(method, Record::id, components);
    mad.set_payload(record);
    return mad;
}

// One of each kind, by name, for a member of the partition "red".
inline std::map<std::string, wire::Mad> registrations_by(const sim::Network& network,
                                                         const std::string& host) {
    constexpr wire::Method set = wire::Method::set;
    constexpr std::uint16_t any = wire::InformInfo::any;
    constexpr PKey red{0x8010};
    const Gid own = Gid::of_port(link_local_prefix, network.guid({host}));
    const auto member_of = [&](std::string_view group) {
        return wire::MemberRecord{
            .mgid = parse_gid(group).value(), .port_gid = own, .pkey = red, .join_state = wire::JoinState{1}};
    };
    const wire::ServiceRecord service{
        .service_id = 1, .gid = own, .pkey = red, .lease_seconds = 1, .name = {'a'}};
    const wire::InformInfo everything{.first_lid = Lid{any},
                                      .is_generic = 1,
                                      .subscribe = 1,
                                      .type = any,
                                      .number = any,
                                      .queue_pair = 1,
                                      .producer = wire::InformInfo::any_producer};
    return {{"join", query(set, member_of("ff12:401b:8010::ffff:ffff"), 0x10083)},
            {"create", query(set, member_of("ff12::1"), 0x130c7)},
            {"service", query(set, service, 0x57)},
            {"alias", query(set, wire::GuidInfoRecord{.lid = network.lid({host})}, 0x23)},
            {"subscribe", query(set, everything, 0)}};
}

}  // namespace weft::fuzz
