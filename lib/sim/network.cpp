#include "sim/network.hpp"

#include <stdexcept>

#include "sim/congestion_agent.hpp"
#include "sim/performance_agent.hpp"
#include "sim/subnet_agent.hpp"

namespace weft::sim {

Network::Network(EventLoop& loop, Topology topology, std::uint64_t seed)
    : loop_(loop),
      hardware_(std::move(topology)),
      carrier_(loop, hardware_, seed, *this),
      traps_(loop, hardware_, carrier_),
      kernel_(loop, hardware_, carrier_),
      traffic_(loop, hardware_, seed, [this](const Drop& drop) { on_drop(drop); }) {
    hardware_.report_to(*this);
}

std::unique_ptr<mad::Transport> Network::attach() {
    return kernel_.attach(hardware_.default_port());
}

std::unique_ptr<mad::Transport> Network::attach(std::string node, std::optional<unsigned> port) {
    return kernel_.attach(hardware_.end_port_of(hardware_.port_named({std::move(node), port})));
}

wire::Mad Network::ask_own_agent(PortIndex end_port, wire::AttributeId attribute) {
    wire::Mad mad;
    run_subnet_agent(hardware_, end_port, {.method = wire::Method::get, .attribute = attribute}, mad);
    return mad;
}

void Network::unplug(const PortName& end) {
    const PortIndex port = hardware_.port_named(end);
    const std::optional<PortIndex> peer = hardware_[port].peer;
    hardware_.unplug(port);
    unplugged_[port] = *peer;
    unplugged_[*peer] = port;
}

void Network::plug(const PortName& end) {
    const PortIndex port = hardware_.port_named(end);
    const auto peer = former_peer(port);
    if (!peer) throw std::invalid_argument{hardware_.name_of(port) + " was never unplugged"};
    hardware_.plug(port, *peer, hardware_[port].rate, hardware_[port].module.cable);
}

std::optional<PortIndex> Network::former_peer(PortIndex port) const {
    const auto cable = unplugged_.find(port);
    return cable == unplugged_.end() ? std::nullopt : std::optional{cable->second};
}

void Network::connect(const PortName& one, const PortName& other, wire::LinkRate rate) {
    hardware_.plug(hardware_.port_named(one), hardware_.port_named(other), rate);
}

void Network::move_cable(const PortName& from, const PortName& to) {
    const PortIndex port = hardware_.port_named(from);
    const std::optional<PortIndex> peer = hardware_[port].peer;
    hardware_.unplug(port);
    hardware_.plug(*peer, hardware_.port_named(to), hardware_[port].rate, hardware_[port].module.cable);
}

void Network::retrain(const PortName& end, wire::LinkRate rate) {
    hardware_.retrain(hardware_.port_named(end), rate);
}

void Network::set_module(const PortName& port, int celsius, unsigned received_microwatts) {
    Module& module = hardware_.edit(hardware_.port_named(port)).module;
    module = {module.cable, celsius, received_microwatts};
}

void Network::make_twins(const PortName& one, const PortName& other) {
    const PortIndex twin = hardware_.port_named(other);
    for (const PortIndex end : {twin, hardware_[twin].peer.value()})
        hardware_.edit(end).module = hardware_[hardware_.port_named(one)].module;
}

void Network::reboot(std::string_view node) {
    const NodeIndex index = hardware_.node_named(node);
    hardware_.reboot(index);
    carrier_.drop_what_waits_at(index);
    phy_.note_reboot(index);
    for (const PortIndex port : hardware_[index].all_ports()) {
        traffic_.counters().reset(port);
        traffic_.congestion().reset(port);
    }
}

void Network::silence(std::string_view node, bool silent) {
    hardware_.edit(hardware_.node_named(node)).silent = silent;
}

void Network::rename(std::string_view node, std::string description) {
    hardware_.rename(hardware_.node_named(node), std::move(description));
}

void Network::set_loss(const PortName& port, PortLoss loss) {
    carrier_.set_loss(hardware_.port_named(port), loss);
}

void Network::keep_from_activation(const PortName& port, bool is_kept) {
    hardware_.edit(hardware_.port_named(port)).refuses_to_arm = is_kept;
}

void Network::reset_port(const PortName& port) {
    hardware_.reset_port(hardware_.port_named(port));
}

void Network::set_lid(const PortName& port, Lid lid, std::uint8_t lmc) {
    const PortIndex end_port = hardware_.end_port_of(hardware_.port_named(port));
    wire::PortInfo& info = hardware_.edit(end_port).info;
    info.lid = lid;
    info.lmc = lmc;
    // As in ibsim, the nearest switch shows a change, so that a light sweep finds it.
    Node& nearest = hardware_.edit(hardware_[hardware_[end_port].peer.value_or(end_port)].node);
    if (nearest.is_switch()) nearest.switch_info.port_state_change = true;
}

void Network::set_guid(const PortName& port, Guid guid) {
    const Port& named = hardware_[hardware_.port_named(port)];
    Node& node = hardware_.edit(named.node);
    if (node.is_switch()) {
        node.set_guid(guid);
    } else {
        (port.port ? node.ports[named.number.value()].guid : node.guid) = guid;
    }
}

void Network::set_sm_service_level(const PortName& port, std::uint8_t level) {
    hardware_.edit(hardware_.port_named(port)).info.sm_service_level = level;
}

void Network::set_m_key(const PortName& port, std::uint64_t key, std::uint8_t level,
                        std::uint16_t lease_seconds) {
    wire::PortInfo& info = hardware_.edit(hardware_.end_port_of(hardware_.port_named(port))).info;
    info.m_key = key;
    info.m_key_protection = level;
    info.m_key_lease_seconds = lease_seconds;
}

void Network::set_counter(const PortName& port, wire::PortCounter counter, std::uint64_t value) {
    traffic_.counters().set(hardware_.port_named(port), counter, value);
}

const wire::PortInfo& Network::port_info(const PortName& port) const {
    return hardware_[hardware_.port_named(port)].info;
}

Lid Network::lid(const PortName& port) const {
    return hardware_[hardware_.end_port_of(hardware_.port_named(port))].info.lid;
}

Guid Network::guid(const PortName& port) const {
    const PortIndex end_port = hardware_.end_port_of(hardware_.port_named(port));
    return hardware_.node_of(end_port).ports[hardware_[end_port].number.value()].guid;
}

const std::vector<PKey>& Network::pkey_table(const PortName& port) const {
    return hardware_[hardware_.port_named(port)].pkeys;
}

std::vector<Guid> Network::guid_table(const PortName& port) const {
    std::vector<Guid> table = hardware_[hardware_.end_port_of(hardware_.port_named(port))].aliases;
    while (!table.empty() && table.back() == Guid{}) table.pop_back();
    table.resize(std::max<std::size_t>(table.size(), 1));
    table.front() = guid(port);
    return table;
}

unsigned Network::reregistrations(const PortName& port) const {
    return hardware_[hardware_.port_named(port)].reregistrations;
}

Spread Network::multicast(const PortName& from, Lid mlid, PKey key) const {
    return follow_multicast_tables(hardware_, hardware_.port_named(from), mlid, key);
}

const wire::SwitchInfo& Network::switch_info(std::string_view node) const {
    return hardware_[hardware_.node_named(node)].switch_info;
}

const std::vector<PortNumber>& Network::forwarding_table(std::string_view node) const {
    return hardware_[hardware_.node_named(node)].forwarding;
}

std::uint64_t Network::counter(const PortName& port, wire::PortCounter counter, Bank bank) {
    return traffic_.counters().read(hardware_.port_named(port), bank, counter);
}

void Network::before_change() {
    traffic_.before_change();
}

void Network::on_link_down(PortIndex port) {
    traffic_.count_event(port, wire::PortCounter::link_downs);
}

void Network::on_notice(PortIndex end_port, wire::TrapNumber number) {
    traps_.raise(end_port, number);
}

void Network::on_drop(const Drop& drop) {
    traffic_.count_event(drop.port, drop.counter);
    using enum wire::PortCounter;
    if (drop.counter == xmit_discards) traffic_.count_event(drop.port, inactive_discards);
    if (drop.counter == rcv_switch_relay_errors) traffic_.count_event(drop.port, dlid_mapping_errors);
    if (!drop.violation) return;
    if (hardware_.is_end_port(drop.port)) hardware_.count_key_violation(drop.port);
    traps_.raise_bad_key(drop.port, *drop.violation);
}

// As in the kernel, the device sees a MAD first, then the programs, and a request for nobody gets an error.
void Network::on_delivery(Delivery& delivery) {
    const wire::Header& header = delivery.header;
    const bool is_question = header.method == wire::Method::get || header.method == wire::Method::set;
    if (header.is_smp() && (is_question || header.method == wire::Method::trap_repress) &&
        is_stopped(delivery)) {
        on_lost(delivery.packet);
        return;
    }
    if (header.mad_class == wire::MadClass::subnet && header.method == wire::Method::trap_repress) {
        traps_.repress(hardware_.end_port_of(delivery.arrival), delivery.packet.mad);
    }
    const bool has_agent = header.is_smp()
                               ? header.attribute != wire::AttributeId::sm_info
                               : header.mad_class == wire::MadClass::performance || PhyAgent::serves(header);
    if (is_question && has_agent) {
        ask_agent(delivery);
    } else if (is_question && header.mad_class == wire::MadClass::congestion_control &&
               hardware_.node_of(delivery.arrival).model.has_congestion_agent) {
        ask_congestion_agent(delivery);
    } else if (mad_layer_->deliver(delivery)) {
        return;
    } else if (is_question) {
        respond(delivery, wire::Status::unsupported_attribute);
    } else {
        on_lost(delivery.packet);
    }
}

bool Network::is_stopped(const Delivery& smp) {
    if (smp.header.method != wire::Method::trap_repress && overflows_vl15(smp.arrival)) return true;
    if (before_smp_) before_smp_(smp);
    return !m_keys_.admits(smp);
}

// An SMP loads the switch that it is for, or the one that relays it to a host.
bool Network::overflows_vl15(PortIndex arrival) {
    const bool at_switch = hardware_.node_of(arrival).is_switch();
    const PortIndex loaded = at_switch ? arrival : hardware_[arrival].peer.value_or(arrival);
    const std::optional<unsigned> buffers = hardware_.node_of(loaded).model.vl15_buffers;
    if (!buffers) return false;
    SmpBacklog& backlog = backlogs_[hardware_[loaded].node];
    if (loop_.now() >= backlog.clears_at) backlog = {.clears_at = loop_.now() + mad_latency};
    if (++backlog.count <= *buffers) return false;
    traffic_.count_event(loaded, wire::PortCounter::vl15_dropped);
    return true;
}

void Network::ask_agent(Delivery& delivery) {
    constexpr Duration time_for_wildcards = 450ms;
    const wire::Mad request = delivery.packet.mad;
    AgentReply reply =
        misbehaviours_.serve(delivery, [&](wire::Mad& mad) { return run_agent(delivery, mad); });
    if (!reply.status) {
        on_lost({delivery.packet.peer, request});
        return;
    }
    if (has_wildcards(delivery.header) &&
        hardware_.node_of(delivery.arrival).model.has(Quirk::slow_wildcards))
        reply.delay += time_for_wildcards;
    // Whichever queue pair was asked, the answer goes to the one that managers ask from.
    if (!delivery.header.is_smp()) delivery.packet.peer.queue_pair = 1;
    respond(delivery, *reply.status, reply.delay);
}

wire::Status Network::run_agent(const Delivery& delivery, wire::Mad& mad) {
    wire::Header header = mad.header();
    if (header.base_version != 1 || header.class_version != 1) return wire::Status::bad_version;
    if (PhyAgent::serves(header)) return phy_.run(delivery.arrival, mad);
    if (!header.is_smp()) {
        return run_performance_agent(hardware_, traffic_.counters(), delivery.arrival,
                                     delivery.packet.peer.queue_pair, mad);
    }
    header.status = run_subnet_agent(hardware_, delivery.arrival, header, mad);
    if (header.method == wire::Method::set && after_set_) after_set_({delivery.arrival, header});
    return header.status;
}

void Network::ask_congestion_agent(Delivery& delivery) {
    const PortIndex end_port = hardware_.end_port_of(delivery.arrival);
    if (const auto status = run_congestion_agent(hardware_, traffic_, end_port, delivery.packet.mad)) {
        respond(delivery, *status);
    } else {
        on_lost(delivery.packet);
    }
}

void Network::respond(const Delivery& request, wire::Status status, Duration delay) {
    carrier_.post_after(delay, hardware_.end_port_of(request.arrival),
                        {request.packet.peer, wire::response_to(request.packet.mad, status)});
}

}  // namespace weft::sim
