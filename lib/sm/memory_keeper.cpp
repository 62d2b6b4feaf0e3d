#include "sm/memory_keeper.hpp"

#include "base/waiting.hpp"
#include "lids/assign.hpp"

namespace weft::sm {
namespace {

bool is_empty(const Memory& memory) {
    return memory.leases.empty() && memory.key_pasts.empty();
}

void update(Memory& memory, const Memory& news) {
    lids::renew(memory.leases, news.leases);
    for (const auto& [port, past] : news.key_pasts) memory.key_pasts[port] = past;
}

}  // namespace

Result<> MemoryKeeper::load() {
    Memory stored;
    stored.leases = WEFT_TRY(store_.load_lid_leases());
    stored.key_pasts = WEFT_TRY(store_.load_key_pasts());
    memory_ = std::make_shared<const Memory>(std::move(stored));
    return {};
}

void MemoryKeeper::remember(const Memory& news) {
    if (!is_empty(news)) {
        Memory next = *memory_;
        update(next, news);
        memory_ = std::make_shared<const Memory>(std::move(next));
        update(unsaved_, news);
    }
    save_what_is_left();
}

void MemoryKeeper::save_what_is_left() {
    if (saving_.size() == 0) saving_.spawn(save());
}

Task<> MemoryKeeper::save() {
    while (!is_empty(unsaved_)) {
        Memory batch = std::exchange(unsaved_, {});
        auto job = [&store = store_, batch] {
            return store.save_lid_leases(batch.leases).and_then([&] {
                return store.save_key_pasts(batch.key_pasts);
            });
        };
        const Result<> saved = co_await compute_on(disk_, std::move(job));
        problem_.reset();
        if (saved) continue;
        update(batch, unsaved_);
        unsaved_ = std::move(batch);
        problem_ = {"state_not_saved", "LIDs and key indices are not being saved: " + saved.error().message};
        break;
    }
}

}  // namespace weft::sm
