#include "api/shape.hpp"

#include <cstdlib>
#include <memory>

#include <cxxabi.h>

#include "base/text.hpp"

namespace weft::api {

std::string name_of_record(const std::type_info& type) {
    const std::unique_ptr<char, decltype(&std::free)> written{
        abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free};
    std::string name;
    for (std::string_view part : split(written.get(), '<')) {
        part.remove_prefix(part.rfind(':') + 1);
        name += fmt::format("{}{}", name.empty() ? "" : "Of", part.substr(0, part.find('>')));
    }
    return name;
}

std::vector<Shape::Member> fields_of(const Shape& record) {
    std::vector<Shape::Member> fields;
    for (const Shape::Member& member : record.members) {
        for (Shape::Member field : member.is_flat ? fields_of(member.shape) : std::vector{member}) {
            field.is_omittable = field.is_omittable || (member.is_flat && member.shape.is_nullable);
            fields.push_back(std::move(field));
        }
    }
    return fields;
}

}  // namespace weft::api
