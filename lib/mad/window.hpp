// How many MADs may be in flight: halved on a loss, and widened by one after a run of answers.
#pragma once

#include <algorithm>

namespace weft::mad {

class Window {
public:
    explicit Window(unsigned widest) : widest_(widest), size_(widest) {}

    unsigned size() const { return size_; }
    bool has_room() const { return in_flight_ < size_; }
    bool is_at_rest() const { return in_flight_ == 0 && size_ == widest_; }

    void enter() { ++in_flight_; }
    void leave() { --in_flight_; }

    void on_loss() {
        size_ = std::max(size_ / 2, 1U);
        answers_in_a_row_ = 0;
    }

    void on_answer() {
        if (size_ == widest_ || ++answers_in_a_row_ < size_ * rounds_to_widen) return;
        ++size_;
        answers_in_a_row_ = 0;
    }

    // A window that a loss has narrowed must still earn its way back.
    void set_widest(unsigned widest) {
        size_ = size_ == widest_ ? widest : std::min(size_, widest);
        widest_ = widest;
    }

private:
    static constexpr unsigned rounds_to_widen = 8;

    unsigned widest_;
    unsigned size_;
    unsigned in_flight_ = 0;
    unsigned answers_in_a_row_ = 0;
};

}  // namespace weft::mad
