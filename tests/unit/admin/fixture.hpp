// Short ways to call the API and to look at its replies.
#pragma once

#include <ostream>
#include <string>

#include <gmock/gmock.h>

#include "api/json.hpp"
#include "unit/admin/rig.hpp"

namespace weft::api {

inline std::ostream& operator<<(std::ostream& out, const Response& response) {
    return out << response.status << ' ' << response.body;
}

}  // namespace weft::api

namespace weft::admin {

using api::Access;
using api::JsonValue;
using api::NamedValues;
using api::Response;
namespace limits = api::limits;

inline JsonValue json_of(const Response& response) {
    return JsonValue::parse(response.body, limits::body_depth).value();
}

MATCHER_P3(IsRefusal, status, code, words, "") {
    const JsonValue reply = json_of(arg);
    return arg.status == static_cast<unsigned>(status) && reply["error"]["code"].text() == code &&
           reply["error"]["message"].text().find(words) != std::string::npos;
}

struct ApiFixture : testing::Test, test::AdminRig {
    Response get(const std::string& path, const NamedValues& query = {}) {
        return send({.method = "GET", .path = path, .query = query});
    }
    Response post(const std::string& path, const std::string& body = "") {
        return send({.method = "POST", .path = path, .body = body});
    }
};

}  // namespace weft::admin
