// The one reply to every change of the policy, made or only tried.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct KeyChange {
    WEFT_FIELDS((std::string, partition),
                (PKey, pkey, "With its membership bit"),
                (Word, membership))
};

struct PortChange {
    WEFT_FIELDS((std::string, name),
                (Guid, guid),
                (std::optional<std::string>, host),
                (std::vector<KeyChange>, gained),
                (std::vector<KeyChange>, lost),
                (std::vector<KeyChange>, moved, "To another index"))
};

struct ChangeGroup {
    WEFT_FIELDS((Flat<KeyChange>, key),
                (Word, change, "`gained`, `lost` or `moved`"),
                (Flat<HostList>, ports))
};

struct LeftOutCard {
    WEFT_FIELDS((std::string, host),
                (std::string, name),
                (Guid, guid),
                (std::string, reason),
                (std::string, remedy))
};

struct LidChange {
    WEFT_FIELDS((Port, port),
                (Count, lmc),
                (Lid, new_lid),
                (Count, new_lmc))
};

struct Takeover {
    WEFT_FIELDS((std::optional<Manager>, master),
                (Word, state_at_start, "`standby` or `master`, if it were started without `--observe`"),
                (Count, lids_changed),
                (std::vector<LidChange>, lids),
                (RouteChange, routes_changed),
                (Count, switch_ports_changed, "Those facing hosts that get other P_Keys or enforcement"),
                (Count, links_activated, "Those that are up but not Active"),
                (Count, lane_tables_changed, "The ports that get another SL-to-VL or arbitration table"),
                (Count, groups_changed, "The master's multicast groups that would differ, or be gone"),
                (Count, paths_compared, "The path queries that the master was asked"),
                (Count, paths_changed, "Those that Weft would answer otherwise"),
                (std::vector<Problem>, disruptions, "What running hosts would notice"),
                (std::vector<Problem>, not_compared, "What the plan does not vouch for"),
                (std::vector<Problem>, problems, "Those of the plan itself"))
};

struct ChangeReport {
    WEFT_FIELDS((std::string, summary, "The request in words"),
                (Count, revision, "Of the policy in force afterwards"),
                (bool, dry_run),
                (bool, written, "The hardware confirmed it: never for a dry run, or on a standby"),
                (Strings, changes, "To the policy"),
                (Count, ports_changed),
                (std::vector<PortChange>, ports, "The end ports whose keys change"),
                (std::vector<ChangeGroup>, groups, "The same by key"),
                (std::optional<PKey>, pkey, "Of the partition; null for a change to the whole policy"),
                (bool, complete, "No [card of a named host](hosts.md#what-a-change-reports) was left out"),
                (std::vector<LeftOutCard>, left_out),
                (Strings, pending, "Members that are down or unknown, and get the change when they appear"),
                (Strings, unreplicated, "The live managers that [lack the change](failover.md#replication)"),
                (Strings, notes, "Sentences for the administrator"),
                (Omittable<Strings>, needs_restart, "Of a reload: settings that cannot change while running"),
                (Omittable<Takeover>, takeover, "Of an observer's plan; `ports` then goes by their tables"))

    // A dry run's revision does not exist.
    std::optional<Count> etag() const { return dry_run ? std::nullopt : std::optional{revision}; }
};

}  // namespace weft::api
