#include "ufm/api.hpp"

#include <array>

#include <fmt/chrono.h>
#include <sodium.h>

#include "api/binding.hpp"
#include "base/text.hpp"
#include "config/secrets.hpp"
#include "ufm/inventory.hpp"
#include "ufm/key_changes.hpp"
#include "ufm/key_queries.hpp"

namespace weft::ufm {
namespace {

using api::Json;
using api::Response;
using enum api::Audience;

constexpr std::array<std::string_view, 2> prefixes{"/ufmRest/", "/ufmRestV3/"};

Query at_once(Json reply) {
    return [reply = std::move(reply)] { return reply; };
}

Query get_version(const Call& /*call*/) {
    return at_once(Json::object({{"ufm_release_version", "weft-" WEFT_VERSION}}));
}

// Clients copy these into their metrics, and only check that they are not the well-known values.
Query get_sm_configuration(const Call& call) {
    const admin::Protections protections = call.control.protections();
    const auto key = [](bool is_secret, std::uint64_t well_known) {
        return is_secret ? "hidden" : fmt::format("{:#018x}", well_known);
    };
    return at_once(Json::object({{"subnet_prefix", fmt::format("{:#018x}", protections.subnet_prefix)},
                                 {"m_key", key(protections.has_m_keys, 0)},
                                 {"sm_key", key(protections.has_sm_key, config::well_known_key)},
                                 {"sa_key", key(protections.has_sa_key, config::well_known_key)},
                                 {"m_key_per_port", protections.has_m_keys}}));
}

Task<Query> get_last_update(const Call& call) {
    constexpr std::size_t entries_searched = 256;
    const Result<std::vector<policy::AuditEntry>> trail = co_await call.control.audit_trail(entries_searched);
    if (!trail) co_return fail(trail.error());
    const auto last =
        std::ranges::find_if(*trail, [](const policy::AuditEntry& entry) { return !entry.changes.empty(); });
    WallTime time = trail->empty() ? call.control.status().started : trail->back().time;
    if (last != trail->end()) time = last->time;
    const std::tm fields = fmt::gmtime(std::chrono::system_clock::to_time_t(time));
    co_return at_once(Json::object({{"last_updated", fmt::format("{:%a %b %e %H:%M:%S UTC %Y}", fields)}}));
}

template <Query (*Handler)(const Call&)>
Task<Query> query(const Call& call) {
    co_return Handler(call);
}

// Its reply is empty, so there is nothing to build.
template <Result<policy::Change> (*Translate)(const Call&)>
Task<Query> change(const Call& call) {
    Result<policy::Change> wanted = Translate(call);
    if (!wanted) co_return fail(wanted.error());
    const policy::Requester requester{.name = call.http.caller.name, .keys = call.http.caller.keys()};
    const Result<policy::Outcome> outcome =
        co_await call.control.change_policy(*std::move(wanted), requester);
    if (!outcome) co_return fail(outcome.error());
    co_return nullptr;
}

struct Route {
    api::Endpoint endpoint;  // its path follows the prefix
    Task<Query> (*handler)(const Call&);
};

// The first that fits is taken.
constexpr auto routes = std::to_array<Route>({
    {{"GET", "/app/ufm_version", readers, "The version"}, query<get_version>},
    {{"GET", "/app/smconf", readers, "Which keys are secret"}, query<get_sm_configuration>},
    {{"GET", "/resources/ports", readers, "The ports"}, query<list_ports>},
    {{"GET", "/resources/links", readers, "The links"}, query<list_links>},
    {{"GET", "/resources/systems", readers, "The hosts and switches"}, query<list_systems>},
    {{"GET", "/resources/pkeys", readers, "The partitions"}, query<list_keys>},
    {{"GET", "/resources/pkeys/last_updated", readers, "When they last changed"}, get_last_update},
    {{"GET", "/resources/pkeys/{key}", readers, "One partition"}, query<get_key>},
    {{"POST", "/resources/pkeys", key_admins, "Add members"}, change<add_guids>},
    {{"PUT", "/resources/pkeys", key_admins, "Replace the members"}, change<set_guids>},
    {{"DELETE", "/resources/pkeys", key_admins, "Remove members"}, change<remove_guids>},
    {{"POST", "/actions/remove_guids_from_pkey", key_admins, "Remove members"}, change<remove_guids>},
    {{"DELETE", "/resources/pkeys/{key}/guids/{guids}", key_admins, "Remove members"}, change<remove_guids>},
    {{"POST", "/resources/pkeys/hosts", key_admins, "Add hosts by name"}, change<add_hosts>},
    {{"DELETE", "/resources/pkeys/{key}/hosts/{hosts}", key_admins, "Remove hosts"}, change<remove_hosts>},
    {{"POST", "/resources/pkeys/add", key_admins, "Create an empty partition"}, change<create_key>},
    {{"PUT", "/resources/pkeys/qos_conf", key_admins, "Set its QoS"}, change<set_qos>},
    {{"DELETE", "/resources/pkeys/{key}", key_admins, "Delete a partition"}, change<delete_key>},
});

// Only a master knows what the ports hold, and on hold it lacks the members that are not on the fabric.
Result<> check_fit_to_answer(const admin::Control& control) {
    if (const std::optional<std::string> master = control.master())
        return fail(ErrorCode::unavailable, "this manager is a standby; ask the master, on {}", *master);
    if (control.role() != sm::Role::master || !control.policy())
        return fail(ErrorCode::unavailable, "only the master answers this; this manager is {}",
                    to_string(control.role()));
    if (control.policy()->intent.is_on_hold)
        return fail(ErrorCode::unavailable,
                    "the policy is on hold; weftctl status says why, and how to end that");
    return {};
}

Result<std::pair<const Route*, Call>> find_call(admin::Control& control, const api::Request& request) {
    const std::string_view path = std::string_view{request.path}.substr(request.path.find('/', 1));
    for (const Route& route : routes) {
        std::optional<api::NamedValues> values = api::match_path(route.endpoint.path, path);
        if (!values || route.endpoint.method != request.method) continue;
        if (!admits(route.endpoint.audience, request.caller))
            return fail(ErrorCode::permission_denied, "{} may not make this call",
                        printable(request.caller.name));
        WEFT_TRY(check_fit_to_answer(control));
        api::JsonValue body = WEFT_TRY(api::parse_body(request.body));
        return std::pair{&route, Call{control, request, *std::move(values), std::move(body)}};
    }
    return fail(ErrorCode::not_found, "Weft does not have UFM's call {} {}", in_quotes(request.method),
                in_quotes(path));
}

}  // namespace

std::vector<api::Endpoint> endpoints() {
    return api::list_of(routes, &Route::endpoint);
}

bool is_ufm_path(std::string_view path) {
    return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return path.starts_with(prefix); });
}

