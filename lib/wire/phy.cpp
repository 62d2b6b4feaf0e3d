#include "wire/phy.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/text.hpp"
#include "wire/layout.hpp"

namespace weft::wire {
namespace {

// Where a register's data starts. The offsets of mstflint's database count from there.
constexpr std::size_t page = 64;

void port_layout(auto& field, RegisterPort& port) {
    field(8, 8, port.number);
    field(16, 2, port.numbering);
}

void rate_layout(auto& field, std::size_t word, BitErrorRate& rate) {
    field(word + 16, 8, rate.magnitude);
    field(word + 28, 4, rate.coefficient);
}

struct ReasonName {
    std::uint8_t first;
    std::uint8_t last;
    std::string_view name;
};

constexpr auto reason_names = std::to_array<ReasonName>({
    {0, 0, "none"},
    {1, 1, "unknown"},
    {2, 2, "high error rate"},
    {3, 6, "loss of lock"},
    {9, 9, "too many minor errors"},
    {10, 10, "retransmission timed out"},
    {11, 11, "heartbeat errors"},
    {12, 12, "credit watchdog"},
    {13, 13, "link integrity"},
    {14, 14, "buffer overrun"},
    {15, 18, "by command"},
    {20, 20, "remote fault"},
    {21, 21, "peer retrained"},
    {22, 22, "by command"},
    {23, 23, "cable pulled"},
    {24, 24, "cable unreadable"},
    {25, 25, "cable too hot"},
    {26, 27, "power"},
    {28, 31, "fast recovery"},
    {32, 37, "peer went down"},
});

}  // namespace

void layout(auto& field, FecCounters& counters) {
    field(8, 8, counters.port);
    array_layout(field, 352, 32, counters.corrected_by_lane);
    array_layout(field, 736, 32, counters.uncorrectable_by_lane);
    field(1152, 32, counters.uncorrectable_of_port);
    field(1184, 32, counters.corrected_of_port);
}
template struct Codec<FecCounters>;

std::uint64_t FecCounters::corrected() const {
    return std::max<std::uint64_t>(
        corrected_of_port,
        std::accumulate(corrected_by_lane.begin(), corrected_by_lane.end(), std::uint64_t{0}));
}

std::uint64_t FecCounters::uncorrectable() const {
    return std::accumulate(uncorrectable_by_lane.begin(), uncorrectable_by_lane.end(),
                           std::uint64_t{uncorrectable_of_port});
}

bool FecCounters::is_saturated() const {
    return std::max(corrected_of_port, std::ranges::max(corrected_by_lane)) == UINT32_MAX;
}

std::string text_of(const Text16& field) {
    return printable(trim(std::string{field.begin(), std::ranges::find(field, 0)}));
}

Text16 text16(std::string_view text) {
    Text16 field{};
    std::ranges::copy(text.substr(0, field.size()), field.begin());
    return field;
}

void layout(auto& field, GeneralInfo& info) {
    constexpr std::size_t firmware = 256;
    constexpr std::size_t capabilities = 1024;
    field(16, 16, info.device_id);
    field(224, 32, info.uptime_seconds);
    array_layout(field, firmware + 8, 8, info.short_version);
    array_layout(field, firmware + 128, 8, info.psid);
    array_layout(field, firmware + 288, 32, info.version);
    field(capabilities + 11, 1, info.has_register_gets);
}
template struct Codec<GeneralInfo>;

std::string GeneralInfo::firmware() const {
    return std::ranges::max(version) > 0 ? fmt::format("{}", fmt::join(version, "."))
                                         : fmt::format("{}", fmt::join(short_version, "."));
}

// The largest magnitude stands for no error at all.
std::optional<double> BitErrorRate::value() const {
    if (coefficient == 0 && magnitude == 0) return std::nullopt;
    return magnitude == UINT8_MAX ? 0 : coefficient * std::pow(10, -magnitude);
}

BitErrorRate BitErrorRate::of(double rate) {
    if (rate <= 0) return {15, UINT8_MAX};
    const double magnitude = std::max(-std::floor(std::log10(rate)), 0.0);
    return {static_cast<std::uint8_t>(std::lround(std::min(rate, 1.0) * std::pow(10, magnitude))),
            static_cast<std::uint8_t>(magnitude)};
}

void layout(auto& field, PhyStatistics& statistics) {
    port_layout(field, statistics.port);
    field(26, 6, statistics.selected);
    field(32, 1, statistics.clears);
    field(page, 64, statistics.milliseconds);
    field(page + 64, 64, statistics.received_bits);
    field(page + 128, 64, statistics.symbol_errors);
    field(page + 192, 64, statistics.corrected_bits);
    rate_layout(field, page + 768, statistics.raw);
    rate_layout(field, page + 800, statistics.effective);
    rate_layout(field, page + 832, statistics.symbol);
}
template struct Codec<PhyStatistics>;

void layout(auto& field, ModuleInfo& info) {
    port_layout(field, info.port);
    field(33, 2, info.has_microwatts);
    field(56, 8, info.selected);
    field(page + 32, 4, info.type);
    array_layout(field, page + 160, 8, info.vendor);
    array_layout(field, page + 288, 8, info.part);
    array_layout(field, page + 480, 8, info.serial);
    field(page + 608, 16, info.temperature);
    array_layout(field, page + 640, 16, info.received_power);
    array_layout(field, page + 768, 16, info.sent_power);
    field(page + 1024, 16, info.highest_temperature);
    field(page + 1088, 16, info.highest_received_power);
    field(page + 1104, 16, info.lowest_received_power);
}
template struct Codec<ModuleInfo>;

double ModuleInfo::dbm_of(std::uint16_t power) const {
    constexpr double darkness = -40;
    // Older firmware echoes the request for microwatts and answers in dBm. No module's limit is under 40 of
    // the one or over 40 of the other.
    constexpr int most_dbm = 40;
    const bool is_in_dbm = highest_received_power != 0 &&
                           std::abs(static_cast<std::int16_t>(highest_received_power)) <= most_dbm;
    if (has_microwatts == 0 || is_in_dbm) return static_cast<std::int16_t>(power);
    return power == 0 ? darkness : 10 * std::log10(power / 1000.0);
}

void layout(auto& field, LinkDownInfo& info) {
    port_layout(field, info.port);
    field(56, 8, info.selected);
    field(page + 56, 8, info.local_reason);
    field(page + 88, 8, info.remote_reason);
}
template struct Codec<LinkDownInfo>;

std::string_view to_string(ModuleInfo::Type type) {
    switch (type) {
        case ModuleInfo::Type::active_cable: return "active_cable";
        case ModuleInfo::Type::optical_module: return "optical_module";
        case ModuleInfo::Type::passive_copper: return "passive_copper";
        case ModuleInfo::Type::unplugged: return "unplugged";
        default: return "unknown";
    }
}

std::string to_string(LinkDownInfo::Reason reason) {
    const auto code = static_cast<unsigned>(reason);
    for (const ReasonName& known : reason_names) {
        if (known.first <= code && code <= known.last) return std::string{known.name};
    }
    return fmt::format("reason {}", code);
}

}  // namespace weft::wire
