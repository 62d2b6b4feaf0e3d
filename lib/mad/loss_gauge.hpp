// How much the fabric loses, and so how often to ask before silence means anything. Only requests that were
// answered in the end count: a dead node says nothing about the fabric, so it is given up no later.
#pragma once

#include <cmath>

namespace weft::mad {

class LossGauge {
public:
    void note_answer(unsigned lost_before_it) {
        lost_ = lost_ * fading + lost_before_it;
        answered_ = answered_ * fading + 1;
    }

    // So many that a healthy node misses them all less than once in a million times.
    unsigned attempts_needed() const {
        const double share = lost_ / (lost_ + answered_);
        unsigned attempts = 1;
        while (attempts < most_attempts && std::pow(share, attempts) > 1e-6) ++attempts;
        return attempts;
    }

private:
    static constexpr double fading = 1 - 1.0 / 256;
    static constexpr unsigned most_attempts = 16;

    double lost_ = 0;
    double answered_ = 8;  // so that one early loss is not taken for the rule
};

}  // namespace weft::mad
