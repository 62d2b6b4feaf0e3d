// An ordered map whose copies share their pages until one is written to. So a copy is cheap, and so is
// finding where two generations differ. Any change ends all references and iterators.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/sharing.hpp"

namespace weft {

template <class Key, class Value>
class PagedMap {
public:
    using Entry = std::pair<Key, Value>;

private:
    using Page = std::vector<Entry>;  // never empty
    using Pages = std::vector<std::shared_ptr<Page>>;

public:
    class Iterator {
    public:
        // NOLINTBEGIN(readability-identifier-naming): the standard library's names
        using iterator_category = std::forward_iterator_tag;
        using value_type = Entry;
        using difference_type = std::ptrdiff_t;
        using pointer = const Entry*;
        using reference = const Entry&;
        // NOLINTEND(readability-identifier-naming)

        Iterator() = default;

        const Entry& operator*() const { return (**page_)[place_]; }
        const Entry* operator->() const { return &**this; }
        Iterator& operator++() {
            if (++place_ == (*page_)->size()) *this = {std::next(page_), 0};
            return *this;
        }
        Iterator operator++(int) { return std::exchange(*this, ++Iterator{*this}); }
        bool operator==(const Iterator&) const = default;

    private:
        friend class PagedMap;
        Iterator(Pages::const_iterator page, std::size_t place) : page_(page), place_(place) {}

        Pages::const_iterator page_;
        std::size_t place_ = 0;
    };

    PagedMap() = default;
    PagedMap(std::initializer_list<Entry> entries) {
        for (const auto& [key, value] : entries) (*this)[key] = value;
    }

    bool empty() const { return pages_.empty(); }
    std::size_t size() const {
        std::size_t count = 0;
        for (const auto& page : pages_) count += page->size();
        return count;
    }
    Iterator begin() const { return {pages_.begin(), 0}; }
    Iterator end() const { return {pages_.end(), 0}; }

    Iterator lower_bound(const auto& key) const {
        const auto page =
            std::ranges::partition_point(pages_, [&](const auto& one) { return one->back().first < key; });
        if (page == pages_.end()) return end();
        const auto entry =
            std::ranges::partition_point(**page, [&](const Entry& one) { return one.first < key; });
        return {page, static_cast<std::size_t>(entry - (*page)->begin())};
    }
    Iterator find(const auto& key) const {
        const Iterator found = lower_bound(key);
        return found != end() && found->first == key ? found : end();
    }
    bool contains(const auto& key) const { return find(key) != end(); }
    const Value& at(const auto& key) const {
        const Iterator found = find(key);
        if (found == end()) throw std::out_of_range{"no such key"};
        return found->second;
    }

    Value& operator[](const Key& key) {
        Iterator place = lower_bound(key);
        if (place == end() || place->first != key) place = insert(place, key);
        return page_of(place)[place.place_].second;
    }
    void erase(const Key& key) {
        const Iterator found = find(key);
        if (found == end()) return;
        Page& page = page_of(found);
        page.erase(page.begin() + found.place_);
        if (page.empty()) pages_.erase(found.page_);
    }
    void erase_if(const auto& is_unwanted) {
        for (const Entry& entry : PagedMap{*this}) {
            if (is_unwanted(entry)) erase(entry.first);
        }
    }

    bool operator==(const PagedMap& other) const { return differences(*this, other).empty(); }

    // In order, the keys that only one has, or that have other values.
    friend std::vector<Key> differences(const PagedMap& one, const PagedMap& other) {
        return one.differences_from(other);
    }

private:
    static constexpr std::size_t page_size = 64;

    Page& page_of(Iterator at) { return unshare(pages_[at.page_ - pages_.cbegin()]); }

    Iterator insert(Iterator place, const Key& key) {
        if (place == end()) {
            // Keys that come in order fill their pages.
            if (empty() || pages_.back()->size() == page_size) pages_.push_back(std::make_shared<Page>());
            place = {std::prev(pages_.cend()), pages_.back()->size()};
        } else if ((*place.page_)->size() == page_size) {
            Page& full = page_of(place);
            auto upper_half = std::make_shared<Page>(std::move_iterator{full.begin() + (page_size / 2)},
                                                     std::move_iterator{full.end()});
            full.resize(page_size / 2);
            pages_.insert(std::next(place.page_), std::move(upper_half));
            place = lower_bound(key);
        }
        Page& page = page_of(place);
        page.emplace(page.begin() + place.place_, key, Value{});
        return place;
    }

    std::vector<Key> differences_from(const PagedMap& other) const {
        std::vector<Key> keys;
        Iterator left = begin();
        Iterator right = other.begin();
        while (left != end() && right != other.end()) {
            if (&*left == &*right) {
                left = {std::next(left.page_), 0};
                right = {std::next(right.page_), 0};
                continue;
            }
            const auto order = left->first <=> right->first;
            if (order != 0 || left->second != right->second)
                keys.push_back((order < 0 ? left : right)->first);
            if (order <= 0) ++left;
            if (order >= 0) ++right;
        }
        for (; left != end(); ++left) keys.push_back(left->first);
        for (; right != other.end(); ++right) keys.push_back(right->first);
        return keys;
    }

    Pages pages_;
};

}  // namespace weft
