// The rest of a console line, read from left to right: "leaf01"[3] 5 0x15
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "sim/hardware.hpp"

namespace weft::weft_sim {

// A node that exists, or one of its ports.
struct Target {
    const sim::Node* node = nullptr;
    std::optional<unsigned> number;

    sim::PortName name() const { return {node->id, number}; }
    sim::PortName name(const sim::Port& port) const { return {node->id, port.number.value()}; }
    std::vector<sim::PortIndex> ports() const;  // the one, or all
};

class Arguments {
public:
    Arguments(const sim::Hardware& hardware, std::string_view text) : hardware_(hardware), rest_(text) {}

    bool at_end() const;
    Result<> end() const;

    Result<std::string_view> word(std::string_view what);  // in double quotes if it holds blanks
    Result<std::uint64_t> number(std::string_view what, std::uint64_t least, std::uint64_t most);
    Result<Target> node_or_port();
    Result<Target> node();
    Result<Target> port();

private:
    Result<std::string_view> take(std::string_view what, std::string_view ends);

    const sim::Hardware& hardware_;
    std::string_view rest_;
};

}  // namespace weft::weft_sim
