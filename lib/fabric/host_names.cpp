#include "fabric/host_names.hpp"

#include "base/host_list.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::fabric {

ShownName ShownName::of(std::string_view description) {
    std::string_view name = short_name(description);
    const std::string_view device = description.substr(description.find(name) + name.size());
    if (name.ends_with('.')) name.remove_suffix(1);
    ShownName shown{to_lower(name), to_lower(trim(device))};
    if (!is_plain_name(name) || name.size() > longest_host_name || names_agree(shown.host, "localhost"))
        shown.host.clear();
    return shown;
}

ShownName ShownName::of(const Node& node) {
    return of(node.description);
}

bool is_device_name(std::string_view text) {
    return text.find(' ') == std::string_view::npos;
}

bool is_short_for(std::string_view name, std::string_view qualified) {
    return qualified.size() > name.size() && qualified.starts_with(name) && qualified[name.size()] == '.';
}

bool names_agree(std::string_view one, std::string_view other) {
    return one == other || is_short_for(one, other) || is_short_for(other, one);
}

std::string_view host_name_of(const Node& node, const HostNames& known) {
    const std::string_view shown = short_name(node.name());
    const auto found = node.given_name.empty() ? known.find(node.guid) : known.end();
    // Slurm minds the letter case, which only the description has.
    return found == known.end() || found->second == to_lower(shown) ? shown : found->second;
}

}  // namespace weft::fabric
