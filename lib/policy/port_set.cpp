#include "policy/port_set.hpp"

namespace weft::policy {

using config::Selector;

bool PortSet::is_unknown_name(const Selector& selector) const {
    return std::holds_alternative<config::HostName>(selector) &&
           partition::guids_of(selector, hosts_).empty();
}

void PortSet::add(const Selector& selector) {
    selectors_.insert(selector);
    for (const Guid guid : partition::guids_of(selector, hosts_)) selectors_.insert(guid);
    has_unknown_names_ = has_unknown_names_ || is_unknown_name(selector);
    has_guids_ = has_guids_ || std::holds_alternative<Guid>(selector);
}

std::vector<Selector> PortSet::what_is_left_of(const Selector& selector) const {
    if (selectors_.contains(selector)) return {};
    const std::span<const Guid> guids = partition::guids_of(selector, hosts_);
    std::vector<Selector> left;
    for (const Guid guid : guids) {
        if (!selectors_.contains(guid)) left.emplace_back(guid);
    }
    return left.size() == guids.size() ? std::vector{selector} : left;
}

bool PortSet::overlaps(const Selector& selector) const {
    return what_is_left_of(selector) != std::vector{selector};
}

bool PortSet::may_overlap(const Selector& selector) const {
    return overlaps(selector) || (has_unknown_names_ && std::holds_alternative<Guid>(selector)) ||
           (has_guids_ && is_unknown_name(selector));
}

}  // namespace weft::policy
