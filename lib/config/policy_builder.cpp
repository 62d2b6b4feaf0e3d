#include "config/policy_builder.hpp"

#include "base/text.hpp"
#include "config/policy_writer.hpp"
#include "config/values.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

// " on line 2", as seen from another place.
std::string relative_place(const Place& earlier, const Place& here) {
    if (earlier.file.empty()) return "";
    if (earlier.file == here.file) return fmt::format(" on line {}", earlier.line);
    return fmt::format(" at {}:{}", earlier.file, earlier.line);
}

std::size_t count_of_members(const Partition& partition) {
    return partition.members.size() + partition.in_order.size() + partition.except.size() +
           partition.index0_members.size();
}

// No fewer than the YAML parser would count in text that to_yaml wrote.
std::size_t values_at_most(std::string_view text) {
    std::size_t values = text.size() / yaml::bytes_per_value;
    for (const char letter : text) {
        if (letter == ':') values += 2;
        if (letter == ',' || letter == '[' || letter == '{' || letter == '\n') ++values;
    }
    return values;
}

}  // namespace

Failure too_many_members(const Place& place) {
    return place.refuse_excess("the policy has more than the limit of {} members", most_policy_members);
}

Result<> PolicyBuilder::add(Partition partition, const Origin& origin) {
    const std::string& name = partition.name;
    if (const auto valid = parse_partition_name(name); !valid) return origin.name.refuse(valid.error());
    if (!partition.pkey.is_valid() || partition.pkey.is_full()) {
        return origin.pkey.refuse("partition \"{}\" needs a key from 0x0001 to 0x7fff", name);
    }
    if (const auto [first, is_new] = place_of_name_.emplace(to_lower(name), origin.name); !is_new) {
        return origin.name.refuse("partition \"{}\" is already defined{}", name,
                                  relative_place(first->second, origin.name));
    }
    if (const auto [first, is_new] = holder_of_key_.emplace(partition.pkey, KeyHolder{name, origin.pkey});
        !is_new) {
        return origin.pkey.refuse(R"(partition "{}" reuses pkey {} of "{}"{})", name, partition.pkey,
                                  first->second.name, relative_place(first->second.place, origin.pkey));
    }
    bandwidth_percent_ += partition.bandwidth_percent.value_or(0);
    if (bandwidth_percent_ > 100) {
        return origin.bandwidth.refuse(
            "partition \"{}\" brings the bandwidths to {}%; they may add up to 100%", name,
            bandwidth_percent_);
    }
    members_ += count_of_members(partition);
    if (members_ > most_policy_members) return too_many_members(origin.name);
    policy_.partitions.push_back(std::move(partition));
    return {};
}

void PolicyBuilder::set_qos(QosPtr qos, const Place& place) {
    policy_.qos = std::move(qos);
    place_of_qos_ = place;
}

std::size_t PolicyBuilder::room_for_members() const {
    return most_policy_members - members_;
}

Result<Policy> PolicyBuilder::finish(const Place& place) && {
    if (policy_.qos && policy_.qos->lanes && bandwidth_percent_ > 0)
        return place_of_qos_.refuse(
            "qos.lanes gives the arbitration tables, so no partition can have a bandwidth");
    WEFT_TRY(check_size(policy_, place));
    return std::move(policy_);
}

// A policy is stored as YAML, so one that could not be read back must never take effect.
Result<> check_size(const Policy& policy, const Place& place) {
    std::size_t members = 0;
    std::size_t bytes = to_yaml(Policy{.qos = policy.qos}).size();
    for (std::size_t at = 0; at < policy.partitions.size(); ++at) {
        members += count_of_members(policy.partitions[at]);
        bytes += policy.partitions.yaml_of(at).size();
    }
    if (members > most_policy_members) return too_many_members(place);
    // Each value takes up more than a byte.
    if (bytes <= yaml::most_values ||
        (bytes <= yaml::most_bytes && values_at_most(to_yaml(policy)) <= yaml::most_values))
        return {};
    return place.refuse_excess("written out as YAML, the policy is over the limit of {} KiB or {} values",
                               yaml::most_bytes / 1024, yaml::most_values);
}

}  // namespace weft::config
