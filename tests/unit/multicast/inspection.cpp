#include "inspection.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace weft::test {
namespace {

using fabric::NodeIndex;
using fabric::PortIndex;

class Inspector {
public:
    Inspector(const routing::Routes& routes, const multicast::Trees& trees)
        : fabric_(*routes.fabric), routes_(routes), trees_(trees) {}

    std::vector<std::string> run() {
        for (const auto& [mlid, members] : *trees_.demand) inspect_group(mlid, *members);
        for (const NodeIndex node : fabric_.switches()) {
            const auto& table = (*trees_.tables)[node];
            for (std::size_t entry = 0; table && entry < table->block_count() * wire::MftBlock::size;
                 ++entry) {
                const Lid mlid = fabric::mlid_at(entry);
                if (exits_for(table.get(), mlid).any() && !crossed_[mlid].contains(node))
                    findings_.push_back(fmt::format("{}: {} is off the tree", mlid, fabric_[node].name()));
            }
            for (const PortIndex port : fabric_.end_ports()) note_unicast_wait(node, fabric_[port].lid);
        }
        if (has_credit_loop()) findings_.emplace_back("there is a credit loop");
        return findings_;
    }

private:
    std::optional<NodeIndex> switch_behind(PortIndex exit) const {
        const std::optional<PortIndex> peer = fabric_[exit].peer;
        return peer && fabric_.node_of(*peer).is_switch() ? std::optional{fabric_[*peer].node} : std::nullopt;
    }

    std::vector<PortIndex> exits_of(NodeIndex node, Lid mlid) const {
        const fabric::PortSet set = exits_for((*trees_.tables)[node].get(), mlid);
        std::vector<PortIndex> exits;
        for (const PortIndex port : fabric_.ports_of(node)) {
            if (set[fabric_[port].number.value()]) exits.push_back(port);
        }
        return exits;
    }

    // Where an end port's packets enter their first switch.
    PortIndex entrance_of(PortIndex end_port) const {
        return fabric_.node_of(end_port).is_switch() ? end_port : *fabric_[end_port].peer;
    }

    // Returns the switches' ports by which copies left for anything but a switch.
    std::multiset<PortIndex> send(Lid mlid, PortIndex entrance, const std::set<NodeIndex>& with_members) {
        std::multiset<PortIndex> delivered;
        std::vector<PortIndex> arrivals{entrance};
        for (std::size_t next = 0; next < arrivals.size() && next <= fabric_.switches().size(); ++next) {
            const PortIndex arrival = arrivals[next];
            const NodeIndex node = fabric_[arrival].node;
            crossed_[mlid].insert(node);
            std::vector<PortIndex> exits = exits_of(node, mlid);
            std::erase(exits, arrival);
            if (exits.empty() && !with_members.contains(node))
                findings_.push_back(fmt::format("{}: {} is a dead end", mlid, fabric_[node].name()));
            for (const PortIndex exit : exits) {
                if (next > 0) waits_[*fabric_[arrival].peer].insert(exit);
                if (switch_behind(exit)) {
                    arrivals.push_back(*fabric_[exit].peer);
                } else {
                    delivered.insert(exit);
                }
            }
        }
        if (arrivals.size() > fabric_.switches().size()) findings_.push_back(fmt::format("{} loops", mlid));
        return delivered;
    }

    void inspect_group(Lid mlid, const std::vector<fabric::MulticastMember>& members) {
        std::vector<PortIndex> entrances;
        std::multiset<PortIndex> outlets;
        std::set<NodeIndex> with_members;
        for (const fabric::MulticastMember& member : members) {
            const std::optional<PortIndex> port = fabric_.find_end_port(member.port);
            if (!port) continue;
            entrances.push_back(entrance_of(*port));
            with_members.insert(fabric_[entrances.back()].node);
            if (member.receives) outlets.insert(entrances.back());
        }
        for (const PortIndex entrance : entrances) {
            std::multiset<PortIndex> expected = outlets;
            expected.erase(entrance);
            if (send(mlid, entrance, with_members) != expected)
                findings_.push_back(
                    fmt::format("{}: the wrong ports hear from {}", mlid, fabric_.node_of(entrance).name()));
        }
    }

    void note_unicast_wait(NodeIndex node, Lid lid) {
        const auto exit_of = [&](NodeIndex at) {
            return fabric_.find_port(at, fabric::exit_for(*(*routes_.tables)[at], lid));
        };
        const std::optional<PortIndex> exit = exit_of(node);
        const std::optional<NodeIndex> next = exit ? switch_behind(*exit) : std::nullopt;
        if (next && exit_of(*next)) waits_[*exit].insert(*exit_of(*next));
    }

    // Strikes out the channels that wait for none that is left. Only a loop can leave any.
    bool has_credit_loop() {
        const auto is_left = [&](PortIndex channel) { return waits_.contains(channel); };
        const auto is_free = [&](const auto& entry) { return std::ranges::none_of(entry.second, is_left); };
        while (std::erase_if(waits_, is_free) > 0) {
        }
        return !waits_.empty();
    }

    const fabric::Fabric& fabric_;
    const routing::Routes& routes_;
    const multicast::Trees& trees_;
    std::map<Lid, std::set<NodeIndex>> crossed_;
    std::map<PortIndex, std::set<PortIndex>>
        waits_;  // by the port that a packet left by, those that it needs next
    std::vector<std::string> findings_;
};

}  // namespace

std::vector<std::string> inspect(const routing::Routes& routes, const multicast::Trees& trees) {
    return Inspector{routes, trees}.run();
}

}  // namespace weft::test
