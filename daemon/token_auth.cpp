#include "daemon/token_auth.hpp"

#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "manager/manager.hpp"
#include "ufm/api.hpp"

namespace weft::daemon {
namespace {

std::vector<std::string> hashes_offered(const api::Request& request,
                                        const TokenAuth::CertificateNames& names) {
    constexpr std::string_view scheme = "bearer ";
    const std::string authorization{trim(request.header("authorization").value_or(""))};
    if (to_lower(authorization).starts_with(scheme))
        return {policy::hash_of_secret(trim(std::string_view{authorization}.substr(scheme.size())))};
    if (!authorization.empty() && ufm::is_ufm_path(request.path))
        return api::list_of(ufm::secrets_in(authorization), policy::hash_of_secret);
    // A browser would present its certificate for any site's page.
    if (!authorization.empty() || request.header("origin")) return {};
    return api::list_of(names(), policy::hash_of_certificate_name);
}

std::string why_none_fits(const api::Request& request, const std::vector<std::string>& hashes) {
    if (trim(request.header("authorization").value_or("")).empty()) {
        if (!hashes.empty())
            return "no token has a name of the client's certificate; weftctl token create --certificate-name "
                   "makes one";
        return "this takes a token, or a client's certificate that is valid now and signed by "
               "api.client_ca_file";
    }
    return hashes.empty() ? "send the token as Authorization: Bearer TOKEN"
                          : "the token is unknown, or has been revoked";
}

}  // namespace

tl::expected<api::Caller, api::Response> TokenAuth::identify(const api::Request& request,
                                                             const CertificateNames& names, TimePoint now,
                                                             WallTime wall_now) {
    const std::vector<std::string> hashes = hashes_offered(request, names);
    std::string why = why_none_fits(request, hashes);
    for (const std::string& hash : hashes) {
        const auto found = tokens_->find(hash);
        if (found == tokens_->end()) continue;
        if (!found->second.has_expired(wall_now)) return api::Caller::with(found->second);
        why = "the token expired at " + format_utc_time(*found->second.expires);
    }
    return tl::unexpected{refuse(request, why, now)};
}

api::Response TokenAuth::refuse(const api::Request& request, std::string_view why, TimePoint now) {
    ++unreported_;
    if (now >= next_report_) {
        next_report_ = now + 1min;
        report_(fmt::format("refused {} with no valid token, the last from {}",
                            counted(std::exchange(unreported_, 0), "request"), request.caller.name));
    }
    if (now >= second_ends_) {
        second_ends_ = now + 1s;
        refused_.clear();
    }
    if (++refused_[request.caller.name] <= wrong_tokens_a_second) return manager::refuse_token(request, why);
    const Error error{ErrorCode::limit_exceeded,
                      "too many requests from this address have had no valid token"};
    api::Response response =
        ufm::is_ufm_path(request.path) ? ufm::error_response(error) : api::error_response(error);
    response.headers = {{"Retry-After", "1"}, {"Connection", "close"}};
    return response;
}

}  // namespace weft::daemon
