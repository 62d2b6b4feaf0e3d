// Changes to one partition. Values are spelt as in the policy file.
#include "admin/changes.hpp"
#include "admin/routes/families.hpp"
#include "api/partitions.hpp"
#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::admin {
namespace {

using config::Membership;

// Leaves the target as it is if the request lacks the parameter.
template <class T, class Given, class Parse>
Result<> read_argument(T& target, std::string_view name, const std::optional<Given>& given, Parse parse) {
    if (!given) return {};
    auto value = parse(fmt::to_string(*given));
    if (!value) return fail(ErrorCode::invalid_argument, "{}: {}", name, value.error().message);
    target = *std::move(value);
    return {};
}

Result<std::vector<config::Selector>> selectors_in(const api::Strings& texts) {
    std::vector<config::Selector> selectors;
    for (const std::string& text : texts) {
        auto more = config::parse_selectors(text, api::limits::members - selectors.size());
        if (!more && more.error().code == ErrorCode::limit_exceeded) {
            return fail(ErrorCode::invalid_argument, "a list may have at most {} members",
                        api::limits::members);
        }
        std::ranges::move(WEFT_TRY(std::move(more)), std::back_inserter(selectors));
    }
    return selectors;
}

Result<> append_members(std::vector<config::Member>& members, const api::Strings& texts,
                        Membership membership) {
    for (config::Selector& ports : WEFT_TRY(selectors_in(texts))) {
        members.push_back({.ports = std::move(ports), .membership = membership});
    }
    return {};
}

Result<std::optional<config::Ipoib>> ipoib_in(const api::WholePartition& given) {
    if (!given.ipoib.value_or(given.mtu || given.rate)) return std::nullopt;
    config::Ipoib ipoib;
    WEFT_TRY(read_argument(ipoib.mtu_bytes, "mtu", given.mtu, config::parse_mtu));
    WEFT_TRY(read_argument(ipoib.rate, "rate", given.rate, config::parse_link_bit_rate));
    return ipoib;
}

Result<std::uint8_t> parse_level(std::string_view text) {
    return static_cast<std::uint8_t>(WEFT_TRY(config::parse_number(text, 0, config::last_service_level)));
}

Result<config::Partition> partition_in(const api::WholePartition& given) {
    config::Partition partition{.exclusive = given.exclusive, .index0 = given.index0};
    WEFT_TRY(read_argument(partition.name, "name", std::optional{given.name}, config::parse_partition_name));
    WEFT_TRY(read_argument(partition.pkey, "pkey", given.pkey, config::parse_pkey));
    WEFT_TRY(append_members(partition.members, given.full, Membership::full));
    WEFT_TRY(append_members(partition.members, given.limited, Membership::limited));
    WEFT_TRY(append_members(partition.members, given.both, Membership::both));
    partition.except = WEFT_TRY(selectors_in(given.except));
    partition.index0_members = WEFT_TRY(selectors_in(given.index0_members));
    partition.ipoib = WEFT_TRY(ipoib_in(given));
    WEFT_TRY(read_argument(partition.service_level, "service_level", given.service_level, parse_level));
    WEFT_TRY(read_argument(partition.bandwidth_percent, "bandwidth", given.bandwidth, config::parse_percent));
    return partition;
}

Result<policy::AddMembers> addition_in(const api::Addition& given) {
    std::vector<config::Selector> members = WEFT_TRY(selectors_in(given.members));
    policy::AddMembers change{.partition = given.name, .members = std::move(members), .index0 = given.index0};
    for (const Membership membership : {Membership::full, Membership::limited, Membership::both}) {
        if (given.membership && *given.membership == to_string(membership)) change.membership = membership;
    }
    return change;
}

Result<policy::Change> change_in(const Call& /*call*/, const api::CreatePartition& request) {
    return policy::CreatePartition{WEFT_TRY(partition_in(request))};
}

Result<policy::Change> change_in(const Call& call, const api::PutPartition& request) {
    const auto is_star = [&](std::string_view header) {
        return trim(call.http.header(header).value_or("")) == "*";
    };
    return policy::PutPartition{WEFT_TRY(partition_in(request)), is_star("if-match"),
                                is_star("if-none-match")};
}

Result<policy::Change> change_in(const Call& /*call*/, const api::DeletePartition& request) {
    return policy::DeletePartition{request.name};
}

Result<policy::Change> change_in(const Call& /*call*/, const api::AddMembers& request) {
    return WEFT_TRY(addition_in(request));
}

Result<policy::Change> change_in(const Call& /*call*/, const api::RemoveMembers& request) {
    std::vector<config::Selector> members = WEFT_TRY(selectors_in(request.members));
    return policy::RemoveMembers{request.name, std::move(members)};
}

ChangeReply move_members(const Call& call, Control& /*control*/, const api::MoveMembers& request) {
    const auto as_move = [&](policy::AddMembers into) -> policy::Change {
        return policy::MoveMembers{std::move(into), request.from};
    };
    return answer_change(call, request.into.mode, addition_in(request.into).map(as_move));
}

template <class R>
Route edit_route() {
    return route<R>(+[](const Call& call, Control& /*control*/, const R& request) {
        return answer_change(call, request.mode, change_in(call, request));
    });
}

}  // namespace

Routes partition_edit_routes() {
    return {edit_route<api::CreatePartition>(),    edit_route<api::PutPartition>(),
            edit_route<api::DeletePartition>(),    edit_route<api::AddMembers>(),
            route<api::MoveMembers>(move_members), edit_route<api::RemoveMembers>()};
}

}  // namespace weft::admin
