#include "ufm/key_changes.hpp"

#include "base/text.hpp"
#include "config/partition_lookup.hpp"
#include "config/values.hpp"
#include "ufm/qos.hpp"

namespace weft::ufm {
namespace {

using policy::EditKey;
using Selectors = std::vector<config::Selector>;

Result<EditKey> edit_of(const Call& call, std::string_view verb, EditKey::IfMissing if_missing) {
    const PKey key = WEFT_TRY(key_in(call));
    EditKey edit{.blank = blank_partition(key),
                 .if_missing = if_missing,
                 .what = fmt::format("{} {}", verb, key),
                 .is_its_own = was_made_by_a_call};
    if (if_missing == EditKey::IfMissing::succeed) return edit;
    QosChange settings = WEFT_TRY(qos_change_in(call.body));
    if (const api::JsonValue& name = call.body["partition_name"]; !name.text().empty())
        edit.blank.name = WEFT_TRY(config::parse_partition_name(name.text()));
    settings(edit.blank);
    // A client that adds a member must not take IPoIB from those that are there.
    if (call.http.method == "POST" && settings.ip_over_ib == false) settings.ip_over_ib.reset();
    edit.adjust = settings;
    return edit;
}

Result<Selectors> guids_in(const Call& call) {
    std::optional<std::vector<std::string>> words = WEFT_TRY(words_in(call.body, "guids"));
    if (const std::string_view list = call.in_path("guids"); !list.empty()) {
        const std::vector<std::string_view> parts = split(list, ',');
        words.emplace(parts.begin(), parts.end());
    }
    Selectors guids;
    for (const std::string& word : words.value_or(std::vector<std::string>{})) {
        const Guid guid = WEFT_TRY(parse_guid(trim(word)));
        if (guid == Guid{}) return fail(ErrorCode::invalid_argument, "no port has the GUID 0");
        guids.emplace_back(guid);
    }
    return guids;
}

// A host that is called "all" must not stand for every host.
Result<Selectors> hosts_in(const Call& call) {
    std::string list{call.in_path("hosts")};
    if (const auto words = WEFT_TRY(words_in(call.body, "hosts_names")); words && list.empty())
        list = fmt::format("{}", fmt::join(*words, ","));
    if (trim(list).empty()) return fail(ErrorCode::invalid_argument, "hosts_names is missing");
    Selectors hosts = WEFT_TRY(config::parse_selectors(list, api::limits::members));
    for (const config::Selector& host : hosts) {
        if (!std::holds_alternative<config::HostName>(host))
            return fail(ErrorCode::invalid_argument, "{} cannot be a host's name", config::to_string(host));
    }
    return hosts;
}

Result<config::Membership> parse_membership(std::string_view word) {
    if (to_lower(word) == "full") return config::Membership::full;
    if (to_lower(word) == "limited") return config::Membership::limited;
    return fail(ErrorCode::invalid_argument, "a membership is full or limited, not {}", in_quotes(word));
}

Result<EditKey> addition_of(const Call& call, std::string_view verb, const Selectors& ports) {
    EditKey edit = WEFT_TRY(edit_of(call, verb, EditKey::IfMissing::create));
    edit.index0 = WEFT_TRY(flag_in(call.body, "index0"));
    std::vector<std::string> each =
        WEFT_TRY(words_in(call.body, "memberships")).value_or(std::vector<std::string>{});
    if (const api::JsonValue& all = call.body["membership"]; each.empty())
        each.assign(ports.size(), std::string{all.is_null() ? "full" : all.text()});
    if (each.size() != ports.size())
        return fail(ErrorCode::invalid_argument, "memberships must be as long as guids");
    for (std::size_t at = 0; at < ports.size(); ++at) {
        const config::Membership membership = WEFT_TRY(parse_membership(each[at]));
        edit.added.push_back({ports[at], membership});
    }
    return edit;
}

Result<policy::Change> removal_of(const Call& call, Selectors ports) {
    EditKey edit = WEFT_TRY(edit_of(call, "remove from", EditKey::IfMissing::succeed));
    edit.removed = std::move(ports);
    return edit;
}

}  // namespace

Result<policy::Change> add_guids(const Call& call) {
    return WEFT_TRY(addition_of(call, "add to", WEFT_TRY(guids_in(call))));
}

// One client sets QoS this way, with no members at all.
Result<policy::Change> set_guids(const Call& call) {
    EditKey edit = WEFT_TRY(addition_of(call, "set", WEFT_TRY(guids_in(call))));
    edit.removes_others = !call.body["guids"].is_null();
    // Its list is always empty, so a client that writes back what it has read would cut every host off.
    if (edit.removes_others && edit.blank.pkey == default_partition)
        return fail(ErrorCode::refused,
                    "the members of the default partition cannot be replaced; add or remove some");
    return edit;
}

Result<policy::Change> remove_guids(const Call& call) {
    if (call.body["guids"].is_null() && call.in_path("guids").empty())
        return fail(ErrorCode::invalid_argument, "guids is missing");
    return removal_of(call, WEFT_TRY(guids_in(call)));
}

Result<policy::Change> add_hosts(const Call& call) {
    return WEFT_TRY(addition_of(call, "add to", WEFT_TRY(hosts_in(call))));
}

Result<policy::Change> remove_hosts(const Call& call) {
    return removal_of(call, WEFT_TRY(hosts_in(call)));
}

Result<policy::Change> create_key(const Call& call) {
    return WEFT_TRY(edit_of(call, "create", EditKey::IfMissing::create));
}

Result<policy::Change> set_qos(const Call& call) {
    return WEFT_TRY(edit_of(call, "set the QoS of", EditKey::IfMissing::refuse));
}

Result<policy::Change> delete_key(const Call& call) {
    const PKey key = WEFT_TRY(key_in(call));
    const config::Partition* partition = partition_with_key(call.control.policy()->intent.policy, key);
    if (partition == nullptr) return fail(ErrorCode::not_found, "there is no partition with the key {}", key);
    return policy::DeletePartition{partition->name};
}

}  // namespace weft::ufm
