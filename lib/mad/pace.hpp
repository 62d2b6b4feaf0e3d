// How long a slow node takes to answer, learnt from its answers.
#pragma once

#include <algorithm>

#include "base/clock.hpp"

namespace weft::mad {

class Pace {
public:
    // Zero unless the node is slow.
    Duration delay() const { return slow_answers_ >= answers_to_tell ? longest_ : Duration::zero(); }

    void note_quick_answer() { *this = {}; }

    // Answers that overlap count once: one stall of this program makes them all late.
    void note_slow_answer(TimePoint asked, TimePoint answered) {
        longest_ = std::clamp(answered - asked, longest_, longest_delay);
        if (asked < last_answered_) return;
        last_answered_ = answered;
        slow_answers_ = std::min(slow_answers_ + 1, answers_to_tell);
    }

private:
    static constexpr unsigned answers_to_tell = 3;
    static constexpr Duration longest_delay = 2200ms;  // an InfiniScale IV states a RespTimeValue of 2.1 s

    Duration longest_{};
    TimePoint last_answered_;
    unsigned slow_answers_ = 0;
};

}  // namespace weft::mad
