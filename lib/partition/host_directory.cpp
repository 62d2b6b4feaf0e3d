#include "partition/host_directory.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include "fabric/host_names.hpp"

namespace weft::partition {
namespace {

auto qualified_forms_of(std::string_view name, const HostDirectory& hosts) {
    static_assert('.' + 1 == '/');
    return std::ranges::subrange{hosts.lower_bound(std::string{name} + '.'),
                                 hosts.lower_bound(std::string{name} + '/')};
}

}  // namespace

std::vector<HostDirectory::Iterator> hosts_called(std::string_view name, const HostDirectory& hosts) {
    if (const auto exact = hosts.find(name); exact != hosts.end()) return {exact};
    std::vector<HostDirectory::Iterator> found;
    std::set<std::vector<Guid>> seen;
    const auto longer = qualified_forms_of(name, hosts);
    for (auto host = longer.begin(); host != longer.end(); ++host) {
        if (seen.insert(host->second).second) found.push_back(host);
    }
    for (std::size_t dot = name.find('.'); dot != std::string_view::npos; dot = name.find('.', dot + 1)) {
        const auto host = hosts.find(name.substr(0, dot));
        if (host == hosts.end()) continue;
        const bool has_other_domain =
            std::ranges::any_of(qualified_forms_of(host->first, hosts), [&](const auto& other) {
                return other.second == host->second && !fabric::names_agree(other.first, name);
            });
        if (!has_other_domain && seen.insert(host->second).second) found.push_back(host);
    }
    return found;
}

std::span<const Guid> guids_of(const config::Selector& selector, const HostDirectory& hosts) {
    if (const auto* guid = std::get_if<Guid>(&selector)) return {guid, 1};
    const auto* name = std::get_if<config::HostName>(&selector);
    if (name == nullptr) return {};
    if (const auto exact = hosts.find(name->text); exact != hosts.end()) return exact->second;
    const std::vector<HostDirectory::Iterator> found = hosts_called(name->text, hosts);
    return found.size() == 1 ? found.front()->second : std::span<const Guid>{};
}

}  // namespace weft::partition
