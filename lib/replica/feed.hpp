// Keeps one standby current. A session begins with the whole state; after that each message is the difference
// from the one before. Whatever goes wrong, a new session puts it right.
#pragma once

#include "mad/client.hpp"
#include "replica/keepers.hpp"
#include "replica/session.hpp"

namespace weft::replica {

// What all feeds share, and which outlives them.
struct FeedSource {
    EventLoop& loop;
    Keepers keepers;
    mad::Client& client;
    Worker& packer;
    Uniques& uniques;
    const std::uint64_t& mark;  // it rises whenever somebody waits for the standbys
    Signal& progress;           // notified when a standby has confirmed something
};

class Feed {
public:
    Feed(const FeedSource& source, Guid standby);

    void wake();  // something may have changed
    void note(const store::Registration::Name& name, const std::optional<store::Registration>& row);

    bool has_confirmed(std::uint64_t mark) const { return confirmed_mark_ >= mark; }
    bool has_stored() const { return is_stored_; }
    // It has said that it has no copy, later than it confirmed one: it must have started again.
    bool is_contradicted_by(const sm::ManagerRecord& standby) const;
    std::optional<TimePoint> behind_since() const { return behind_since_; }
    std::string trouble() const;  // why it is behind, or has not stored

private:
    Task<> run();
    Task<Result<>> open_session();
    Task<Result<>> send_news();
    Task<Result<>> send_parts(const std::string& message);
    Task<> send_part(std::string_view message, std::size_t offset, Result<>& outcome);
    Task<Result<>> await_receipt();
    Task<Result<wire::ReplicaFrame>> exchange(wire::AttributeId attribute, wire::ReplicaFrame sealed);
    Task<Result<wire::ReplicaFrame>> ask(wire::AttributeId attribute, wire::ReplicaFrame frame);

    FeedSource source_;
    Guid standby_;
    std::optional<Session> session_;
    std::uint32_t messages_ = 0;
    std::optional<State> confirmed_;
    store::RegistrationChanges unsent_;
    bool is_woken_ = false;
    std::uint64_t confirmed_mark_ = 0;
    bool is_stored_ = false;
    std::optional<TimePoint> copied_at_;
    std::optional<TimePoint> behind_since_;
    std::string trouble_;
    Signal woken_;
    TaskGroup running_;
};

}  // namespace weft::replica
