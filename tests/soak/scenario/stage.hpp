// A small fat tree with two machines for managers, on which single findings of the seeds are played again.
#pragma once

#include <cstdlib>
#include <set>

#include <gmock/gmock.h>

#include "sim/audit.hpp"
#include "soak/rig/machine.hpp"
#include "soak/rig/trail.hpp"
#include "soak/rig/uneven_loop.hpp"
#include "support/matchers.hpp"

namespace weft::soak {

using testing::Contains;
using testing::IsEmpty;

// Hosts are on ports 1 and 2 of a leaf, spines on 3 and 4.
struct Stage {
    static constexpr PKey red{0x8010};
    static constexpr PKey blue{0x8020};

    Stage() {
        first.set("sm.priority=9");
        for (Machine* machine : {&first, &second}) machine->set("counters.enabled=false");
        write_policy("full: [gpu002, gpu004]");
    }

    static sim::Topology topology() {
        sim::Topology tree = sim::fat_tree({.leaves = 3, .spines = 2});
        for (sim::NodeSpec& node : tree.nodes) {
            node.model.enhanced_port0 = true;
            node.model.has_multicast_fdb_top = true;
            node.model.pkey_capacity = 8;
            if (node.description.starts_with("gpu005")) node.model.mtu = wire::Mtu::bytes_2048;
        }
        return tree;
    }

    void write_policy(std::string_view reds) const {
        for (const Machine* machine : {&first, &second}) {
            machine->write_policy(
                fmt::format("partitions: [{{name: red, pkey: 0x10, {}}}, {{name: blue, pkey: 0x20, full: "
                            "[gpu005, gpu006]}}]",
                            reds));
        }
    }

    void settle() { loop.run_for(12s); }
    void start(Machine& machine) {
        ASSERT_THAT(machine.start(), test::Succeeds());
        settle();
    }
    void start_both_with_a_secret() {
        for (Machine* machine : {&first, &second}) {
            machine->write_secret();
            start(*machine);
        }
    }

    // The reply, or a failure of the test if there is none.
    template <class Reply>
    Result<Reply> finish(Machine& machine, Task<Result<Reply>> command) {
        std::optional<Result<Reply>> reply;
        machine.run(keep_reply(std::move(command), reply));
        loop.run_until([&] { return reply.has_value(); }, 1min);
        return std::move(reply).value();
    }
    template <class Reply>
    static Task<> keep_reply(Task<Result<Reply>> command, std::optional<Result<Reply>>& reply) {
        reply.emplace(co_await command);
    }
    Result<policy::Outcome> change(Machine& machine, policy::Change change) {
        return finish(machine,
                      machine.manager().change_policy(std::move(change), policy::Requester{"alice"}));
    }
    Result<policy::Outcome> remove(Machine& machine, const std::string& partition, const std::string& host) {
        return change(machine, policy::RemoveMembers{partition, {config::HostName{host}}});
    }
    Result<admin::ReloadReport> reload(Machine& machine) {
        return finish(machine, machine.manager().reload(policy::Requester{"alice"}));
    }

    void swap_places(const sim::PortName& host_a, const sim::PortName& place_a, const sim::PortName& host_b,
                     const sim::PortName& place_b) {
        for (const sim::PortName& host : {host_a, host_b}) network.unplug(host);
        network.connect(host_a, place_b);
        network.connect(host_b, place_a);
    }
    void cut_off(const std::string& leaf) {
        for (const unsigned port : {3, 4}) network.unplug({leaf, port});
    }
    void reconnect(const std::string& leaf) {
        for (const unsigned port : {3, 4}) network.plug({leaf, port});
    }

    bool holds(const std::string& host, PKey key) const {
        return std::ranges::count(network.pkey_table({host}), key) > 0;
    }
    // By the table of its switch port.
    bool admits(const std::string& host, PKey key) const {
        const sim::Hardware& hardware = network.hardware();
        const sim::Port& port = hardware[*hardware[hardware.node_named(host)].all_ports().begin()];
        return port.peer && std::ranges::count(hardware[*port.peer].pkeys, key) > 0;
    }
    // From now on, neither the host's table nor its switch port's has the key while the link is Active.
    void forbid(const std::string& host, PKey key) {
        forbidden.emplace_back(host, key);
        network.after_each_set([this](const sim::AppliedSet& /*set*/) {
            for (const auto& [name, banned] : forbidden) {
                const sim::Hardware& hardware = network.hardware();
                const sim::Port& port = hardware[*hardware[hardware.node_named(name)].all_ports().begin()];
                if (!port.peer || !(port.is_active() || hardware[*port.peer].is_active())) continue;
                if (holds(name, banned) || admits(name, banned))
                    breaches.insert(fmt::format("{} has {}", name, banned));
            }
        });
    }

    UnevenLoop loop{1};
    Trail trail{loop, ::secure_getenv("WEFT_TEST_LOG") != nullptr ? Detail::logs : Detail::story};
    Disks disks;
    sim::Network network{loop, topology()};
    std::vector<std::pair<std::string, PKey>> forbidden;
    std::set<std::string> breaches;
    Machine first{loop, network, disks, "gpu001", trail.log_for("gpu001")};
    Machine second{loop, network, disks, "gpu003", trail.log_for("gpu003")};
};

}  // namespace weft::soak
