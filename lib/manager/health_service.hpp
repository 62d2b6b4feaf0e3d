// Joins the checks of the cabling and of the cables to the subnet manager, which drains what they find bad.
#pragma once

#include <optional>
#include <vector>

#include "admin/health.hpp"
#include "health/cable_watch.hpp"
#include "health/fabric_watch.hpp"
#include "manager/core.hpp"

namespace weft::manager {

class HealthService final : public admin::Health {
public:
    HealthService(const Core& core, mad::Dispatcher& dispatcher);

    void configure(const config::LinkSettings& settings, health::Plan plan);
    // After each sweep, with the hosts as the policy knows them.
    void follow(const fabric::HostNames& hosts);
    std::vector<Problem> problems(const fabric::LinkHolds& holds) const;

    Result<admin::CablingCheck> check_cabling() const override;
    std::function<health::FabricPtr()> expected_fabric() const override { return cabling_.last_expected(); }
    Task<Result<health::CablingFaults>> accept(health::AcceptRequest request) override;
    Result<admin::CableReport> cable_report() const override;
    health::CableWatch& cables() { return cables_; }

private:
    Result<> check_role() const;
    void pass_on_findings();
    void pass_on_bad_cables();

    Core core_;
    std::optional<config::LinkSettings> settings_;
    health::CableWatch cables_;
    health::FabricWatch cabling_;
    TaskGroup accepting_;
};

}  // namespace weft::manager
