#include "sm/manager_problems.hpp"

#include "fabric/names.hpp"

namespace weft::sm {

std::vector<Problem> manager_problems(const fabric::Fabric& fabric, const Election& election) {
    const ManagerRecord& self = election.self();
    const std::vector<ManagerRecord> others = election.others();
    std::vector<Problem> problems;
    const auto report_those = [&](Problem kind, const auto& is_one) {
        std::vector<std::string> labels;
        for (const ManagerRecord& other : others) {
            if (is_one(other)) labels.push_back(manager_label(fabric, other.guid));
        }
        report(problems, std::move(kind), labels);
    };
    const auto is_known_here = [&](const ManagerRecord& other) {
        // Any host can show a card that is not sealed.
        return other.standing == Standing::accepted &&
               (other.kin == (self.has_secret ? Kin::peer : Kin::weft) ||
                election.credentials().lists(other.guid));
    };
    const auto claims_the_fabric = [](const ManagerRecord& other) {
        return other.is_master() && other.presence == Presence::answering;
    };
    const auto is_unpaired_weft = [](const ManagerRecord& other) {
        return other.takes_part() && other.kin == Kin::weft;
    };
    constexpr auto warning = Problem::Severity::warning;

    report_those({"stranger_is_master",
                  "a manager that is not Weft, lacks the shared secret or is not in sm.managers is master"},
                 [&](const auto& other) {
                     return claims_the_fabric(other) && other.standing != Standing::other_key &&
                            !is_known_here(other);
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
    report_those(
        {"unlisted_manager", "managers that are not in sm.managers are ignored", warning},
        [&](const auto& other) { return other.standing == Standing::unlisted && !claims_the_fabric(other); });
    report_those(
        {"secret_differs", "managers do not have the same shared secret, so nothing is replicated", warning},
        [&](const auto& other) { return is_unpaired_weft(other) && (self.has_secret || other.has_secret); });
    report_those(
        {"policies_differ", "managers have another policy, so a failover would change partitions", warning},
        [&](const auto& other) {
            return is_unpaired_weft(other) && other.state >= wire::SmState::standby &&
                   self.state >= wire::SmState::standby && other.policy_digest != self.policy_digest;
        });
    return problems;
}

}  // namespace weft::sm
