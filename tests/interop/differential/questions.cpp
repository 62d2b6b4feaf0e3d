#include "interop/differential/questions.hpp"

#include <algorithm>

#include "interop/differential/dice.hpp"
#include "interop/differential/records.hpp"

namespace weft::test::differential {
namespace {

// A record that describes the fabric. Each begins with a LID.
struct FabricRecord {
    ib_net16_t attribute;
    ib_net64_t name;     // the components that single one out
    ib_net64_t matched;  // the others that OpenSM heeds
    // The bytes in which a bit may be wrong. OpenSM reads a description only to its end, makes up P_Key
    // blocks, and does not check the port numbers of an SL-to-VL table.
    std::size_t spoilable = SIZE_MAX;
};

constexpr auto fabric_records = std::to_array<FabricRecord>({
    {IB_MAD_ATTR_NODE_RECORD, IB_NR_COMPMASK_LID, components(2, 14), 46},
    {IB_MAD_ATTR_PORTINFO_RECORD, IB_PIR_COMPMASK_LID | IB_PIR_COMPMASK_PORTNUM,
     (components(3, 42) | components(45, 49) | IB_PIR_COMPMASK_CAPMASK2) &
         ~(IB_PIR_COMPMASK_BASELID | IB_PIR_COMPMASK_INITTYPEREPLY)},
    {IB_MAD_ATTR_SWITCH_INFO_RECORD, IB_SWIR_COMPMASK_LID, 0, 4},
    {IB_MAD_ATTR_LINK_RECORD, IB_LR_COMPMASK_FROM_LID | IB_LR_COMPMASK_FROM_PORT,
     IB_LR_COMPMASK_TO_LID | IB_LR_COMPMASK_TO_PORT},
    {IB_MAD_ATTR_SMINFO_RECORD, IB_SMIR_COMPMASK_LID,
     IB_SMIR_COMPMASK_GUID | IB_SMIR_COMPMASK_PRIORITY | IB_SMIR_COMPMASK_SMSTATE},
    {IB_MAD_ATTR_GUIDINFO_RECORD, IB_GIR_COMPMASK_LID | IB_GIR_COMPMASK_BLOCKNUM, 0, 4},
    {IB_MAD_ATTR_PKEY_TBL_RECORD, IB_PKEY_COMPMASK_LID | IB_PKEY_COMPMASK_BLOCK | IB_PKEY_COMPMASK_PORT, 0,
     2},
    {IB_MAD_ATTR_SLVL_RECORD, IB_SLVL_COMPMASK_LID | IB_SLVL_COMPMASK_IN_PORT | IB_SLVL_COMPMASK_OUT_PORT, 0,
     2},
    {IB_MAD_ATTR_VLARB_RECORD, IB_VLA_COMPMASK_LID | IB_VLA_COMPMASK_OUT_PORT | IB_VLA_COMPMASK_BLOCK, 0, 4},
    {IB_MAD_ATTR_LFT_RECORD, IB_LFTR_COMPMASK_LID | IB_LFTR_COMPMASK_BLOCK, 0, 4},
});

class Questioner {
public:
    Questioner(const Site& site, const std::vector<Reply>& surveyed, std::uint64_t seed)
        : site_(site), dice_(seed) {
        for (const Reply& reply : surveyed)
            std::ranges::copy(reply.records, std::back_inserter(found_[reply.attribute]));
    }

    void choose_caller() { caller_ = dice_.chance(30) ? admin_host : dice_.pick(callers); }

