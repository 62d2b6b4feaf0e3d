#include "interop/differential/differences.hpp"

#include <algorithm>

namespace weft::test::differential {
namespace {

bool is_about(const Case& both, auto... attributes) {
    return ((both.question.attribute == attributes) || ...);
}

bool is_set_of(const Case& both, ib_net16_t attribute) {
    return both.question.method == IB_MAD_METHOD_SET && is_about(both, attribute);
}

bool is_own(const Case& both, const ib_gid_t& gid) {
    return bytes_of(gid) == bytes_of(both.site[both.question.caller].gid);
}

bool found_nothing(const Reply& reply) {
    return reply.came && reply.records.empty() &&
           (reply.status == 0 || reply.status == IB_SA_MAD_STATUS_NO_RECORDS);
}

// For a record that begins with a LID.
bool is_of_a_switch(const Case& both, const Bytes& record) {
    const auto port = std::ranges::find(both.site.ports, read_as<ib_net16_t>(record), &SitePort::lid);
    return port != both.site.ports.end() && port->is_switch();
}

// Whether `more` is `fewer` and some records that `is_extra` accepts, as far as a Get or a cut table can
// show.
bool adds_only(const Reply& more, const Reply& fewer, auto is_extra) {
    if (more.status == IB_SA_MAD_STATUS_TOO_MANY_RECORDS) return fewer.status == 0 || found_nothing(fewer);
    const auto is_in = [](const Reply& reply, const Bytes& record) {
        return std::ranges::count(reply.records, record) > 0;
    };
    return more.status == 0 && (fewer.status == 0 || found_nothing(fewer)) &&
           std::ranges::all_of(
               more.records, [&](const Bytes& record) { return is_in(fewer, record) || is_extra(record); }) &&
           (more.is_cut ||
            std::ranges::all_of(fewer.records, [&](const Bytes& record) { return is_in(more, record); }));
}

// Weft must refuse with this status what OpenSM grants.
void expect_refusal(Case& both, ib_net16_t status) {
    if (both.opensm.status != 0) return;
    both.opensm.status = status;
    both.opensm.records.clear();
    both.opensm.is_cut = false;
}

template <class Record>
void edit_both(Case& both, auto change) {
    both.weft.edit<Record>(change);
    both.opensm.edit<Record>(change);
}

void acting_for_another_port(Case& both) {
    const Bytes& record = both.question.record;
    if (is_set_of(both, IB_MAD_ATTR_MCMEMBER_RECORD) &&
        !is_own(both, read_as<ib_member_rec_t>(record).port_gid))
        expect_refusal(both, IB_SA_MAD_STATUS_REQ_INVALID);
    if (both.question.key == trusted_key) return;
    if (is_set_of(both, IB_MAD_ATTR_SERVICE_RECORD) &&
        !is_own(both, read_as<ib_service_record_t>(record).service_gid))
        expect_refusal(both, IB_SA_MAD_STATUS_REQ_INVALID);
    if (is_set_of(both, IB_MAD_ATTR_GUIDINFO_RECORD) &&
        read_as<ib_net16_t>(record) != both.site[both.question.caller].lid)
        expect_refusal(both, IB_SA_MAD_STATUS_DENIED);
}

void well_known_key(Case& both) {
    if (is_about(both, IB_MAD_ATTR_PKEY_TBL_RECORD) && both.question.caller != admin_host)
        expect_refusal(both, IB_SA_MAD_STATUS_REQ_INVALID);
}

// OpenSM calls a request invalid if its GID and its LID are of different ports, even ones that the caller
// cannot see.
void paths_of_hidden_ports(Case& both) {
    const bool may_be_hidden = both.question.caller != admin_host &&
                               !is_own(both, read_as<ib_path_rec_t>(both.question.record).sgid);
    if (is_about(both, IB_MAD_ATTR_PATH_RECORD) &&
        both.question.has(IB_PR_COMPMASK_SGID | IB_PR_COMPMASK_SLID) && may_be_hidden &&
        read_as<ib_path_rec_t>(both.question.record).slid == both.site[manager_host].lid &&
        both.opensm.status == IB_SA_MAD_STATUS_REQ_INVALID && found_nothing(both.weft))
        both.opensm = both.weft;
}

void hidden_ports(Case& both) {
    paths_of_hidden_ports(both);
    const auto is_hidden = [&](const Bytes& bytes) {
        const auto service = read_as<ib_service_record_t>(bytes);
        // These two are limited members of the only partitions that they share.
        const std::string& caller = both.question.caller;
        const char* other = caller == limited_host ? "h5" : limited_host;
        return (caller == limited_host || caller == "h5") &&
               bytes_of(service.service_gid) == bytes_of(both.site[other].gid);
    };
    const bool has_hidden = both.question.caller == limited_host || both.question.caller == "h5";
    if (is_about(both, IB_MAD_ATTR_SERVICE_RECORD) && both.question.is_query() && has_hidden &&
        adds_only(both.opensm, both.weft, is_hidden))
        both.opensm = both.weft;
}

void switch_ports(Case& both) {
    if (!is_about(both, IB_MAD_ATTR_PORTINFO_RECORD, IB_MAD_ATTR_LINK_RECORD, IB_MAD_ATTR_SLVL_RECORD,
                  IB_MAD_ATTR_VLARB_RECORD, IB_MAD_ATTR_PKEY_TBL_RECORD))
        return;
    // OpenSM goes by the keys of the host on that port, which are all that the admin host could lack.
    const bool is_link = is_about(both, IB_MAD_ATTR_LINK_RECORD);
    const auto is_extra = [&](const Bytes& record) { return is_link || is_of_a_switch(both, record); };
    if ((is_link || both.question.caller != admin_host) && adds_only(both.weft, both.opensm, is_extra))
        both.opensm = both.weft;
}

void tables_left_to_the_hardware(Case& both) {
    const auto is_port_0 = [&](const Bytes& record) {
        return is_of_a_switch(both, record) && read_as<ib_slvl_table_record_t>(record).out_port_num == 0;
    };
    if (is_about(both, IB_MAD_ATTR_SLVL_RECORD) && both.question.has(IB_SLVL_COMPMASK_LID)) {
        edit_both<ib_slvl_table_record_t>(both, [&](auto& record) {
            if (is_port_0(bytes_of(record))) record.slvl_tbl = {};
        });
    } else if (is_about(both, IB_MAD_ATTR_SLVL_RECORD)) {
        const auto is_extra = [&](const Bytes& record) {
            return is_port_0(record) || !is_of_a_switch(both, record);
        };
        if (adds_only(both.opensm, both.weft, is_extra)) both.opensm = both.weft;
    }
    if (is_about(both, IB_MAD_ATTR_VLARB_RECORD) && both.question.has(IB_VLA_COMPMASK_LID)) {
        both.weft.edit<ib_vl_arb_table_record_t>([](auto& record) {
            if (record.port_num == 0) record.vl_arb_tbl = {};
        });
    } else if (is_about(both, IB_MAD_ATTR_VLARB_RECORD)) {
        const auto is_extra = [](const Bytes& record) {
            return read_as<ib_vl_arb_table_record_t>(record).port_num == 0;
        };
        if (adds_only(both.opensm, both.weft, is_extra)) both.opensm = both.weft;
    }
    const auto is_between_switches = [&](const Bytes& bytes) {
        const auto record = read_as<ib_pkey_table_record_t>(bytes);
        return is_of_a_switch(both, bytes) &&
               (record.lid == both.site["spine"].lid ? record.port_num > 0 : record.port_num == 4);
    };
    if (is_about(both, IB_MAD_ATTR_PKEY_TBL_RECORD) && adds_only(both.opensm, both.weft, is_between_switches))
        both.opensm = both.weft;
}

void every_component_counts(Case& both) {
    const Question& question = both.question;
    const bool names_capacity =
        is_about(both, IB_MAD_ATTR_SWITCH_INFO_RECORD) && question.has(CL_HTON64(4ULL));
    if (names_capacity) expect_refusal(both, IB_SA_MAD_STATUS_NO_RECORDS);
    // With no LID, OpenSM lists the tables of adapters whatever port the request names.
    const auto is_of_an_adapter = [&](const Bytes& record) { return !is_of_a_switch(both, record); };
    if (is_about(both, IB_MAD_ATTR_SLVL_RECORD, IB_MAD_ATTR_VLARB_RECORD, IB_MAD_ATTR_PKEY_TBL_RECORD) &&
        !question.has(IB_SLVL_COMPMASK_LID) && adds_only(both.opensm, both.weft, is_of_an_adapter))
        both.opensm = both.weft;
}

void foreign_service_level(Case& both) {
    const auto asked = read_as<ib_path_rec_t>(both.question.record);
    const std::uint8_t level = ib_path_rec_sl(&asked);
    const bool is_blue = ib_pkey_get_base(asked.pkey) == ib_pkey_get_base(cl_hton16(blue.pkey));
    if (is_about(both, IB_MAD_ATTR_PATH_RECORD) && both.question.has(IB_PR_COMPMASK_SL) &&
        both.question.has(IB_PR_COMPMASK_PKEY) && level == (is_blue ? red : blue).service_level)
        expect_refusal(both, both.question.method == IB_MAD_METHOD_GET ? IB_SA_MAD_STATUS_NO_RECORDS : 0);
}

void echoed_path_components(Case& both) {
    constexpr ib_net64_t echoed = IB_PR_COMPMASK_SERVICEID | IB_PR_COMPMASK_TCLASS |
                                  IB_PR_COMPMASK_FLOWLABEL | IB_PR_COMPMASK_HOPLIMIT |
                                  IB_PR_COMPMASK_QOS_CLASS;
    if (!is_about(both, IB_MAD_ATTR_PATH_RECORD) || !both.question.has(echoed)) return;
    const auto asked = read_as<ib_path_rec_t>(both.question.record);
    both.opensm.edit<ib_path_rec_t>([&](ib_path_rec_t& path) {
        path.service_id = asked.service_id;
        path.tclass = asked.tclass;
        path.hop_flow_raw = asked.hop_flow_raw;
        ib_path_rec_set_qos_class(&path, ib_path_rec_qos_class(&asked));
    });
}

void leaves(Case& both) {
    if (both.question.method != IB_MAD_METHOD_DELETE || !is_about(both, IB_MAD_ATTR_MCMEMBER_RECORD)) return;
    edit_both<ib_member_rec_t>(both, [](ib_member_rec_t& record) {
        record = {.mgid = record.mgid, .port_gid = record.port_gid, .scope_state = record.scope_state};
    });
    // When the last full member drops that state, OpenSM drops its others too.
    const bool drops_full =
        (read_as<ib_member_rec_t>(both.question.record).scope_state & 0xfU) == IB_JOIN_STATE_FULL;
    if (drops_full)
        both.weft.edit<ib_member_rec_t>(
            [](auto& record) { record.scope_state &= 0xf0U | IB_JOIN_STATE_FULL; });
}

void new_groups(Case& both) {
    if (!is_set_of(both, IB_MAD_ATTR_MCMEMBER_RECORD)) return;
    const auto asked = read_as<ib_member_rec_t>(both.question.record);
    if (!both.question.has(IB_MCR_COMPMASK_LIFE))
        both.opensm.edit<ib_member_rec_t>([](auto& record) { record.pkt_life |= 18U; });
    const bool is_solicited_node =
        asked.mgid.raw[2] == 0x60 && asked.mgid.raw[11] == 1 && asked.mgid.raw[12] == 0xff;
    if (is_solicited_node) edit_both<ib_member_rec_t>(both, [](auto& record) { record.mlid = 0; });
}

void name_of_another_partition(Case& both) {
    const auto asked = read_as<ib_member_rec_t>(both.question.record);
    const bool is_ip = asked.mgid.raw[3] == 0x1b;
    if (is_set_of(both, IB_MAD_ATTR_MCMEMBER_RECORD) && is_ip &&
        (asked.mgid.raw[4] << 8 | asked.mgid.raw[5]) != cl_ntoh16(asked.pkey))
        expect_refusal(both, IB_SA_MAD_STATUS_REQ_INVALID);
}

void remaining_lease(Case& both) {
    if (!is_about(both, IB_MAD_ATTR_SERVICE_RECORD) || !both.question.is_query() ||
        both.opensm.records.empty())
        return;
    const ib_net32_t granted = read_as<ib_service_record_t>(both.opensm.records.front()).service_lease;
    both.weft.edit<ib_service_record_t>([&](auto& record) {
        if (granted != UINT32_MAX && cl_ntoh32(record.service_lease) < cl_ntoh32(granted))
            record.service_lease = granted;
    });
}

void numbered_subscriptions(Case& both) {
    if (is_about(both, IB_MAD_ATTR_INFORM_INFO_RECORD))
        both.weft.edit<ib_inform_info_record_t>([](auto& record) { record.subscriber_enum = 0; });
}

void multicast_trees(Case& both) {
    if (is_about(both, IB_MAD_ATTR_MFT_RECORD))
        edit_both<ib_mft_record_t>(
            both, [](ib_mft_record_t& record) { record = {record.lid, record.position_block_num}; });
}

void capabilities(Case& both) {
    if (!is_about(both, IB_MAD_ATTR_CLASS_PORT_INFO)) return;
    edit_both<ib_class_port_info_t>(both, [](ib_class_port_info_t& info) {
        info.cap_mask = 0;
        info.trap_qkey = 0;
        ib_class_set_cap_mask2(&info, 0);
    });
}

void unknown_methods(Case& both) {
    if (both.question.method == IB_MAD_METHOD_GETTABLE && is_about(both, IB_MAD_ATTR_CLASS_PORT_INFO))
        both.opensm.status = IB_MAD_STATUS_UNSUP_METHOD_ATTR;
    const bool is_unsupported =
        both.weft.status == IB_MAD_STATUS_UNSUP_METHOD || both.weft.status == IB_MAD_STATUS_UNSUP_METHOD_ATTR;
    if (both.question.may_be_ignored && !both.opensm.came && is_unsupported) both.opensm = both.weft;
}

constexpr auto all_differences = std::to_array<Difference>({
    {"acting for another port", acting_for_another_port},
    {"the well-known key", well_known_key},
    {"hidden ports", hidden_ports},
    {"every component counts", every_component_counts},
    {"tables left to the hardware", tables_left_to_the_hardware},
    {"who sees a switch's ports", switch_ports},
    {"a path with a foreign service level", foreign_service_level},
    {"components that a path echoes", echoed_path_components},
    {"leaves", leaves},
    {"lifetimes and MLIDs of new groups", new_groups},
    {"a group named for another partition", name_of_another_partition},
    {"the remaining lease", remaining_lease},
    {"numbered subscriptions", numbered_subscriptions},
    {"multicast trees", multicast_trees, false},
    {"capabilities", capabilities},
    {"unknown methods", unknown_methods},
});

}  // namespace

std::span<const Difference> differences() {
    return all_differences;
}

}  // namespace weft::test::differential
