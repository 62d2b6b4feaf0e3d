// This manager's state among the others (IBA 14.4.1). The roster says who is there and succession.hpp who is
// to be master; this carries that out. A master steps down only between passes, so never with a Set under
// way.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "base/events.hpp"
#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "sm/agenda.hpp"
#include "sm/roster.hpp"
#include "sm/succession.hpp"

namespace weft::sm {

class Election {
public:
    struct Listener {
        std::function<Hints&(std::string_view cause)> wants_pass;
        std::function<void()> on_news;  // of another manager
    };

    Election(EventLoop& loop, mad::Dispatcher& dispatcher, const Inventory& inventory, Events& events,
             Listener listener)
        : loop_(loop),
          dispatcher_(dispatcher),
          inventory_(inventory),
          events_(events),
          listener_(std::move(listener)) {}

    void configure(const config::SmSettings& settings, const config::Secrets& secrets);
    void set_policy(std::uint64_t digest, partition::Lineage lineage, bool has_edits);
    void set_has_copy(bool has_copy) { self_.has_copy = has_copy; }
    // From now on it asks the others four times a second, and wants a pass when there is something to decide.
    void start_watching() { watching_.spawn(watch()); }

    wire::SmState state() const { return self_.state; }
    const ManagerRecord& self() const { return self_; }
    std::vector<ManagerRecord> others() const;
    const ManagerRecord* leader() const;  // null unless this one stands by
    bool follows_peer() const { return leader() != nullptr && leader()->kin == Kin::peer; }
    const Credentials& credentials() const { return credentials_; }

    wire::Mad answer(const mad::Packet& sm_info_request);
    bool puts_off(const mad::Packet& sm_info_request);  // then it answers by itself, a little later

    // The two steps of a pass, after the fabric has been observed.
    Task<> survey();
    Task<> decide();
    // Another manager may have written since the inventory was read, so none of it can be trusted.
    bool needs_fresh_start() const { return needs_fresh_start_; }
    void note_fresh_start() { needs_fresh_start_ = has_met_rival_ = false; }
    // Stays out of the election until the next decision, so that no other manager waits for this one.
    void abstain() { self_.state = wire::SmState::not_active; }
    // With no link there is nobody to ask, and there may well be a master once there is one.
    void start_over();

    // The next decision hands over to it, and this manager then stays a standby whatever its rank.
    void order_handover(std::optional<Guid> successor) { ordered_successor_ = successor; }
    Task<Result<>> hand_over(Guid successor);
    Task<> ask_standbys();  // for answers that are newer than the watch's

    // Whether all that the manager with this LID has written follows a policy that this one's was made from.
    bool knows_policy_of(Lid manager) const;
    void forget_predecessor() { predecessor_.reset(); }

private:
    Task<> ask(Guid manager, Patience patience);
    Circumstances circumstances() const;
    Verdict verdict();
    void lead();
    void follow(Guid leader);
    Task<> await_handover(Guid rival);
    bool leads_itself(const ManagerRecord& other) const;
    bool leads_its_switch(const ManagerRecord& other) const;
    Task<> ask_in_survey(Guid manager, Patience patience);
    std::optional<Patience> patience_in_survey(const ManagerRecord& other) const;
    Task<> watch();
    Task<> check_on(Guid manager, Patience patience);
    void prod_foreign_master();
    std::string label_of(Guid manager) const;

    // In election_requests.cpp.
    wire::SmInfoWithCard shown_to(std::optional<Guid> asker, std::optional<wire::SmControl> use = {}) const;
    bool is_genuine(const ManagerRecord& sender, std::optional<Guid> origin) const;
    bool hides_from_foreigners() const;
    bool look_at_stranger(PortId port);  // false if it is too soon
    Task<> answer_after_deciding(mad::Packet request, Guid asker);
    bool obey(wire::SmControl control, const ManagerRecord& sender);
    bool accept_handover(const ManagerRecord& sender);
    Task<> acknowledge(Guid former_master);

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    const Inventory& inventory_;
    Events& events_;
    Listener listener_;
    Credentials credentials_;
    Roster roster_{loop_, dispatcher_, inventory_, credentials_};

    ManagerRecord self_{.state = wire::SmState::discovering, .kin = Kin::peer};
    partition::Lineage lineage_;
    bool fails_back_ = true;
    bool has_made_way_ = false;  // because an administrator said so
    bool is_disabled_ = false;   // by the master
    bool needs_fresh_start_ = false;
    bool has_met_rival_ = false;  // a second master, since the fabric was last read afresh
    bool is_putting_off_ = false;

    Guid leader_;
    std::optional<ManagerRecord> predecessor_;  // the master that it followed to the end
    std::optional<Guid> ordered_successor_;
    std::optional<TimePoint> vacant_since_;
    std::set<Guid> stubborn_rivals_;  // masters that were waited for in vain
    std::set<Guid> passed_over_;
    TimePoint next_fail_back_;
    TimePoint next_prod_;
    TimePoint next_look_at_stranger_;
    ManagerRecord last_handover_;  // its sender, as it was then

    std::set<Guid> being_asked_;
    Signal roster_changed_{loop_};
    TaskGroup watching_;
};

}  // namespace weft::sm
