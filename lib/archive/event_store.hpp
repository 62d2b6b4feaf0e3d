// Keeps the events in a file of the state folder, and finds those that have left the memory. For the event
// loop's thread; once the file is loaded, it is used on a thread of its own.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/events.hpp"
#include "base/problem.hpp"
#include "base/task.hpp"
#include "store/database.hpp"

namespace weft::archive {

class EventStore {
public:
    // A count, so that no step of the clock costs any.
    static constexpr std::int64_t most_stored = 500'000;

    // It gives the events those of earlier runs. They must outlive it.
    EventStore(EventLoop& loop, Events& events, const std::filesystem::path& folder);
    EventStore(const EventStore&) = delete;
    EventStore& operator=(const EventStore&) = delete;
    ~EventStore();  // stores what is left

    Task<Result<std::vector<Event>>> find(EventFilter filter);  // oldest first
    std::vector<Problem> problems() const { return problems_; }

private:
    class File;

    void take(Result<std::vector<Event>> stored);
    void save_after(Duration pause);
    void load();
    void save();

    EventLoop& loop_;
    Events& events_;
    bool is_loaded_ = false;
    bool is_busy_ = false;
    Timer next_save_;
    std::vector<Problem> problems_;
    std::unique_ptr<File> file_;
    std::unique_ptr<Worker> worker_;
};

}  // namespace weft::archive
