#include "admin/images.hpp"

namespace weft::admin {

Parameter image_parameter(bool required) {
    return {.name = "image", .summary = "live, -N, an image or freeze id, or a time", .required = required};
}

history::Now now_of(const Call& call) {
    return {.steady = call.loop.now(), .wall = call.loop.wall_now()};
}

Result<history::Selector> image_selector(const Call& call) {
    return history::parse_selector(call.arguments.text("image").value_or("live"), call.loop.wall_now());
}

std::vector<Parameter> image_parameters(std::vector<Parameter> own) {
    own.push_back(image_parameter());
    own.push_back({.name = "from", .summary = "in place of image: the time at which a range starts"});
    own.push_back({.name = "to", .summary = "the time at which the range ends; now by default"});
    return own;
}

Result<ImageSource> image_source(const Call& call) {
    if (call.arguments.has("from") || call.arguments.has("to")) {
        return fail(ErrorCode::not_found, "this manager keeps no history on disk");
    }
    const history::ImagePtr image =
        WEFT_TRY(call.history.select(WEFT_TRY(image_selector(call)), now_of(call)));
    return ImageSource{[image] { return image; }};
}

Json describe_image(const history::Image& image) {
    return Json::object({
        {"image", history::to_string(image.sweeps())},
        {"image_start", image.start},
        {"image_end", image.end},
        {"image_seconds", to_seconds(image.end - image.start)},
    });
}

}  // namespace weft::admin
