#include "policy/change.hpp"

#include "base/text.hpp"
#include "config/policy_writer.hpp"
#include "policy/diff.hpp"

namespace weft::policy {
namespace {

std::string in_words(const config::Selector& selector) {
    return config::to_string(selector);
}

std::string in_words(const config::Member& member) {
    return fmt::format("{} ({})", config::to_string(member.ports), config::to_string(member.membership));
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

std::string describe(const Change& change) {
    return printable(std::visit(Describer{}, change));
}

}  // namespace weft::policy
