#include "tenancy/change.hpp"

#include "base/text.hpp"
#include "config/policy_writer.hpp"

namespace weft::tenancy {
namespace {

// Enough to tell from the audit trail who was let in, short of a whole cluster.
constexpr std::size_t most_members_named = 256;

std::string in_words(const config::Selector& selector) {
    return config::to_string(selector);
}

std::string in_words(const config::Member& member) {
    return fmt::format("{} ({})", config::to_string(member.ports), config::to_string(member.membership));
}

std::string in_words(const Withhold::Membership& lost) {
    return fmt::format("{} from {}", lost.stays_limited ? lost.partition.as_full() : lost.partition,
                       lost.port_name);
}

template <class Item>
std::string in_words(const std::vector<Item>& items) {
    std::vector<std::string> words;
    words.reserve(items.size());
    for (const Item& item : items) words.push_back(in_words(item));
    return listed(words, most_members_named);
}

struct Describer {
    std::string operator()(const CreatePartition& change) const {
        const std::vector<config::Member>& members = change.partition.members;
        return fmt::format("create {}{}{}", change.partition.name, members.empty() ? "" : " with ",
                           in_words(members));
    }
    std::string operator()(const DeletePartition& change) const { return "delete " + change.partition; }
    std::string operator()(const AddMembers& change) const {
        return fmt::format("add {} to {}", in_words(change.members), change.partition);
    }
    std::string operator()(const RemoveMembers& change) const {
        return fmt::format("remove {} from {}", in_words(change.members), change.partition);
    }
    std::string operator()(const PinName& change) const {
        return fmt::format("pin {} to {}", change.name,
                           change.ports.empty() ? "its present ports" : in_words(change.ports));
    }
    std::string operator()(const ReadFiles& change) const {
        return change.instead ? "take the given policy" : "read the policy files";
    }
    std::string operator()(const Undo& /*change*/) const { return "undo the last change"; }
    std::string operator()(const DropEdits& /*change*/) const {
        return "drop the changes made through the API";
    }
    std::string operator()(const Withhold& change) const {
        return fmt::format("withhold {}, which another manager took away", in_words(change.memberships));
    }
};

}  // namespace

std::string describe(const Change& change) {
    return printable(std::visit(Describer{}, change));
}

}  // namespace weft::tenancy
