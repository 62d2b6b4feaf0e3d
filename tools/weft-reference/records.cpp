#include "weft-reference/records.hpp"

#include <stdexcept>

#include "admin/routes/families.hpp"

namespace weft::reference {
namespace {

void collect(const api::Shape& shape, std::map<std::string, api::Shape>& records) {
    if (shape.kind == api::Shape::Kind::record) {
        const api::Shape& known = records.emplace(shape.name, shape).first->second;
        if (!std::ranges::equal(known.members, shape.members, {}, &api::Shape::Member::name,
                                &api::Shape::Member::name))
            throw std::logic_error("two types of the API are called " + shape.name);
    }
    for (const api::Shape::Member& field : api::fields_of(shape)) collect(field.shape, records);
}

}  // namespace

std::map<std::string, api::Shape> reply_records() {
    std::map<std::string, api::Shape> records;
    collect(api::shape_of<api::ErrorReply>(), records);
    for (const admin::Route& route : admin::all_routes()) {
        if (const std::optional<api::Shape> reply = route.reply_shape()) collect(*reply, records);
    }
    return records;
}

}  // namespace weft::reference