    Question next() {
        using Self = Questioner;
        const auto topic =
            dice_.one_of({&Self::fabric, &Self::fabric, &Self::fabric, &Self::path, &Self::path, &Self::path,
                          &Self::group, &Self::group, &Self::service, &Self::subscription, &Self::alias});
        Question question = (this->*topic)();
        question.caller = caller_;
        if (caller_ == admin_host && dice_.chance(60)) question.key = trusted_key;
        return question;
    }

private:
    const SitePort& own_port() const { return site_[caller_]; }
    const SitePort& any_port() {
        return dice_.chance(50) ? site_[dice_.pick(callers)] : dice_.pick(site_.ports);
    }
    const Tenant& any_tenant() { return dice_.chance(50) ? red : blue; }
    std::uint8_t query() { return dice_.chance(50) ? IB_MAD_METHOD_GET : IB_MAD_METHOD_GETTABLE; }
    std::uint8_t change() { return dice_.chance(65) ? IB_MAD_METHOD_SET : IB_MAD_METHOD_DELETE; }
    std::uint8_t selected(std::initializer_list<unsigned> codes) {
        const auto selector = dice_.below<unsigned>(4);
        return static_cast<std::uint8_t>(selector << 6 | dice_.pick(codes));
    }
    std::uint8_t any_mtu() { return dice_.chance(5) ? exactly(7) : selected({1, 2, 3, 4, 4, 4, 5}); }
    std::uint8_t any_rate() {
        const std::uint8_t rate =
            dice_.chance(5) ? exactly(40) : selected({2, 3, 3, 4, 5, 6, 7, 7, 12, 16, 17});
        // Any slower rate is a right answer to "less than", and above 20 Gb/s the two pick different ones.
        return rate >> 6 == IB_PATH_SELECTOR_LESS_THAN ? selected({2, 3, 5, 6}) : rate;
    }
    ib_gid_t any_group(const Tenant& tenant) {
        const auto number = dice_.below<std::uint64_t>(5);
        if (number < 2) return ip_group(tenant, 0xffff'ffff);
        return number < 4 ? ip_group(tenant, number) : make_gid(0xff12'0000'0000'0000 + tenant.pkey, 1);
    }

    // A port keeps to one in each group, so that it never leaves in part.
    std::uint8_t join_state_for(const ib_gid_t& group) {
        const auto fresh = dice_.one_of<std::uint8_t>({1, 1, 1, 1, 2, 4, 8, 3, 9});
        return join_states_.emplace(std::pair{caller_, bytes_of(group)}, fresh).first->second;
    }

    // A true record, perhaps with one bit wrong, under a random mask.
    Question fabric() {
        const FabricRecord& kind = dice_.pick(fabric_records);
        Bytes record = dice_.pick(found_.at(kind.attribute));
        const std::size_t place = dice_.below(std::min(kind.spoilable, record.size()));
        // A LID never becomes 0, which OpenSM takes for "any".
        if (dice_.chance(30))
            record[place] ^=
                static_cast<std::uint8_t>(place == 1 ? 0x40 : 1U << dice_.below(place == 0 ? 8 : 5));
        ib_net64_t mask = dice_.some_of(kind.name, 90);
        // OpenSM gives the numbers of later blocks in the wrong byte order.
        if (kind.attribute == IB_MAD_ATTR_PKEY_TBL_RECORD) mask |= IB_PKEY_COMPMASK_BLOCK;
        // Otherwise two of the differences meet in one table.
        const bool is_of_lanes =
            kind.attribute == IB_MAD_ATTR_SLVL_RECORD || kind.attribute == IB_MAD_ATTR_VLARB_RECORD;
        if (is_of_lanes && caller_ != admin_host) mask |= IB_SLVL_COMPMASK_LID;
        mask |= dice_.some_of(kind.matched, dice_.one_of({10U, 50U, 90U}));
        return {{}, query(), kind.attribute, mask, record};
    }

    Question path() {
        const SitePort& source = dice_.chance(75) ? own_port() : any_port();
        const SitePort& destination = any_port();
        ib_path_rec_t path{
            .dgid = destination.gid, .sgid = source.gid, .dlid = destination.lid, .slid = source.lid};
        path.num_path = dice_.one_of<std::uint8_t>({0x81, 0x81, 0x01, 0xff, 0x80});
        path.pkey =
            cl_hton16(dice_.one_of<std::uint16_t>({red.pkey, blue.pkey, 0xffff, 0x7fff, 0x0020, 0x8033}));
        path.mtu = any_mtu();
        path.rate = any_rate();
        path.pkt_life = selected({0, 10, 18, 18, 19});
        auto mask = dice_.one_of<ib_net64_t>(
            {IB_PR_COMPMASK_SGID, IB_PR_COMPMASK_SLID, IB_PR_COMPMASK_SGID | IB_PR_COMPMASK_SLID});
        mask |= dice_.one_of<ib_net64_t>(
            {IB_PR_COMPMASK_DGID, IB_PR_COMPMASK_DLID, IB_PR_COMPMASK_DGID | IB_PR_COMPMASK_DLID});
        mask |= dice_.some_of(components(6, 14) | components(16, 21), dice_.one_of({10U, 30U, 60U}));
        mask |= dice_.one_of<ib_net64_t>({0, 0, 0, 0, 0, 0, IB_PR_COMPMASK_SERVICEID,
                                          IB_PR_COMPMASK_SERVICEID, IB_PR_COMPMASK_SERVICEID_MSB});
        if ((mask & IB_PR_COMPMASK_PKEY) != 0 && dice_.chance(40)) {
            mask |= IB_PR_COMPMASK_SL;
            ib_path_rec_set_sl(&path, dice_.one_of<std::uint8_t>({red.service_level, blue.service_level, 5}));
        }
        switch (dice_.below(25)) {
            case 0: path.dgid.raw[12] ^= 1U; break;
            case 1: path.sgid.raw[0] = 0x20; break;
            case 2: path.dlid = cl_hton16(999); break;
            case 3: path.slid = site_[manager_host].lid; break;
            case 4: mask = (mask | between_gids) & ~(IB_PR_COMPMASK_DGID | IB_PR_COMPMASK_DLID); break;
            case 5: mask = (mask | between_gids) & ~(IB_PR_COMPMASK_SGID | IB_PR_COMPMASK_SLID); break;
            case 6:
                path.dgid = alias_of(destination, 1);
                mask = (mask | IB_PR_COMPMASK_DGID) & ~IB_PR_COMPMASK_DLID;
                break;
            case 7: return group_path();
            default: break;
        }
        return {{}, query(), IB_MAD_ATTR_PATH_RECORD, mask, bytes_of(path)};
    }

    Question group_path() {
        const Tenant& tenant = any_tenant();
        const ib_path_rec_t path{
            .dgid = any_group(tenant), .sgid = own_port().gid, .num_path = 1, .pkey = cl_hton16(tenant.pkey)};
        const ib_net64_t mask =
            between_gids | dice_.some_of(IB_PR_COMPMASK_PKEY | IB_PR_COMPMASK_NUMBPATH, 50);
        return {{}, query(), IB_MAD_ATTR_PATH_RECORD, mask, bytes_of(path)};
    }

    Question group() {
        const Tenant& tenant = any_tenant();
        const bool is_query = dice_.chance(40);
        const ib_gid_t name = any_group(tenant);
        ib_member_rec_t record = membership(
            tenant, name, is_query && caller_ == admin_host && dice_.chance(50) ? any_port() : own_port());
        ib_member_set_join_state(&record, dice_.chance(5) ? 0 : join_state_for(name));
        ib_net64_t mask = dice_.one_of<ib_net64_t>({to_join, to_create, to_create, to_create}) | group_life;
        mask |= dice_.some_of(IB_MCR_COMPMASK_HOP | IB_MCR_COMPMASK_SCOPE, 50);
        if (dice_.chance(50)) mask |= IB_MCR_COMPMASK_MTU_SEL | IB_MCR_COMPMASK_MTU;
        if (dice_.chance(50)) mask |= IB_MCR_COMPMASK_RATE_SEL | IB_MCR_COMPMASK_RATE;
        switch (dice_.below(20)) {
            case 0: record.qkey = cl_hton32(7); break;
            case 1: record.tclass = 5; break;
            case 2:
                record.sl_flow_hop =
                    ib_member_set_sl_flow_hop(dice_.below<std::uint8_t>(4), dice_.below<std::uint32_t>(2), 0);
                break;
            case 3: record.mtu = any_mtu(); break;
            case 4:
            case 5: record.rate = any_rate(); break;
            case 6: mask &= ~dice_.one_of({IB_MCR_COMPMASK_JOIN_STATE, IB_MCR_COMPMASK_QKEY}); break;
            case 7: record.mgid.raw[0] = 0xfe; break;
            default: break;
        }
        const bool is_broadcast = name.raw[15] == 0xff;
        // OpenSM would make an IP group with other values than the broadcast group's, which Weft refuses.
        if (!is_query && !is_broadcast && name.raw[3] == 0x1b) {
            const ib_member_rec_t usual = membership(tenant, name, own_port());
            record.mtu = usual.mtu;
            record.rate = usual.rate;
            mask |= group_link;
        }
        const bool must_stay = is_broadcast && caller_ == admin_host;
        if (!is_query)
            return {{},
                    must_stay ? std::uint8_t{IB_MAD_METHOD_SET} : change(),
                    IB_MAD_ATTR_MCMEMBER_RECORD,
                    mask,
                    bytes_of(record)};
        mask &= ~dice_.some_of(to_create, 50) | (dice_.chance(60) ? IB_MCR_COMPMASK_MGID : 0);
        // Without a port, OpenSM holds a join state against that of whoever made the group.
        const bool names_broadcast = (mask & IB_MCR_COMPMASK_MGID) != 0 && is_broadcast;
        if ((mask & IB_MCR_COMPMASK_PORT_GID) == 0 && !names_broadcast) mask &= ~IB_MCR_COMPMASK_JOIN_STATE;
        return {{}, query(), IB_MAD_ATTR_MCMEMBER_RECORD, mask, bytes_of(record)};
    }

    Question service() {
        const bool is_query = dice_.chance(50);
        const SitePort& owner = is_query && dice_.chance(50) ? site_[dice_.pick(callers)] : own_port();
        const std::uint16_t pkey = any_tenant().pkey;
        Bytes record = bytes_of(service_of(owner, pkey, dice_.below<std::uint8_t>(3)));
        // The last component is past what the shim carries.
        constexpr ib_net64_t contents = components(5, 35);
        if (!is_query) return {{}, change(), IB_MAD_ATTR_SERVICE_RECORD, to_name_service | contents, record};
        const std::size_t first_content = offsetof(ib_service_record_t, service_key);
        if (dice_.chance(25)) record[first_content + dice_.below(intact_bytes - first_content)] ^= 1U;
        ib_net64_t mask = dice_.some_of(to_name_service, 90);
        mask |= dice_.some_of(contents, 50);
        return {{}, query(), IB_MAD_ATTR_SERVICE_RECORD, mask, record};
    }

    Question subscription() {
        if (dice_.chance(40)) {
            const ib_inform_info_record_t record{.subscriber_gid = any_port().gid};
            return {
                {}, query(), IB_MAD_ATTR_INFORM_INFO_RECORD, IB_IIR_COMPMASK_SUBSCRIBERGID, bytes_of(record)};
        }
        ib_inform_info_t info = subscription_to(dice_.one_of<std::uint16_t>({128, 128, 257}));
        info.subscribe = dice_.one_of<std::uint8_t>({1, 1, 1, 0, 0, 0, 0, 2});
        if (dice_.chance(25)) {
            info.gid = site_["h9"].gid;
            // OpenSM would take it for a subscription to the same trap from all ports.
            info.g_or_v.generic.trap_num = cl_hton16(144);
        }
        return {{}, IB_MAD_METHOD_SET, IB_MAD_ATTR_INFORM_INFO, 0, bytes_of(info)};
    }

    static ib_gid_t alias_of(const SitePort& port, std::size_t index) {
        return make_gid(IB_DEFAULT_SUBNET_PREFIX_HO,
                        0x0002'c9aa'0000'00f0 + (std::uint64_t{cl_ntoh16(port.lid)} << 16) + (index << 8));
    }

    Question alias() {
        ib_guidinfo_record_t record{.lid = own_port().lid,
                                    .block_num = dice_.one_of<std::uint8_t>({0, 0, 0, 0, 0, 99})};
        const auto index = dice_.one_of<std::size_t>({1, 1, 1, 7, 0});
        // Some are another port's, or would be if it asked first.
        const SitePort& namesake = dice_.chance(85) ? own_port() : any_port();
        record.guid_info.guid[index] =
            (dice_.chance(90) ? alias_of(namesake, index) : namesake.gid).unicast.interface_id;
        ib_net64_t mask = dice_.some_of(IB_GIR_COMPMASK_LID | IB_GIR_COMPMASK_BLOCKNUM, 95);
        mask |= cl_hton64(cl_ntoh64(IB_GIR_COMPMASK_GID0) << index);
        if (has_aliases_.insert(caller_).second) {
            // Until a port has had a Set, OpenSM answers any Delete by echoing it.
            return {
                {}, IB_MAD_METHOD_SET, IB_MAD_ATTR_GUIDINFO_RECORD, components(0, 1), bytes_of(record.lid)};
        }
        return {{}, change(), IB_MAD_ATTR_GUIDINFO_RECORD, mask, bytes_of(record)};
    }

    const Site& site_;
    Dice dice_;
    std::map<ib_net16_t, std::vector<Bytes>> found_;
    std::string caller_;
    std::set<std::string> has_aliases_;
    std::map<std::pair<std::string, Bytes>, std::uint8_t> join_states_;
};

}  // namespace

std::vector<Question> survey(const Site& site) {
    std::vector<Question> questions;
    const auto add = [&](ib_net16_t attribute, const auto& record) {
        const FabricRecord& kind = *std::ranges::find(fabric_records, attribute, &FabricRecord::attribute);
        questions.push_back(
            {admin_host, IB_MAD_METHOD_GET, attribute, kind.name, bytes_of(record), trusted_key});
    };
    for (const SitePort& port : site.ports) {
        const ib_net16_t lid = port.lid;
        for (const ib_net16_t attribute :
             {IB_MAD_ATTR_NODE_RECORD, IB_MAD_ATTR_SWITCH_INFO_RECORD, IB_MAD_ATTR_SMINFO_RECORD,
              IB_MAD_ATTR_GUIDINFO_RECORD, IB_MAD_ATTR_LFT_RECORD})
            add(attribute, lid);
        const std::uint8_t last = port.is_switch() ? 3 : 1;
        for (std::uint8_t number = port.is_switch() ? 0 : 1; number <= last; ++number) {
            add(IB_MAD_ATTR_PORTINFO_RECORD, ib_portinfo_record_t{.lid = lid, .port_num = number});
            add(IB_MAD_ATTR_LINK_RECORD, ib_link_record_t{.from_lid = lid, .from_port_num = number});
            add(IB_MAD_ATTR_PKEY_TBL_RECORD, ib_pkey_table_record_t{.lid = lid, .port_num = number});
            if (number > 1) continue;
            add(IB_MAD_ATTR_SLVL_RECORD,
                ib_slvl_table_record_t{.lid = lid, .in_port_num = 2, .out_port_num = number});
            add(IB_MAD_ATTR_VLARB_RECORD,
                ib_vl_arb_table_record_t{.lid = lid, .port_num = number, .block_num = 1});
        }
    }
    return questions;
}

std::vector<Question> random_questions(const Site& site, const std::vector<Reply>& surveyed,
                                       std::uint64_t seed) {
    constexpr std::size_t count = 4'000;
    constexpr std::size_t in_a_row = 100;  // from one caller, since each change of caller starts a program
    Questioner questioner{site, surveyed, seed};
    std::vector<Question> questions;
    // It stays, or OpenSM would drop the other members with the last full one.
    for (const Tenant& tenant : {red, blue})
        questions.push_back({admin_host, IB_MAD_METHOD_SET, IB_MAD_ATTR_MCMEMBER_RECORD, to_join,
                             bytes_of(membership(tenant, ip_group(tenant, 0xffff'ffff), site[admin_host]))});
    questioner.choose_caller();
    while (questions.size() < count) {
        if (questions.size() % in_a_row == 0) questioner.choose_caller();
        questions.push_back(questioner.next());
    }
    return questions;
}

}  // namespace weft::test::differential
