// What hosts have registered with the subnet administrator and devices must know: the members of multicast
// groups, and alias GUIDs. These change far more often than the fabric, so they are planned and written apart
// from it.
#pragma once

#include <memory>
#include <vector>

#include "base/event_loop.hpp"
#include "multicast/planner.hpp"
#include "sm/oracle.hpp"
#include "sm/program/guid_info.hpp"
#include "sm/program/mft_adoption.hpp"

namespace weft::sm {

class Registrations {
public:
    Registrations(Worker& planner, Oracle* const& oracle) : planner_(planner), oracle_(oracle) {}

    void set(std::shared_ptr<const fabric::MulticastDemand> demand);
    void set(std::shared_ptr<const fabric::AliasGuids> aliases);
    // Whether anything has changed since the last writing began.
    bool has_changes() const { return has_changes_; }

    // For a new master. The next trees grow from those in the switches.
    Task<> take_over(DeviceAccess& access);
    Task<> look_for_stale_mft_entries(DeviceAccess& access, std::size_t shares_in_a_round);

    // Plans the trees off the loop, and writes them and the aliases.
    Task<> write(Writing& writing);

    // Null unless the latest trees were made for these routes.
    std::shared_ptr<const fabric::MulticastTables> tables_for(const routing::Routes& routes) const;
    std::vector<Problem> problems() const;

private:
    std::shared_ptr<const multicast::UplinkGraph> reusable_graph(
        const routing::Routes& routes, const fabric::PerNode<std::uint16_t>& capacities) const;
    Task<> plan_trees(const Writing& writing);

    Worker& planner_;
    Oracle* const& oracle_;
    std::shared_ptr<const fabric::MulticastDemand> demand_ =
        std::make_shared<const fabric::MulticastDemand>();
    std::shared_ptr<const fabric::AliasGuids> aliases_ = std::make_shared<const fabric::AliasGuids>();
    bool has_changes_ = false;

    multicast::Trees trees_;                                       // its graph is null until the first plan
    std::shared_ptr<const fabric::PerNode<std::uint32_t>> ranks_;  // that the trees keep to
    StaleMftSearch stale_search_;
    GuidInfoWriter guid_info_writer_;
    std::shared_ptr<const fabric::AliasGuids> written_aliases_;
    std::vector<std::string> alias_refusers_;
};

}  // namespace weft::sm
