#include "config/qos.hpp"

#include <algorithm>
#include <bit>

#include "config/values.hpp"

namespace weft::config {
namespace {

// Without the blanks around them, and without empty ones.
std::vector<std::string_view> comma_separated(std::string_view text) {
    std::vector<std::string_view> words = split(text, ',');
    std::ranges::transform(words, words.begin(), trim);
    std::erase(words, "");
    return words;
}

}  // namespace

NumberSet::NumberSet(std::vector<Range> ranges) {
    std::ranges::sort(ranges);
    for (const Range range : ranges) {
        if (!ranges_.empty() && range.first <= ranges_.back().last) {
            ranges_.back().last = std::max(ranges_.back().last, range.last);
        } else {
            ranges_.push_back(range);
        }
    }
}

Result<NumberSet> NumberSet::parse(std::string_view text, std::uint64_t most, NumberParser& parse_one) {
    std::vector<Range> ranges;
    for (const std::string_view word : comma_separated(text)) {
        const std::vector<std::string_view> ends = split(word, '-');
        const std::optional<std::uint64_t> first = parse_one(trim(ends.front()));
        const std::optional<std::uint64_t> last = parse_one(trim(ends.back()));
        if (ends.size() > 2 || !first || !last || std::max(*first, *last) > most) {
            return fail(ErrorCode::invalid_argument, "{} is not a number up to {:#x}, or a range of them",
                        in_quotes(word), most);
        }
        ranges.push_back({std::min(*first, *last), std::max(*first, *last)});
    }
    // An empty condition would fit every path.
    if (ranges.empty()) return fail(ErrorCode::invalid_argument, "expected a number, or a range of them");
    return NumberSet{std::move(ranges)};
}

bool NumberSet::contains(std::uint64_t number) const {
    const auto found = std::ranges::lower_bound(ranges_, number, {}, &Range::last);
    return found != ranges_.end() && found->first <= number;
}

NumberSet NumberSet::with(const NumberSet& other) const {
    std::vector<Range> both = ranges_;
    both.insert(both.end(), other.ranges_.begin(), other.ranges_.end());
    return NumberSet{std::move(both)};
}

NumberSet NumberSet::without_membership_bit() const {
    constexpr std::uint64_t bit = 0x8000;
    std::vector<Range> bases;
    for (const auto [first, last] : ranges_) {
        if (first < bit) bases.push_back({first, std::min(last, bit - 1)});
        if (last >= bit) bases.push_back({std::max(first, bit) - bit, last - bit});
    }
    return NumberSet{std::move(bases)};
}

std::size_t PathRule::range_count() const {
    std::size_t count = 0;
    for (const NumberSet* set : {&service_ids, &pkeys, &qos_classes, &source.guids, &source.members_of,
                                 &destination.guids, &destination.members_of})
        count += set->ranges().size();
    return count;
}

LaneTables LaneTables::of_opensm() {
    constexpr std::uint8_t weight = 4;
    LaneTables tables;
    for (std::size_t lane = 0; lane < wire::most_data_lanes; ++lane) {
        tables.sl2vl.lanes.at(lane) = wire::Lane{lane};
        tables.vlarb_low.push_back({wire::Lane{lane}, lane == 0 ? std::uint8_t{0} : weight});
    }
    tables.sl2vl.lanes.back() = wire::Lane{7};
    tables.vlarb_high = {{wire::Lane{0}, weight}};
    return tables;
}

LaneTables LaneTables::folded_to(unsigned lanes) const {
    const auto fold = [mask = std::bit_ceil(lanes) - 1](wire::Lane& lane) {
        if (lane != dropping_lane) lane = wire::Lane{lane.value() & mask};
    };
    LaneTables folded = *this;
    std::ranges::for_each(folded.sl2vl.lanes, fold);
    std::ranges::for_each(folded.vlarb_low, fold, &wire::VlArbEntry::lane);
    std::ranges::for_each(folded.vlarb_high, fold, &wire::VlArbEntry::lane);
    return folded;
}

bool LaneTables::serves(std::uint8_t service_level) const {
    const auto is_its_turn = [&](wire::VlArbEntry turn) {
        return turn.lane == sl2vl.lanes.at(service_level) && turn.weight > 0;
    };
    return std::ranges::any_of(vlarb_low, is_its_turn) || std::ranges::any_of(vlarb_high, is_its_turn);
}

Result<> LaneTables::check() const {
    if (serves(0)) return {};
    return fail(ErrorCode::invalid_argument,
                "service level 0 is on lane {}, which has no weight, so hosts could not reach the manager",
                sl2vl.lanes[0]);
}

Result<wire::Sl2VlTable> parse_sl2vl(std::string_view text) {
    const std::vector<std::string_view> words = comma_separated(text);
    wire::Sl2VlTable table;
    if (words.size() > table.lanes.size())
        return fail(ErrorCode::invalid_argument, "there are only {} service levels", table.lanes.size());
    for (std::size_t level = 0; level < words.size(); ++level)
        table.lanes.at(level) = wire::Lane{WEFT_TRY(parse_number(words[level], 0, dropping_lane.value()))};
    return table;
}

Result<Arbitration> parse_arbitration(std::string_view text) {
    Arbitration entries;
    for (const std::string_view word : comma_separated(text)) {
        const std::vector<std::string_view> parts = split(word, ':');
        if (parts.size() != 2)
            return fail(ErrorCode::invalid_argument, "{} is not LANE:WEIGHT", in_quotes(word));
        const unsigned weight = WEFT_TRY(parse_number(trim(parts[1]), 0, UINT8_MAX));
        // Sites list lane 15 too, with no weight.
        const unsigned lane =
            WEFT_TRY(parse_number(trim(parts[0]), 0, wire::most_data_lanes - (weight > 0 ? 1 : 0)));
        entries.push_back({wire::Lane{lane % wire::most_data_lanes}, static_cast<std::uint8_t>(weight)});
    }
    if (entries.size() > 2 * wire::VlArbBlock::size)
        return fail(ErrorCode::invalid_argument, "a table has at most {} entries",
                    2 * wire::VlArbBlock::size);
    return entries;
}

}  // namespace weft::config
