#include "state/assignments.hpp"

#include "lids/assign.hpp"

namespace weft::state {

void update(Assignments& assignments, const Assignments& changes) {
    if (!changes.leases.empty()) lids::renew(assignments.leases, changes.leases);
    for (const auto& [port, last_keys] : changes.pkey_index_history)
        assignments.pkey_index_history[port] = last_keys;
    for (const auto& [port, record] : changes.key_records) assignments.key_records[port] = record;
    for (const auto& [name, document] : changes.health) assignments.health[name] = document;
}

Result<> AssignmentKeeper::load() {
    all_ = std::make_shared<const Assignments>(WEFT_TRY(store_.load_assignments()));
    return {};
}

void AssignmentKeeper::remember(Assignments changes, const partition::KeyRecords& own_records) {
    for (auto [port, record] : own_records) {
        const auto known = all_->key_records.find(port);
        if (known != all_->key_records.end()) record.time = known->second.time;
        if (known != all_->key_records.end() && known->second == record) continue;
        record.time = std::max(record.time + 1ns, loop_.wall_now());
        changes.key_records[port] = std::move(record);
    }
    if (changes.empty()) return;
    Assignments next = *all_;
    update(next, changes);
    all_ = std::make_shared<const Assignments>(std::move(next));
    update(unsaved_, changes);
    listener_(changes);
    if (saving_.size() == 0) saving_.spawn(save());
}

Task<> AssignmentKeeper::flush() {
    while (saving_.size() > 0) co_await saved_.wait();
}

Task<> AssignmentKeeper::save() {
    while (!unsaved_.empty()) {
        const auto batch = std::make_shared<Assignments>(std::exchange(unsaved_, {}));
        auto job = [&store = store_, batch] { return store.save(*batch); };
        const Result<> saved = co_await compute_on(disk_, std::move(job));
        problem_.reset();
        if (saved) continue;
        update(*batch, unsaved_);
        unsaved_ = std::move(*batch);
        problem_ = {"state_not_saved", "LIDs and key indices are not being saved: " + saved.error().message};
        retry_ = loop_.after(store::pause_after_disk_failure, [this] {
            if (saving_.size() == 0) saving_.spawn(save());
        });
        break;
    }
    saved_.notify_all();
}

}  // namespace weft::state
