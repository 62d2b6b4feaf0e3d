#include "archive/table.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <memory>
#include <stdexcept>
#include <utility>

#include <endian.h>
#include <zstd.h>

#include "base/varint.hpp"

namespace weft::archive {
namespace {

constexpr unsigned half_word = 32;  // bits move in pieces of at most this, so that no shift overflows
constexpr std::size_t most_columns = 4096;

// The largest number if there is none, which no caller accepts as a size.
std::uint64_t take_size(std::string_view& in) {
    return take_varint(in).value_or(std::numeric_limits<std::uint64_t>::max());
}

constexpr std::uint64_t low_bits(std::uint64_t value, unsigned count) {
    return value & ((std::uint64_t{1} << count) - 1);
}

class BitWriter {
public:
    void put(std::uint64_t value, unsigned count) {
        put_piece(value, std::min(count, half_word));
        if (count > half_word) put_piece(value >> half_word, count - half_word);
    }
    std::string finish() && {
        if (held_ > 0) bytes_.push_back(static_cast<char>(pending_));
        return std::move(bytes_);
    }

private:
    void put_piece(std::uint64_t value, unsigned count) {
        pending_ |= low_bits(value, count) << held_;
        for (held_ += count; held_ >= 8; held_ -= 8, pending_ >>= 8)
            bytes_.push_back(static_cast<char>(pending_));
    }

    std::string bytes_;
    std::uint64_t pending_ = 0;
    unsigned held_ = 0;
};

// Gives zeros past the end.
class BitReader {
public:
    explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

    std::uint64_t take(unsigned count) {
        const std::uint64_t low = take_piece(std::min(count, half_word));
        return count > half_word ? low | take_piece(count - half_word) << half_word : low;
    }

private:
    std::uint64_t take_piece(unsigned count) {
        const std::size_t at = position_ / 8;
        std::uint64_t word = 0;
        if (at + sizeof word <= bytes_.size()) {
            std::memcpy(&word, &bytes_[at], sizeof word);
        } else if (at < bytes_.size()) {
            std::memcpy(&word, &bytes_[at], bytes_.size() - at);
        }
        word = le64toh(word) >> position_ % 8;
        position_ += count;
        return low_bits(word, count);
    }

    std::string_view bytes_;
    std::size_t position_ = 0;
};

void put_heading(std::string& directory, std::string_view name, std::initializer_list<std::uint64_t> fields) {
    put_varint(directory, name.size());
    directory += name;
    for (const std::uint64_t field : fields) put_varint(directory, field);
}

}  // namespace

// Traffic is noise in its low bits, which no compressor shrinks. So each number is split into its width,
// which compresses well, and the bits below its leading one, which are stored as they are.
void TableWriter::add_numbers(std::string_view name, std::span<const std::uint64_t> values) {
    std::uint64_t base = std::numeric_limits<std::uint64_t>::max();
    std::uint64_t largest = 0;
    std::uint64_t any_bits = 0;
    for (const std::uint64_t value : values) {
        if (value != 0) base = std::min(base, value);
        largest = std::max(largest, value);
        any_bits |= value;
    }
    if (largest == 0) return;

    const auto shift = static_cast<unsigned>(std::countr_zero(any_bits));
    const auto reduce = [&](std::uint64_t value) { return ((value - base) >> shift) + 1; };
    const auto width_of = [](std::uint64_t value) { return static_cast<unsigned>(std::bit_width(value)); };
    const unsigned top = width_of(reduce(largest));
    BitWriter bits;
    for (const std::uint64_t value : values) {
        const unsigned width = value == 0 ? 0 : width_of(reduce(value));
        widths_.push_back(static_cast<char>(width == 0 ? 0 : top + 1 - width));
        if (width > 1) bits.put(reduce(value), width - 1);
    }
    const std::string tail = std::move(bits).finish();
    put_heading(directory_, name, {values.size(), base, shift, top, tail.size()});
    tails_ += tail;
}

void TableWriter::add_bytes(std::string_view name, std::string_view bytes) {
    if (bytes.empty()) return;
    put_heading(directory_, name, {0, 0, 0, 0, bytes.size()});
    tails_ += bytes;
}

std::string TableWriter::finish() const {
    const std::string directory = directory_ + '\0';  // an empty name ends it
    const std::size_t size = directory.size() + widths_.size() + tails_.size();
    const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context{ZSTD_createCCtx(), ZSTD_freeCCtx};
    if (!context) throw std::bad_alloc{};
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
    // Short matches among the widths are chance, and cost more than they save.
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context.get(), ZSTD_c_minMatch, 7);
    ZSTD_CCtx_setPledgedSrcSize(context.get(), size);

