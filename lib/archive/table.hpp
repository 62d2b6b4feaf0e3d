// The one encoding of the history: named columns of numbers or bytes, in a zstd frame with a checksum. A
// reader passes over columns that it does not know, and takes a missing one for zeros, so releases can add
// some. docs/dev/formats.md has the layout.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::archive {

using Numbers = std::vector<std::uint64_t>;

class TableWriter {
public:
    void add_numbers(std::string_view name, std::span<const std::uint64_t> values);
    void add_number(std::string_view name, std::uint64_t value) { add_numbers(name, {&value, 1}); }
    void add_bytes(std::string_view name, std::string_view bytes);

    std::string finish() const;

private:
    // Kept apart because they compress so differently.
    std::string directory_;
    std::string widths_;
    std::string tails_;
};

// Whatever the bytes were, no call on a table that was parsed can fail.
class Table {
public:
    static std::optional<Table> parse(std::string_view frame, std::size_t most_bytes = 256U << 20);

    std::size_t size() const { return content_.size(); }
    bool has(std::string_view name) const { return columns_.contains(name); }
    void read(std::string_view name, std::span<std::uint64_t> values) const;  // into zeros
    Numbers numbers(std::string_view name, std::size_t count) const;
    std::uint64_t number(std::string_view name) const { return numbers(name, 1).front(); }
    std::string_view bytes(std::string_view name) const;

private:
    struct Place {
        std::uint64_t rows = 0;
        std::uint64_t base = 0;
        std::uint64_t shift = 0;
        std::uint64_t top = 0;
        std::uint64_t tail_size = 0;
        std::size_t widths_at = 0;
        std::size_t tail_at = 0;
    };

    bool read_directory();

    std::string content_;
    std::map<std::string, Place, std::less<>> columns_;
};

}  // namespace weft::archive
