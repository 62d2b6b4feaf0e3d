// Carries MADs between ports. Every trip takes the same time, so one queue and one timer serve them all.
// A MAD that is late has made its trip, and waits at the far end.
#pragma once

#include <deque>
#include <map>

#include "base/event_loop.hpp"
#include "mad/transport.hpp"
#include "sim/paths.hpp"
#include "sim/random.hpp"

namespace weft::sim {

constexpr Duration mad_latency = 10us;  // one way

// The share of MADs that vanish, from 0 to 1.
struct Loss {
    double requests = 0;
    double responses = 0;  // the request has been carried out
    double traps = 0;
};

// The share of MADs that arrive, but not as they should. A node's agent takes its SMPs in order, so those
// behind a late one wait too. Anything else may be overtaken.
struct MadFaults {
    double late = 0;
    double duplicated = 0;
    double malformed = 0;  // of answers
    Duration longest_delay = 1s;
};

// The share of MADs that vanish as they enter or leave one port.
struct PortLoss {
    double share = 0;
    std::optional<wire::AttributeId> attribute;  // if given, only requests for it that end at this port
    std::optional<wire::MadClass> mad_class;     // of that attribute; by default any
};

struct Delivery {
    PortIndex arrival;  // the port by which it entered the node
    wire::Header header;
    mad::Packet packet;                   // with the sender's address
    std::size_t length = wire::mad_size;  // as much of the MAD as its sender filled
};

class Recipient {
public:
    virtual ~Recipient() = default;
    virtual void on_delivery(Delivery& delivery) = 0;
    virtual void on_lost(const mad::Packet& packet) = 0;
    virtual void on_drop(const Drop& drop) = 0;  // besides, if it was lost for its key
};

class MadCarrier {
public:
    MadCarrier(EventLoop& loop, const Hardware& hardware, std::uint64_t seed, Recipient& recipient)
        : loop_(loop), hardware_(hardware), random_(seed), recipient_(recipient) {}

    // The route is followed when the MAD is due, through the fabric as it is then.
    void post(PortIndex source, const mad::Packet& packet, std::size_t length = wire::mad_size);
    void post_after(Duration delay, PortIndex source, const mad::Packet& packet);
    void set_loss(Loss loss) { loss_ = loss; }
    void set_loss(PortIndex port, PortLoss loss) { port_losses_[port] = loss; }
    void set_mad_faults(MadFaults mad_faults) { mad_faults_ = mad_faults; }
    void drop_what_waits_at(NodeIndex node);

private:
    struct InFlight {
        TimePoint due;
        PortIndex source;
        mad::Packet packet;
        std::size_t length = 0;
    };

    void carry_what_is_due();
    void hand_over(Delivery& delivery);
    void hand_over_or_hold(Delivery& delivery, bool is_copy);
    void release_what_is_due();
    void post_what_is_due();
    std::optional<Delivery> carry(const InFlight& in_flight);
    bool is_lost(const wire::Header& header);
    bool is_lost_at_a_port(const PacketTrace& trace, const wire::Header& header);
    PacketTrace route_directed(PortIndex source, Delivery& delivery) const;
    PacketTrace route_by_lid(PortIndex source, Delivery& delivery) const;

    EventLoop& loop_;
    const Hardware& hardware_;
    Random random_;
    Recipient& recipient_;
    Loss loss_;
    std::map<PortIndex, PortLoss> port_losses_;
    std::deque<InFlight> in_flight_;
    Timer timer_;
    MadFaults mad_faults_;
    std::multimap<TimePoint, Delivery> held_;
    std::map<NodeIndex, TimePoint> agents_busy_until_;
    Timer release_;
    std::multimap<TimePoint, std::pair<PortIndex, mad::Packet>> unposted_;
    Timer posting_;
};

}  // namespace weft::sim
