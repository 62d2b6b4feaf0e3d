// Seeded randomness. The standard fixes its engines but not its distributions, so those are not used: a seed
// must replay on any library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace weft::sim {

class Random {
public:
    explicit Random(std::uint64_t seed) : engine_(seed) {}

    std::size_t below(std::size_t limit) { return engine_() % limit; }
    double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
    bool happens(double probability) { return probability > 0 && fraction() < probability; }

    template <class Items>
    auto& among(Items& items) {
        return items[below(items.size())];
    }
    template <class Item>
    Item one_of(std::initializer_list<Item> items) {
        return items.begin()[below(items.size())];
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace weft::sim
