// What becoming master would do to a fabric that another manager runs. It is the first sweep of a master
// without its writing: pure, and too slow for the loop.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/settings.hpp"
#include "election/sm_record.hpp"
#include "links/link_request.hpp"
#include "sm/discover/vendor_features.hpp"
#include "sm/plan.hpp"

namespace weft::sm {

// A whole fabric as it was just read, and how this manager stands towards it.
struct Survey {
    std::shared_ptr<const fabric::Snapshot> seen;  // with the routes that the switches hold
    std::shared_ptr<const store::Assignments> assignments;
    config::SmSettings settings;
    election::SmRecord self;
    std::vector<election::SmRecord> others;
    VendorFeatures vendor_features;
    bool has_all_vendor_features = true;
    std::set<Guid> silent_on_vendor_features;
};

struct LidChange {
    fabric::PortIndex port;  // in the fabric that was seen, which has its present LID
    Lid lid;
    std::uint8_t lmc = 0;
};

struct Takeover {
    Survey survey;
    std::optional<election::SmRecord> master;
    bool would_stand_by = false;  // if it were started as a manager now
    std::vector<LidChange> lids;
    links::RouteChange routes;
    std::size_t switch_ports = 0;  // switch ports whose keys or enforcement change
    std::size_t links_to_activate = 0;
    partition::LanePlan lanes;
    std::vector<Problem> disruptions;  // what running hosts would notice
    std::vector<Problem> not_compared;
    std::vector<Problem> problems;  // what the plan cannot do
};

const std::optional<wire::PortInfo>& shown_info(const fabric::Snapshot& seen, fabric::PortIndex port);

Takeover foresee_takeover(Survey survey, const partition::Intent& intent, fabric::LinkHolds holds);

}  // namespace weft::sm
