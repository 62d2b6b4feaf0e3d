#include "soak/world.hpp"

#include <algorithm>

#include <fmt/ranges.h>

namespace weft::soak {
namespace {

sim::Topology random_shape(sim::Random& random) {
    const auto between = [&](unsigned least, unsigned most) {
        return least + static_cast<unsigned>(random.below(most - least + 1));
    };
    const unsigned switches = between(2, 5);
    const unsigned hosts_each = switches > 3 ? 1 : 2;
    switch (random.below(8)) {
        case 0: return sim::ring(1, 4);
        case 1:
        case 2: return sim::ring(switches, hosts_each);
        case 3:
        case 4: return sim::fat_tree({.leaves = between(2, 3), .spines = between(1, 2)});
        default:
            return sim::random_fabric(
                {.switches = switches, .hosts_per_switch = hosts_each, .seed = random.below(1'000'000)});
    }
}

sim::Topology random_topology(sim::Random& random, bool needs_two_blocks) {
    sim::Topology topology = random_shape(random);
    for (sim::NodeSpec& node : topology.nodes) {
        sim::Model& model = node.model;
        model.pkey_capacity = random.one_of<std::uint16_t>({8, 32, 64});
        if (needs_two_blocks) model.pkey_capacity = model.enforcement_capacity = 64;
        model.multicast_fdb_cap = 64;
        model.has_multicast_fdb_top = random.happens(0.5);
        model.enhanced_port0 = random.happens(0.5);
        if (random.happens(0.1)) model.mtu = wire::Mtu::bytes_2048;
        if (random.happens(0.03)) model.vl15_buffers = 2;
        if (random.happens(0.2))
            model.quirks = {static_cast<sim::Quirk>(random.below(sim::quirk_names.size()))};
    }
    return topology;
}

void add_machines(World& world) {
    sim::Random& random = world.random;
    std::vector<Host> free = world.hosts;
    const bool has_counters = random.happens(0.1);
    const unsigned lmc = random.happens(0.1) ? 1 : 0;
    using enum Enrolment;
    world.enrolment = random.one_of({none, listed, secret, secret, secret});
    std::vector<Guid> guids;
    for (int left = random.one_of({1, 2, 2, 3}); left > 0; --left) {
        std::swap(random.among(free), free.back());
        const std::string& name = free.back().name;
        Machine& machine = world.machines.emplace_back(world.loop, world.network, world.disks, name,
                                                       world.trail.log_for(name));
        machine.oracle.on_mismatch = [&world, name](const std::string& what) {
            world.trail.fail("{}: {}", name, what);
        };
        world.priorities.push_back(static_cast<unsigned>(random.below(3)));
        machine.set(fmt::format("sm.priority={}", world.priorities.back()));
        machine.set(fmt::format("sm.lmc={}", lmc));
        machine.set(fmt::format("counters.enabled={}", has_counters));
        machine.set("sm.flap_half_life=5s");
        machine.set("protection.m_key_lease=20s");
        if (world.enrolment == secret) machine.write_secret();
        world.trail.note("{} has a manager of priority {}", name, world.priorities.back());
        guids.push_back(free.back().guid);
        free.pop_back();
    }
    for (Machine& machine : world.machines) {
        if (world.enrolment == listed) machine.set(fmt::format("sm.managers=[{}]", fmt::join(guids, ", ")));
    }
    constexpr std::array words{"by nothing", "by a list", "by a secret"};
    world.trail.note("they are enrolled {}", words.at(static_cast<std::size_t>(world.enrolment)));
}

}  // namespace

std::string_view to_string(Level level) {
    constexpr std::array names{"no member", "a limited member", "a full member"};
    return names.at(static_cast<std::size_t>(level));
}

Level level_in(std::span<const PKey> table, PKey key) {
    if (std::ranges::find(table, key.as_full()) != table.end()) return Level::full;
    return std::ranges::find(table, key.as_limited()) != table.end() ? Level::limited : Level::none;
}

World::World(std::uint64_t seed, Detail detail)
    : bystanders(seed % 11 == 0 ? 30 : 0),
      random(seed),
      loop(~seed),
      trail(loop, detail),
      network(loop, random_topology(random, bystanders > 0), seed << 32) {
    for (const sim::PortIndex port : hardware().host_ports()) {
        const std::string name{hardware().node_of(port).host_name()};
        const Guid guid = network.guid({name});
        for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant)
            seats.push_back({hosts.size(), tenant});
        hosts.push_back({name, port, guid, guid});
        if (random.happens(0.3)) hosts.back().selector = config::HostName{name};
    }
    for (const sim::Node& node : hardware().nodes()) {
        if (!node.is_switch()) continue;
        switches.push_back(node.description);
        std::string cables;
        for (const sim::PortIndex port : node.all_ports()) {
            if (const auto peer = hardware()[port].peer)
                cables += fmt::format("  [{}] {}", hardware()[port].number, hardware().name_of(*peer));
        }
        trail.note("{}{}", node.description, cables);
    }
    add_machines(*this);
}

