// The policy as a whole: its text, its past, and changes that are not to one partition.
#pragma once

#include "api/change_report.hpp"

namespace weft::api {

struct PolicyText {
    WEFT_FIELDS((Count, revision),
                (Word, origin),
                (std::string, policy, "All of it, as YAML"),
                (std::string, main_file, "The same, with the drop-ins' partitions as comments"))

    std::optional<Count> etag() const { return revision; }
};

struct GetPolicy {
    static constexpr Endpoint endpoint{"GET", "/v1/policy", Audience::readers,
                                       "Give the whole policy in force as YAML"};
    using Reply = PolicyText;
    WEFT_FIELDS()
};

struct AuditEntry {
    WEFT_FIELDS((WallTime, time),
                (std::string, who, "A user, or `token NAME`"),
                (std::string, what),
                (Strings, changes),
                (std::optional<Count>, revision, "That it led to"),
                (std::optional<std::string>, refusal))
};

struct AuditTrail {
    WEFT_FIELDS((std::vector<AuditEntry>, entries, "Newest first"))
};

struct GetAuditTrail {
    static constexpr Endpoint endpoint{"GET", "/v1/policy/audit", Audience::readers,
                                       "List who changed what, newest first"};
    using Reply = AuditTrail;
    WEFT_FIELDS((Flat<Latest>, latest),
                (std::optional<std::string>, pkey, "Only those of the latest 10,000 that changed this key's partition, so no refusal"))
};

struct Reload {
    static constexpr Endpoint endpoint{
        "POST", "/v1/reload", Audience::admins,
        "Read the settings and the policy again, and wait until the hardware has the change"};
    using Reply = ChangeReport;
    WEFT_FIELDS((bool, force, "The files win their conflicts with the API"),
                (Flat<DryRun>, mode))
};

struct PlanPolicy {
    static constexpr Endpoint endpoint{
        "POST", "/v1/policy/plan", Audience::admins,
        "Say what a reload, or an observer's takeover, would change, and write nothing"};
    using Reply = ChangeReport;
    WEFT_FIELDS((std::optional<std::string>, policy, "YAML or OpenSM's format, in place of the files"))
};

struct Undo {
    static constexpr Endpoint endpoint{"POST", "/v1/policy/undo", Audience::admins,
                                       "Go back to the previous policy"};
    using Reply = ChangeReport;
    WEFT_FIELDS((Flat<DryRun>, mode))
};

struct ResetPolicy {
    static constexpr Endpoint endpoint{"POST", "/v1/policy/reset", Audience::admins,
                                       "Drop every change that was made through the API"};
    using Reply = ChangeReport;
    WEFT_FIELDS((bool, confirm, "Also if that deletes a partition or widens one"),
                (Flat<DryRun>, mode))
};

inline std::vector<std::string_view> things_to_accept() {
    return {"ports", "files", "losses"};
}

struct AcceptPolicy {
    static constexpr Endpoint endpoint{"POST", "/v1/policy/accept", Audience::admins,
                                       "End a hold, or take note of lost changes"};
    using Reply = ChangeReport;
    WEFT_FIELDS((OneOf<things_to_accept>, what, "The ports' keys, the files, or a merge's losses"),
                (bool, confirm, "The ports, also if that drops members that are down"),
                (Flat<DryRun>, mode))
};

struct PinName {
    static constexpr Endpoint endpoint{"POST", "/v1/policy/pin", Audience::admins,
                                       "Make cards a host's, as after a card swap"};
    using Reply = ChangeReport;
    WEFT_FIELDS((std::string, name, "A host name"),
                (Strings, guids, "Port GUIDs; by default those that show the name now"),
                (bool, only, "Take all other cards from the host"),
                (bool, confirm, "Also if that takes a running port from a tenant"),
                (Flat<DryRun>, mode))
};

}  // namespace weft::api
