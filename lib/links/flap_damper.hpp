// Finds the links that keep going down, as BGP does for routes (RFC 2439): each loss adds to a penalty that
// halves at a steady rate. A link is damped from when that passes one mark until it is under a lower one.
// What a reboot of either end costs is excused.
#pragma once

#include <map>
#include <memory>

#include "base/event_loop.hpp"
#include "base/events.hpp"
#include "fabric/link_hold.hpp"

namespace weft::links {

class FlapDamper {
public:
    FlapDamper(const EventLoop& loop, Events& events) : loop_(loop), events_(events) {}

    void set_half_life(Duration half_life) { half_life_ = half_life; }
    // Counts the losses since the last snapshot, and lets go of the links that have been steady.
    void observe(std::shared_ptr<const fabric::Fabric> fabric);
    bool has_release_due() const;
    // Of the links that this hold would cover.
    void reset_penalty(const fabric::LinkHold& scope);
    fabric::LinkHolds holds() const;

private:
    struct Record {
        fabric::LinkHold hold;
        std::vector<EventPort> ports;
        double penalty = 0;  // at the last loss
        TimePoint last_loss;
        bool is_damped = false;
        bool may_be_excused = false;  // the last loss
    };

    void note_reboots(const fabric::Fabric& after, const fabric::PortList& lost);
    bool has_rebooted(const fabric::Fabric& fabric, const Record& record) const;
    void count_loss(const fabric::Fabric& fabric, fabric::PortIndex port);
    double penalty_now(const Record& record) const;
    bool is_due_for_release(const Record& record) const;

    const EventLoop& loop_;
    Events& events_;
    Duration half_life_{};
    std::shared_ptr<const fabric::Fabric> last_;
    std::map<fabric::PortId, Record> records_;
    std::map<Guid, TimePoint> rebooting_;  // switches, and when they were last seen so
};

}  // namespace weft::links
