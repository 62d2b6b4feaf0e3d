#include "policy/change.hpp"

#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "config/policy_writer.hpp"
#include "policy/diff.hpp"

namespace weft::policy {
namespace {

std::string in_words(std::span<const config::Selector> selectors) {
    return listed(config::fold_selectors(selectors), most_members_named);
}

std::string in_words(std::span<const config::Selector> selectors,
                     std::optional<config::Membership> membership) {
    return in_words(selectors) + (membership ? fmt::format(" ({})", config::to_string(*membership)) : "");
}

std::string in_words(std::string_view verb, const config::Partition& partition) {
    std::map<config::Membership, std::vector<config::Selector>, std::greater<>> by_membership;
    for (const config::Member& member : partition.members)
        by_membership[member.membership].push_back(member.ports);
    std::vector<std::string> words;
    words.reserve(by_membership.size());
    for (const auto& [membership, selectors] : by_membership)
        words.push_back(in_words(selectors, membership));
    return fmt::format("{} {}{}{}", verb, partition.name, words.empty() ? "" : " with ",
                       fmt::join(words, ", "));
}

struct Describer {
    std::string operator()(const CreatePartition& change) const {
        return in_words("create", change.partition);
    }
    std::string operator()(const PutPartition& change) const { return in_words("set", change.partition); }
    std::string operator()(const DeletePartition& change) const { return "delete " + change.partition; }
    std::string operator()(const AddMembers& change) const {
        return fmt::format("add {} to {}", in_words(change.members, change.membership), change.partition);
    }
    std::string operator()(const MoveMembers& change) const {
        return fmt::format("move {}{} to {}", in_words(change.into.members, change.into.membership),
                           change.from ? " from " + *change.from : "", change.into.partition);
    }
    std::string operator()(const RemoveMembers& change) const {
        return fmt::format("remove {} from {}", in_words(change.members), change.partition);
    }
    std::string operator()(const EditKey& change) const {
        std::vector<config::Selector> ports = change.removed;
        std::ranges::transform(change.added, std::back_inserter(ports), &config::Member::ports);
        return ports.empty() ? change.what : fmt::format("{}: {}", change.what, in_words(ports));
    }
    std::string operator()(const PinName& change) const {
        const std::vector<config::Selector> ports{change.ports.begin(), change.ports.end()};
        return fmt::format("pin {} to {}{}", change.name,
                           ports.empty() ? "its present ports" : in_words(ports),
                           change.drops_others ? " alone" : "");
    }
    std::string operator()(const ReadFiles& change) const {
        if (change.instead) return "take the given policy";
        return change.force ? "read the policy files, and let them win" : "read the policy files";
    }
    std::string operator()(const Undo& /*change*/) const { return "undo the last change"; }
    std::string operator()(const DropEdits& /*change*/) const {
        return "drop the changes made through the API";
    }
    std::string operator()(const AcceptFiles& /*change*/) const { return "accept the policy files"; }
    std::string operator()(const AcceptPorts& /*change*/) const {
        return "accept the keys that the ports hold";
    }
    std::string operator()(const AcceptLosses& /*change*/) const { return "accept the loss of changes"; }
};

}  // namespace

Result<> Requester::check(std::uint64_t revision) const {
    if (!if_revision || if_revision->contains(revision)) return {};
    return fail(ErrorCode::precondition_failed,
                "nothing was changed, since the policy is at revision {} and If-Match asks for another",
                revision);
}

std::string describe(const Change& change) {
    return printable(std::visit(Describer{}, change));
}

}  // namespace weft::policy
