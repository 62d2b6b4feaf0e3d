// The whole program, apart from its streams and its socket.
#pragma once

#include <string>
#include <vector>

#include "weftctl/command.hpp"

namespace weft::ctl {

// `words` are the program's arguments, without its own name.
Outcome run_command_line(const Commands& commands, const std::vector<std::string>& words, const Send& send,
                         const Stream& stream);

}  // namespace weft::ctl
