// Who a request on the network is from, by its token or by its certificate. For one thread.
#pragma once

#include <functional>
#include <map>

#include "api/http.hpp"

namespace weft::daemon {

class TokenAuth {
public:
    static constexpr unsigned wrong_tokens_a_second = 20;  // from one address

    // It is told of wrong tokens, in a sentence at most once a minute.
    explicit TokenAuth(std::function<void(std::string)> report) : report_(std::move(report)) {}

    void set_tokens(policy::TokensPtr tokens) { tokens_ = std::move(tokens); }

    // The request's caller is its address. A right token is taken however many wrong ones came from there, so
    // nobody can lock a neighbour out; tokens are too long to be guessed.
    using CertificateNames = std::function<std::vector<std::string>()>;
    tl::expected<api::Caller, api::Response> identify(const api::Request& request,
                                                      const CertificateNames& names, TimePoint now,
                                                      WallTime wall_now);

private:
    api::Response refuse(const api::Request& request, std::string_view why, TimePoint now);

    std::function<void(std::string)> report_;
    policy::TokensPtr tokens_ = std::make_shared<const policy::Tokens>();
    std::map<std::string, unsigned> refused_;  // by address, in this second
    TimePoint second_ends_;
    std::size_t unreported_ = 0;
    TimePoint next_report_;
};

}  // namespace weft::daemon
