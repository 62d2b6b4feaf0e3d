#include "config/policy_writer.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "base/text.hpp"
#include "config/host_folding.hpp"
#include "config/qos_yaml.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

// Quotes what any YAML reader might take for something other than text.
std::string as_scalar(std::string_view word) {
    constexpr auto reserved =
        std::to_array<std::string_view>({"null", "true", "false", "yes", "no", "on", "off"});
    const std::string lower = to_lower(word);
    const bool is_bare = lower[0] >= 'a' && lower[0] <= 'z' && lower.find('[') == std::string::npos &&
                         std::ranges::find(reserved, lower) == reserved.end();
    return is_bare ? std::string{word} : fmt::format("\"{}\"", word);
}

// Writes nothing for no selectors. Further lines start under the first item.
void write_list(std::string& text, std::string_view lead, std::span<const Selector> selectors) {
    constexpr std::size_t line_width = 100;
    if (selectors.empty()) return;
    std::string line = fmt::format("{}: [", lead);
    const std::size_t indent = line.size();
    for (const std::string& word : fold_selectors(selectors)) {
        const std::string item = word.starts_with("0x") ? word : as_scalar(word);
        if (line.size() > indent && line.size() + item.size() + std::size(", ") > line_width) {
            text += line + ",\n";
            line.assign(indent, ' ');
        }
        line += (line.size() > indent ? ", " : "") + item;
    }
    text += line + "]\n";
}

void write_members(std::string& text, std::string_view indent, std::span<const Member> members) {
    for (const Membership membership : {Membership::full, Membership::limited, Membership::both}) {
        std::vector<Selector> selectors;
        for (const Member& member : members) {
            if (member.membership == membership) selectors.push_back(member.ports);
        }
        write_list(text, fmt::format("{}{}", indent, to_string(membership)), selectors);
    }
}

// Neighbours with the same membership share a step, since their order cannot matter.
void write_steps(std::string& text, std::span<const Member> steps) {
    if (!steps.empty()) text += "    in_order:\n";
    for (auto start = steps.begin(); start != steps.end();) {
        const auto end = std::find_if(
            start, steps.end(), [&](const Member& member) { return member.membership != start->membership; });
        write_members(text, "      - ", {start, end});
        start = end;
    }
}

std::vector<std::string> fields_of(const GroupSettings& settings) {
    const GroupSettings usual;
    std::vector<std::string> fields;
    if (settings.mtu_bytes != usual.mtu_bytes) fields.push_back(fmt::format("mtu: {}", settings.mtu_bytes));
    if (settings.rate != usual.rate)
        fields.push_back(fmt::format("rate: {:g}Gb/s", settings.rate.in_gigabits()));
    if (settings.q_key) fields.push_back(fmt::format("q_key: {:#06x}", *settings.q_key));
    if (settings.traffic_class != 0)
        fields.push_back(fmt::format("traffic_class: {}", settings.traffic_class));
    if (settings.flow_label != 0) fields.push_back(fmt::format("flow_label: {}", settings.flow_label));
    if (!settings.scopes.empty())
        fields.push_back(fmt::format("scope: [{}]", fmt::join(settings.scopes, ", ")));
    return fields;
}

std::string as_map(const std::vector<std::string>& fields) {
    return fmt::format("{{{}}}", fmt::join(fields, ", "));
}

void write_groups(std::string& text, std::span<const MulticastGroup> groups) {
    if (!groups.empty()) text += "    multicast:\n";
    for (const MulticastGroup& group : groups) {
        std::vector<std::string> fields = fields_of(group.settings);
        fields.insert(fields.begin(), fmt::format("mgid: \"{}\"", group.mgid));
        if (group.service_level) fields.push_back(fmt::format("service_level: {}", *group.service_level));
        text += fmt::format("      - {}\n", as_map(fields));
    }
}

void write_partition(std::string& text, const Partition& partition) {
    text += fmt::format("  - name: {}\n    pkey: {}\n", as_scalar(partition.name), partition.pkey);
    write_members(text, "    ", partition.members);
    write_steps(text, partition.in_order);
    write_list(text, "    except", partition.except);
    if (partition.exclusive) text += "    exclusive: true\n";
    if (partition.index0) text += "    index0: true\n";
    if (!partition.index0) write_list(text, "    index0", partition.index0_members);
    if (partition.ipoib) {
        const std::vector<std::string> fields = fields_of(*partition.ipoib);
        text += fmt::format("    ipoib: {}\n", fields.empty() ? "true" : as_map(fields));
    }
    if (partition.service_level != 0) text += fmt::format("    service_level: {}\n", partition.service_level);
    if (partition.bandwidth_percent)
        text += fmt::format("    bandwidth: {}%\n", *partition.bandwidth_percent);
    write_groups(text, partition.multicast);
    if (!partition.labels.empty()) text += "    labels:\n";
    for (const auto& [name, value] : partition.labels)
        text += fmt::format("      {}: {}\n", as_scalar(name), as_scalar(value));
}

}  // namespace

std::string to_yaml_item(const Partition& partition) {
    std::string text;
    write_partition(text, partition);
    return text;
}

std::string to_yaml(const Policy& policy) {
    std::string text = policy.partitions.empty() ? "partitions: []\n" : "partitions:\n";
    for (std::size_t at = 0; at < policy.partitions.size(); ++at) text += policy.partitions.yaml_of(at);
    if (policy.qos) text += to_yaml(*policy.qos);
    return text;
}

}  // namespace weft::config
