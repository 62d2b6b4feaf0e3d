// The daemon's two folders, for the commands that go to them and not to the socket.
#pragma once

#include <filesystem>

#include "weftctl/command.hpp"

namespace weft::ctl {

struct Folders {
    std::filesystem::path config;
    std::filesystem::path state;
};

// A command's own arguments, followed by --config-dir and --state-dir.
std::vector<Argument> folder_arguments(std::vector<Argument> own);
Folders take_folders(Invocation& invocation);  // absolute

std::optional<std::filesystem::path> take_path(Invocation& invocation, std::string_view name);

}  // namespace weft::ctl
