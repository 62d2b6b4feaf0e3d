// Tells replication who the other managers are, and what has changed.
#pragma once

#include "manager/policy_service.hpp"
#include "sa/administrator.hpp"

namespace weft::manager {

class Standbys final : public state::Peers {
public:
    Standbys(const Core& core, PolicyService& policy, sa::Administrator& administrator)
        : core_(core), policy_(policy), administrator_(administrator) {}

    void start();
    void review();  // after any change among the managers
    std::vector<Problem> problems() const;

    std::optional<SecretKey> secret() const override { return core_.election().credentials().secrets.shared; }
    Guid own_port() const override { return core_.election().own_port(); }
    bool may_write() const override { return core_.subnet.may_write(); }
    std::optional<mad::Address> address_of(Guid standby) const override;
    state::Meeting meeting_with(Guid standby) const override;
    void on_merged() override { policy_.note_merge(); }
    const store::Registrations& registrations() const override {
        return administrator_.registry().journal.rows();
    }
    std::optional<Guid> master() const override;
    void set_has_copy(bool has_copy) override { core_.election().set_has_copy(has_copy); }
    void adopt(const store::RegistrationChanges& changes, bool is_whole) override {
        administrator_.adopt(changes, is_whole);
    }

private:
    Core core_;
    PolicyService& policy_;
    sa::Administrator& administrator_;
};

}  // namespace weft::manager
