// The part of UFM's REST API that open control planes use, translated onto Weft's policy. It is as lenient as
// those clients need, and shares none of that with /v1/. For the event loop's thread.
#pragma once

#include "admin/api.hpp"
#include "api/endpoint.hpp"

namespace weft::ufm {

std::vector<api::Endpoint> endpoints();  // their paths follow /ufmRest or /ufmRestV3
bool is_ufm_path(std::string_view path);

// What may be the token in an Authorization header: it stands as it is after "Basic", or is the password.
std::vector<std::string> secrets_in(std::string_view authorization);

api::Response error_response(const Error& error, std::optional<unsigned> status = std::nullopt);

// Large replies are built by `builder`.
Task<api::Response> handle(admin::Control& control, admin::Api& builder, api::Request request);

}  // namespace weft::ufm
