// This manager's state among the others (IBA 14.4.1). The table says who is there and transitions.hpp who is
// to be master; this carries that out.
#pragma once

#include <functional>
#include <optional>
#include <set>

#include "base/events.hpp"
#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "election/remote_sm_table.hpp"
#include "election/transitions.hpp"

namespace weft::election {

// What the election and the other managers are told of this one's policy.
struct PolicyFacts {
    std::uint64_t digest = 0;  // zero if it has none
    wire::LogPosition head;
    std::set<Guid> known_peers;
    bool has_tenants = false;
    bool has_claim = false;
    bool is_applied = false;
};

class Listener {
public:
    virtual ~Listener() = default;

    virtual PolicyFacts policy_facts() const = 0;
    virtual void look_at(Guid port, std::string_view cause) = 0;
    virtual void check_path_to(Guid port, std::string_view cause) = 0;
    // There is something to decide. If there is a term, it ends.
    virtual void reconsider(std::string_view cause) = 0;
    virtual void step_down() = 0;
    // Another manager may have written since the fabric was read.
    virtual void start_afresh(std::string_view cause) = 0;
    virtual void fail_back(Guid standby) = 0;
    virtual void on_remote_sm_change() = 0;
    // It could serve hosts in the place of the trusted predecessor, before it has read the fabric afresh.
    virtual bool can_start_warm() const = 0;
};

class Election {
public:
    Election(EventLoop& loop, mad::Dispatcher& dispatcher, const SubnetView& subnet, Events& events,
             Listener& listener)
        : loop_(loop), dispatcher_(dispatcher), subnet_(subnet), events_(events), listener_(listener) {}

    void configure(const config::SmSettings& settings, const config::Secrets& secrets, bool has_given_secret);
    void set_has_copy(bool has_copy);
    // From now on it asks the others four times a second.
    void start_polling() { tasks_.spawn(poll_remote_sms()); }

    wire::SmState state() const { return self_.state; }
    // It is master, and has been running all along, so no standby has had reason to replace it.
    bool may_write() const { return self_.is_master() && !is_stalled(); }
    SmRecord self() const;
    Guid own_port() const { return self_.guid; }
    std::vector<SmRecord> others() const;
    const SmRecord* find(Guid manager) const { return table_.find(manager); }
    const SmRecord* leader() const;  // null unless this one stands by
    bool follows_peer() const { return leader() != nullptr && leader()->kind == PeerKind::peer; }
    const Credentials& credentials() const { return credentials_; }

    // The master that it followed to the end, if that one answered within `time_of_trust` of the end and, if
    // a peer, has sent it a copy. It is given once.
    std::optional<SmRecord> take_predecessor();
    const SmRecord* trusted_predecessor() const;  // the same, if it is a peer; else null
    Duration time_of_trust() const { return master_timeout_ + 2s; }

    void serve(const mad::Packet& sm_info_request);

    // The two steps of a sweep, after the fabric has been read.
    Task<> survey();
    Task<> decide();
    // Stays out of the election until the next decision, so that no other manager waits for this one.
    void abstain() { self_.state = wire::SmState::not_active; }
    // With no link there is nobody to ask, and there may well be a master once there is one.
    void start_over();

    // If an administrator has ordered it, this manager then stays a standby whatever its rank.
    Task<Result<>> hand_over(Guid successor, bool is_ordered);
    void put_off_failing_back();
    Task<> ask_standbys();  // for answers that are newer than the last poll's

private:
    void review_credentials();
    Task<> ask(Guid manager, mad::Patience patience);
    std::optional<mad::Patience> patience_in_survey(const SmRecord& other) const;
    Verdict verdict();
    Task<> lead();
    bool has_stopped(Guid manager) const;
    void become_master();
    void follow(Guid leader);
    Task<> make_way(Guid rival);
    Task<> await_handover(Guid rival);
    void discover_again(std::string_view cause, Duration pause = {});

    // In polling.cpp.
    Task<> poll_remote_sms();
    bool may_have_rivals() const;
    bool is_stalled() const;
    void end_term_if_stalled();
    Task<> check_on(Guid manager, mad::Patience patience);
    Task<> control_other_sm(SmRecord other);
    void act_on_verdict();
    void send_trap_144(const SmRecord& master);

    // In sm_info_server.cpp.
    wire::Mad answer(const mad::Packet& sm_info_request);
    bool defers_answer(const mad::Packet& sm_info_request);
    Task<> answer_after_deciding(mad::Packet request, Guid asker);
    wire::ExtendedSmInfo sm_info_for(std::optional<Guid> asker,
                                     std::optional<wire::SmControl> use = {}) const;
    Origin origin_of(const mad::Packet& request) const;
    bool is_genuine(const SmRecord& sender, std::optional<Guid> origin) const;
    bool look_at_new_sm(Guid port);  // false if it is too soon
    bool obey(wire::SmControl control, const SmRecord& sender);
    bool accept_handover(const SmRecord& sender);
    Task<> acknowledge(Guid former_master);

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    const SubnetView& subnet_;
    Events& events_;
    Listener& listener_;
    Credentials credentials_;
    RemoteSmTable table_{loop_, dispatcher_, subnet_, credentials_};
    bool fails_back_ = true;
    Duration master_timeout_{};

    SmRecord self_{.state = wire::SmState::discovering, .kind = PeerKind::peer, .is_enrolled = true};
    bool has_made_way_ = false;  // because an administrator said so
    bool is_disabled_ = false;   // by the master
    Guid leader_;
    std::optional<SmRecord> predecessor_;
    Guid copied_from_;
    SmRecord last_handover_;  // its sender, as it was then
    std::set<Guid> passed_over_;
    std::set<Guid> askers_;                   // unknown managers, since the last survey
    std::map<Guid, TimePoint> disabled_at_;   // by this manager
    std::map<Guid, TimePoint> rivals_until_;  // how long each is waited for

    std::optional<TimePoint> vacant_since_;
    TimePoint last_poll_at_;
    TimePoint next_lead_;
    TimePoint next_fail_back_;
    TimePoint next_trap_144_;
    TimePoint next_fresh_start_;
    TimePoint next_look_at_new_sm_;

    bool is_polling_ = false;
    bool is_deferring_ = false;
    std::set<Guid> being_asked_;
    Signal table_changed_{loop_};
    TaskGroup tasks_;
};

constexpr Duration sm_poll_interval = 250ms;

}  // namespace weft::election
