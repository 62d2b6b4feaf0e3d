// Has every registration written to disk, many to a transaction, without stopping the loop.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/problem.hpp"
#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "sa/matcher.hpp"
#include "store/state_store.hpp"

namespace weft::sa {

class Journal {
public:
    // Once the loop runs, the store is used only on `disk`.
    Journal(EventLoop& loop, store::StateStore& store, Worker& disk)
        : loop_(loop), store_(store), disk_(disk) {}

    using Listener =
        std::function<void(const store::Registration::Name&, const std::optional<store::Registration>&)>;

    Result<> load();
    const store::Registrations& rows() const { return rows_; }  // whether or not the disk has them yet
    void listen(Listener listener) { listener_ = std::move(listener); }

    template <wire::Record Record>
    void put(store::Registration::Name name, Guid owner, const Record& record, std::int64_t detail = 0) {
        const RecordBytes bytes = bytes_of(record);
        note(std::move(name),
             store::Registration{owner, {bytes.data(), bytes.data() + Record::record_size}, detail});
    }
    void erase(store::Registration::Name name) { note(std::move(name), std::nullopt); }
    void note(store::Registration::Name name, std::optional<store::Registration> row);

    // There is something that a healthy disk will have in a moment.
    bool is_behind() const { return saved_ < noted_ && !problem_; }
    // Ends when all that has been noted is durable. A full or slow disk does not stop hosts, so it may end
    // sooner.
    Task<> catch_up();
    std::optional<Problem> problem() const { return problem_; }

private:
    Task<> keep_saving();

    EventLoop& loop_;
    store::StateStore& store_;
    Worker& disk_;
    store::Registrations rows_;
    Listener listener_;
    store::RegistrationChanges unsaved_;
    std::uint64_t noted_ = 0;
    std::uint64_t saved_ = 0;
    std::optional<Problem> problem_;
    Signal progress_{loop_};
    TaskGroup saving_;
};

// Calls `take(row, record)` for each stored row of a kind. A row of the wrong size is passed over.
template <wire::Record Record>
void for_each_stored(const store::Registrations& stored, std::string_view kind, auto take) {
    for (const auto& [name, row] : stored) {
        if (name.kind != kind || row.record.size() != Record::record_size) continue;
        RecordBytes bytes{};
        std::ranges::copy(row.record, bytes.begin());
        take(row, wire::Codec<Record>::decode(bytes));
    }
}

}  // namespace weft::sa
