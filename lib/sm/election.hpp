// Which manager is master (IBA 14.4.1), and the SMInfo by which managers find that out.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "sm/inventory.hpp"
#include "sm/status.hpp"

namespace weft::sm {

class Election {
public:
    // `on_handover` is called when another master passes the fabric on to this manager.
    Election(SmpClient& smp, const Inventory& inventory, std::function<void()> on_handover)
        : smp_(smp), inventory_(inventory), on_handover_(std::move(on_handover)) {}

    wire::SmState state() const { return state_; }
    const std::vector<OtherManager>& others() const { return others_; }
    std::vector<wire::SmInfo> managers() const;  // this one first
    // The manager that this one stands by for.
    std::optional<Guid> leader() const { return state_ == wire::SmState::standby ? leader_ : std::nullopt; }
    void set_priority(std::uint8_t priority) { priority_ = priority; }

    wire::Mad answer(const wire::Mad& sm_info_request);

    // Asks every port that says that it has a manager.
    Task<> survey();
    // Takes the state that the survey calls for. Of two masters, the worse hands over to the better.
    Task<> decide();
    // Stays out of the election until the next decision, so that no other manager waits for this one.
    void abstain() { state_ = wire::SmState::not_active; }
    // With no link there is nobody to ask, and there may well be a master once there is one.
    void start_over() { state_ = wire::SmState::discovering; }
    // For a standby. If the leader has been gone for long enough, the state goes back to discovering.
    Task<> check_leader();

private:
    wire::SmInfo own_info() const;
    bool outranks_us(const OtherManager& other) const;
    std::optional<Target> target_of(Guid manager) const;
    Task<std::optional<OtherManager>> ask(Guid manager, Patience patience);
    Task<> add_to_survey(Guid manager, std::vector<OtherManager>& found);

    SmpClient& smp_;
    const Inventory& inventory_;
    std::function<void()> on_handover_;
    wire::SmState state_ = wire::SmState::discovering;
    Guid own_guid_;  // for the moments in which the inventory is empty
    std::uint8_t priority_ = 0;
    std::uint32_t answers_ = 0;
    std::vector<OtherManager> others_;
    std::map<Guid, wire::SmInfo> last_answers_;
    std::set<Guid> mute_;  // they say that they have a manager, and did not answer
    std::optional<Guid> leader_;
    unsigned leader_misses_ = 0;
};

}  // namespace weft::sm
