// A constant iterator for a container that can give its n-th item.
#pragma once

#include <compare>
#include <cstddef>
#include <iterator>

namespace weft {

template <class Container, class T>
class PositionIterator {
public:
    // NOLINTBEGIN(readability-identifier-naming): the standard library's names
    using iterator_category = std::random_access_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using pointer = const T*;
    using reference = const T&;
    // NOLINTEND(readability-identifier-naming)

    PositionIterator() = default;
    PositionIterator(const Container& container, std::size_t position)
        : container_(&container), position_(static_cast<difference_type>(position)) {}

    const T& operator*() const { return container_->nth(static_cast<std::size_t>(position_)); }
    const T* operator->() const { return &**this; }
    const T& operator[](difference_type steps) const { return *(*this + steps); }

    PositionIterator& operator+=(difference_type steps) {
        position_ += steps;
        return *this;
    }
    PositionIterator& operator-=(difference_type steps) { return *this += -steps; }
    PositionIterator& operator++() { return *this += 1; }
    PositionIterator& operator--() { return *this -= 1; }
    PositionIterator operator++(int) { return (*this += 1) - 1; }
    PositionIterator operator--(int) { return (*this -= 1) + 1; }

    friend PositionIterator operator+(PositionIterator at, difference_type steps) { return at += steps; }
    friend PositionIterator operator+(difference_type steps, PositionIterator at) { return at += steps; }
    friend PositionIterator operator-(PositionIterator at, difference_type steps) { return at -= steps; }
    difference_type operator-(const PositionIterator& other) const { return position_ - other.position_; }
    auto operator<=>(const PositionIterator&) const = default;

private:
    const Container* container_ = nullptr;
    difference_type position_ = 0;
};

}  // namespace weft
