// An image as it is stored: a header, and its ports in blocks, so that one port can be read without the rest.
//
// Totals are stored as what the deltas and the previous image's totals leave unexplained, which is nearly
// always nothing. So images form chains, and only the first of a chain stands alone.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "archive/route_codec.hpp"
#include "archive/table.hpp"
#include "history/image.hpp"

namespace weft::archive {

constexpr std::size_t ports_per_block = 512;

struct EncodedImage {
    std::string topology;
    std::string memberships;
    std::string header;
    std::vector<std::string> blocks;
    EncodedRoutes routes;   // from a RouteEncoder
    bool is_steady = true;  // as in an Entry
};

// Whether the two have the same ports and parts, as neighbours in a chain must.
bool can_follow(const history::Image& image, const history::Image& previous);

// Without `previous`, the image starts a chain. Readings' times are kept to 1 ms, and their periods to 0.1
// ms.
EncodedImage encode_image(const history::Image& image, const history::Image* previous);

struct Header {
    history::Image image;  // without a fabric or any numbers
    std::size_t ports = 0;
    std::vector<std::optional<history::Counter>>
        counters;  // by their bit in a stored set; nothing for a later release's
};

std::string encode_header(const history::Image& image);
std::optional<Header> decode_header(std::string_view bytes);

// Consecutive blocks, holding the first `ports` ports of them.
class BlockReader {
public:
    BlockReader(const Header& header, std::span<const Table> blocks, std::size_t ports);

    const fabric::PerPort<history::Reading>& readings() const { return readings_; }
    Numbers deltas(history::Counter counter) const { return counter_numbers("delta", counter); }
    // Fills in the readings and every column, given all the blocks.
    void fill(history::Image& image, const history::Image* previous) const;

private:
    Numbers numbers(std::string_view name) const;
    Numbers counter_numbers(std::string_view kind, history::Counter counter) const;
    bool has(std::string_view name) const;

    std::span<const Table> blocks_;
    fabric::PerPort<history::Reading> readings_;
};

// Nothing if it is beyond what a WallTime holds.
std::optional<WallTime> time_from_milliseconds(std::uint64_t milliseconds);
std::int64_t to_milliseconds(WallTime time);

}  // namespace weft::archive
