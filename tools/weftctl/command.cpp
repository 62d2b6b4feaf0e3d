#include "weftctl/command.hpp"

#include <algorithm>

#include "api/codec.hpp"
#include "api/common.hpp"
#include "base/text.hpp"

namespace weft::ctl {

std::optional<api::Value> Invocation::take(std::string_view name) {
    const auto found =
        std::ranges::find_if(arguments, [&](const auto& given) { return given.first == name; });
    if (found == arguments.end()) return std::nullopt;
    api::Value value = std::move(found->second);
    arguments.erase(found);
    return value;
}

Outcome failure(ExitStatus status, std::string_view code, std::string_view message, bool json) {
    if (json)
        return {.status = status,
                .out = to_json(api::ErrorReply{{code, std::string{message}}}).text() + '\n'};

    // A refused file may have several causes, one a line.
    std::string lines;
    for (const std::string_view line : split(trim(message), '\n')) {
        lines += fmt::format("weftctl: {}\n", printable(line));
    }
    return {.status = status, .err = lines};
}

Outcome failure(const Error& refusal, bool json) {
    return failure(ExitStatus::refused, to_string(refusal.code), refusal.message, json);
}

Argument partition_argument() {
    return {.name = "NAME", .help = "A partition's name, or its key", .required = true};
}

Argument dry_run_argument() {
    return {.name = "--dry-run", .help = "Only say what would change", .type = Argument::Type::flag};
}

Argument limit_argument() {
    return {.name = "--limit",
            .help = "The most to list; 50 by default",
            .value_name = "N",
            .type = Argument::Type::count};
}

Argument image_argument(bool required) {
    return {.name = "--image",
            .help = "live, -N (N images before live), an image or\nfreeze id, or a time such as 02:30",
            .value_name = "IMAGE",
            .required = required};
}

std::vector<Argument> range_arguments(std::vector<Argument> own) {
    own.push_back({.name = "--from",
                   .help = "The start of a range of time, such as 02:00\nor \"1h ago\"",
                   .value_name = "TIME"});
    own.push_back({.name = "--to", .help = "The end of the range; now by default", .value_name = "TIME"});
    return own;
}

std::vector<Argument> image_arguments(std::vector<Argument> own) {
    own.push_back(image_argument());
    return range_arguments(std::move(own));
}

}  // namespace weft::ctl
