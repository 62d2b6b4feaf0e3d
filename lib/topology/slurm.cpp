// Slurm wants to know only which hosts are near one another, and schedules faster the fewer switches it is
// told of. So switches that serve the same hosts become one, which has the name of the first.
#include <algorithm>
#include <cctype>
#include <set>

#include "base/host_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "config/values.hpp"
#include "fabric/names.hpp"
#include "topology/formats.hpp"
#include "topology/machines.hpp"
#include "topology/order.hpp"

namespace weft::topology {
namespace {

using fabric::Fabric;
using fabric::NodeIndex;
using fabric::PortIndex;

// Slurm reads these as every node, as no node, or as the defaults of the lines that follow.
bool is_a_word_of_slurm(std::string_view name) {
    const std::string lower = to_lower(name);
    return lower == "all" || lower == "none" || lower == "default";
}

bool can_be_named(std::string_view name) {
    return is_plain_name(name) && name.size() <= longest_host_name && !is_a_word_of_slurm(name);
}

// Before 23.11, Slurm takes no text after a name's last bracket. Names of hexadecimal digits alone stay
// whole, because the folder would bracket them to tell them from GUIDs.
bool can_fold(const std::string& name) {
    return std::isdigit(static_cast<unsigned char>(name.back())) != 0 &&
           config::to_string(config::HostName{name}) == name;
}

std::string as_host_list(const std::vector<std::string>& names) {
    std::vector<config::Selector> foldable;
    std::vector<std::string> whole;
    for (const std::string& name : names) {
        if (can_fold(name)) {
            foldable.emplace_back(config::HostName{name});
        } else {
            whole.push_back(name);
        }
    }
    std::vector<std::string> words = config::fold_selectors(foldable);
    words.insert(words.end(), whole.begin(), whole.end());
    return fmt::to_string(fmt::join(words, ","));
}

// The name is never last in a line, where a backslash would join the next line to the comment.
std::string left_out(const Fabric& fabric, const Machines::ByName& adapters, std::string_view reason) {
    std::string text;
    for (const auto& [name, ports] : adapters) {
        std::vector<std::string> guids;
        for (const PortIndex port : ports)
            guids.push_back(to_string(fabric.node_of(*fabric[port].peer).guid));
        text += fmt::format("# Left out, as {} {}: {}\n", in_quotes(name), reason, listed(guids));
    }
    return text;
}

class SlurmTree {
public:
    SlurmTree(const Fabric& fabric, const Levels& levels)
        : fabric_(fabric), levels_(levels), order_(in_reading_order(fabric)), sets_(fabric) {
        order_.resize(fabric.switches().size());
        for (const NodeIndex node : order_) ++label_counts_[node_label(fabric[node])];
    }

    std::string write(const Machines::ByName& hosts) {
        join_rails(hosts);
        std::string text = write_leaves(hosts);
        for (unsigned level = 2; level <= std::max(levels_.highest(), 2U); ++level)
            text += write_level(level);
        return text;
    }

private:
    struct Branch {
        std::string name;
        NodeIndex member;
    };

    // The rails of a group of hosts share most of them. One host with a cable to another group joins nothing.
    void join_rails(const Machines::ByName& hosts) {
        std::map<std::pair<NodeIndex, NodeIndex>, std::size_t> shared;
        for (const auto& [name, ports] : hosts) {
            std::set<NodeIndex> switches;
            for (const PortIndex port : ports) switches.insert(fabric_[port].node);
            for (const NodeIndex one : switches) {
                for (const NodeIndex other : switches) ++shared[{one, other}];
            }
        }
        for (const auto& [pair, count] : shared) {
            const auto [one, other] = pair;
            if (2 * count > std::max(shared.at({one, one}), shared.at({other, other})))
                sets_.join(one, other);
        }
    }

    // Where most of its adapters are, and of equals the lowest.
    NodeIndex home_of(const std::vector<PortIndex>& ports) {
        std::map<NodeIndex, int> adapters;
        for (const PortIndex port : ports) ++adapters[sets_.set_of(fabric_[port].node)];
        const auto rank = [&](const auto& entry) {
            return std::pair{-entry.second, levels_.of(entry.first)};
        };
        return std::ranges::min_element(adapters, {}, rank)->first;
    }

    std::string write_leaves(const Machines::ByName& hosts) {
        std::map<NodeIndex, std::vector<std::string>> residents;
        for (const auto& [name, ports] : hosts) residents[home_of(ports)].push_back(name);
        std::string text;
        for (const NodeIndex node : order_) {
            const auto names = residents.extract(sets_.set_of(node));
            if (!names) continue;
            tops_.push_back({take_name(node), node});
            text += fmt::format("SwitchName={} Nodes={}\n", tops_.back().name, as_host_list(names.mapped()));
        }
        return text;
    }

    std::string write_level(unsigned level) {
        levels_.join_up_to(level, sets_);
        std::map<NodeIndex, std::vector<std::string>> children;
        for (const Branch& top : std::exchange(tops_, {}))
            children[sets_.set_of(top.member)].push_back(top.name);

        std::vector<NodeIndex> namers = order_;
        std::ranges::stable_partition(namers, [&](NodeIndex node) { return levels_.of(node) == level; });
        std::string text;
        for (const NodeIndex node : namers) {
            const auto below = children.extract(sets_.set_of(node));
            if (!below) continue;
            const std::vector<std::string>& names = below.mapped();
            tops_.push_back({names.size() == 1 ? names.front() : take_name(node), node});
            if (names.size() == 1) continue;
            text += fmt::format("SwitchName={} Switches={}\n", tops_.back().name, as_host_list(names));
        }
        return text;
    }

    // One switch may stand for its own hosts, and again for all that is below it.
    std::string take_name(NodeIndex node) {
        std::string name = node_label(fabric_[node]);
        if (!can_be_named(name) || label_counts_.at(name) > 1) {
            name = fmt::format("switch-{:016x}", fabric_[node].guid.value());
        }
        while (!taken_.insert(name).second) name += "-up";
        return name;
    }

    const Fabric& fabric_;
    const Levels& levels_;
    std::vector<NodeIndex> order_;  // of the switches
    std::map<std::string, unsigned> label_counts_;
    NodeSets sets_;
    std::vector<Branch> tops_;  // those that have no parent yet
    std::set<std::string> taken_;
};

}  // namespace

Result<std::string> to_slurm(const Fabric& fabric, const fabric::HostNames& known) {
    const Levels levels{fabric};
    Machines machines = find_machines(fabric, levels, known);
    Machines::ByName misread;
    for (auto host = machines.named.begin(); host != machines.named.end();) {
        const auto next = std::next(host);
        if (!can_be_named(host->first)) misread.insert(machines.named.extract(host));
        host = next;
    }
    if (machines.named.empty()) {
        return fail(ErrorCode::refused,
                    "no host on a switch has a name of its own, so Slurm would be told of none; "
                    "run rdma-ndd on the hosts, or name them in a node-name map");
    }
    return fmt::format("# Generated by Weft for TopologyPlugin=topology/tree: {}.\n{}{}{}{}",
                       counted(machines.named.size(), "host"),
                       left_out(fabric, machines.nameless, "names no host"),
                       left_out(fabric, machines.contested, "names several hosts"),
                       left_out(fabric, misread, "means something else to Slurm"),
                       SlurmTree{fabric, levels}.write(machines.named));
}

}  // namespace weft::topology
