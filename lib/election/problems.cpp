#include "election/problems.hpp"

#include "fabric/names.hpp"

namespace weft::election {
namespace {

bool claims_the_fabric(const SmRecord& other) {
    return other.is_master() && other.presence == Presence::answering;
}

// A standby that is not enrolled gets no policy, so only its master can tell it that there are tenants.
bool knows_of_tenants(const Election& election) {
    const SmRecord* leader = election.leader();
    return election.credentials().has_tenants ||
           (!election.self().is_master() && leader != nullptr && leader->has_claim);
}

// Without a list, the standbys are those that have ever been enrolled.
void report_missing_standbys(std::vector<Problem>& problems, const fabric::Fabric& fabric,
                             const Election& election) {
    const Credentials& known = election.credentials();
    std::vector<Guid> ports = known.listed;
    if (ports.empty()) ports.assign(known.known_peers.begin(), known.known_peers.end());
    std::erase_if(ports, [&](Guid port) {
        const SmRecord* other = election.find(port);
        return port == election.own_port() || (other != nullptr && other->presence <= Presence::silent);
    });
    report(problems,
           {"standby_missing",
            "SMs that should stand by are not running; start them, or list only those that remain in "
            "sm.managers",
            Problem::Severity::warning},
           ports, [&](Guid port) { return manager_label(fabric, port); });
}

}  // namespace

std::vector<Problem> manager_problems(const fabric::Fabric& fabric, const Election& election) {
    const SmRecord self = election.self();
    const std::vector<SmRecord> others = election.others();
    const bool has_tenants = knows_of_tenants(election);
    std::vector<Problem> problems;
    const auto report_those = [&](Problem kind, const auto& is_one) {
        std::vector<std::string> labels;
        for (const SmRecord& other : others) {
            if (is_one(other))
                labels.push_back(fmt::format("{} ({})", manager_label(fabric, other.guid), other.guid));
        }
        report(problems, std::move(kind), labels);
    };
    const auto is_known_here = [&](const SmRecord& other) {
        return other.standing == Standing::accepted &&
               (other.is_enrolled ||
                (other.kind == PeerKind::weft && !self.has_given_secret && !has_tenants));
    };
    constexpr auto warning = Problem::Severity::warning;

    const auto needs_enrolling = [&](const SmRecord& other) {
        return has_tenants && other.kind == PeerKind::weft && !other.is_enrolled &&
               other.presence == Presence::answering;
    };
    report_those(
        {"standby_not_enrolled",
         "managers cannot stand in for each other until `weftctl enrol` is run on the master, and then "
         "`weftctl enrol TOKEN` on the standby, or both have the same shared_secret"},
        needs_enrolling);
    report_those({"stranger_is_master",
                  "a manager that is not enrolled is master; stop it, or add its port GUID to sm.managers"},
                 [&](const auto& other) {
                     return claims_the_fabric(other) && other.standing != Standing::other_key &&
                            !is_known_here(other) && !(needs_enrolling(other) && !self.is_master());
                 });
    report_those({"other_sm_key", "managers hold another SM_Key, so there may be two masters"},
                 [](const auto& other) { return other.standing == Standing::other_key; });
    report_those({"two_masters", "another manager is master too"}, [&](const auto& other) {
        return self.is_master() && claims_the_fabric(other) && is_known_here(other);
    });
    report_those({"master_silent", "the master does not answer"}, [&](const auto& other) {
        return election.leader() != nullptr && election.leader()->guid == other.guid &&
               other.presence != Presence::answering;
    });
    report_those({"unlisted_manager",
                  "managers that are not enrolled are never given the fabric; stop them, or add their port "
                  "GUIDs to sm.managers, which lets them take it and apply their own partitions",
                  warning},
                 [&](const auto& other) {
                     return (other.standing == Standing::unlisted || (has_tenants && !other.is_enrolled)) &&
                            !claims_the_fabric(other) && !needs_enrolling(other) &&
                            (other.was_heard || other.presence == Presence::given_up);
                 });
    report_those(
        {"secret_differs", "managers do not have the same shared secret, so nothing is replicated", warning},
        [&](const auto& other) {
            return other.kind == PeerKind::weft && other.presence == Presence::answering &&
                   (self.has_given_secret || other.has_given_secret);
        });
    report_those(
        {"policies_differ",
         "managers have another policy, and could not take over with it; `weftctl enrol` keeps them in step",
         has_tenants ? Problem::Severity::error : warning},
        [&](const auto& other) {
            return other.takes_part() && other.kind == PeerKind::weft && !needs_enrolling(other) &&
                   std::min(other.state, self.state) >= wire::SmState::standby &&
                   other.policy_digest != self.policy_digest;
        });
    if (self.is_master()) report_missing_standbys(problems, fabric, election);
    return problems;
}

}  // namespace weft::election
