// A request's type declares its route: an `endpoint`, a `Reply`, and its parameters as fields.
//
// A parameter comes from the path if that names it; otherwise from the JSON body of a POST or PUT, or from
// the query. A std::optional, a bool or a list may be left out.
#pragma once

#include <variant>

#include "api/http.hpp"
#include "api/record.hpp"

namespace weft::api {

// Who may use a route. Up to `admins`, each includes those after it.
enum class Audience : std::uint8_t {
    tenants,     // who see only what is their own
    readers,     //
    key_admins,  // also those who are confined to some keys
    admins,
    schedulers,  // admins, and the role job, which may do nothing else
};

bool admits(Audience audience, const Caller& caller);
Words roles_in(Audience audience);
std::string_view in_words(Audience audience);

struct Endpoint {
    // There is no default audience, so a route that names none does not compile.
    consteval Endpoint(std::string_view verb, std::string_view pattern, Audience who, std::string_view words,
                       std::string_view other_type = {})
        : method(verb), path(pattern), audience(who), summary(words), media_type(other_type) {}

    std::string_view method;
    std::string_view path;  // "/v1/freezes/{id}/renew"
    Audience audience;
    std::string_view summary;
    std::string_view media_type;  // of a reply that is not JSON, and so is a Response
};

// A parameter that is one of some words.
template <std::vector<std::string_view> (*Choices)()>
struct OneOf : std::string {
    using std::string::string;
    static constexpr auto choices = Choices;
};

struct RequiredList : Strings {};

struct Parameter {
    enum class Type : std::uint8_t { text, count, flag, list };

    std::string_view name;
    std::string_view summary;
    Type type = Type::text;
    bool required = false;
    std::vector<std::string_view> choices;  // of a text; empty for any
};

std::string_view to_string(Parameter::Type type);  // as JSON Schema names it

// The parameters that were given, before they are a request.
using Value = std::variant<std::string, Count, bool, Strings>;  // in the order of Parameter::Type
using Arguments = std::vector<std::pair<std::string, Value>>;

std::string spelling_of(const Value& value);  // as a path or a query has it

namespace detail {

template <class T>
void each_parameter(T& request, const auto& visit) {
    T::each_field(request, [&]<class Member>(Field field, Member& member) {
        if constexpr (is_a<std::remove_const_t<Member>, Flat>) {
            each_parameter(member, visit);
        } else {
            visit(field, member);
        }
    });
}

// The alternative of Value that a member holds.
std::string plain(const std::string&);
Count plain(const Count&);
bool plain(const bool&);
Strings plain(const Strings&);
template <class T>
auto plain(const std::optional<T>& member) -> decltype(plain(*member));
template <class Member>
using Plain = decltype(plain(std::declval<Member>()));

}  // namespace detail

template <class R>
std::vector<Parameter> parameters_of() {
    std::vector<Parameter> parameters;
    R blank{};
    detail::each_parameter(blank, [&]<class Member>(Field field, Member& /*member*/) {
        Parameter& parameter = parameters.emplace_back(Parameter{
            field.name, field.meaning, static_cast<Parameter::Type>(Value{detail::Plain<Member>{}}.index()),
            std::derived_from<Member, std::string> || std::same_as<Member, RequiredList>});
        if constexpr (requires { Member::choices; }) parameter.choices = Member::choices();
        if constexpr (requires { Member::value_type::choices; })
            parameter.choices = Member::value_type::choices();
    });
    return parameters;
}

// Nothing if an argument is no parameter of the request, or has another type.
template <class R>
std::optional<R> request_from(const Arguments& arguments) {
    R request{};
    std::size_t taken = 0;
    detail::each_parameter(request, [&]<class Member>(Field field, Member& member) {
        using Plain = detail::Plain<Member>;
        const auto given = std::ranges::find(arguments, field.name, &Arguments::value_type::first);
        const Plain* value = given != arguments.end() ? std::get_if<Plain>(&given->second) : nullptr;
        if (value == nullptr) return;
        ++taken;
        if constexpr (is_a<Member, std::optional>) {
            static_cast<Plain&>(member.emplace()) = *value;
        } else {
            static_cast<Plain&>(member) = *value;
        }
    });
    return taken == arguments.size() ? std::optional{std::move(request)} : std::nullopt;
}

template <class R>
Arguments arguments_of(const R& request) {
    Arguments arguments;
    detail::each_parameter(request, [&]<class Member>(Field field, const Member& member) {
        using Plain = detail::Plain<Member>;
        if constexpr (is_a<Member, std::optional>) {
            if (member) arguments.emplace_back(field.name, Plain(*member));
        } else if (std::derived_from<Member, std::string> || static_cast<const Plain&>(member) != Plain{}) {
            arguments.emplace_back(field.name, Plain(member));
        }
    });
    return arguments;
}

}  // namespace weft::api
