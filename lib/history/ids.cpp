#include "history/ids.hpp"

#include "base/text.hpp"

namespace weft::history {
namespace {

constexpr std::string_view image_prefix = "img-";
constexpr std::string_view freeze_prefix = "frz-";

template <class AnyId>
Result<AnyId> parse_id(std::string_view text, std::string_view prefix, std::string_view kind) {
    const std::string lower = to_lower(trim(text));
    if (lower.starts_with(prefix)) {
        if (const auto number = parse_digits(lower.substr(prefix.size()), 16)) return AnyId{*number};
    }
    return fail(ErrorCode::invalid_argument, "{} is not {} id, which looks like {}62f4a1c09e3b0",
                in_quotes(text), kind, prefix);
}

}  // namespace

std::string to_string(ImageId id) {
    return fmt::format("{}{:x}", image_prefix, id.value());
}

std::string to_string(FreezeId id) {
    return fmt::format("{}{:x}", freeze_prefix, id.value());
}

std::string to_string(Sweeps sweeps) {
    if (sweeps.first == sweeps.last) return to_string(sweeps.first);
    return fmt::format("{}-{:x}", to_string(sweeps.first), sweeps.last.value());
}

Result<Sweeps> parse_sweeps(std::string_view text) {
    const std::string_view whole = trim(text);
    const std::size_t dash = whole.find('-', image_prefix.size());
    const ImageId first = WEFT_TRY(parse_image_id(whole.substr(0, dash)));
    if (dash == std::string_view::npos) return Sweeps{first, first};
    const auto last = parse_digits(whole.substr(dash + 1), 16);
    if (last && ImageId{*last} >= first) return Sweeps{first, ImageId{*last}};
    return fail(ErrorCode::invalid_argument, "{} is not an image id", in_quotes(text));
}

Result<ImageId> parse_image_id(std::string_view text) {
    return parse_id<ImageId>(text, image_prefix, "an image");
}

Result<FreezeId> parse_freeze_id(std::string_view text) {
    return parse_id<FreezeId>(text, freeze_prefix, "a freeze");
}

}  // namespace weft::history
