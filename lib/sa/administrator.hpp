// The subnet administrator (IBA 15): it answers hosts from the latest snapshot, and keeps what they register.
// It never waits for the subnet manager. For the event loop's thread.
#pragma once

#include <memory>
#include <vector>

#include "config/secrets.hpp"
#include "sa/rate_limiter.hpp"
#include "sa/registry.hpp"
#include "sa/responder.hpp"

namespace weft::sa {

struct Statistics {
    std::uint64_t requests = 0;
    std::uint64_t unanswered =
        0;  // with a wrong key, from no known port, or while this manager is not master
};

class Administrator {
public:
    Administrator(const Context& context, const config::Settings& settings);
    Administrator(const Administrator&) = delete;
    Administrator& operator=(const Administrator&) = delete;
    ~Administrator();

    // Reads back what was registered before a restart.
    Result<> load() { return registry_.load(); }
    void configure(const config::Settings& settings);
    // The SA key, which makes a caller trusted. Before load(), and at every reload.
    void set_key(std::uint64_t key);

    // It is silent until it has a snapshot, and again once that is null.
    void on_snapshot(std::shared_ptr<const fabric::Snapshot> snapshot, const PolicyPtr& policy);
    void on_trap(const wire::Mad& trap) { registry_.reporter.report_trap(trap); }
    // These ports have started afresh, without whatever they had registered.
    void on_new_ports(const std::vector<Guid>& ports) { registry_.forget(ports); }
    void on_reregistration(const std::vector<Guid>& ports, TimePoint since) {
        registry_.await_renewals(ports, since);
    }
    // Hosts now register with that one, so what they registered here goes out of date.
    void on_other_master() { registry_.forget_everything(); }
    // For a standby that is sent what they register there.
    void adopt(const store::RegistrationChanges& changes, bool is_whole) {
        registry_.adopt(changes, is_whole);
    }
    void on_takeover() { registry_.take_over(); }
    void listen_to_journal(Journal::Listener listener) { registry_.journal.listen(std::move(listener)); }

    const Registry& registry() const { return registry_; }
    const Statistics& statistics() const { return statistics_; }
    std::vector<PortLoad> loads() const { return rate_limiter_.loads(); }
    std::vector<Problem> problems() const;

private:
    void receive(const mad::Packet& packet);
    void serve(const mad::Packet& packet);
    void put_off(PortIndex sender, const wire::Header& header);
    std::optional<PortIndex> sender_of(const mad::Packet& packet) const;

    EventLoop& loop_;
    mad::Dispatcher& dispatcher_;
    std::uint64_t subnet_prefix_ = link_local_prefix;
    std::uint64_t key_ = config::well_known_key;
    Statistics statistics_;
    std::set<Guid>
        put_off_registrations_;  // the ports whose Set or Delete a provisional snapshot left unanswered
    Registry registry_;
    RateLimiter rate_limiter_{loop_, [this](const mad::Packet& packet) { serve(packet); }};
    Responder responder_{loop_, dispatcher_, rate_limiter_, registry_.journal};
};

}  // namespace weft::sa
