#include "api/endpoint.hpp"

#include <fmt/ranges.h>

namespace weft::api {

bool admits(Audience audience, const Caller& caller) {
    switch (audience) {
        case Audience::tenants: return caller.access >= Access::tenant;
        case Audience::readers: return caller.access >= Access::read;
        case Audience::key_admins: return caller.access == Access::change;
        case Audience::schedulers: return caller.access == Access::jobs || admits(Audience::admins, caller);
        case Audience::admins: break;
    }
    return caller.access == Access::change && !caller.keys();
}

Words roles_in(Audience audience) {
    if (audience == Audience::schedulers) return {"job", "admin"};
    const Words roles{"tenant", "read", "confined_admin", "admin"};
    return {roles.begin() + static_cast<int>(audience), roles.end()};
}

std::string_view in_words(Audience audience) {
    switch (audience) {
        case Audience::tenants: return "every role";
        case Audience::readers: return "the roles read and admin";
        case Audience::key_admins: return "the role admin";
        case Audience::schedulers: return "the role job, and an admin who is not confined to keys";
        case Audience::admins: break;
    }
    return "an admin who is not confined to keys";
}

std::string_view to_string(Parameter::Type type) {
    switch (type) {
        case Parameter::Type::count: return "integer";
        case Parameter::Type::flag: return "boolean";
        case Parameter::Type::list: return "array";
        case Parameter::Type::text: break;
    }
    return "string";
}

std::string spelling_of(const Value& value) {
    if (const auto* text = std::get_if<std::string>(&value)) return *text;
    if (const auto* count = std::get_if<Count>(&value)) return fmt::to_string(*count);
    if (const auto* flag = std::get_if<bool>(&value)) return fmt::to_string(*flag);
    return fmt::to_string(fmt::join(std::get<Strings>(value), ","));
}

}  // namespace weft::api
