#include "base/ids.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

constexpr std::size_t guid_digits = 16;

// The digits of "0002:c903:0000:0021" or of "00:02:c9:...", or the text itself if it is neither.
std::string without_group_colons(std::string_view text) {
    const std::vector<std::string_view> groups = split(text, ':');
    if (groups.size() != 4 && groups.size() != 8) return std::string{text};
    std::string digits;
    for (const std::string_view group : groups) {
        if (group.size() * groups.size() != guid_digits) return std::string{text};
        digits += group;
    }
    return digits;
}

}  // namespace

std::string to_string(Guid guid) {
    return fmt::format("{:#018x}", guid.value());
}

std::string to_string(PKey key) {
    return fmt::format("{:#06x}", key.value());
}

Result<Guid> parse_guid(std::string_view text) {
    const bool prefixed = text.starts_with("0x") || text.starts_with("0X");
    const std::string digits = without_group_colons(text.substr(prefixed ? 2 : 0));
    const std::optional<std::uint64_t> value = parse_digits(digits, 16);
    if (!value || digits.size() > guid_digits || (!prefixed && digits.size() != guid_digits)) {
        return fail(ErrorCode::invalid_argument, "{} is not a GUID; write one like 0x0002c90300000021",
                    in_quotes(text));
    }
    return Guid{*value};
}

}  // namespace weft
