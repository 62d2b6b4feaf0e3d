#include "config/policy_yaml.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "base/text.hpp"
#include "config/qos_yaml.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

constexpr auto policy_fields = std::to_array<std::string_view>({"partitions", "qos"});
constexpr auto partition_fields = std::to_array<std::string_view>(
    {"name", "pkey", "full", "limited", "both", "in_order", "except", "exclusive", "index0", "ipoib",
     "service_level", "bandwidth", "multicast", "labels"});
constexpr auto step_fields = std::to_array<std::string_view>({"full", "limited", "both"});
constexpr auto group_fields = std::to_array<std::string_view>(
    {"mgid", "service_level", "mtu", "rate", "q_key", "traffic_class", "flow_label", "scope"});
// The broadcast group's MGID and service level follow from its partition.
constexpr auto ipoib_fields = std::span{group_fields}.subspan<2>();

Result<> expect_fields(const yaml::Value& map, std::span<const std::string_view> names) {
    for (const yaml::Field& field : map.fields) WEFT_TRY(field.expect_among(names));
    return {};
}

// Leaves the target as it is if the map has no such field.
template <class T, class Parse>
Result<> read_into(T& target, const yaml::Value& map, std::string_view name, Parse parse) {
    if (const yaml::Field* field = map.find(name)) target = WEFT_TRY(field->read(parse));
    return {};
}

template <class T, unsigned least = 0, unsigned most = std::numeric_limits<T>::max()>
Result<T> parse_as(std::string_view text) {
    return static_cast<T>(WEFT_TRY(parse_number(text, least, most)));
}

constexpr auto parse_service_level = parse_as<std::uint8_t, 0, last_service_level>;

// A list's items, or a lone value. Lists may hold lists, so that one can be put together from aliases.
std::vector<yaml::ValuePtr> items_of(const yaml::Value& map, std::string_view name) {
    std::vector<yaml::ValuePtr> items;
    const yaml::Field* field = map.find(name);
    if (!field || field->value->kind == yaml::Kind::nothing) return items;
    for (std::vector pending{field->value}; !pending.empty();) {
        const yaml::ValuePtr next = std::move(pending.back());
        pending.pop_back();
        if (next->kind != yaml::Kind::list) items.push_back(next);
        pending.insert(pending.end(), next->items.rbegin(), next->items.rend());
    }
    return items;
}

Result<GroupSettings> read_group_settings(const yaml::Value& map) {
    GroupSettings settings;
    WEFT_TRY(read_into(settings.mtu_bytes, map, "mtu", parse_mtu));
    WEFT_TRY(read_into(settings.rate, map, "rate", parse_link_bit_rate));
    WEFT_TRY(read_into(settings.q_key, map, "q_key", parse_as<std::uint32_t>));
    WEFT_TRY(read_into(settings.traffic_class, map, "traffic_class", parse_as<std::uint8_t>));
    WEFT_TRY(read_into(settings.flow_label, map, "flow_label", parse_as<std::uint32_t, 0, last_flow_label>));
    for (const yaml::ValuePtr& item : items_of(map, "scope")) {
        const yaml::Field scope{.name = "scope", .place = item->place, .value = item};
        settings.scopes.insert(WEFT_TRY(scope.read(parse_as<std::uint8_t, 1, last_scope>)));
    }
    return settings;
}

Result<std::optional<Ipoib>> read_ipoib(const yaml::Field& field) {
    if (field.value->kind != yaml::Kind::map) {
        const bool wanted = WEFT_TRY(field.read(parse_switch));
        return wanted ? std::optional{Ipoib{}} : std::nullopt;
    }
    WEFT_TRY(expect_fields(*field.value, ipoib_fields));
    return WEFT_TRY(read_group_settings(*field.value));
}

Result<MulticastGroup> read_group(const yaml::Value& map) {
    WEFT_TRY(expect_fields(map, group_fields));
    if (!map.find("mgid")) return map.place.refuse("expected a group, such as {{mgid: \"ff12::1\"}}");
    MulticastGroup group;
    group.settings = WEFT_TRY(read_group_settings(map));
    WEFT_TRY(read_into(group.mgid, map, "mgid", parse_mgid));
    WEFT_TRY(read_into(group.service_level, map, "service_level", parse_service_level));
    return group;
}

// Expands the lists of one partition, and stops as soon as the policy has no room for more.
class MemberReader {
public:
    explicit MemberReader(std::size_t room) : room_(room) {}

    Result<std::vector<Selector>> selectors(const yaml::Value& map, std::string_view name) {
        std::vector<Selector> all;
        for (const yaml::ValuePtr& item : items_of(map, name)) {
            if (item->kind != yaml::Kind::scalar) {
                return item->place.refuse(
                    "expected a member: a port GUID, a host name or a keyword such as all");
            }
            Result<std::vector<Selector>> more = parse_selectors(item->text, room_);
            if (!more && more.error().code == ErrorCode::limit_exceeded) return too_many_members(item->place);
            if (!more) return item->place.refuse(more.error());
            room_ -= more->size();
            std::ranges::move(*more, std::back_inserter(all));
        }
        return all;
    }

