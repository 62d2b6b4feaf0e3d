#include "migration/qos_policy.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "config/lines.hpp"
#include "config/opensm_policy.hpp"
#include "config/values.hpp"
#include "migration/opensm_conf.hpp"
#include "wire/selection.hpp"

namespace weft::migration {
namespace {

using config::NumberSet;
using config::PathEnds;
using config::PathRule;
using config::Place;

// "name: value"
struct QosEntry {
    Place place;
    std::string name;  // in lower case
    std::string_view value;

    template <class T>
    Result<T> placed(Result<T> result) const {
        if (!result) return place.refuse("{}: {}", printable(name), result.error().message);
        return result;
    }
    Result<NumberSet> numbers(std::uint64_t most) const {
        return placed(NumberSet::parse(value, most, parse_c_number));
    }
    Result<NumberSet> pkeys() const { return WEFT_TRY(numbers(UINT16_MAX)).without_membership_bit(); }
    Result<std::uint8_t> number(unsigned least, unsigned most) const {
        const std::optional<std::uint64_t> found = parse_c_number(value);
        if (found && *found >= least && *found <= most) return static_cast<std::uint8_t>(*found);
        return place.refuse("{} is not a number from {} to {}", in_quotes(value), least, most);
    }
    std::vector<std::string> names() const { return names_in(to_lower(value)); }
    static std::vector<std::string> names_in(std::string bare) {
        std::erase(bare, '"');
        std::vector<std::string> all;
        for (const std::string_view word : split(bare, ',')) all.emplace_back(trim(word));
        return all;
    }
    Failure unknown() const { return place.refuse("OpenSM knows no {} here", in_quotes(name)); }
};

// The entries between a word and "end-" with that word.
struct QosBlock {
    Place place;
    std::string kind;
    std::vector<QosEntry> entries;
};

constexpr auto block_kinds = std::to_array<std::string_view>(
    {"port-groups", "port-group", "qos-setup", "vlarb-tables", "vlarb-scope", "sl2vl-tables", "sl2vl-scope",
     "qos-levels", "qos-level", "qos-match-rules", "qos-match-rule", "qos-ulps"});

// In the order in which they end. A banner or a prompt outside all blocks is passed over.
Result<std::vector<QosBlock>> read_blocks(config::Lines lines) {
    std::vector<QosBlock> open;
    std::vector<QosBlock> ended;
    for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
        const Place place = lines.place_of(line);
        const std::string word = to_lower(line);
        const std::size_t colon = line.find(':');
        if (std::ranges::count(block_kinds, word) > 0) {
            if (open.size() == 3) return place.refuse("expected end-{}", open.back().kind);
            open.push_back({place, word});
        } else if (open.empty()) {
            if (word.starts_with("end-")) return place.refuse("{} ends nothing", in_quotes(line));
        } else if (word == "end-" + open.back().kind) {
            ended.push_back(std::move(open.back()));
            open.pop_back();
        } else if (colon != std::string_view::npos) {
            open.back().entries.push_back(
                {place, std::string{trim(word.substr(0, colon))}, trim(line.substr(colon + 1))});
        } else {
            return place.refuse("expected \"name: value\" or end-{}, not {}", open.back().kind,
                                in_quotes(line));
        }
    }
    if (!open.empty())
        return open.back().place.refuse("there is no end-{}; was the file cut short?", open.back().kind);
    return ended;
}

void add_ends(PathEnds& ends, const PathEnds& more) {
    ends = {ends.guids.with(more.guids),    ends.members_of.with(more.members_of), ends.hosts || more.hosts,
            ends.switches || more.switches, ends.routers || more.routers,          ends.self || more.self};
}

// The service ids of a protocol are its ports, from a base.
struct Protocol {
    std::string_view name;
    std::uint64_t base = 0;
    NumberSet::Range usual_ports;
};

constexpr auto protocols = std::to_array<Protocol>({{"sdp", 0x1'0000, {0, UINT16_MAX}},
                                                    {"rds", 0x106'0000, {18634, 18634}},
                                                    {"iser", 0x106'0000, {3260, 3260}}});

// A line of qos-ulps: "iser, port-num 900 : 2".
Result<PathRule> read_ulp_rule(const QosEntry& line) {
    std::string_view rest = line.name;
    const std::string_view name = trim(config::take_until(rest, ','));
    rest = trim(rest);
    const std::string_view condition = rest.substr(0, rest.find_first_of(" \t"));
    const QosEntry values{line.place, std::string{condition}, rest.substr(condition.size())};
    const auto is = [&](std::string_view one, std::string_view with) {
        return name == one && condition == with;
    };

    PathRule rule;
    rule.service_level = WEFT_TRY(line.number(0, config::last_service_level));
    const auto* protocol = std::ranges::find(protocols, name, &Protocol::name);
    if (protocol != protocols.end() && (condition.empty() || condition == "port-num")) {
        std::vector<NumberSet::Range> ids{protocol->usual_ports};
        if (!condition.empty()) ids = WEFT_TRY(values.numbers(UINT16_MAX)).ranges();
        for (auto& [first, last] : ids)
            std::tie(first, last) = std::pair{first + protocol->base, last + protocol->base};
        rule.service_ids = NumberSet{std::move(ids)};
    } else if (is("ipoib", "")) {
        rule.pkeys = NumberSet{{{default_partition.value(), default_partition.value()}}};
    } else if (is("ipoib", "pkey") || is("any", "pkey")) {
        rule.pkeys = WEFT_TRY(values.pkeys());
    } else if (is("any", "service-id")) {
        rule.service_ids = WEFT_TRY(values.numbers(UINT64_MAX));
    } else if (is("srp", "target-port-guid") || is("any", "target-port-guid")) {
        rule.destination.guids = WEFT_TRY(values.numbers(UINT64_MAX));
    } else if (is("any", "source-port-guid")) {
        rule.source.guids = WEFT_TRY(values.numbers(UINT64_MAX));
    } else if (is("any", "source-target-port-guid")) {
        rule.source.guids = rule.destination.guids = WEFT_TRY(values.numbers(UINT64_MAX));
    } else if (!is("default", "")) {
        return line.unknown();
    }
    return rule;
}

class QosPolicyReader {
public:
    explicit QosPolicyReader(const config::Policy& policy) : policy_(policy) {}

    // OpenSM tries the match rules, then those of qos-ulps, and then takes the default level.
    Result<ImportedRules> read(const std::vector<QosBlock>& blocks, const Place& file) && {
        for (const QosBlock& block : blocks) WEFT_TRY(read_definition(block));
        for (const QosBlock& block : blocks) {
            if (block.kind == "qos-match-rule") WEFT_TRY(read_match_rule(block));
        }
        for (const QosBlock& block : blocks) {
            if (block.kind == "qos-ulps") WEFT_TRY(read_ulps(block));
        }
        if (levels_.contains("default")) default_ = levels_["default"];
        if (!default_) {
            return ImportedRules{
                .notes = {
                    fmt::format("{} has no default level, so OpenSM ignores all of it; no rule is imported",
                                printable(file.file))}};
        }
        // It would overrule the service level of every partition that is made later.
        if (default_->service_level == 0 &&
            std::ranges::none_of(policy_.partitions, &config::Partition::service_level))
            default_->service_level.reset();
        if (*default_ != PathRule{}) WEFT_TRY(add(*default_, file));
        return std::move(imported_);
    }

private:
    void note(const Place& place, std::string_view words) {
        imported_.notes.push_back(fmt::format("{}:{}: {}", printable(place.file), place.line, words));
    }

    Result<> add(PathRule rule, const Place& place) {
        ranges_ += imported_.rules.emplace_back(std::move(rule)).range_count();
        if (imported_.rules.size() <= config::most_path_rules && ranges_ <= config::most_qos_ranges)
            return {};
        return place.refuse_excess("more than the limit of {} rules, or of {} values in them",
                                   config::most_path_rules, config::most_qos_ranges);
    }

    static Result<std::string> name_of(const QosBlock& block) {
        const auto found = std::ranges::find(block.entries, "name", &QosEntry::name);
        if (found == block.entries.end()) return block.place.refuse("this {} has no name", block.kind);
        return found->names().front();
    }

    Result<> read_definition(const QosBlock& block) {
        if (block.kind == "port-group") {
            groups_.emplace(WEFT_TRY(name_of(block)), WEFT_TRY(read_group(block)));
        } else if (block.kind == "qos-level") {
            levels_.emplace(WEFT_TRY(name_of(block)), WEFT_TRY(read_level(block)));
        } else if (block.kind == "qos-setup") {
            note(block.place, "qos-setup is not carried over; OpenSM ignores it too");
        } else if (block.kind.ends_with('s') && block.kind != "qos-ulps" && !block.entries.empty()) {
            return block.entries.front().unknown();
        }
        return {};
    }

    static Result<> add_node_types(PathEnds& ends, const QosEntry& entry) {
        for (const std::string& type : entry.names()) {
            const bool all = type == "all";
            const PathEnds some{.hosts = all || type == "ca",
                                .switches = all || type == "switch",
                                .routers = all || type == "router",
                                .self = type == "self"};
            if (some.empty())
                return entry.place.refuse("{} is not CA, SWITCH, ROUTER, SELF or ALL", in_quotes(type));
            add_ends(ends, some);
        }
        return {};
    }

    void add_partitions(std::vector<NumberSet::Range>& keys, const QosEntry& entry) {
        for (const std::string& name : QosEntry::names_in(std::string{entry.value})) {
            const auto found = std::ranges::find(policy_.partitions, config::as_partition_name(name),
                                                 &config::Partition::name);
            if (found == policy_.partitions.end() && name != "Default") {
                note(entry.place,
                     fmt::format("there is no partition {}, so it adds no port", in_quotes(name)));
                continue;
            }
            const PKey key = found != policy_.partitions.end() ? found->pkey : default_partition;
            keys.push_back({key.value(), key.value()});
        }
    }

    Result<PathEnds> read_group(const QosBlock& block) {
        PathEnds ends;
        std::vector<NumberSet::Range> guids;
        std::vector<NumberSet::Range> keys;
        for (const QosEntry& entry : block.entries) {
            if (entry.name == "port-guid") {
                std::ranges::copy(WEFT_TRY(entry.numbers(UINT64_MAX)).ranges(), std::back_inserter(guids));
            } else if (entry.name == "pkey") {
                std::ranges::copy(WEFT_TRY(entry.pkeys()).ranges(), std::back_inserter(keys));
            } else if (entry.name == "partition") {
                add_partitions(keys, entry);
            } else if (entry.name == "node-type") {
                WEFT_TRY(add_node_types(ends, entry));
            } else if (entry.name == "port-name") {
                note(entry.place, fmt::format("port-name {} is not carried over, since hosts choose their "
                                              "own names; give port GUIDs",
                                              in_quotes(entry.value)));
            } else if (entry.name != "name" && entry.name != "use") {
                return entry.unknown();
            }
        }
        ends.guids = NumberSet{std::move(guids)};
        ends.members_of = NumberSet{std::move(keys)};
        return ends;
    }

    // A rule with no conditions yet.
    Result<PathRule> read_level(const QosBlock& block) {
        PathRule level;
        for (const QosEntry& entry : block.entries) {
            if (entry.name == "sl") {
                level.service_level = WEFT_TRY(entry.number(0, config::last_service_level));
            } else if (entry.name == "mtu-limit") {
                level.mtu_bytes = byte_count(wire::Mtu{WEFT_TRY(entry.number(1, 5))});
            } else if (entry.name == "rate-limit") {
                level.rate = bit_rate(wire::RateCode{WEFT_TRY(entry.number(2, 24))});
            } else if (entry.name == "packet-life") {
                level.packet_life = WEFT_TRY(entry.number(0, config::last_packet_life));
            } else if (entry.name == "pkey") {
                note(entry.place,
                     "a level's pkey is not carried over, so its paths may be in any partition that both "
                     "ports share");
            } else if (entry.name == "path-bits") {
                note(entry.place, "path-bits is not carried over; OpenSM ignores it too");
            } else if (entry.name != "name" && entry.name != "use") {
                return entry.unknown();
            }
        }
        return level;
    }

    Result<> add_groups(std::optional<PathEnds>& ends, const QosEntry& entry) const {
        if (!ends) ends.emplace();
        for (const std::string& name : entry.names()) {
            const auto group = groups_.find(name);
            if (group == groups_.end())
                return entry.place.refuse("there is no port-group {}", in_quotes(name));
            add_ends(*ends, group->second);
        }
        return {};
    }

    Result<PathRule> level_named_in(const QosBlock& block) const {
        const auto entry = std::ranges::find(block.entries, "qos-level-name", &QosEntry::name);
        if (entry == block.entries.end()) return block.place.refuse("this rule has no qos-level-name");
        const auto level = levels_.find(entry->names().front());
        if (level == levels_.end())
            return entry->place.refuse("there is no qos-level {}", in_quotes(entry->value));
        return level->second;
    }

    Result<> read_match_rule(const QosBlock& block) {
        PathRule rule = WEFT_TRY(level_named_in(block));
        std::optional<PathEnds> source;
        std::optional<PathEnds> destination;
        for (const QosEntry& entry : block.entries) {
            if (entry.name == "service-id") {
                rule.service_ids = rule.service_ids.with(WEFT_TRY(entry.numbers(UINT64_MAX)));
            } else if (entry.name == "qos-class") {
                rule.qos_classes = rule.qos_classes.with(WEFT_TRY(entry.numbers(config::last_qos_class)));
            } else if (entry.name == "pkey") {
                rule.pkeys = rule.pkeys.with(WEFT_TRY(entry.pkeys()));
            } else if (entry.name == "source" || entry.name == "destination") {
                WEFT_TRY(add_groups(entry.name == "source" ? source : destination, entry));
            } else if (entry.name != "qos-level-name" && entry.name != "use") {
                return entry.unknown();
            }
        }
        if (source == PathEnds{} || destination == PathEnds{}) {
            note(block.place, "this rule is not carried over, since no port is left in its group");
            return {};
        }
        rule.source = source.value_or(PathEnds{});
        rule.destination = destination.value_or(PathEnds{});
        return add(std::move(rule), block.place);
    }

    Result<> read_ulps(const QosBlock& block) {
        for (const QosEntry& line : block.entries) {
            PathRule rule = WEFT_TRY(read_ulp_rule(line));
            if (line.name == "default") {
                default_ = std::move(rule);
            } else {
                WEFT_TRY(add(std::move(rule), line.place));
            }
        }
        return {};
    }

    const config::Policy& policy_;
    std::map<std::string, PathEnds> groups_;
    std::map<std::string, PathRule> levels_;
    std::optional<PathRule> default_;
    std::size_t ranges_ = 0;
    ImportedRules imported_;
};

}  // namespace

Result<ImportedRules> parse_qos_policy(std::string_view text, std::string_view file_name,
                                       const config::Policy& policy) {
    return QosPolicyReader{policy}.read(WEFT_TRY(read_blocks({text, file_name})), {file_name});
}

}  // namespace weft::migration
