// The other managers on the fabric, and the asking of them. It has clients of its own, so that no sweep,
// however long, and no crowd of silent strangers keeps a standby from hearing its master.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "config/settings.hpp"
#include "election/credentials.hpp"
#include "election/subnet_view.hpp"

namespace weft::election {

// Any host can say that it has a manager. Enrolled ports come first, and then those that are known already.
constexpr std::size_t most_managers = 64;

class RemoteSmTable {
public:
    RemoteSmTable(EventLoop& loop, mad::Dispatcher& dispatcher, const SubnetView& subnet,
                  const Credentials& credentials)
        : loop_(loop),
          subnet_(subnet),
          credentials_(credentials),
          smp_(loop, dispatcher, {}),
          smp_for_strangers_(loop, dispatcher, {}) {}

    void configure(const config::SmSettings& settings);
    void review_standings();  // after the credentials have changed

    // In the order of their rank. Those that are gone stay until the subnet agrees.
    std::span<const SmRecord> all() const { return records_; }
    const SmRecord* find(Guid manager) const;

    // After the fabric has been read. `askers` have said that they are managers since their ports were read.
    void follow_subnet(std::set<Guid> askers);
    void clear();
    bool give_up_on_overdue();  // false if none is

    // `self` says who asks.
    Task<> ask(Guid manager, wire::SmInfo self, mad::Patience patience);
    Task<Result<>> tell(Guid manager, wire::SmControl control, wire::ExtendedSmInfo self);
    void assume(Guid manager, wire::SmState state);  // until it answers

private:
    Task<std::optional<Presence>> try_to_ask(Guid manager, wire::SmInfo self, mad::Patience patience);
    const EndPort* port_of(Guid manager);
    SmRecord* record_of(Guid manager);
    bool is_overdue(const SmRecord& record) const;
    void note_answer(const wire::ExtendedSmInfo& answer);
    void note_silence(Guid manager, bool is_gone);

    EventLoop& loop_;
    const SubnetView& subnet_;
    const Credentials& credentials_;
    mad::SmpClient smp_;
    mad::SmpClient smp_for_strangers_;
    Duration master_timeout_{};
    Duration foreign_master_timeout_{};
    std::vector<SmRecord> records_;
    std::map<Guid, EndPort> ports_;  // as last known, for the moments in which the subnet is read afresh
};

}  // namespace weft::election
