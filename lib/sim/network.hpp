// A simulated fabric that speaks real MADs, on the event loop's thread and in its time. The same topology,
// seed and calls give the same run.
//
// Nodes and ports are named as in sim/topology.hpp. The network must outlive its transports.
#pragma once

#include <functional>
#include <memory>

#include "sim/hardware.hpp"
#include "sim/kernel.hpp"
#include "sim/m_key_check.hpp"
#include "sim/mad_carrier.hpp"
#include "sim/misbehaviour.hpp"
#include "sim/multicast.hpp"
#include "sim/phy_agent.hpp"
#include "sim/traffic.hpp"
#include "sim/traps.hpp"

namespace weft::sim {

struct AppliedSet {
    PortIndex arrival;    // the port by which it entered the node
    wire::Header header;  // with the status of the answer
};

class Network final : private HardwareObserver, private Recipient {
public:
    Network(EventLoop& loop, Topology topology, std::uint64_t seed = 1);
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;
    ~Network() override = default;

    // A program's way in, at a host's port or a switch's port 0; by default at the first node, as in ibsim.
    // Destroying the transport is a crash of that program.
    std::unique_ptr<mad::Transport> attach();
    std::unique_ptr<mad::Transport> attach(std::string node, std::optional<unsigned> port = {});

    // The way in for programs that come with a MAD layer of their own. It takes the place of the kernel.
    void replace_mad_layer(MadLayer* layer) { mad_layer_ = layer != nullptr ? layer : &kernel_; }
    void post(PortIndex end_port, const mad::Packet& packet, std::size_t length) {
        carrier_.post(end_port, packet, length);
    }
    void set_is_sm(PortIndex end_port, bool is_sm) { hardware_.set_is_sm(end_port, is_sm); }
    wire::Mad ask_own_agent(PortIndex end_port, wire::AttributeId attribute);

    // Faults and edits. Either end names a cable.
    void unplug(const PortName& end);
    void plug(const PortName& end);  // the cable that was last unplugged from there
    void connect(const PortName& one, const PortName& other, wire::LinkRate rate = default_rate);
    void move_cable(const PortName& from, const PortName& to);  // the other end stays
    void retrain(const PortName& end, wire::LinkRate rate);     // it goes down, and comes back at this rate
    void set_module(const PortName& port, int celsius, unsigned received_microwatts);
    void make_twins(const PortName& one, const PortName& other);  // their links share modules and a serial
    void reboot(std::string_view node);                           // it forgets all that was written
    // Its links stay up and a switch still forwards by LID, but it sends, answers and relays no MAD.
    void silence(std::string_view node, bool silent = true);
    void rename(std::string_view node, std::string description);  // the old name stays usable here
    void set_loss(Loss loss) { carrier_.set_loss(loss); }
    void set_loss(const PortName& port, PortLoss loss);
    void set_mad_faults(MadFaults mad_faults) { carrier_.set_mad_faults(mad_faults); }
    void misbehave(std::string_view node, const Misbehaviour& fault) {
        misbehaviours_.add(hardware_.node_named(node), fault);
    }
    void mend(std::string_view node) { misbehaviours_.clear(hardware_.node_named(node)); }
    void add_quirk(std::string_view node, Quirk quirk) {
        hardware_.add_quirk(hardware_.node_named(node), quirk);
    }
    void reset_port(const PortName& port);
    void keep_from_activation(const PortName& port, bool is_kept);
    void set_lid(const PortName& port, Lid lid, std::uint8_t lmc);        // behind the manager's back
    void set_sm_service_level(const PortName& port, std::uint8_t level);  // likewise
    // Of a host's port, or with no port number of the node. A switch has one GUID for both.
    void set_guid(const PortName& port, Guid guid);
    // As another manager, or the owner of a host, might.
    void set_m_key(const PortName& port, std::uint64_t key, std::uint8_t level, std::uint16_t lease_seconds);
    void set_counter(const PortName& port, wire::PortCounter counter, std::uint64_t value);

    // Flows, background traffic, a hot spot and bad cables. MADs do not move the data counters.
    Traffic& traffic() { return traffic_; }

    // One packet, forwarded by the multicast tables as they are now. It takes no time and moves no counter.
    Spread multicast(const PortName& from, Lid mlid, PKey key) const;

    // Inspection.
    const Hardware& hardware() const { return hardware_; }
    std::optional<PortIndex> former_peer(PortIndex port) const;  // before it was last unplugged
    const wire::PortInfo& port_info(const PortName& port) const;
    Lid lid(const PortName& port) const;    // of the port, or of its switch
    Guid guid(const PortName& port) const;  // likewise
    const std::vector<PKey>& pkey_table(const PortName& port) const;
    std::vector<Guid> guid_table(const PortName& port) const;  // its own first, and up to its last alias
    unsigned reregistrations(const PortName& port) const;      // how often it was sent ClientReregister
    const wire::SwitchInfo& switch_info(std::string_view node) const;
    const std::vector<PortNumber>& forwarding_table(std::string_view node) const;  // as far as it was written
    // By default the truth since the node booted, whatever was cleared or has saturated.
    std::uint64_t counter(const PortName& port, wire::PortCounter counter, Bank bank = Bank::never_cleared);
    unsigned register_clears() const { return phy_.clears(); }
    std::size_t unrepressed_traps() const { return traps_.unrepressed(); }

    // What transports have sent since the last reset, whether or not it arrived.
    std::uint64_t mads_sent(const MadFilter& filter = {}) const { return kernel_.sent(filter); }
    std::uint64_t sets_sent() const { return mads_sent({wire::MadClass::subnet, wire::Method::set}); }
    void reset_mad_counts() { kernel_.reset_counts(); }

    // Called after each Set that a subnet management agent has handled, before its answer leaves.
    void after_each_set(std::function<void(const AppliedSet&)> hook) { after_set_ = std::move(hook); }
    // Called with each Get, Set and TrapRepress as it reaches a node, before its M_Key is checked.
    void before_each_smp(std::function<void(const Delivery&)> hook) { before_smp_ = std::move(hook); }

private:
    // The SMPs that a switch has taken in and not yet passed on.
    struct SmpBacklog {
        TimePoint clears_at;
        unsigned count = 0;
    };

    void before_change() override;
    void on_link_down(PortIndex port) override;
    void on_notice(PortIndex end_port, wire::TrapNumber number) override;

    void on_delivery(Delivery& delivery) override;
    void on_lost(const mad::Packet& packet) override { mad_layer_->on_lost(packet); }
    void on_drop(const Drop& drop) override;

    bool is_stopped(const Delivery& smp);
    bool overflows_vl15(PortIndex arrival);
    void ask_agent(Delivery& delivery);
    wire::Status run_agent(const Delivery& delivery, wire::Mad& mad);
    void ask_congestion_agent(Delivery& delivery);
    void respond(const Delivery& request, wire::Status status, Duration delay = {});

    EventLoop& loop_;
    Hardware hardware_;
    MadCarrier carrier_;
    Traps traps_;
    MKeyCheck m_keys_{loop_, hardware_, traps_};
    Misbehaviours misbehaviours_{hardware_};
    Kernel kernel_;
    MadLayer* mad_layer_ = &kernel_;
    Traffic traffic_;
    PhyAgent phy_{loop_, hardware_, traffic_};
    std::map<PortIndex, PortIndex> unplugged_;
    std::map<NodeIndex, SmpBacklog> backlogs_;
    std::function<void(const AppliedSet&)> after_set_;
    std::function<void(const Delivery&)> before_smp_;
};

}  // namespace weft::sim
