// At least one request for each difference that is made on purpose, whatever the seed.
#include "interop/differential/questions.hpp"
#include "interop/differential/records.hpp"

namespace weft::test::differential {
namespace {

constexpr const char* tenant_host = "h3";

Question get_of(ib_net16_t attribute, ib_net64_t mask, const auto& record, const char* caller = tenant_host) {
    return {caller, IB_MAD_METHOD_GET, attribute, mask, bytes_of(record)};
}

Question set_of(ib_net16_t attribute, ib_net64_t mask, const auto& record, const char* caller = tenant_host) {
    return {caller, IB_MAD_METHOD_SET, attribute, mask, bytes_of(record)};
}

Question ignorable(std::uint8_t method, ib_net16_t attribute, ib_net64_t key = 0) {
    return {
        .caller = tenant_host, .method = method, .attribute = attribute, .key = key, .may_be_ignored = true};
}

std::vector<Question> about_the_fabric(const Site& site) {
    return {
        {tenant_host, IB_MAD_METHOD_GET, IB_MAD_ATTR_CLASS_PORT_INFO},
        {tenant_host, IB_MAD_METHOD_GETTABLE, IB_MAD_ATTR_CLASS_PORT_INFO},
        get_of(IB_MAD_ATTR_MFT_RECORD, components(0, 3), site["leaf1"].lid),
        get_of(IB_MAD_ATTR_MFT_RECORD, components(0, 3), site["h9"].lid),
        get_of(IB_MAD_ATTR_SWITCH_INFO_RECORD, components(0, 2), site["leaf1"].lid),
        {tenant_host, IB_MAD_METHOD_GET, IB_MAD_ATTR_PKEY_TBL_RECORD, components(0, 1),
         bytes_of(site[tenant_host].lid), trusted_key},
        ignorable(IB_MAD_METHOD_SET, IB_MAD_ATTR_NODE_RECORD),
        ignorable(IB_MAD_METHOD_GETTRACETABLE, IB_MAD_ATTR_NODE_RECORD),
        ignorable(IB_MAD_METHOD_GET, CL_HTON16(0x77)),
    };
}

std::vector<Question> about_paths(const Site& site) {
    const auto path = [&](ib_net64_t mask, ib_path_rec_t record) {
        record.sgid = site[tenant_host].gid;
        record.dgid = site[admin_host].gid;
        return get_of(IB_MAD_ATTR_PATH_RECORD, between_gids | mask, record);
    };
    return {
        path(IB_PR_COMPMASK_SL, {.qos_class_sl = cl_hton16(9)}),
        path(IB_PR_COMPMASK_SERVICEID | IB_PR_COMPMASK_TCLASS | IB_PR_COMPMASK_FLOWLABEL |
                 IB_PR_COMPMASK_HOPLIMIT | IB_PR_COMPMASK_QOS_CLASS,
             {.service_id = cl_hton64(0x106'1234),
              .hop_flow_raw = cl_hton32(0x501),
              .tclass = 8,
              .qos_class_sl = cl_hton16(0x20)}),
    };
}

std::vector<Question> about_registrations(const Site& site) {
    ib_service_record_t leased = service_of(site[tenant_host], red.pkey, 6);
    leased.service_lease = cl_hton32(1'000);
    const ib_service_record_t hidden = service_of(site["h5"], red.pkey, 6);
    ib_guidinfo_record_t alias{.lid = site["h9"].lid};
    alias.guid_info.guid[1] = cl_hton64(0x0002'c9bb'0000'0001);
    return {
        set_of(IB_MAD_ATTR_SERVICE_RECORD, to_name_service | IB_SR_COMPMASK_SLEASE, leased),
        // Neither answers a wrong key, so a second of the lease goes by.
        ignorable(IB_MAD_METHOD_GET, IB_MAD_ATTR_PATH_RECORD, CL_HTON64(1ULL << 56)),
        ignorable(IB_MAD_METHOD_GET, IB_MAD_ATTR_NODE_RECORD, CL_HTON64(2ULL)),
        get_of(IB_MAD_ATTR_SERVICE_RECORD, to_name_service, leased),
        set_of(IB_MAD_ATTR_SERVICE_RECORD, to_name_service, service_of(site["h9"], red.pkey, 4)),
        set_of(IB_MAD_ATTR_GUIDINFO_RECORD, components(0, 1) | IB_GIR_COMPMASK_GID1, alias),
        set_of(IB_MAD_ATTR_SERVICE_RECORD, to_name_service, hidden, "h5"),
        get_of(IB_MAD_ATTR_SERVICE_RECORD, to_name_service, hidden, limited_host),
        set_of(IB_MAD_ATTR_INFORM_INFO, 0, subscription_to(64), "h9"),
        set_of(IB_MAD_ATTR_INFORM_INFO, 0, subscription_to(65), "h9"),
        {"h9", IB_MAD_METHOD_GETTABLE, IB_MAD_ATTR_INFORM_INFO_RECORD, IB_IIR_COMPMASK_SUBSCRIBERGID,
         bytes_of(site["h9"].gid)},
    };
}

std::vector<Question> about_groups(const Site& site) {
    constexpr std::uint64_t ipv6 = 0x601b;
    const auto join = [&](const ib_gid_t& group, const char* port = tenant_host) {
        return set_of(IB_MAD_ATTR_MCMEMBER_RECORD, to_create | group_link | group_life,
                      membership(red, group, site[port]));
    };
    const auto in_state = [&](std::uint8_t method, std::uint8_t state) {
        ib_member_rec_t record = membership(red, ip_group(red, 0x75), site[tenant_host]);
        ib_member_set_join_state(&record, state);
        return Question{tenant_host, method, IB_MAD_ATTR_MCMEMBER_RECORD, to_create | group_link | group_life,
                        bytes_of(record)};
    };
    ib_member_rec_t without_life = membership(red, ip_group(red, 0x76), site[tenant_host]);
    without_life.pkt_life = 0;
    return {
        in_state(IB_MAD_METHOD_SET, 1),
        in_state(IB_MAD_METHOD_SET, 2),
        in_state(IB_MAD_METHOD_SET, 8),
        in_state(IB_MAD_METHOD_DELETE, 2),
        in_state(IB_MAD_METHOD_DELETE, 1),
        set_of(IB_MAD_ATTR_MCMEMBER_RECORD, to_create | group_link, without_life),
        join(ip_group(red, 0x1'ff00'0001, ipv6)),
        join(ip_group(red, 0x1'ff00'0002, ipv6)),
        join(ip_group(red, 0x77), admin_host),
        join(ip_group({.pkey = 0x8055}, 0xffff'ffff)),
    };
}

}  // namespace

std::vector<Question> contentious_questions(const Site& site) {
    std::vector<Question> questions;
    for (const auto topic : {about_the_fabric, about_paths, about_registrations, about_groups})
        std::ranges::copy(topic(site), std::back_inserter(questions));
    return questions;
}

}  // namespace weft::test::differential
