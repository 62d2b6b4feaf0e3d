// A member that most of its owners leave at its default value. It takes one pointer until it is edited.
#pragma once

#include <memory>

namespace weft {

template <class T>
class Boxed {
public:
    const T* operator->() const { return value_ ? value_.get() : &blank; }

    // The reference lasts as long as the box.
    T& edit() {
        if (!value_) value_ = std::make_unique<T>();
        return *value_;
    }
    void reset() {
        if (value_) *value_ = T{};
    }

private:
    static inline const T blank{};

    std::unique_ptr<T> value_;
};

}  // namespace weft
