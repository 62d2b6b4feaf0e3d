#include "config/yaml.hpp"

#include <algorithm>

#include "base/spelling.hpp"
#include "base/text.hpp"

namespace weft::config::yaml {

Failure too_many_values(const Place& place) {
    return place.refuse_excess("more than the limit of {} values, with aliases written out", most_values);
}

Result<> Field::expect_among(std::span<const std::string_view> names) const {
    if (std::ranges::find(names, name) != names.end()) return {};
    return place.refuse("unknown field {}; {}", in_quotes(name), suggest(name, names));
}

Result<std::string_view> Field::text() const {
    if (value->kind == Kind::scalar) return trim(value->text);
    if (value->kind == Kind::nothing) return place.refuse("{} has no value", name);
    return value->place.refuse("{} takes a single value", name);
}

const Field* Value::find(std::string_view name) const {
    const auto found = std::ranges::find(fields, name, &Field::name);
    return found == fields.end() ? nullptr : &*found;
}

}  // namespace weft::config::yaml
