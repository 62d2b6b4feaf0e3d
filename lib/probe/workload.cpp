#include "probe/workload.hpp"

#include <algorithm>

#include "base/byte_size.hpp"
#include "base/units.hpp"

namespace weft::probe {
namespace {

// Within the 8 MiB that an ordinary user may lock.
constexpr std::uint64_t usual_buffer_bytes = 4 << 20;
constexpr std::uint64_t queue_lengths_to_verify = 4;  // in each direction
constexpr std::uint64_t most_bytes_to_verify = 1 << 30;

Result<> check_count(std::string_view flag, std::uint64_t count, std::uint64_t most,
                     std::string_view why = {}) {
    if (count >= 1 && count <= most) return {};
    return fail(ErrorCode::invalid_argument, "{} takes 1 to {}{}, not {}", flag, most, why, count);
}

}  // namespace

Result<> Workload::check() const {
    if (message_bytes < 1 || message_bytes > most_message_bytes)
        return fail(ErrorCode::invalid_argument, "--size takes 1B to {}",
                    format_byte_size(most_message_bytes));
    WEFT_TRY(check_count("--segments", segments, most_segments));
    // Soft-RoCE's ibv_wr_set_sge_list takes every segment to be as long as the first.
    if (message_bytes % segments != 0)
        return fail(ErrorCode::invalid_argument, "--segments must divide the --size of {} bytes",
                    message_bytes);
    WEFT_TRY(check_count("--queue-depth", queue_depth, most_queue_depth));
    WEFT_TRY(check_count("--batch", batch, queue_depth, " at this queue depth"));
    WEFT_TRY(check_count("--samples", samples, most_samples));
    if (duration < 1ms || duration > longest_measurement)
        return fail(ErrorCode::invalid_argument, "--duration takes 1ms to {}",
                    format_duration(longest_measurement));
    return {};
}

std::size_t Workload::slots() const {
    return std::clamp<std::uint64_t>(usual_buffer_bytes / message_bytes, 1, queue_depth);
}

std::uint64_t Workload::rounds() const {
    const std::uint64_t wanted = (queue_lengths_to_verify * queue_depth + slots() - 1) / slots();
    return std::min({wanted, most_bytes_to_verify / buffer_bytes(), most_rounds});
}

std::vector<rdma::Segment> Workload::segments_of(std::size_t slot) const {
    std::vector<rdma::Segment> list;
    const auto length = static_cast<std::uint32_t>(message_bytes / segments);
    for (std::uint64_t piece = 1; piece <= segments; ++piece)
        list.push_back({(slot + 1) * message_bytes - piece * length, length});
    return list;
}

void Workload::scatter(std::span<const std::uint8_t> in_order, std::span<std::uint8_t> buffer) const {
    for (std::size_t slot = 0; slot < slots(); ++slot) {
        for (const auto [offset, length] : segments_of(slot)) {
            std::ranges::copy(in_order.first(length), buffer.subspan(offset).begin());
            in_order = in_order.subspan(length);
        }
    }
}

void Workload::gather(std::span<const std::uint8_t> buffer, std::span<std::uint8_t> in_order) const {
    for (std::size_t slot = 0; slot < slots(); ++slot) {
        for (const auto [offset, length] : segments_of(slot)) {
            std::ranges::copy(buffer.subspan(offset, length), in_order.begin());
            in_order = in_order.subspan(length);
        }
    }
}

}  // namespace weft::probe
