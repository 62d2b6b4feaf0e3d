// Keeps one standby current. A session begins by fetching the standby's state and merging it. Then the whole
// state is sent, and after that what has changed. Whatever goes wrong, a new session puts it right.
#pragma once

#include "state/peers.hpp"

namespace weft::state {

class Sender {
public:
    Sender(Replication& shared, Guid standby);

    // What is to be sent next. The caller adds to it.
    Delta& unsent();
    void send_whole() { needs_whole_ = true; }

    bool has_confirmed(Wait wait) const { return confirmed_wait_ >= wait; }
    bool has_stored() const { return is_stored_; }
    std::optional<TimePoint> copied_at() const { return copied_at_; }
    std::optional<TimePoint> behind_since() const { return behind_since_; }
    std::string trouble() const;  // why it is behind, or has not stored

private:
    Task<> run();
    Task<Result<>> open_session();
    Task<Result<>> fetch_and_merge();
    Task<Result<>> send_delta();
    Task<Result<std::size_t>> send(Delta delta);  // gives the length of the reply
    Task<Result<std::size_t>> await_receipt();
    // Sends the message's parts, or fills them in.
    Task<Result<>> transfer(wire::AttributeId attribute, std::string& message);
    Task<> transfer_part(wire::AttributeId attribute, std::string& message, std::size_t offset,
                         Result<>& outcome);
    Task<Result<wire::ReplicaFrame>> exchange(wire::AttributeId attribute, wire::ReplicaFrame sealed);
    Task<Result<wire::ReplicaFrame>> ask(wire::AttributeId attribute, wire::ReplicaFrame frame);

    Replication& shared_;
    Guid standby_;
    std::optional<Session> session_;
    std::uint32_t messages_ = 0;

    Included sent_;
    RecoveryFlags sent_marks_;
    Delta unsent_;
    bool needs_whole_ = true;
    bool is_woken_ = false;

    Wait confirmed_wait_;
    bool is_stored_ = false;
    std::optional<TimePoint> copied_at_;
    std::optional<TimePoint> behind_since_ = shared_.loop.now();
    std::string trouble_;
    Signal woken_{shared_.loop};
    TaskGroup running_;
};

}  // namespace weft::state