    Result<> append(std::vector<Member>& members, const yaml::Value& map) {
        for (const Membership membership : {Membership::full, Membership::limited, Membership::both}) {
            for (Selector& ports : WEFT_TRY(selectors(map, to_string(membership)))) {
                members.push_back({.ports = std::move(ports), .membership = membership});
            }
        }
        return {};
    }

private:
    std::size_t room_;
};

Result<> read_members(Partition& partition, const yaml::Value& map, std::size_t room) {
    MemberReader reader{room};
    WEFT_TRY(reader.append(partition.members, map));
    for (const yaml::ValuePtr& step : items_of(map, "in_order")) {
        WEFT_TRY(expect_fields(*step, step_fields));
        if (step->fields.size() != 1)
            return step->place.refuse("expected one of full:, limited: and both: after each dash");
        WEFT_TRY(reader.append(partition.in_order, *step));
    }
    partition.except = WEFT_TRY(reader.selectors(map, "except"));
    const yaml::Field* index0 = map.find("index0");
    if (index0 == nullptr || index0->value->kind != yaml::Kind::list)
        return read_into(partition.index0, map, "index0", parse_switch);
    partition.index0_members = WEFT_TRY(reader.selectors(map, "index0"));
    return {};
}

Result<std::string> parse_label(std::string_view text) {
    if (is_valid_name(text)) return std::string{text};
    return fail(ErrorCode::invalid_argument, "{} is not 1 to {} letters, digits, '.', '_' and '-'",
                in_quotes(text), longest_partition_name);
}

Result<> read_labels(Partition& partition, const yaml::Value& map) {
    constexpr std::size_t most_labels = 32;
    if (map.kind != yaml::Kind::map || map.fields.size() > most_labels)
        return map.place.refuse("labels: expected up to {} names, each with a value", most_labels);
    for (const yaml::Field& label : map.fields) {
        if (const auto name = parse_label(label.name); !name)
            return label.place.refuse("labels: {}", name.error().message);
        partition.labels[label.name] = WEFT_TRY(label.read(parse_label));
    }
    return {};
}

Result<Partition> read_partition(const yaml::Value& map, std::size_t room_for_members) {
    if (map.kind != yaml::Kind::map) return map.place.refuse("expected a partition, with a name and a pkey");
    WEFT_TRY(expect_fields(map, partition_fields));
    for (const std::string_view needed : {"name", "pkey"}) {
        if (!map.find(needed)) return map.place.refuse("this partition has no {}", needed);
    }

    Partition partition;
    WEFT_TRY(read_into(partition.name, map, "name", parse_partition_name));
    WEFT_TRY(read_into(partition.pkey, map, "pkey", parse_pkey));
    WEFT_TRY(read_members(partition, map, room_for_members));
    WEFT_TRY(read_into(partition.exclusive, map, "exclusive", parse_switch));
    if (const yaml::Field* ipoib = map.find("ipoib")) partition.ipoib = WEFT_TRY(read_ipoib(*ipoib));
    WEFT_TRY(read_into(partition.service_level, map, "service_level", parse_service_level));
    WEFT_TRY(read_into(partition.bandwidth_percent, map, "bandwidth", parse_percent));
    if (const yaml::Field* labels = map.find("labels")) WEFT_TRY(read_labels(partition, *labels->value));
    for (const yaml::ValuePtr& group : items_of(map, "multicast")) {
        partition.multicast.push_back(WEFT_TRY(read_group(*group)));
    }
    return partition;
}

Origin origin_of(const yaml::Value& map) {
    const auto place_of = [&](std::string_view name) {
        const yaml::Field* field = map.find(name);
        return field ? field->value->place : map.place;
    };
    return {.name = place_of("name"), .pkey = place_of("pkey"), .bandwidth = place_of("bandwidth")};
}

}  // namespace

Result<> read_yaml_policy(const yaml::Value& root, PolicyBuilder& builder) {
    // An empty file is far more often a failed write than a wish, so the wish must be spelt out.
    constexpr std::string_view remedy = "for none, write \"partitions: []\"";
    if (root.kind == yaml::Kind::nothing)
        return root.place.refuse("the file is empty of partitions; {}", remedy);
    WEFT_TRY(expect_fields(root, policy_fields));
    const yaml::Field* list = root.find("partitions");
    if (!list || list->value->kind != yaml::Kind::list) {
        return (list ? list->place : root.place)
            .refuse("expected \"partitions:\" and a list of them, each after a dash; {}", remedy);
    }
    for (const yaml::ValuePtr& item : list->value->items) {
        Partition partition = WEFT_TRY(read_partition(*item, builder.room_for_members()));
        WEFT_TRY(builder.add(std::move(partition), origin_of(*item)));
    }
    if (const yaml::Field* qos = root.find("qos"))
        builder.set_qos(WEFT_TRY(read_qos(*qos->value)), qos->place);
    return {};
}

}  // namespace weft::config
