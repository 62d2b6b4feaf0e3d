#include "sim/audit.hpp"

#include <algorithm>
#include <bitset>

#include "base/text.hpp"

namespace weft::sim {
namespace {

class Auditor {
public:
    explicit Auditor(const Hardware& hardware)
        : hardware_(hardware),
          reached_(hardware.ports().size()),
          waits_for_(hardware.ports().size()),
          verdicts_(hardware.nodes().size()) {}

    std::vector<std::string> run() {
        explore();
        for (const PortIndex port : ports_) check_port(port);
        for (const PortIndex port : end_ports_) claim_lids(port);
        for (const PortIndex port : end_ports_) check_sm_lid(port);
        for (const auto& [lid, owner] : owners_) check_routes_to(lid, owner);
        for (const NodeIndex node : switches_) note_multicast_waits(hardware_[node]);
        check_credit_loops();
        return std::move(findings_);
    }

private:
    static constexpr std::size_t most_findings = 100;

    enum class Verdict : std::uint8_t { unknown, on_this_walk, arrives, lost };

    template <class... Args>
    void report(fmt::format_string<Args...> format, Args&&... args) {
        if (findings_.size() < most_findings)
            findings_.push_back(fmt::format(format, std::forward<Args>(args)...));
    }

    std::string name(PortIndex port) const { return hardware_.name_of(port); }

    void reach(PortIndex port) {
        const Node& node = hardware_.node_of(port);
        const PortIndex end_port = hardware_.end_port_of(port);
        if (reached_[end_port] || node.silent) return;
        reached_[end_port] = true;
        end_ports_.push_back(end_port);
        if (node.is_switch()) {
            switches_.push_back(hardware_[port].node);
            for (const PortIndex own : node.all_ports()) ports_.push_back(own);
        } else {
            ports_.push_back(port);
        }
    }

    void explore() {
        for (const PortIndex port : hardware_.ports().indices()) {
            if (hardware_[port].has_manager()) reach(port);
        }
        has_manager_ = !ports_.empty();
        if (!has_manager_ && !hardware_.nodes().empty()) reach(hardware_.default_port());
        std::size_t next = 0;
        while (next < ports_.size()) {
            const Port& port = hardware_[ports_[next++]];
            if (port.peer && port.is_up()) reach(*port.peer);
        }
    }

    void check_port(PortIndex index) {
        const Port& port = hardware_[index];
        if (!port.is_up() || (port.peer && hardware_.node_of(*port.peer).silent)) return;
        if (!port.is_active()) report("{} is {}, not active", name(index), to_string(port.info.state));
        if (!port.peer || *port.peer < index) return;
        const wire::PortInfo& far = hardware_[*port.peer].info;
        if (port.info.neighbor_mtu != far.neighbor_mtu) {
            report("{} and {} disagree on the MTU", name(index), name(*port.peer));
        }
        if (port.info.lanes_operational != far.lanes_operational) {
            report("{} and {} disagree on the virtual lanes", name(index), name(*port.peer));
        }
    }

    void claim_lids(PortIndex port) {
        const wire::PortInfo& info = hardware_[port].info;
        const unsigned count = 1U << info.lmc;
        if (!is_unicast(info.lid) || info.lid.value() % count != 0) {
            report("{} has no valid LID", name(port));
            return;
        }
        for (unsigned offset = 0; offset < count; ++offset) {
            const auto [claim, is_new] = owners_.emplace(Lid{info.lid.value() + offset}, port);
            if (!is_new) report("{} and {} share LID {}", name(claim->second), name(port), claim->first);
        }
    }

    void check_sm_lid(PortIndex port) {
        const Lid sm_lid = hardware_[port].info.sm_lid;
        const auto owner = owners_.find(sm_lid);
        if (owner == owners_.end()) {
            report("{} has SM LID {}, which no port holds", name(port), sm_lid);
        } else if (has_manager_ && !hardware_[owner->second].has_manager()) {
            report("{} has SM LID {}, where no manager runs", name(port), sm_lid);
        }
    }

    // The port by which a switch sends a LID on, if it has a working one.
    std::optional<PortIndex> exit_of(NodeIndex index, Lid lid) const {
        const Node& node = hardware_[index];
        const PortNumber number = node.exit_for(lid);
        if (!node.has_port(number.value()) || !hardware_[node.port(number)].is_up()) return std::nullopt;
        return node.port(number);
    }

