// A manager that has no policy. A test overrides what it needs.
#pragma once

#include "admin/control.hpp"
#include "base/virtual_loop.hpp"

namespace weft::test {

class IdleControl : public admin::Control {
public:
    const Events& events() const override { return recorded; }
    history::CriteriaPtr criteria() const override { return history::criteria_of(settings); }
    policy::PolicyPtr policy() const override { return nullptr; }
    Task<Result<policy::Outcome>> change_policy(policy::Change /*change*/,
                                                policy::Requester /*who*/) override {
        return refuse<policy::Outcome>();
    }
    Task<Result<policy::Outcome>> preview_policy(policy::Change /*change*/) override {
        return refuse<policy::Outcome>();
    }
    Task<Result<std::vector<policy::AuditEntry>>> audit_trail(std::size_t /*most*/) override {
        return refuse<std::vector<policy::AuditEntry>>();
    }
    Task<Result<sm::Verification>> verify() override { return refuse<sm::Verification>(); }
    fabric::LinkHolds link_holds() const override { return {}; }
    Task<Result<links::LinkOutcome>> change_link(links::LinkRequest /*request*/) override {
        return refuse<links::LinkOutcome>();
    }
    Task<Result<links::Rebalancing>> rebalance(bool /*dry_run*/, std::string /*who*/) override {
        return refuse<links::Rebalancing>();
    }
    Task<Result<election::SmRecord>> hand_over(sm::HandoverRequest /*request*/) override {
        return refuse<election::SmRecord>();
    }

    config::Settings settings;
    Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> /*name*/) override {
        return refuse<history::ImagePtr>();
    }
    Task<Result<std::size_t>> clear_user_counters(history::Clearing /*clearing*/) override {
        return refuse<std::size_t>();
    }

    VirtualLoop loop;
    Events recorded{loop, Log{}};

private:
    template <class T>
    static Task<Result<T>> refuse() {
        co_return fail(ErrorCode::unavailable, "there is no policy");
    }
};

}  // namespace weft::test
