// A manager that has no policy. A test overrides what it needs.
#pragma once

#include "admin/control.hpp"
#include "base/virtual_loop.hpp"

namespace weft::test {

class IdleControl : public admin::Control {
    template <class T>
    using Later = Task<Result<T>>;

public:
    Later<admin::ReloadReport> preview_reload(bool /*force*/) override { co_return refusal(); }
    const Events& events() const override { return recorded; }
    Later<std::vector<Event>> stored_events(EventFilter /*filter*/) override {
        co_return std::vector<Event>{};
    }
    sm::Role role() const override { return status().subnet.role; }
    std::optional<std::string> master() const override { return std::nullopt; }
    history::CriteriaPtr criteria() const override { return history::criteria_of(settings); }
    std::shared_ptr<const archive::Catalog> catalog() const override { return nullptr; }

    policy::PolicyPtr policy() const override { return nullptr; }
    Later<policy::Outcome> change_policy(policy::Change /*change*/, policy::Requester /*who*/) override {
        co_return refusal();
    }
    Later<policy::Outcome> preview_policy(policy::Change /*change*/, policy::Requester /*who*/) override {
        co_return refusal();
    }
    Later<std::vector<policy::AuditEntry>> audit_trail(std::size_t /*most*/) override { co_return refusal(); }
    Task<> audit(std::string /*who*/, std::string /*what*/) override { co_return; }
    std::set<PKey> partitions_in_drop_ins() const override { return {}; }
    admin::UnconfirmedKeys unconfirmed_keys() const override { return {}; }
    bool only_observes() const override { return false; }
    Later<std::shared_ptr<const admin::TakeoverPlan>> plan_takeover(policy::ReadFiles /*files*/) override {
        co_return refusal();
    }
    Later<sm::Verification> verify() override { co_return refusal(); }

    policy::TokensPtr tokens() const override { return std::make_shared<policy::Tokens>(); }
    Later<admin::TokenOutcome> add_token(policy::Token /*token*/, std::vector<std::string> /*of*/) override {
        co_return refusal();
    }
    Later<admin::TokenOutcome> revoke_token(std::string /*name*/, std::string /*who*/) override {
        co_return refusal();
    }

    fabric::LinkHolds link_holds() const override { return {}; }
    Later<links::LinkOutcome> change_link(links::LinkRequest /*request*/) override { co_return refusal(); }
    Later<links::Rebalancing> rebalance(bool /*dry_run*/, std::string /*who*/) override {
        co_return refusal();
    }
    Later<election::SmRecord> hand_over(sm::HandoverRequest /*request*/) override { co_return refusal(); }

    Later<std::string> backup() override { co_return refusal(); }
    admin::Evidence evidence() const override { return {}; }
    Later<std::string> capture(Duration /*length*/) override { co_return refusal(); }
    Result<std::string> token() const override { return refusal(); }
    Task<Result<>> enrol(std::string /*token*/) override { co_return refusal(); }
    admin::Protections protections() const override { return {}; }

    const sa::Administrator* administrator() const override { return nullptr; }
    Result<cc::Controller*> congestion() override { return refusal(); }
    Result<admin::Health*> health() override { return refusal(); }
    Result<admin::Jobs*> jobs() override { return refusal(); }
    Later<history::ImagePtr> user_counters(std::optional<std::string> /*name*/) override {
        co_return refusal();
    }
    Later<std::size_t> clear_user_counters(history::Clearing /*clearing*/) override { co_return refusal(); }

    config::Settings settings;
    VirtualLoop loop;
    Events recorded{loop, Log{}};

private:
    static Failure refusal() { return fail(ErrorCode::unavailable, "there is no policy"); }
};

}  // namespace weft::test
