#include "sa/journal.hpp"

namespace weft::sa {
namespace {

constexpr Duration longest_wait_for_disk = 80ms;  // Linux asks again after 100 ms at the soonest

}  // namespace

Result<> Journal::load() {
    rows_ = WEFT_TRY(store_.load_registrations());
    return {};
}

void Journal::note(store::Registration::Name name, std::optional<store::Registration> row) {
    if (row) {
        rows_[name] = *row;
    } else {
        rows_.erase(name);
    }
    if (listener_) listener_(name, row);
    unsaved_[std::move(name)] = std::move(row);
    ++noted_;
    if (saving_.size() == 0) saving_.spawn(keep_saving());
}

Task<> Journal::catch_up() {
    const TimePoint deadline = loop_.now() + longest_wait_for_disk;
    const std::uint64_t wanted = noted_;
    while (saved_ < wanted && !problem_ && loop_.now() < deadline) co_await progress_.wait_until(deadline);
}

Task<> Journal::keep_saving() {
    // So that all that one request changed is in one transaction.
    co_await sleep_for(loop_, Duration::zero());
    while (!unsaved_.empty()) {
        const std::uint64_t upto = noted_;
        const auto batch = std::make_shared<store::RegistrationChanges>(std::exchange(unsaved_, {}));
        auto job = [&store = store_, batch] {
            Result<> stored = store.save_registrations(*batch);
            store.folder().set_mark(store::registrations_behind, !stored);
            return stored;
        };
        const Result<> saved = co_await compute_on(disk_, std::move(job));
        progress_.notify_all();
        if (saved) {
            saved_ = upto;
            problem_.reset();
        } else {
            unsaved_.merge(*batch);  // what is newer stays
            problem_ = {"registrations_not_saved",
                        "multicast groups and services are not being saved: " + saved.error().message};
            co_await sleep_for(loop_, store::pause_after_disk_failure);
        }
    }
}

}  // namespace weft::sa
