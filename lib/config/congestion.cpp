#include "config/congestion.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

constexpr unsigned last_switch_port = 254;
constexpr std::size_t longest_table = 255 * wire::CongestionTableBlock::size;

std::vector<std::string_view> items_of(std::string_view text) {
    std::vector<std::string_view> items;
    for (const std::string_view item : split(text, ',')) {
        if (!trim(item).empty()) items.push_back(trim(item));
    }
    return items;
}

Result<> add_range(wire::PortMask& numbers, std::string_view item, unsigned most) {
    const std::string word = to_lower(item);
    if (word == "none") return {};
    const std::size_t dash = item.find('-');
    const Result<unsigned> first = word == "all" ? 0 : parse_number(trim(item.substr(0, dash)), 0, most);
    const Result<unsigned> last = word == "all" ? most : parse_number(trim(item.substr(dash + 1)), 0, most);
    if (!first || !last || *first > *last) {
        return fail(ErrorCode::invalid_argument, "{} is not a number or a range such as 1-4, from 0 to {}",
                    in_quotes(item), most);
    }
    for (unsigned number = *first; number <= *last; ++number) numbers.set(number);
    return {};
}

std::vector<std::string> ranges_in(const wire::PortMask& numbers, unsigned most) {
    if (numbers.count() > most) return {"all"};
    std::vector<std::string> ranges;
    for (unsigned first = 0; first <= most; ++first) {
        if (!numbers[first]) continue;
        unsigned last = first;
        while (last < most && numbers[last + 1]) ++last;
        ranges.push_back(first == last ? fmt::to_string(first) : fmt::format("{}-{}", first, last));
        first = last;
    }
    return ranges;
}

std::string joined_or_none(const std::vector<std::string>& items) {
    return items.empty() ? "none" : fmt::to_string(fmt::join(items, ", "));
}

}  // namespace

Result<SwitchPorts> parse_switch_ports(std::string_view text) {
    SwitchPorts ports;
    for (const std::string_view item : items_of(text)) {
        if (to_lower(item) == "hosts") {
            ports.toward_hosts = true;
        } else if (const Result<> added = add_range(ports.numbers, item, last_switch_port); !added) {
            return fail(ErrorCode::invalid_argument, "{}, nor hosts, all or none", added.error().message);
        }
    }
    return ports;
}

Result<ServiceLevels> parse_service_levels(std::string_view text) {
    wire::PortMask numbers;
    for (const std::string_view item : items_of(text)) WEFT_TRY(add_range(numbers, item, last_service_level));
    return ServiceLevels{numbers.to_ulong()};
}

Result<PerServiceLevel> parse_per_service_level(std::string_view text, unsigned most) {
    const std::vector<std::string_view> items = items_of(text);
    PerServiceLevel values{};
    if (items.size() != 1 && items.size() != values.size()) {
        return fail(ErrorCode::invalid_argument,
                    "give one number, or one for each of the 16 service levels, not {}", items.size());
    }
    for (std::size_t level = 0; level < values.size(); ++level)
        values[level] = WEFT_TRY(parse_number(items[level % items.size()], 0, most));
    return values;
}

Result<wire::InjectionDelay> parse_delay(std::string_view text) {
    using Delay = wire::InjectionDelay;
    const std::vector<std::string_view> parts = split(text, ':');
    if (parts.size() == 2) {
        const Result<unsigned> shift = parse_number(trim(parts[0]), 0, Delay::last_shift);
        const Result<unsigned> multiplier = parse_number(trim(parts[1]), 0, Delay::last_multiplier);
        if (shift && multiplier)
            return Delay{static_cast<std::uint8_t>(*shift), static_cast<std::uint16_t>(*multiplier)};
    }
    return fail(ErrorCode::invalid_argument, "{} is not shift:multiplier, from 0:0 to {}:{}", in_quotes(text),
                Delay::last_shift, Delay::last_multiplier);
}

Result<DelayTable> parse_delay_table(std::string_view text) {
    DelayTable table;
    for (const std::string_view item : items_of(text)) table.push_back(WEFT_TRY(parse_delay(item)));
    if (table.size() > longest_table)
        return fail(ErrorCode::limit_exceeded, "no device takes more than {} entries", longest_table);
    return table;
}

std::string show_switch_ports(const SwitchPorts& ports) {
    std::vector<std::string> items = ranges_in(ports.numbers, last_switch_port);
    if (ports.toward_hosts) items.insert(items.begin(), "hosts");
    return joined_or_none(items);
}

std::string show_service_levels(const ServiceLevels& levels) {
    return joined_or_none(ranges_in(levels.to_ulong(), last_service_level));
}

std::string show_per_service_level(const PerServiceLevel& values) {
    return values == for_every_level(values.front()) ? fmt::to_string(values.front())
                                                     : fmt::to_string(fmt::join(values, ", "));
}

std::string show_delay(const wire::InjectionDelay& delay) {
    return fmt::format("{}:{}", delay.shift, delay.multiplier);
}

std::string show_delay_table(const DelayTable& table) {
    std::vector<std::string> items;
    std::ranges::transform(table, std::back_inserter(items), show_delay);
    return fmt::to_string(fmt::join(items, ", "));
}

}  // namespace weft::config
