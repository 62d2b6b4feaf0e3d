#include "api/codec.hpp"

#include "base/text.hpp"

namespace weft::api {
namespace {

template <class Strong>
bool read_id(std::optional<std::uint64_t> number, Strong& id) {
    id = Strong{number.value_or(0)};
    return id.value() == number;
}

std::optional<std::uint64_t> count_in(const JsonValue& json) {
    return json.is<Count>() ? std::optional{json.count()} : std::nullopt;
}

}  // namespace

bool read_scalar(const JsonValue& json, bool& value) {
    value = json.is_true();
    return json.is<bool>();
}

bool read_scalar(const JsonValue& json, Count& value) {
    value = json.count();
    return json.is<Count>();
}

bool read_scalar(const JsonValue& json, double& value) {
    value = json.number();
    return json.is<double>() || json.is<Count>();
}

bool read_scalar(const JsonValue& json, std::string& value) {
    value = json.text();
    return json.is<std::string>();
}

bool read_scalar(const JsonValue& json, Guid& value) {
    return read_id(parse_unsigned(json.text()), value);
}

bool read_scalar(const JsonValue& json, PKey& value) {
    return read_id(parse_unsigned(json.text()), value);
}

bool read_scalar(const JsonValue& json, Lid& value) {
    return read_id(count_in(json), value);
}

bool read_scalar(const JsonValue& json, PortNumber& value) {
    return read_id(count_in(json), value);
}

bool read_scalar(const JsonValue& json, WallTime& value) {
    const std::optional<WallTime> time = json.time();
    value = time.value_or(WallTime{});
    return time.has_value();
}

bool read_scalar(const JsonValue& json, JsonValue& value) {
    value = json;
    return true;
}

}  // namespace weft::api
