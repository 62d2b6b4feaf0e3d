// An array whose copies share their pages until one is written to. So a copy is cheap, and so is finding
// where two generations differ.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "base/indexed.hpp"
#include "base/position_iterator.hpp"
#include "base/sharing.hpp"

namespace weft {

template <class Index, class T>
class Paged {
public:
    using Iterator = PositionIterator<Paged, T>;

    Paged() = default;
    explicit Paged(std::size_t size) { grow(size); }
    Paged(std::size_t size, const T& value) : Paged(Indexed<Index, T>(size, value)) {}
    Paged(Indexed<Index, T> items) : Paged(items.size()) {  // NOLINT(google-explicit-constructor)
        for (const Index index : indices()) set(index, std::move(items[index]));
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    IdRange<Index> indices() const { return {0, size_}; }
    Iterator begin() const { return {*this, 0}; }
    Iterator end() const { return {*this, size_}; }

    const T& nth(std::size_t position) const { return (*pages_[position / page_size])[position % page_size]; }
    const T& operator[](Index index) const { return nth(index.value()); }
    // For an index that may be of a later generation.
    const T& at_or_blank(Index index) const {
        return index.value() < size_ ? (*this)[index] : blank()->front();
    }

    // The reference lasts until the array is copied.
    T& edit(Index index) { return unshare(pages_[index.value() / page_size])[index.value() % page_size]; }
    void set(Index index, T value) {
        if ((*this)[index] != value) edit(index) = std::move(value);
    }
    void grow(std::size_t size) {
        size_ = std::max(size_, size);
        pages_.resize((size_ + page_size - 1) / page_size, blank());
    }

    bool operator==(const Paged& other) const {
        return size_ == other.size_ &&
               std::ranges::equal(pages_, other.pages_, [](const auto& one, const auto& twin) {
                   return one == twin || *one == *twin;
               });
    }

    // In order. An item past the end of either counts as blank.
    friend std::vector<Index> differences(const Paged& one, const Paged& other) {
        std::vector<Index> found;
        for (std::size_t page = 0; page < std::max(one.pages_.size(), other.pages_.size()); ++page) {
            const Page& left = one.page_or_blank(page);
            const Page& right = other.page_or_blank(page);
            for (std::size_t place = 0; &left != &right && place < page_size; ++place) {
                if (left[place] != right[place]) found.emplace_back((page * page_size) + place);
            }
        }
        return found;
    }

private:
    static constexpr std::size_t page_size = 64;
    using Page = std::array<T, page_size>;

    static const std::shared_ptr<Page>& blank() {
        static const auto page = std::make_shared<Page>();
        return page;
    }
    const Page& page_or_blank(std::size_t page) const {
        return page < pages_.size() ? *pages_[page] : *blank();
    }

    std::vector<std::shared_ptr<Page>> pages_;
    std::size_t size_ = 0;
};

}  // namespace weft
