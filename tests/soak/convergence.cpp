#include "soak/convergence.hpp"

#include <algorithm>

#include "sim/audit.hpp"

namespace weft::soak {
namespace {

class Inspection {
public:
    explicit Inspection(const World& world) : world_(world), master_(rightful_master(world)) {}

    void check_roles() {
        for (const Machine& machine : world_.machines) {
            if (!machine.is_running()) continue;
            const admin::ManagerStatus status = machine.manager().status();
            const sm::Role due = &machine == &master_ ? sm::Role::master : sm::Role::standby;
            if (status.subnet.role != due)
                report("{} is {}, not {}", machine.name(), to_string(status.subnet.role), to_string(due));
            if (machine.commands_under_way() > 0) report("{} has left a command unanswered", machine.name());
            for (const Problem& problem : status.problems) {
                if (problem.severity == Problem::Severity::error)
                    report("{} reports {}: {}", machine.name(), problem.code, problem.message);
            }
        }
    }

    void check_fabric() {
        std::ranges::move(sim::audit(world_.network), std::back_inserter(defects_));
        const Lid sm_lid = world_.network.lid({master_.name()});
        for (std::size_t host = 0; host < world_.hosts.size(); ++host) {
            const std::string& name = world_.hosts[host].name;
            if (world_.usable(host, default_partition) == Level::full &&
                std::ranges::count(world_.machines, name, &Machine::name) == 0)
                report("{} is a full member of the default partition", name);
        }
        for (const sim::Node& node : world_.hardware().nodes()) {
            if (world_.hardware()[*node.all_ports().begin()].info.sm_lid != sm_lid)
                report("{} does not have the master's LID as its SM LID", node.description);
        }
    }

    void check_seat(Seat seat, const Promises& promises) {
        const PKey key = tenants.at(seat.tenant).key;
        const Level level = world_.granted(master_, seat).value_or(Level::none);
        const std::string name = world_.name_of(seat);
        const bool has_every_log =
            !world_.storm.has_lost_state && std::ranges::all_of(world_.machines, &Machine::is_running);
        if (level > promises.most_from(master_, seat) ||
            (has_every_log && (level > promises.most_by_all(seat) || level < promises.least(seat))))
            report("{} is {} by the policy, against what was acknowledged", name, to_string(level));
        if (world_.held(seat.host, key) != level || world_.admitted(seat.host, key) != level)
            report("{} is {} by the policy, but not by the tables", name, to_string(level));
        for (const Machine& machine : world_.machines) {
            if (machine.is_running() && world_.granted(machine, seat) != level)
                report("the standby on {} is not current about {}", machine.name(), name);
        }
    }

    void check_drain(sim::PortIndex port) {
        const sim::Hardware& hardware = world_.hardware();
        const fabric::PortId id{hardware.node_of(port).guid, hardware[port].number};
        const fabric::LinkHolds holds = master_.manager().link_holds();
        const auto hold = std::ranges::find_if(holds, [&](const fabric::LinkHold& candidate) {
            return candidate.kind == fabric::HoldKind::drained && candidate.names(id);
        });
        if (hold == holds.end()) {
            report("the drain of {} is forgotten", hardware.name_of(port));
        } else if (!hold->in_use && (has_routes(port) || has_routes(*hardware[port].peer))) {
            report("{} is drained, but has routes", hardware.name_of(port));
        }
    }

    void check_multicast(const Ipoib& sender, const std::deque<Ipoib>& interfaces) {
        const Seat seat = sender.seat();
        const PKey key = tenants.at(seat.tenant).key;
        if (sender.wants_to_join() && !sender.joined_mlid()) report("{} cannot join", world_.name_of(seat));
        if (!sender.joined_mlid() || world_.held(seat.host, key) != Level::full) return;
        sim::Spread spread =
            world_.network.multicast({world_.hosts[seat.host].name}, *sender.joined_mlid(), key.as_full());
        if (spread.loops) report("a broadcast of {} loops", world_.name_of(seat));
        for (const Ipoib& receiver : interfaces) {
            if (&receiver == &sender || receiver.seat().tenant != seat.tenant || !receiver.joined_mlid())
                continue;
            const std::string& name = world_.hosts[receiver.seat().host].name;
            if (spread.copies[name] != 1 || receiver.joined_mlid() != sender.joined_mlid())
                report("a broadcast of {} does not reach {} once", world_.name_of(seat), name);
        }
    }

    std::vector<std::string> defects() && { return std::move(defects_); }

private:
    template <class... Args>
    void report(fmt::format_string<Args...> format, Args&&... args) {
        defects_.push_back(fmt::format(format, std::forward<Args>(args)...));
    }

    bool has_routes(sim::PortIndex port) const {
        const sim::Hardware& hardware = world_.hardware();
        return std::ranges::any_of(hardware.nodes(), [&](const sim::Node& node) {
            const Lid lid = hardware[*node.all_ports().begin()].info.lid;
            return hardware.node_of(port).exit_for(lid) == hardware[port].number;
        });
    }

    const World& world_;
    const Machine& master_;
    std::vector<std::string> defects_;
};

}  // namespace

const Machine& rightful_master(const World& world) {
    return *std::ranges::max_element(world.machines, {}, [&](const Machine& machine) {
        const bool may_lead =
            world.storm.has_ordered_handover ? machine.has_role(sm::Role::master) : machine.is_running();
        return std::tuple{may_lead, world.priorities[world.index_of(machine)], ~machine.guid().value()};
    });
}

std::vector<std::string> find_defects(const World& world, const Promises& promises,
                                      const Operator& administrator, const std::deque<Ipoib>& interfaces) {
    Inspection inspection{world};
    inspection.check_roles();
    inspection.check_fabric();
    for (const Seat seat : world.seats) inspection.check_seat(seat, promises);
    for (const sim::PortIndex port : administrator.promised_drains()) inspection.check_drain(port);
    for (const Ipoib& sender : interfaces) inspection.check_multicast(sender, interfaces);
    return std::move(inspection).defects();
}

}  // namespace weft::soak
