#include "partition/arbitration.hpp"

#include <algorithm>
#include <numeric>

namespace weft::partition {
namespace {

// A lane finishes any packet that it starts, so weights tell the truth only in whole packets.
constexpr unsigned credits_per_packet = 4096 / 64;
constexpr unsigned packets_per_turn = 4;
constexpr unsigned greatest_weight = 255;  // one short of four packets, which still starts the fourth

using Round = std::array<unsigned, wire::most_data_lanes>;  // packets, by lane

unsigned total_of(const auto& parts) {
    return std::accumulate(parts.begin(), parts.end(), 0U);
}

Round round_of_about(unsigned packets, const LaneShares& shares) {
    const unsigned whole = total_of(shares);
    Round round{};
    for (std::size_t lane = 0; lane < shares.size(); ++lane) {
        if (shares[lane] > 0) round[lane] = std::max(1U, (shares[lane] * packets + whole / 2) / whole);
    }
    return round;
}

std::size_t turns_in(const Round& round) {
    std::size_t turns = 0;
    for (const unsigned packets : round) turns += (packets + packets_per_turn - 1) / packets_per_turn;
    return turns;
}

double shortfall_in(const Round& round, const LaneShares& shares) {
    const double whole = total_of(shares);
    const double packets = total_of(round);
    double worst = 0;
    for (std::size_t lane = 0; lane < shares.size(); ++lane) {
        if (shares[lane] > 0) worst = std::max(worst, shares[lane] / whole - round[lane] / packets);
    }
    return worst;
}

Round best_round(const LaneShares& shares, std::size_t capacity) {
    Round best = round_of_about(1, shares);
    for (unsigned packets = 2; packets <= capacity * packets_per_turn; ++packets) {
        const Round round = round_of_about(packets, shares);
        if (turns_in(round) <= capacity && shortfall_in(round, shares) < shortfall_in(best, shares)) {
            best = round;
        }
    }
    return best;
}

}  // namespace

LaneShares even_shares(std::size_t lanes) {
    LaneShares shares{};
    std::fill_n(shares.begin(), std::min(lanes, shares.size()), 1);
    return shares;
}

wire::VlArbBlock arbitrate(const LaneShares& shares, std::size_t capacity) {
    Round left = best_round(shares, capacity);
    wire::VlArbBlock block;
    // The lanes take turns, so that none waits for all of another's packets.
    for (std::size_t entry = 0, lane = 0; total_of(left) > 0; lane = (lane + 1) % left.size()) {
        const unsigned packets = std::min(left[lane], packets_per_turn);
        if (packets == 0) continue;
        left[lane] -= packets;
        const unsigned weight = std::min(packets * credits_per_packet, greatest_weight);
        block.entries.at(entry++) = {wire::Lane{lane}, static_cast<std::uint8_t>(weight)};
    }
    return block;
}

double shortfall(const LaneShares& shares, std::size_t capacity) {
    return shortfall_in(best_round(shares, capacity), shares);
}

}  // namespace weft::partition
