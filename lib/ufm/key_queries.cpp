// A member is listed if the policy has it, on the fabric or not, and for as long as a port may still hold the
// key. Clients take a GUID that is not listed for free, and its host for clean.
#include "ufm/key_queries.hpp"

#include <map>

#include "config/partition_lookup.hpp"
#include "policy/edits.hpp"
#include "ufm/qos.hpp"

namespace weft::ufm {
namespace {

struct KeyMember {
    WEFT_FIELDS((std::string, guid),
                (bool, index0),
                (api::Word, membership))
};

struct KeyEntry {
    WEFT_FIELDS((std::string, partition),
                (bool, ip_over_ib),
                (api::Omittable<QosConf>, qos_conf),
                (api::Omittable<std::vector<KeyMember>>, guids),
                (api::Omittable<api::Word>, membership, "Of the default partition: what unlisted ports get"))
};

using Members = std::map<Guid, KeyMember>;

KeyMember member_of(Guid port, bool is_full, bool index0) {
    return {spelling_of(port), index0, is_full ? "full" : "limited"};
}

struct Listing {
    policy::PolicyPtr policy;
    std::shared_ptr<const fabric::Snapshot> snapshot;
    admin::UnconfirmedKeys unconfirmed;
    bool with_members = false;
    bool with_qos = false;

    static Listing of(const Call& call) {
        return {call.control.policy(), call.control.snapshot(), call.control.unconfirmed_keys(),
                call.is_set("guids_data"), call.is_set("qos_conf")};
    }

    // By a host's own table, by its switch port's, or by the last that either has confirmed.
    std::map<PKey, Members> holders(std::optional<PKey> only) const {
        const fabric::Fabric& fabric = *snapshot->fabric;
        std::map<PKey, Members> found;
        const auto add = [&](Guid port, std::span<const PKey> keys, PKey at_index0) {
            for (const PKey key : keys) {
                if (key.is_valid() && key.base() != default_partition &&
                    key.base() == only.value_or(key.base()))
                    found[key.base()].try_emplace(port, member_of(port, key.is_full(), key == at_index0));
            }
        };
        for (const fabric::PortIndex port : fabric.end_ports()) {
            if (fabric.node_of(port).is_switch()) continue;
            const fabric::PKeyTable& table = (*snapshot->keys)[port];
            add(fabric[port].guid, table.entries(), table.at(0));
            if (const auto peer = fabric[port].peer; peer && fabric.node_of(*peer).is_switch())
                add(fabric[port].guid, (*snapshot->keys)[*peer].entries(), {});
        }
        for (const auto& [link, record] : unconfirmed.records) {
            const bool is_in_doubt = std::ranges::binary_search(unconfirmed.ports, record.host) ||
                                     (unconfirmed.may_hide_ports && !fabric.find_end_port(record.host));
            if (is_in_doubt && record.host != Guid{}) add(record.host, record.confirmed, {});
        }
        return found;
    }

    void add_members(Members& members, const config::Partition& partition) const {
        const partition::HostDirectory& hosts = policy->intent.hosts;
        const policy::Levels levels{partition, hosts};
        policy::PortSet claimants{hosts};
        for (const config::Selector& claimant : partition.index0_members) claimants.add(claimant);
        for (const config::Member& member : partition.mentions()) {
            for (const Guid port : partition::guids_of(member.ports, hosts)) {
                if (const policy::Level level = levels.of(port))
                    members[port] = member_of(port, level != config::Membership::limited,
                                              partition.index0 || claimants.overlaps(port));
            }
        }
    }

    KeyEntry describe(PKey key, Members members) const {
        const config::Partition* known = partition_with_key(policy->intent.policy, key);
        const config::Partition& partition = known != nullptr ? *known : blank_partition(key);
        KeyEntry entry{partition.name, partition.ipoib.has_value()};
        if (key == default_partition) {
            entry.partition = "management";
            const policy::Level level = policy::Levels{partition, policy->intent.hosts}.of(Guid{});
            entry.membership = level > config::Membership::limited ? "full" : "limited";
        } else if (with_members) {
            add_members(members, partition);
        }
        if (with_members) entry.guids = api::list_of(members, &Members::value_type::second);
        if (with_qos) entry.qos_conf = qos_of(partition);
        return entry;
    }
};

}  // namespace

Query list_keys(const Call& call) {
    return [listing = Listing::of(call)] {
        std::map<PKey, Members> keys = listing.holders(std::nullopt);
        for (const config::Partition& partition : listing.policy->intent.policy.partitions)
            keys[partition.pkey];
        if (!listing.with_members && !listing.with_qos)
            return api::Json::array(keys, [](const auto& entry) { return spelling_of(entry.first); });
        api::ByName<KeyEntry> entries;
        for (auto& [key, members] : keys)
            entries.emplace_back(spelling_of(key), listing.describe(key, std::move(members)));
        return api::to_json(entries);
    };
}

// An unknown key is an empty object, with status 200. Clients wait for that before they use a key again.
Query get_key(const Call& call) {
    const PKey key = WEFT_TRY(key_in(call));
    return [listing = Listing::of(call), key] {
        Members members = listing.holders(key)[key];
        if (members.empty() && partition_with_key(listing.policy->intent.policy, key) == nullptr)
            return api::Json::object();
        return api::to_json(listing.describe(key, std::move(members)));
    };
}

}  // namespace weft::ufm
