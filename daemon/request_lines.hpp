// Requests that wait for their turn, in one line for each level of access, so that none waits for the crowd
// of another level.
#pragma once

#include <deque>
#include <map>

#include "api/http.hpp"
#include "base/event_loop.hpp"

namespace weft::daemon {

template <class Item>
class RequestLines {
public:
    void add(api::Access access, Item item) { lines_[access].push_back(std::move(item)); }
    bool empty() const { return lines_.empty(); }

    // One from each line in turn, for about a millisecond.
    void start_some(const EventLoop& loop, const std::invocable<Item> auto& start) {
        for (const TimePoint end = loop.now() + 1ms; !empty() && loop.now() < end;) {
            for (auto& [access, line] : lines_) {
                start(std::move(line.front()));
                line.pop_front();
            }
            std::erase_if(lines_, [](const auto& entry) { return entry.second.empty(); });
        }
    }

private:
    std::map<api::Access, std::deque<Item>, std::greater<>> lines_;  // none is empty
};

}  // namespace weft::daemon
