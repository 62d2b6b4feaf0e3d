// The other managers on the fabric, and the asking of them. It has clients of its own, so that no pass,
// however long, and no crowd of silent strangers keeps a standby from hearing its master.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "config/settings.hpp"
#include "sm/credentials.hpp"
#include "sm/inventory.hpp"

namespace weft::sm {

// Any host can say that it has a manager. Listed ports come first, and then those that are known already.
constexpr std::size_t most_managers = 64;

class Roster {
public:
    Roster(EventLoop& loop, mad::Dispatcher& dispatcher, const Inventory& inventory,
           const Credentials& credentials)
        : loop_(loop),
          inventory_(inventory),
          credentials_(credentials),
          smp_(loop, dispatcher, {}),
          smp_for_strangers_(loop, dispatcher, {}) {}

    void configure(const config::SmSettings& settings);

    // In the order of their rank. Those that are gone stay until the inventory agrees.
    std::span<const ManagerRecord> all() const { return records_; }
    const ManagerRecord* find(Guid manager) const;
    bool was_ever_heard(Guid manager) const { return places_.at(manager).was_heard; }

    // After the fabric has been observed.
    void follow_inventory();
    void clear();

    // `self` says who asks.
    Task<> ask(Guid manager, wire::SmInfo self, Patience patience);
    Task<Result<>> tell(Guid manager, wire::SmControl control, wire::SmInfoWithCard self);
    void assume_master(Guid manager);

private:
    struct Place {
        Target target;  // the last one known, for the moments in which the inventory has none
        bool was_heard = false;
    };

    std::vector<Guid> ports_with_managers() const;
    bool is_behind_silent_link(const ManagerRecord& record) const;
    std::optional<Target> target_of(Guid manager);
    SmpClient& client_for(const ManagerRecord& record);
    ManagerRecord* record_of(Guid manager);
    void note_answer(const wire::SmInfoWithCard& answer);
    void note_silence(Guid manager, bool is_gone);

    EventLoop& loop_;
    const Inventory& inventory_;
    const Credentials& credentials_;
    SmpClient smp_;
    SmpClient smp_for_strangers_;
    Duration master_timeout_{};
    Duration foreign_master_timeout_{};
    std::vector<ManagerRecord> records_;
    std::map<Guid, Place> places_;
};

}  // namespace weft::sm
