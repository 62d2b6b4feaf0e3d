// Who has subscribed to which notices (IBA 13.4.11).
#pragma once

#include <map>
#include <vector>

#include "fabric/pkey_table.hpp"
#include "sa/journal.hpp"
#include "wire/notice.hpp"
#include "wire/records.hpp"

namespace weft::sa {

// Something to report.
struct Notification {
    wire::Notice notice;
    wire::ReportedNotice report;
    fabric::PKeyTable audience;  // the keys of what it is about: only ports that share one may hear of it
    Guid about;                  // a port, which may always hear of itself
};

// Key violations show who tried what, so they are for trusted subscribers.
constexpr bool is_security_trap(wire::TrapNumber number) {
    return number >= wire::TrapNumber::bad_m_key && number <= wire::TrapNumber::bad_pkey_at_switch;
}

struct Subscription {
    wire::InformInfo info;  // with the queue pair that reports go to
    bool is_trusted = false;
    bool is_silent = false;  // its last report went unanswered, as when its program was killed

    bool wants(const Notification& notification) const;
};

class Subscriptions {
public:
    explicit Subscriptions(Journal& journal) : journal_(journal) {}

    void restore(const store::Registrations& stored);

    const std::map<Guid, std::vector<Subscription>>& all() const { return by_port_; }
    std::span<const Subscription> of(Guid port) const;
    bool has(Guid port, const wire::InformInfo& info) const;

    void put(Guid port, const Subscription& subscription);
    void erase(Guid port, wire::InformInfo info);
    void forget(Guid port);
    // Those that the old SA key made trusted stay, but no longer are.
    void note_new_key(bool is_secret);
    bool has_secret_key() const { return trust_ == Trust::by_secret_key; }

    void note_silence(Guid port, std::uint32_t queue_pair, bool is_silent);
    bool erase_a_silent_one(Guid port);  // false if there is none

private:
    // As it is stored.
    enum class Trust : std::uint8_t { none, by_well_known_key, by_secret_key };

    Journal& journal_;
    Trust trust_ = Trust::by_well_known_key;
    std::map<Guid, std::vector<Subscription>> by_port_;
};

}  // namespace weft::sa
