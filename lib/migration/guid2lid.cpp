#include "migration/guid2lid.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/indexed.hpp"
#include "base/text.hpp"
#include "config/lines.hpp"

namespace weft::migration {
namespace {

constexpr std::string_view wanted_entry =
    "expected a GUID and two LIDs, such as 0x0002c90300000021 0x0009 0x0009";

struct CacheEntry {
    Guid port;
    Lid first;
    Lid last;
};

Result<CacheEntry> parse_entry(std::string line, const config::Place& place) {
    std::ranges::replace(line, '\t', ' ');
    std::vector<std::string_view> words = split(line, ' ');
    std::erase(words, "");
    if (words.size() != 3) return place.refuse("{}", wanted_entry);
    const Guid port = parse_guid(words[0]).value_or(Guid{});
    const std::optional<std::uint64_t> first = parse_unsigned(words[1]);
    const std::optional<std::uint64_t> last = parse_unsigned(words[2]);
    // OpenSM would read a bare 0010 as octal.
    if (port == Guid{} || !first || !last ||
        (words[1].size() > 1 && words[1][0] == '0' && parse_digits(words[1], 10)))
        return place.refuse("{}", wanted_entry);
    constexpr std::uint64_t most_lids_of_a_port = 128;
    if (*first == 0 || *last < *first || *last > last_unicast_lid.value() ||
        *last - *first >= most_lids_of_a_port)
        return place.refuse("the LIDs are not a range of up to 128, between 0x0001 and 0xbfff");
    return CacheEntry{port, Lid{*first}, Lid{*last}};
}

bool starts_like_an_entry(std::string_view line) {
    return line.front() >= '0' && line.front() <= '9';
}

}  // namespace

Result<LidCache> parse_guid2lid(std::string_view text, std::string_view file_name) {
    LidCache cache;
    std::unordered_set<Guid> ports;
    std::vector<bool> is_taken(last_unicast_lid.value() + 1);
    std::vector<std::string> repeats;
    std::optional<config::Place> stray;  // a prompt or a banner may stand before and after the entries
    config::Lines lines{text, file_name};
    for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
        const config::Place place = lines.place_of(line);
        if (!starts_like_an_entry(line) && line.find("0x") == std::string_view::npos) {
            stray = stray.value_or(place);
            continue;
        }
        if (std::exchange(stray, std::nullopt).has_value() && !ports.empty())
            return place.refuse("a line above this one is no entry; {}", wanted_entry);
        const CacheEntry entry = WEFT_TRY(parse_entry(std::string{line}, place));
        const IdRange<Lid> range{entry.first.value(), entry.last.value() + 1U};
        bool is_repeat = false;
        for (const Lid lid : range) is_repeat = is_repeat || is_taken[lid.value()];
        if (is_repeat || !ports.insert(entry.port).second) {
            repeats.push_back(std::to_string(place.line));
            continue;
        }
        for (const Lid lid : range) is_taken[lid.value()] = true;
        cache.leases.push_back({entry.port, entry.first});
    }
    if (stray && ports.empty()) return stray->refuse("{}", wanted_entry);
    if (ports.empty()) cache.notes.emplace_back("guid2lid is empty");
    if (!repeats.empty())
        cache.notes.push_back("lines of guid2lid that repeat a port or a LID were skipped: " +
                              listed(repeats));
    return cache;
}

}  // namespace weft::migration