    std::string frame(ZSTD_compressBound(size) + 64, '\0');
    ZSTD_outBuffer out{frame.data(), frame.size(), 0};
    for (const std::string* section : {&directory, &widths_, &tails_}) {
        ZSTD_inBuffer in{section->data(), section->size(), 0};
        if (ZSTD_compressStream2(context.get(), &out, &in, section == &tails_ ? ZSTD_e_end : ZSTD_e_flush) !=
            0) {
            throw std::runtime_error{"zstd did not compress a table"};
        }
    }
    frame.resize(out.pos);
    return frame;
}

std::optional<Table> Table::parse(std::string_view frame, std::size_t most_bytes) {
    const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
    if (size > most_bytes) return std::nullopt;  // zstd's errors are huge numbers too
    Table table;
    table.content_.resize(size);
    if (ZSTD_decompress(table.content_.data(), size, frame.data(), frame.size()) != size) return std::nullopt;
    if (!table.read_directory()) return std::nullopt;
    return table;
}

bool Table::read_directory() {
    std::string_view rest = content_;
    std::size_t widths = 0;
    std::size_t tails = 0;
    for (std::uint64_t length = take_size(rest); length != 0; length = take_size(rest)) {
        if (length > rest.size() || columns_.size() == most_columns) return false;
        Place& place = columns_[std::string{rest.substr(0, length)}];
        rest.remove_prefix(length);
        for (std::uint64_t* field : {&place.rows, &place.base, &place.shift, &place.top, &place.tail_size}) {
            *field = take_size(rest);
        }
        if (place.rows > rest.size() || place.tail_size > rest.size() || place.shift > 63 || place.top > 64)
            return false;
        place.widths_at = std::exchange(widths, widths + place.rows);
        place.tail_at = std::exchange(tails, tails + place.tail_size);
    }
    if (widths + tails != rest.size()) return false;
    const std::size_t directory = content_.size() - rest.size();
    for (auto& [name, place] : columns_) {
        place.widths_at += directory;
        place.tail_at += directory + widths;
    }
    return true;
}

void Table::read(std::string_view name, std::span<std::uint64_t> values) const {
    const auto found = columns_.find(name);
    if (found == columns_.end()) return;
    const Place place = found->second;
    BitReader bits{bytes(name)};
    for (std::size_t row = 0; row < std::min<std::size_t>(place.rows, values.size()); ++row) {
        const auto code = static_cast<std::uint8_t>(content_[place.widths_at + row]);
        if (code == 0 || code > place.top) continue;
        const auto below = static_cast<unsigned>(place.top - code);
        const std::uint64_t reduced = std::uint64_t{1} << below | bits.take(below);
        values[row] = ((reduced - 1) << place.shift) + place.base;
    }
}

Numbers Table::numbers(std::string_view name, std::size_t count) const {
    Numbers values(count);
    read(name, values);
    return values;
}

std::string_view Table::bytes(std::string_view name) const {
    const auto found = columns_.find(name);
    if (found == columns_.end()) return {};
    return std::string_view{content_}.substr(found->second.tail_at, found->second.tail_size);
}

}  // namespace weft::archive
