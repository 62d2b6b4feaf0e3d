// The story of one run: what was done to the fabric, what was asked and answered, and what went wrong first.
#pragma once

#include <string>

#include "base/event_loop.hpp"
#include "base/log.hpp"

namespace weft::soak {

enum class Detail : std::uint8_t {
    story,  // kept, to be shown if the run fails
    logs,   // printed as it happens, with the managers' logs
    sets,   // and with every Set
};

class Trail {
public:
    Trail(const EventLoop& loop, Detail detail) : loop_(loop), detail_(detail) {}

    template <class... Args>
    void note(fmt::format_string<Args...> format, Args&&... args) {
        add(fmt::format(format, std::forward<Args>(args)...));
    }
    template <class... Args>
    void fail(fmt::format_string<Args...> format, Args&&... args) {
        if (has_failed()) return;
        failure_ = fmt::format(format, std::forward<Args>(args)...);
        add("FAILED: " + failure_);
    }

    Log log_for(const std::string& machine);
    Detail detail() const { return detail_; }
    bool has_failed() const { return !failure_.empty(); }
    const std::string& failure() const { return failure_; }
    const std::string& story() const { return story_; }

private:
    void add(const std::string& line);

    const EventLoop& loop_;
    Detail detail_;
    TimePoint began_ = loop_.now();
    std::string story_;
    std::string failure_;
};

}  // namespace weft::soak
