#include "config/policy_file.hpp"

#include <array>
#include <map>
#include <ranges>

#include "base/file.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/values.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

constexpr auto policy_fields = std::to_array<std::string_view>({"partitions"});
constexpr auto partition_fields = std::to_array<std::string_view>(
    {"name", "pkey", "full", "limited", "both", "index0", "ipoib", "service_level", "bandwidth"});
constexpr auto ipoib_fields = std::to_array<std::string_view>({"mtu", "rate"});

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

Result<std::string> parse_partition_name(std::string_view text) {
    constexpr std::size_t longest = 64;
    if (is_plain_name(text) && text.size() <= longest) return std::string{text};
    return fail(ErrorCode::invalid_argument, "{} is not a name of 1 to {} letters, digits, '.', '_' and '-'",
                in_quotes(text), longest);
}

Result<std::uint8_t> parse_service_level(std::string_view text) {
    return static_cast<std::uint8_t>(WEFT_TRY(parse_number(text, 0, 15)));
}

Result<std::optional<Ipoib>> read_ipoib(const yaml::Field& field) {
    const yaml::Value& value = *field.value;
    if (value.kind != yaml::Kind::map) {
        const bool wanted = WEFT_TRY(field.read(parse_switch));
        return wanted ? std::optional{Ipoib{}} : std::nullopt;
    }
    Ipoib ipoib;
    WEFT_TRY(expect_fields(value, ipoib_fields));
    WEFT_TRY(read_into(ipoib.mtu_bytes, value, "mtu", parse_mtu));
    WEFT_TRY(read_into(ipoib.rate, value, "rate", parse_link_bit_rate));
    return ipoib;
}

// Lists may hold lists, so that one can be put together from aliases.
std::vector<const yaml::Value*> flattened(const yaml::Value& value) {
    std::vector<const yaml::Value*> items;
    for (std::vector pending{&value}; !pending.empty();) {
        const yaml::Value* next = pending.back();
        pending.pop_back();
        if (next->kind != yaml::Kind::list) items.push_back(next);
        for (const yaml::ValuePtr& inner : next->items | std::views::reverse) pending.push_back(inner.get());
    }
    return items;
}

// Reads partitions one by one, and keeps what the rules between them need.
class PartitionReader {
public:
    Result<Partition> read(const yaml::Value& map) {
        if (map.kind != yaml::Kind::map)
            return map.place.refuse("expected a partition, with a name and a pkey");
        WEFT_TRY(expect_fields(map, partition_fields));
        for (const std::string_view needed : {"name", "pkey"}) {
            if (!map.find(needed)) return map.place.refuse("this partition has no {}", needed);
        }

        Partition partition;
        WEFT_TRY(read_into(partition.name, map, "name", parse_partition_name));
        WEFT_TRY(read_into(partition.pkey, map, "pkey", parse_pkey));
        WEFT_TRY(read_members(map.find("full"), Membership::full, partition.members));
        WEFT_TRY(read_members(map.find("limited"), Membership::limited, partition.members));
        WEFT_TRY(read_members(map.find("both"), Membership::both, partition.members));
        WEFT_TRY(read_into(partition.index0, map, "index0", parse_switch));
        if (const yaml::Field* ipoib = map.find("ipoib")) partition.ipoib = WEFT_TRY(read_ipoib(*ipoib));
        WEFT_TRY(read_into(partition.service_level, map, "service_level", parse_service_level));
        WEFT_TRY(read_into(partition.bandwidth_percent, map, "bandwidth", parse_percent));
        WEFT_TRY(check_against_others(partition, map));
        return partition;
    }

private:
    Result<> read_members(const yaml::Field* field, Membership membership, std::vector<Member>& members) {
        if (!field || field->value->kind == yaml::Kind::nothing) return {};
        for (const yaml::Value* item : flattened(*field->value)) {
            for (Selector& ports : WEFT_TRY(read_selectors(*item))) {
                members.push_back({.ports = std::move(ports), .membership = membership});
            }
        }
        return {};
    }

    Result<std::vector<Selector>> read_selectors(const yaml::Value& item) {
        if (item.kind != yaml::Kind::scalar) {
            return item.place.refuse("expected a member: a port GUID, a host name or a keyword such as all");
        }
        Result<std::vector<Selector>> selectors = parse_selectors(item.text, most_policy_members - members_);
        if (!selectors) {
            Error cause = selectors.error();
            if (cause.code == ErrorCode::limit_exceeded) {
                cause.message =
                    fmt::format("the policy has more than the limit of {} members", most_policy_members);
            }
            return item.place.refuse(cause);
        }
        members_ += selectors->size();
        return selectors;
    }

    Result<> check_against_others(const Partition& partition, const yaml::Value& map) {
        if (const auto [first, is_new] = line_of_name_.emplace(to_lower(partition.name), map.place.line);
            !is_new) {
            return map.find("name")->value->place.refuse("partition \"{}\" is already defined on line {}",
                                                         partition.name, first->second);
        }
        if (const auto [first, is_new] = name_of_key_.emplace(partition.pkey, partition.name); !is_new) {
            return map.find("pkey")->value->place.refuse(R"(partition "{}" reuses pkey {} of "{}")",
                                                         partition.name, partition.pkey, first->second);
        }
        bandwidth_percent_ += partition.bandwidth_percent.value_or(0);
        if (bandwidth_percent_ > 100) {
            return map.find("bandwidth")
                ->value->place.refuse(
                    "partition \"{}\" brings the bandwidths to {}%; they may add up to 100%", partition.name,
                    bandwidth_percent_);
        }
        return {};
    }

    std::map<std::string, int> line_of_name_;
    std::map<PKey, std::string> name_of_key_;
    std::size_t members_ = 0;
    unsigned bandwidth_percent_ = 0;
};

}  // namespace

Result<Policy> load_policy(const std::filesystem::path& file) {
    const std::string text = WEFT_TRY(read_text_file(file, yaml::most_bytes));
    return parse_policy(text, file.native());
}

Result<Policy> parse_policy(std::string_view text, std::string_view file_name) {
    const yaml::ValuePtr root = WEFT_TRY(yaml::parse(text, file_name));
    WEFT_TRY(expect_fields(*root, policy_fields));
    // An empty file is far more often a failed write than a wish, so the wish must be spelt out.
    const yaml::Field* list = root->find("partitions");
    if (!list || list->value->kind != yaml::Kind::list) {
        return (list ? list->place : root->place)
            .refuse(
                "expected \"partitions:\" and a list of them, each after a dash; for none, write "
                "\"partitions: []\"");
    }

    Policy policy;
    PartitionReader reader;
    for (const yaml::ValuePtr& item : list->value->items) {
        Partition partition = WEFT_TRY(reader.read(*item));
        policy.partitions.push_back(std::move(partition));
    }
    return policy;
}

}  // namespace weft::config
