// Changes to one partition. Values are spelt as in the policy file.
#include <array>

#include "admin/changes.hpp"
#include "admin/routes/families.hpp"
#include "config/values.hpp"

namespace weft::admin {
namespace {

constexpr std::array memberships{config::Membership::full, config::Membership::limited,
                                 config::Membership::both};

// Leaves the target as it is if the call lacks the parameter.
template <class T, class Parse>
Result<> read_argument(T& target, const Call& call, std::string_view name, Parse parse) {
    if (!call.arguments.has(name)) return {};
    auto value = parse(spelling_of(call.arguments.value(name)));
    if (!value) return fail(ErrorCode::invalid_argument, "{}: {}", name, value.error().message);
    target = *std::move(value);
    return {};
}

Result<std::vector<config::Selector>> selectors_in(const Call& call, std::string_view name) {
    std::vector<config::Selector> selectors;
    for (const std::string& text : call.arguments.list(name)) {
        auto more = config::parse_selectors(text, limits::members - selectors.size());
        if (!more && more.error().code == ErrorCode::limit_exceeded) {
            return fail(ErrorCode::invalid_argument, "a list may have at most {} members", limits::members);
        }
        std::ranges::move(WEFT_TRY(std::move(more)), std::back_inserter(selectors));
    }
    return selectors;
}

Result<> append_members(std::vector<config::Member>& members, const Call& call, std::string_view name,
                        config::Membership membership) {
    for (config::Selector& ports : WEFT_TRY(selectors_in(call, name))) {
        members.push_back({.ports = std::move(ports), .membership = membership});
    }
    return {};
}

Result<std::optional<config::Ipoib>> ipoib_in(const Call& call) {
    const bool has_details = call.arguments.has("mtu") || call.arguments.has("rate");
    const bool is_wanted = call.arguments.has("ipoib") ? call.arguments.flag("ipoib") : has_details;
    if (!is_wanted) return std::nullopt;
    config::Ipoib ipoib;
    WEFT_TRY(read_argument(ipoib.mtu_bytes, call, "mtu", config::parse_mtu));
    WEFT_TRY(read_argument(ipoib.rate, call, "rate", config::parse_link_bit_rate));
    return ipoib;
}

Result<std::uint8_t> parse_level(std::string_view text) {
    return static_cast<std::uint8_t>(WEFT_TRY(config::parse_number(text, 0, config::last_service_level)));
}

Result<Reply> create_partition(const Call& call) {
    config::Partition partition;
    WEFT_TRY(read_argument(partition.name, call, "name", config::parse_partition_name));
    WEFT_TRY(read_argument(partition.pkey, call, "pkey", config::parse_pkey));
    for (const config::Membership membership : memberships) {
        WEFT_TRY(append_members(partition.members, call, to_string(membership), membership));
    }
    partition.except = WEFT_TRY(selectors_in(call, "except"));
    partition.index0 = call.arguments.flag("index0");
    partition.ipoib = WEFT_TRY(ipoib_in(call));
    WEFT_TRY(read_argument(partition.service_level, call, "service_level", parse_level));
    WEFT_TRY(read_argument(partition.bandwidth_percent, call, "bandwidth", config::parse_percent));
    return answer_change(call, policy::CreatePartition{std::move(partition)});
}

Result<Reply> delete_partition(const Call& call) {
    return answer_change(call, policy::DeletePartition{call.arguments.text("name").value()});
}

Result<Reply> add_members(const Call& call) {
    const std::string chosen = call.arguments.text("membership").value_or("full");
    policy::AddMembers change{.partition = call.arguments.text("name").value()};
    for (const config::Membership membership : memberships) {
        if (to_string(membership) == chosen)
            WEFT_TRY(append_members(change.members, call, "members", membership));
    }
    return answer_change(call, std::move(change));
}

Result<Reply> remove_members(const Call& call) {
    policy::RemoveMembers change{.partition = call.arguments.text("name").value()};
    change.members = WEFT_TRY(selectors_in(call, "members"));
    return answer_change(call, std::move(change));
}

std::vector<Parameter> fields_of_a_partition() {
    using enum Parameter::Type;
    return {
        {.name = "name", .summary = "the new partition's name", .required = true},
        {.name = "pkey", .summary = "its key; by default the lowest that is unused"},
        {.name = "full", .summary = "its full members", .type = list},
        {.name = "limited", .summary = "its limited members", .type = list},
        {.name = "both", .summary = "members that hold both keys", .type = list},
        {.name = "except", .summary = "ports that are never members", .type = list},
        {.name = "index0", .summary = "put the key at index 0 of its members' tables", .type = flag},
        {.name = "ipoib", .summary = "give it an IPoIB broadcast group", .type = flag},
        {.name = "mtu", .summary = "that group's MTU, such as 4096", .type = count},
        {.name = "rate", .summary = "that group's rate, such as 100Gb/s"},
        {.name = "service_level", .summary = "0 to 15", .type = count},
        {.name = "bandwidth", .summary = "its share of a busy link, such as 40%"},
        dry_run_parameter(),
    };
}

}  // namespace

Routes partition_edit_routes() {
    const Parameter members{.name = "members",
                            .summary = "port GUIDs, host names, host lists or keywords",
                            .type = Parameter::Type::list,
                            .required = true};
    const Parameter membership{.name = "membership",
                               .summary = "what they become; full by default",
                               .choices = {"full", "limited", "both"}};
    return {
        {.method = "POST",
         .pattern = "/v1/partitions",
         .summary = "Create a partition",
         .parameters = fields_of_a_partition(),
         .handler = create_partition},
        {.method = "DELETE",
         .pattern = "/v1/partitions/{name}",
         .summary = "Delete a partition, and take its key from every port",
         .parameters = {partition_parameter(), dry_run_parameter()},
         .handler = delete_partition},
        {.method = "POST",
         .pattern = "/v1/partitions/{name}/add",
         .summary = "Add members to a partition, or change their membership",
         .parameters = {partition_parameter(), members, membership, dry_run_parameter()},
         .handler = add_members},
        {.method = "POST",
         .pattern = "/v1/partitions/{name}/remove",
         .summary = "Remove members from a partition",
         .parameters = {partition_parameter(), members, dry_run_parameter()},
         .handler = remove_members},
    };
}

}  // namespace weft::admin
