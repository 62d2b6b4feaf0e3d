// Changes to one partition. Values are spelt as in the policy file.
#include <array>

#include "admin/changes.hpp"
#include "admin/routes/families.hpp"
#include "base/text.hpp"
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

Result<config::Partition> partition_in(const Call& call) {
    config::Partition partition;
    WEFT_TRY(read_argument(partition.name, call, "name", config::parse_partition_name));
    WEFT_TRY(read_argument(partition.pkey, call, "pkey", config::parse_pkey));
    for (const config::Membership membership : memberships) {
        WEFT_TRY(append_members(partition.members, call, to_string(membership), membership));
    }
    partition.except = WEFT_TRY(selectors_in(call, "except"));
    partition.exclusive = call.arguments.flag("exclusive");
    partition.index0 = call.arguments.flag("index0");
    partition.index0_members = WEFT_TRY(selectors_in(call, "index0_members"));
    partition.ipoib = WEFT_TRY(ipoib_in(call));
    WEFT_TRY(read_argument(partition.service_level, call, "service_level", parse_level));
    WEFT_TRY(read_argument(partition.bandwidth_percent, call, "bandwidth", config::parse_percent));
    return partition;
}

Result<Reply> create_partition(const Call& call) {
    return answer_change(call, policy::CreatePartition{WEFT_TRY(partition_in(call))});
}

Result<Reply> put_partition(const Call& call) {
    config::Partition partition = WEFT_TRY(partition_in(call));
    const bool must_exist = call.if_match && trim(*call.if_match) == "*";
    return answer_change(call, policy::PutPartition{std::move(partition), must_exist});
}

Result<Reply> delete_partition(const Call& call) {
    return answer_change(call, policy::DeletePartition{call.arguments.text("name").value()});
}

Result<policy::AddMembers> addition_in(const Call& call) {
    std::vector<config::Selector> members = WEFT_TRY(selectors_in(call, "members"));
    policy::AddMembers change{call.arguments.text("name").value(), std::move(members)};
    for (const config::Membership membership : memberships) {
        if (to_string(membership) == call.arguments.text("membership")) change.membership = membership;
    }
    if (call.arguments.has("index0")) change.index0 = call.arguments.flag("index0");
    return change;
}

Result<Reply> add_members(const Call& call) {
    return answer_change(call, WEFT_TRY(addition_in(call)));
}

Result<Reply> move_members(const Call& call) {
    return answer_change(call, policy::MoveMembers{WEFT_TRY(addition_in(call))});
}

Result<Reply> remove_members(const Call& call) {
    policy::RemoveMembers change{.partition = call.arguments.text("name").value()};
    change.members = WEFT_TRY(selectors_in(call, "members"));
    return answer_change(call, std::move(change));
}

std::vector<Parameter> fields_of_a_partition() {
    using enum Parameter::Type;
    return {
        {.name = "name", .summary = "the partition's name", .required = true},
        {.name = "pkey", .summary = "its key; by default the lowest that is unused"},
        {.name = "full", .summary = "its full members", .type = list},
        {.name = "limited", .summary = "its limited members", .type = list},
        {.name = "both", .summary = "members that hold both keys", .type = list},
        {.name = "except", .summary = "ports that are never members", .type = list},
        {.name = "exclusive", .summary = "its hosts are in no other exclusive partition", .type = flag},
        {.name = "index0", .summary = "put the key at index 0 of its members' tables", .type = flag},
        {.name = "index0_members", .summary = "the same, for these members alone", .type = list},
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
    const Parameter membership{
        .name = "membership",
        .summary = "what they become; full by default, and needed where any member is limited",
        .choices = {"full", "limited", "both"}};
    const Parameter index0{
        .name = "index0", .summary = "put the key at index 0 of their tables", .type = Parameter::Type::flag};
    return {
        {.method = "POST",
         .pattern = "/v1/partitions",
         .summary = "Create a partition",
         .parameters = fields_of_a_partition(),
         .handler = create_partition},
        {.method = "PUT",
         .pattern = "/v1/partitions/{name}",
         .summary = "Set a partition's whole state, and create it if there is none",
         .parameters = fields_of_a_partition(),
         .handler = put_partition},
        {.method = "DELETE",
         .pattern = "/v1/partitions/{name}",
         .summary = "Delete a partition, and take its key from every port",
         .parameters = {partition_parameter(), dry_run_parameter()},
         .handler = delete_partition},
        {.method = "POST",
         .pattern = "/v1/partitions/{name}/add",
         .summary = "Add members to a partition, or change their membership",
         .parameters = {partition_parameter(), members, membership, index0, dry_run_parameter()},
         .handler = add_members},
        {.method = "POST",
         .pattern = "/v1/partitions/{name}/move",
         .summary = "Add members, and take them out of every other exclusive partition, as one change",
         .parameters = {partition_parameter(), members, membership, index0, dry_run_parameter()},
         .handler = move_members},
        {.method = "POST",
         .pattern = "/v1/partitions/{name}/remove",
         .summary = "Remove members from a partition",
         .parameters = {partition_parameter(), members, dry_run_parameter()},
         .handler = remove_members},
    };
}

}  // namespace weft::admin
