#include "ufm/call.hpp"

#include <charconv>

#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::ufm {
namespace {

std::optional<std::string_view> value_called(const api::NamedValues& values, std::string_view name) {
    const auto found = std::ranges::find(values, name, &api::NamedValues::value_type::first);
    return found != values.end() ? std::optional<std::string_view>{found->second} : std::nullopt;
}

Failure fail_as_not(std::string_view kind, std::string_view name) {
    return fail(ErrorCode::invalid_argument, "{} must be {}", name, kind);
}

}  // namespace

std::string_view Call::in_path(std::string_view name) const {
    return value_called(path, name).value_or("");
}

std::optional<std::string> Call::in_query(std::string_view name) const {
    return api::if_any(value_called(http.query, name),
                       [](std::string_view text) { return std::string{text}; });
}

bool Call::is_set(std::string_view name_in_query) const {
    return config::parse_switch(to_lower(in_query(name_in_query).value_or(""))).value_or(false);
}

Result<std::optional<bool>> flag_in(const api::JsonValue& body, std::string_view name) {
    const api::JsonValue& value = body[name];
    if (value.is_null()) return std::nullopt;
    if (value.is<bool>()) return value.is_true();
    const std::string word = to_lower(value.text());
    if (word == "t" || word == "true") return true;
    if (word == "f" || word == "false") return false;
    return fail_as_not("true or false", name);
}

Result<std::optional<double>> number_in(const api::JsonValue& body, std::string_view name) {
    const api::JsonValue& value = body[name];
    if (value.is_null()) return std::nullopt;
    if (value.is<double>() || value.is<std::uint64_t>()) return value.number();
    const std::string text{value.text()};
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size()) return number;
    return fail_as_not("a number", name);
}

Result<std::optional<std::vector<std::string>>> words_in(const api::JsonValue& body, std::string_view name) {
    const api::JsonValue& value = body[name];
    if (value.is_null()) return std::nullopt;
    std::vector<std::string> words;
    if (value.is<std::string>()) {
        for (const std::string_view word : split(value.text(), ',')) words.emplace_back(trim(word));
    } else if (!api::read_json(value, words)) {
        return fail_as_not("a list of strings", name);
    }
    return words;
}

// Digits without 0x are refused, since "10" could mean either of two keys.
Result<PKey> key_in(const Call& call) {
    const api::JsonValue& field = call.body["pkey"];
    const std::string_view written = call.in_path("key").empty() ? field.text() : call.in_path("key");
    const std::string text = field.is<std::uint64_t>() && written.empty()
                                 ? fmt::format("{:#x}", field.count())
                                 : to_lower(trim(written));
    if (!text.starts_with("0x")) return fail_as_not("a key in hexadecimal, such as 0x12", "pkey");
    return config::parse_pkey(text);
}

std::string spelling_of(Guid guid) {
    return fmt::format("{:016x}", guid.value());
}

std::string spelling_of(PKey key) {
    return fmt::format("{:#x}", key.base().value());
}

}  // namespace weft::ufm
