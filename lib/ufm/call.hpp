// A request as a handler sees it, and the values in it, however a client spells them.
#pragma once

#include "admin/api.hpp"
#include "api/codec.hpp"

namespace weft::ufm {

struct Call {
    admin::Control& control;
    const api::Request& http;
    api::NamedValues path;  // what stands for each {name}
    api::JsonValue body;

    std::string_view in_path(std::string_view name) const;  // empty if the route has no such part
    std::optional<std::string> in_query(std::string_view name) const;
    bool is_set(std::string_view name_in_query) const;  // to true, in any letter case
};

using Query = Result<admin::OffLoop<api::Json>>;

// Each gives nothing for a field that is missing or null.
Result<std::optional<bool>> flag_in(const api::JsonValue& body, std::string_view name);      // also "True"
Result<std::optional<double>> number_in(const api::JsonValue& body, std::string_view name);  // also "200"
// A list of strings, or one string with commas.
Result<std::optional<std::vector<std::string>>> words_in(const api::JsonValue& body, std::string_view name);

Result<PKey> key_in(const Call& call);  // of the path, or else of the body

std::string spelling_of(Guid guid);  // 16 digits
std::string spelling_of(PKey key);   // 0x12

}  // namespace weft::ufm
