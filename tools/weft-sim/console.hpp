// Takes commands from standard input, a line each. The end of the input ends only the console.
#pragma once

#include <string>

#include "weft-sim/commands.hpp"

namespace weft::weft_sim {

std::string console_help();

class Console {
public:
    explicit Console(Simulator& simulator);
    Console(const Console&) = delete;
    Console& operator=(const Console&) = delete;
    ~Console() = default;

private:
    bool read_some();  // false at the end of the input
    void read_file();
    void finish_line();

    Simulator& simulator_;
    std::string line_;
    std::optional<daemon::Watch> watch_;
    Timer next_step_;
};

}  // namespace weft::weft_sim
