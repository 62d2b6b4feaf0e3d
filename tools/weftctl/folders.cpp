#include "weftctl/folders.hpp"

#include "config/usual_places.hpp"

namespace weft::ctl {

std::vector<Argument> folder_arguments(std::vector<Argument> own) {
    own.push_back({.name = "--config-dir", .help = "Weft's files; otherwise /etc/weft", .value_name = "DIR"});
    own.push_back({.name = "--state-dir", .help = "Its state; otherwise /var/lib/weft", .value_name = "DIR"});
    return own;
}

Folders take_folders(Invocation& invocation) {
    const auto take = [&](std::string_view name, const char* usual) {
        std::error_code ignored;
        return (std::filesystem::current_path(ignored) / take_path(invocation, name).value_or(usual))
            .lexically_normal();
    };
    return {take("config_dir", config::usual_config_folder), take("state_dir", config::usual_state_folder)};
}

std::optional<std::filesystem::path> take_path(Invocation& invocation, std::string_view name) {
    const std::optional<api::Value> value = invocation.take(name);
    if (!value) return std::nullopt;
    return std::get<std::string>(*value);
}

}  // namespace weft::ctl