sim::PortName World::name_of(sim::PortIndex port) const {
    return {std::string{hardware().node_of(port).host_name()}, hardware()[port].number.value()};
}

std::string World::name_of(Seat seat) const {
    return fmt::format("{} in {}", hosts[seat.host].name, tenants.at(seat.tenant).name);
}

std::size_t World::index_of(const Machine& machine) const {
    return std::ranges::find(machines, machine.name(), &Machine::name) - machines.begin();
}

sim::PortIndex World::port_of(const Machine& machine) const {
    return std::ranges::find(hosts, machine.name(), &Host::name)->port;
}

bool World::is_running(std::size_t host) const {
    const sim::Port& port = port_of(host);
    return port.peer && (port.is_active() || hardware()[*port.peer].is_active());
}

Level World::admitted(std::size_t host, PKey key) const {
    const sim::Port& guard = hardware()[*port_of(host).peer];
    return guard.info.enforce_inbound && guard.info.enforce_outbound ? level_in(guard.pkeys, key)
                                                                     : Level::full;
}

Level World::usable(std::size_t host, PKey key) const {
    return is_running(host) ? std::max(held(host, key), admitted(host, key)) : Level::none;
}

std::map<sim::NodeIndex, wire::DirectedRoute> World::routes_from(sim::PortIndex port) const {
    std::map<sim::NodeIndex, wire::DirectedRoute> routes;
    std::deque<std::pair<sim::PortIndex, wire::DirectedRoute>> exits{{port, {}}};
    for (; !exits.empty(); exits.pop_front()) {
        const auto& [exit, way] = exits.front();
        const std::optional<sim::PortIndex> peer = hardware()[exit].peer;
        if (!peer || !hardware().node_of(*peer).is_switch()) continue;
        const auto [entry, is_new] =
            routes.emplace(hardware()[*peer].node, *way.then(hardware()[exit].number));
        if (!is_new) continue;
        for (const sim::PortIndex next : hardware().node_of(*peer).all_ports())
            exits.emplace_back(next, entry->second);
    }
    return routes;
}

std::optional<Level> World::granted(const Machine& machine, Seat seat) const {
    const policy::PolicyPtr in_force = machine.is_running() ? machine.manager().policy() : nullptr;
    if (!in_force) return std::nullopt;
    const Host& host = hosts[seat.host];
    const auto is_host = [&](const config::Selector& selector) {
        return selector == host.selector || selector == config::Selector{host.guid};
    };
    Level level = Level::none;
    for (const config::Partition& partition : in_force->intent.policy.partitions) {
        if (partition.pkey != tenants.at(seat.tenant).key || std::ranges::any_of(partition.except, is_host))
            continue;
        for (const config::Member& member : partition.members) {
            const bool is_limited = member.membership == config::Membership::limited;
            if (is_host(member.ports)) level = std::max(level, is_limited ? Level::limited : Level::full);
        }
    }
    return level;
}

}  // namespace weft::soak
