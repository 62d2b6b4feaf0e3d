// Seeded choices that come out the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace weft::test::differential {

class Dice {
public:
    explicit Dice(std::uint64_t seed) : random_(seed) {}

    template <class Number = std::size_t>
    Number below(std::size_t limit) {
        return static_cast<Number>(random_() % limit);
    }
    bool chance(unsigned percent) { return below(100) < percent; }
    const auto& pick(const auto& choices) { return std::data(choices)[below(std::size(choices))]; }
    template <class Choice>
    Choice one_of(std::initializer_list<Choice> choices) {
        return pick(choices);
    }
    // Each of these bits, with that chance.
    std::uint64_t some_of(std::uint64_t bits, unsigned percent) {
        for (unsigned bit = 0; bit < 64; ++bit) {
            if (!chance(percent)) bits &= ~(std::uint64_t{1} << bit);
        }
        return bits;
    }

private:
    std::mt19937_64 random_;
};

}  // namespace weft::test::differential
