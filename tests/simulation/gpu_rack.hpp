// Hosts with a card on each of several rails. The cards are unplugged until a test boots them.
#pragma once

#include "api/json.hpp"
#include "simulation/host.hpp"

namespace weft::test {

constexpr std::string_view factory_name = "MT4129 ConnectX7 Mellanox Technologies";

// The simulator's name for a card, which no description changes.
inline std::string card_id(unsigned machine, unsigned rail) {
    return fmt::format("m{}-{}", machine, rail);
}

// Machine n, from 1, has port n of each rail's switch. The managers are on the spine.
inline sim::Topology gpu_rack(unsigned machines, unsigned rails) {
    sim::Topology topology;
    topology.add_host("mgmt01");
    topology.add_host("mgmt02");
    topology.add_switch("spine");
    for (const char* manager : {"mgmt01", "mgmt02"}) topology.connect({manager}, {"spine"});
    for (unsigned rail = 0; rail < rails; ++rail) {
        const std::string leaf = fmt::format("rail{}", rail);
        topology.add_switch(leaf, 64);
        topology.connect({leaf, 64}, {"spine"});
        for (unsigned machine = 1; machine <= machines; ++machine) {
            topology.add_host(card_id(machine, rail));
            topology.connect({card_id(machine, rail)}, {leaf, machine});
        }
    }
    return topology;
}

class GpuRack {
public:
    static constexpr unsigned red = 0x8010;
    static constexpr unsigned blue = 0x8020;

    explicit GpuRack(unsigned machines = 8, unsigned rail_count = 4, std::uint64_t seed = 1)
        : rails(rail_count), rig(gpu_rack(machines, rail_count), {}, seed) {
        for (unsigned machine = 1; machine <= machines; ++machine) power_off(machine);
    }

    void start(std::string_view policy) {
        rig.site.write_policy(policy);
        rig.bring_up();
    }
    void restart() {
        rig.site.crash();
        rig.bring_up();
    }

    void power_off(unsigned machine) {
        for (unsigned rail = 0; rail < rails; ++rail) {
            const sim::Hardware& hardware = rig.network.hardware();
            if (hardware[hardware.port_named({card_id(machine, rail)})].peer)
                rig.network.unplug({card_id(machine, rail)});
        }
    }
    void plug(unsigned machine, unsigned rail, std::string description) {
        rig.network.rename(card_id(machine, rail), std::move(description));
        rig.network.plug({card_id(machine, rail)});
    }
    // Card by card, as rdma-ndd describes them.
    void boot(unsigned machine, std::string_view name, Duration gap = 200ms) {
        for (unsigned rail = 0; rail < rails; ++rail) {
            plug(machine, rail, fmt::format("{} mlx5_{}", name, rail));
            if (gap > 0s) rig.loop.run_for(gap);
        }
        if (rig.site.is_running()) rig.settle();
    }
    void rename(unsigned machine, std::string_view name) {
        for (unsigned rail = 0; rail < rails; ++rail) {
            rig.network.rename(card_id(machine, rail), fmt::format("{} mlx5_{}", name, rail));
            rig.loop.run_for(50ms);
        }
        rig.settle();
    }
    // Another card on the same cable, or the same card after its owner has changed its GUIDs.
    void replace_card(unsigned machine, unsigned rail, Guid port, std::string description) {
        const std::string card = card_id(machine, rail);
        rig.network.unplug({card});
        rig.network.set_guid({card}, Guid{port.value() - 1});
        rig.network.set_guid({card, 1}, port);
        rig.network.reboot(card);
        plug(machine, rail, std::move(description));
    }

    Guid guid(unsigned machine, unsigned rail) const { return rig.network.guid({card_id(machine, rail)}); }
    bool has_key(unsigned machine, unsigned rail, unsigned key) const {
        const sim::Hardware& hardware = rig.network.hardware();
        const sim::PortName card{card_id(machine, rail)};
        return hardware[hardware.port_named(card)].peer && std::ranges::count(rig.keys(card), key) > 0 &&
               std::ranges::count(rig.keys(rig.facing(card)), key) > 0;
    }
    // One letter for each rail: "xx.x" if all but the third card can use the key.
    std::string rails_with(unsigned key, unsigned machine) const {
        std::string letters;
        for (unsigned rail = 0; rail < rails; ++rail) letters += has_key(machine, rail, key) ? 'x' : '.';
        return letters;
    }

    ctl::Outcome ctl(const std::vector<std::string>& words) { return run_weftctl(rig, rig.site, words); }
    api::Response send(api::Request request) {
        request.caller = {"alice", api::Access::change};
        return finish(rig.loop, rig.site.manager().api().handle(std::move(request)));
    }

    unsigned rails;
    Rig rig;
};

MATCHER_P2(Ends, status, text, "") {
    *result_listener << "exit status " << static_cast<int>(arg.status) << ":\n" << arg.out << arg.err;
    return static_cast<int>(arg.status) == status && (arg.out + arg.err).find(text) != std::string::npos;
}

}  // namespace weft::test
