// Values that one generation shares with the next, and with other threads.
#pragma once

#include <memory>
#include <utility>

namespace weft {

// Copy on write. The value is copied first, unless nobody else has it.
template <class T>
T& unshare(std::shared_ptr<T>& value) {
    // Dropping the extra pointer orders this thread after one that has just let go. use_count() does not.
    const bool is_shared = std::shared_ptr<T>{value}.use_count() > 2;
    if (is_shared) value = std::make_shared<T>(std::as_const(*value));
    return *value;
}

template <class T>
std::shared_ptr<const T> shared_if_same(T value, const std::shared_ptr<const T>& previous) {
    return previous && *previous == value ? previous : std::make_shared<const T>(std::move(value));
}

// Both are null, or they have equal values.
template <class T>
bool have_same_value(const std::shared_ptr<const T>& one, const std::shared_ptr<const T>& other) {
    return one == other || (one && other && *one == *other);
}

}  // namespace weft
