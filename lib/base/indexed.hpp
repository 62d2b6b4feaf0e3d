// Flat arrays that take only their own kind of index.
#pragma once

#include <cstddef>
#include <vector>

namespace weft {

// The ids from `first` up to, but not including, `last`.
template <class Index>
class IdRange {
public:
    struct Iterator {
        std::size_t position;

        constexpr Index operator*() const { return Index{position}; }
        constexpr Iterator& operator++() {
            ++position;
            return *this;
        }
        constexpr bool operator==(const Iterator&) const = default;
    };

    constexpr IdRange(std::size_t first, std::size_t last) : first_(first), last_(last) {}

    constexpr Iterator begin() const { return {first_}; }
    constexpr Iterator end() const { return {last_}; }
    constexpr std::size_t size() const { return last_ - first_; }

private:
    std::size_t first_;
    std::size_t last_;
};

template <class Index, class T>
class Indexed : public std::vector<T> {
public:
    using std::vector<T>::vector;

    decltype(auto) operator[](Index index) { return std::vector<T>::operator[](index.value()); }
    decltype(auto) operator[](Index index) const { return std::vector<T>::operator[](index.value()); }
    IdRange<Index> indices() const { return {0, this->size()}; }
};

}  // namespace weft
