// One term of office: all that a manager knows and does only while it is master and trusts what it has read.
// When it loses that trust the term is destroyed, with whatever it has queued, and nothing is left to reset.
#pragma once

#include <set>

#include "sm/context.hpp"
#include "sm/discover/discovery.hpp"
#include "sm/program/lanes.hpp"
#include "sm/program/verify.hpp"
#include "sm/reporting.hpp"

namespace weft::sm {

// What the devices had not confirmed at the end of the last sweep.
struct Unconfirmed {
    std::vector<Guid> keys;           // end ports, in order
    std::vector<std::string> lanes;   // the labels of ports
    std::vector<std::string> routes;  // of switches, and of ports that are to be disabled or enabled
    bool has_switched_ports = false;  // so the fabric must be looked at again
    bool is_any = false;
};

class MasterTerm {
public:
    explicit MasterTerm(Context& context) : context_(context) {}

    WritePermit& permit() { return permit_; }
    const WritePermit& permit() const { return permit_; }
    LightSweep& light_sweep() { return light_sweep_; }
    // False if there is no policy, and nothing was written.
    Task<Result<bool>> begin();

    // The steps of a sweep.
    Task<Result<>> discover();
    Task<> program();

    // Between sweeps. The first trusts the plan and the inventory, and leaves whatever goes wrong to a sweep.
    Task<> program_registrations();
    // Takes in what has been written and read since the plan was made, so that the next sweep need not.
    Task<> catch_up();
    Task<> renew_leases();
    Task<> read_names_again();  // of the hosts that have just come up
    Task<Verification> verify_all() { return look_for_drift(ports_with_keys(*plan_)); }
    Task<> verify_next_share();

    SnapshotPtr look();  // the inventory as the planners see it

    bool has_brought_fabric_up() const { return has_brought_fabric_up_; }
    const std::shared_ptr<const Plan>& plan() const { return plan_; }  // null before the first
    const Unconfirmed& unconfirmed() const { return unconfirmed_; }
    std::vector<Problem> problems_of(
        const std::shared_ptr<const fabric::Fabric>& fabric);  // which another sweep may mend
    const std::vector<Problem>& problems_of_plan() const { return problems_; }

private:
    std::vector<ForeignSmLid> take_foreign_sm_lids();
    fabric::PortList unsettled_ports(const fabric::Fabric& fabric) const;
    Task<std::shared_ptr<const Plan>> plan_from(PlanInputs inputs);
    Writing begin_writing(std::shared_ptr<const Plan> plan);

    Task<> conclude(Writing& writing, fabric::LinkHolds holds);
    void end_writing(Writing& writing);
    void settle_key_records(const Writing& writing);
    Task<> carry_out_holds(Writing& writing, fabric::LinkHolds holds);
    Task<Verification> look_for_drift(std::vector<fabric::PortIndex> ports);
    Task<> look_for_new_names(std::vector<PortId> ports);

    Context& context_;
    Inventory& inventory_ = context_.inventory;
    TimePoint began_ = context_.loop.now();
    WritePermit permit_{context_.loop, context_.smp, inventory_, context_.own_port};
    DeviceAccess access_{context_.smp, inventory_, &permit_};
    LightSweep light_sweep_{access_};
    MKeyKeeper m_keys_{context_.loop, access_, context_.events};
    VerificationRound verification_round_;

    std::vector<Guid> running_switches_;  // as of the last sweep
    std::set<Guid> with_foreign_sm_lid_;
    std::multimap<TimePoint, PortId> names_to_read_;
    std::shared_ptr<const Plan> plan_;
    std::uint64_t subnet_prefix_ = 0;  // of the last writing
    std::set<Guid> unsettled_;         // the nodes that may not be as planned
    LaneReport lane_report_;
    LinkReport link_report_;
    std::vector<PortId> stuck_cables_;
    Unconfirmed unconfirmed_;
    std::vector<Problem> problems_;
    bool has_brought_fabric_up_ = false;
};

}  // namespace weft::sm