std::vector<std::string> secrets_in(std::string_view authorization) {
    constexpr std::string_view scheme = "basic ";
    if (to_lower(authorization.substr(0, scheme.size())) != scheme) return {};
    const std::string word{trim(authorization.substr(scheme.size()))};
    std::string decoded(word.size(), '\0');
    std::size_t size = 0;
    if (sodium_base642bin(reinterpret_cast<unsigned char*>(decoded.data()), decoded.size(), word.data(),
                          word.size(), nullptr, &size, nullptr, sodium_base64_VARIANT_ORIGINAL) != 0)
        return {word};
    decoded.resize(size);
    return {word, decoded.substr(decoded.find(':') + 1)};
}

Response error_response(const Error& error, std::optional<unsigned> status) {
    return json_response(Json::object({{"error", error.message}}),
                         status.value_or(api::http_status(error.code)));
}

// No reply ends in a newline, since clients compare "{}" as a string.
Task<Response> handle(admin::Control& control, admin::Api& builder, api::Request request) {
    if (request.body.size() > api::limits::body_bytes)
        co_return ufm::error_response(api::body_too_long(), 413);
    const Result<std::pair<const Route*, Call>> found = find_call(control, request);
    if (!found) co_return ufm::error_response(found.error());
    Query answer = co_await found->first->handler(found->second);
    if (!answer) co_return ufm::error_response(answer.error());
    if (!*answer) co_return Response{.body = "{}"};
    admin::OffLoop<Response> job = [make = *std::move(answer)]() -> Result<Response> {
        std::string body = WEFT_TRY(make()).text();
        return Response{.body = std::move(body)};
    };
    Result<Response> response = co_await builder.build(request.caller, std::move(job));
    if (!response) co_return ufm::error_response(response.error());
    co_return *std::move(response);
}

}  // namespace weft::ufm