    // Walks until it meets a switch whose verdict is known, so each LID costs one step for each switch.
    Verdict walk(NodeIndex at, Lid lid, PortIndex owner) {
        while (verdicts_[at] == Verdict::unknown) {
            verdicts_[at] = Verdict::on_this_walk;
            walked_.push_back(at);
            const std::optional<PortIndex> exit = exit_of(at, lid);
            if (!exit) return Verdict::lost;
            const PortIndex next = hardware_[*exit].peer.value_or(*exit);
            if (next == owner) return Verdict::arrives;
            if (next == *exit || !hardware_.node_of(next).is_switch()) return Verdict::lost;
            at = hardware_[next].node;
            if (const auto onward = exit_of(at, lid))
                waits_for_[*exit].set(hardware_[*onward].number.value());
        }
        return verdicts_[at] == Verdict::arrives ? Verdict::arrives : Verdict::lost;
    }

    void check_routes_to(Lid lid, PortIndex owner) {
        std::ranges::fill(verdicts_, Verdict::unknown);
        std::vector<NodeIndex> cut_off;
        for (const NodeIndex start : switches_) {
            walked_.clear();
            const Verdict verdict = walk(start, lid, owner);
            for (const NodeIndex node : walked_) verdicts_[node] = verdict;
            if (verdict == Verdict::lost) cut_off.push_back(start);
        }
        if (cut_off.empty()) return;
        report("LID {} of {} is unreachable from {}, such as {}", lid, name(owner),
               counted(cut_off.size(), "switch", "switches"),
               printable(hardware_[cut_off.front()].description));
    }

    // A packet that enters a switch waits for every port that it is copied to.
    void note_multicast_waits(const Node& node) {
        if (node.multicast_blocks.empty()) return;
        const std::size_t entries = (node.multicast_blocks.rbegin()->first.first + 1) * wire::MftBlock::size;
        for (std::size_t entry = 0; entry < entries; ++entry) {
            const Lid mlid{first_multicast_lid.value() + entry};
            for (const PortIndex exit : node.multicast_exits(mlid)) {
                const std::optional<PortIndex> arrival = hardware_[exit].peer;
                if (!arrival || !hardware_[exit].is_up()) continue;
                for (const PortIndex onward : hardware_.node_of(*arrival).multicast_exits(mlid)) {
                    if (onward != *arrival) waits_for_[exit].set(hardware_[onward].number.value());
                }
            }
        }
    }

    std::vector<PortIndex> waited_for_by(PortIndex exit) const {
        std::vector<PortIndex> onward;
        if (waits_for_[exit].none()) return onward;
        for (const PortIndex port : hardware_.node_of(*hardware_[exit].peer).all_ports()) {
            if (waits_for_[exit][hardware_[port].number.value()]) onward.push_back(port);
        }
        return onward;
    }

    // Strikes out the links that nothing waits for, again and again. Only a loop can leave any.
    void check_credit_loops() {
        Indexed<PortIndex, unsigned> waiters(hardware_.ports().size());
        for (const PortIndex port : waiters.indices()) {
            for (const PortIndex onward : waited_for_by(port)) ++waiters[onward];
        }
        std::vector<PortIndex> free;
        for (const PortIndex port : waiters.indices()) {
            if (waiters[port] == 0) free.push_back(port);
        }
        while (!free.empty()) {
            const PortIndex port = free.back();
            free.pop_back();
            for (const PortIndex onward : waited_for_by(port)) {
                if (--waiters[onward] == 0) free.push_back(onward);
            }
        }
        std::vector<std::string> stuck;
        for (const PortIndex port : waiters.indices()) {
            if (waiters[port] > 0 && waits_for_[port].any()) stuck.push_back(name(port));
        }
        if (!stuck.empty()) report("a credit loop can stall {}", listed(stuck));
    }

    const Hardware& hardware_;
    bool has_manager_ = false;
    Indexed<PortIndex, bool> reached_;
    Indexed<PortIndex, std::bitset<most_ports + 1>> waits_for_;  // exits of the switch at the link's far end
    Indexed<NodeIndex, Verdict> verdicts_;                       // for the LID in hand
    std::vector<NodeIndex> walked_;
    std::vector<PortIndex> ports_;
    std::vector<PortIndex> end_ports_;
    std::vector<NodeIndex> switches_;
    std::map<Lid, PortIndex> owners_;
    std::vector<std::string> findings_;
};

}  // namespace

std::vector<std::string> audit(const Network& network) {
    return Auditor{network.hardware()}.run();
}

}  // namespace weft::sim
