// A fabric as a file lists it: the output of ibnetdiscover, or ibsim's short form of that.
#pragma once

#include <compare>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "fabric/fabric.hpp"

namespace weft::topology {

constexpr std::size_t most_file_bytes = std::size_t{64} << 20;
constexpr std::size_t most_line_bytes = 1024;
constexpr std::size_t most_ports_in_a_file = 500'000;

struct ListedNode : fabric::Node {
    std::string id;                   // "S-0002c90200000010"
    std::vector<fabric::Port> ports;  // by number; they have only a GUID, a LID and an LMC
    std::size_t line_number = 0;
};

struct ListedEnd {
    std::size_t node = 0;  // its place in the file
    PortNumber port;

    auto operator<=>(const ListedEnd&) const = default;
};

struct ListedCable {
    ListedEnd one;
    ListedEnd other;
    std::optional<wire::LinkRate> rate;
};

// Unlike a Fabric it keeps the file's order, and may have a GUID twice.
struct Listing {
    std::string file_name;  // printable
    std::vector<ListedNode> nodes;
    std::vector<ListedCable> cables;
};

// Nodes without a GUID get those that ibsim would give them. An error names the file, the line and the cause.
Result<Listing> read_listing(const std::filesystem::path& path);
Result<Listing> parse_listing(std::string_view text, std::string_view file_name);

// With every cable active. Fails if two nodes have one GUID.
Result<fabric::Fabric> to_fabric(const Listing& listing);

}  // namespace weft::topology
