// Carries MADs between ports. Every trip takes the same time, so one queue and one timer serve them all.
#pragma once

#include <deque>
#include <functional>

#include "base/event_loop.hpp"
#include "mad/transport.hpp"
#include "sim/chance.hpp"
#include "sim/paths.hpp"

namespace weft::sim {

constexpr Duration mad_latency = 10us;  // one way

// The share of MADs that vanish, from 0 to 1.
struct Loss {
    double requests = 0;
    double responses = 0;  // the request has been carried out
    double traps = 0;
};

struct Delivery {
    PortIndex arrival;  // the port by which it entered the node
    wire::Header header;
    mad::Packet packet;  // with the sender's address
};

class Courier {
public:
    using OnDelivery = std::function<void(Delivery& delivery)>;

    Courier(EventLoop& loop, const Hardware& hardware, std::uint64_t seed, OnDelivery on_delivery,
            OnDrop on_violation)
        : loop_(loop),
          hardware_(hardware),
          chance_(seed),
          on_delivery_(std::move(on_delivery)),
          on_violation_(std::move(on_violation)) {}

    // The route is followed when the MAD is due, through the fabric as it is then.
    void post(PortIndex source, const mad::Packet& packet);
    void set_loss(Loss loss) { loss_ = loss; }

private:
    struct Parcel {
        TimePoint due;
        PortIndex source;
        mad::Packet packet;
    };

    void carry_what_is_due();
    void carry(const Parcel& parcel);
    bool is_lost(const wire::Header& header);
    std::optional<PortIndex> route_directed(PortIndex source, Delivery& delivery) const;
    std::optional<PortIndex> route_by_lid(PortIndex source, Delivery& delivery) const;

    EventLoop& loop_;
    const Hardware& hardware_;
    Chance chance_;
    OnDelivery on_delivery_;
    OnDrop on_violation_;
    Loss loss_;
    std::deque<Parcel> parcels_;
    Timer timer_;
};

}  // namespace weft::sim
