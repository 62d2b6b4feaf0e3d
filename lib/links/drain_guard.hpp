// Decides which bad and flapping cables between switches are drained. It decides afresh in every sweep, so
// a drained cable goes back into use when other faults leave a switch short. It never touches a person's
// hold.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/events.hpp"
#include "base/problem.hpp"
#include "config/settings.hpp"
#include "fabric/link_hold.hpp"
#include "links/trunk_capacity.hpp"

namespace weft::links {

struct DrainDecision {
    fabric::LinkHold hold;
    std::string obstacle;  // in words; empty if it is drained

    bool is_drained() const { return obstacle.empty(); }
};

class DrainGuard {
public:
    static constexpr std::size_t least_cap = 4;
    // More than so many within this time have one cause, which is not in the cables.
    static constexpr Duration burst_window = 10min;
    static constexpr std::size_t least_burst = 8;
    static constexpr std::size_t burst_percent = 2;

    explicit DrainGuard(Events& events) : events_(events) {}

    void configure(const config::LinkSettings& settings) { settings_ = settings; }
    // Whether its decisions may change by that.
    bool expect(const std::shared_ptr<const TrunkCapacity>& capacity) {
        return std::exchange(expected_, capacity) != capacity && !verdict_.decisions.empty();
    }
    void set_bad_cables(fabric::LinkHolds cables) { bad_ = std::move(cables); }
    // An end of each that does not become Active, and so is no part of a switch's capacity.
    void set_stuck_cables(std::vector<fabric::PortId> ends) { stuck_ = std::move(ends); }

    // Each decision that is new is an event.
    void review(const fabric::Fabric& fabric, const fabric::LinkHolds& asked_for,
                const fabric::LinkHolds& flaps);
    // What holds() would be. A person's `enabled` forgives the cables that it covers.
    fabric::LinkHolds foresee(const fabric::Fabric& fabric, const fabric::LinkHolds& asked_for,
                              fabric::LinkHolds flaps, const std::optional<fabric::LinkHold>& enabled) const;

    fabric::LinkHolds holds() const {
        return holds_of(verdict_);
    }  // with the flapping links that stay in use

    const std::vector<DrainDecision>& decisions() const { return verdict_.decisions; }
    std::optional<Problem> problem() const;

private:
    struct Verdict {
        std::vector<DrainDecision> decisions;
        fabric::LinkHolds only_reported;
        std::size_t burst = 0;  // the cables in it, if there is one
    };

    static fabric::LinkHolds holds_of(const Verdict& verdict);
    Verdict decide(const fabric::Fabric& fabric, const fabric::LinkHolds& asked_for,
                   const fabric::LinkHolds& flaps, fabric::LinkHolds bad) const;
    void record_changes(const fabric::Fabric& fabric, const Verdict& next,
                        const fabric::LinkHolds& asked_for);

    Events& events_;
    config::LinkSettings settings_;
    std::shared_ptr<const TrunkCapacity> expected_;
    fabric::LinkHolds bad_;
    std::vector<fabric::PortId> stuck_;
    Verdict verdict_;
};

std::vector<EventPort> event_ports(const fabric::Fabric& fabric, const fabric::LinkHold& hold);

}  // namespace weft::links
