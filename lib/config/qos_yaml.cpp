#include "config/qos_yaml.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "config/values.hpp"

namespace weft::config {
namespace {

constexpr auto qos_fields = std::to_array<std::string_view>({"rules", "lanes"});
constexpr auto rule_fields =
    std::to_array<std::string_view>({"service_id", "pkey", "qos_class", "source", "destination",
                                     "service_level", "mtu", "rate", "packet_life"});
// The kinds of port are in the order of PortKind.
constexpr auto lanes_fields = std::to_array<std::string_view>(
    {"sl2vl", "vlarb_low", "vlarb_high", "high_limit", "hosts", "switches", "switch_port0", "routers"});
constexpr auto table_fields = std::span{lanes_fields}.first<4>();
constexpr auto port_kinds = std::span{lanes_fields}.last<4>();

constexpr std::string_view partition_prefix = "partition ";
constexpr auto end_keywords =
    std::to_array<std::pair<std::string_view, bool PathEnds::*>>({{"hosts", &PathEnds::hosts},
                                                                  {"switches", &PathEnds::switches},
                                                                  {"routers", &PathEnds::routers},
                                                                  {"self", &PathEnds::self}});

Result<> expect_map_of(const yaml::Value& map, std::span<const std::string_view> names) {
    if (map.kind != yaml::Kind::map && map.kind != yaml::Kind::nothing)
        return map.place.refuse("expected some of the fields {}", fmt::join(names, ", "));
    for (const yaml::Field& field : map.fields) WEFT_TRY(field.expect_among(names));
    return {};
}

// A YAML list is the same as its items with commas between them.
template <class T, class Parse>
Result<> read_list_into(T& target, const yaml::Value& map, std::string_view name, Parse parse) {
    const yaml::Field* field = map.find(name);
    if (field == nullptr) return {};
    yaml::Value joined = *field->value;
    if (joined.kind == yaml::Kind::list) joined.kind = yaml::Kind::scalar;
    for (const yaml::ValuePtr& item : joined.items) {
        if (item->kind != yaml::Kind::scalar) return item->place.refuse("{}: expected a plain value", name);
        joined.text += (joined.text.empty() ? "" : ",") + item->text;
    }
    target = WEFT_TRY(
        (yaml::Field{field->name, field->place, std::make_shared<const yaml::Value>(joined)}.read(parse)));
    return {};
}

auto numbers_up_to(std::uint64_t most) {
    return [most](std::string_view text) { return NumberSet::parse(text, most); };
}

auto byte_up_to(unsigned most) {
    return [most](std::string_view text) -> Result<std::uint8_t> {
        return static_cast<std::uint8_t>(WEFT_TRY(parse_number(text, 0, most)));
    };
}

Result<NumberSet> parse_pkeys(std::string_view text) {
    return WEFT_TRY(NumberSet::parse(text, UINT16_MAX)).without_membership_bit();
}

Result<PathEnds> parse_path_ends(std::string_view text) {
    PathEnds ends;
    std::string guids;
    std::string pkeys;
    for (const std::string_view written : split(text, ',')) {
        const std::string word = to_lower(trim(written));
        const auto* keyword =
            std::ranges::find_if(end_keywords, [&](const auto& one) { return one.first == word; });
        if (keyword != end_keywords.end()) {
            ends.*keyword->second = true;
        } else if (word.starts_with(partition_prefix)) {
            pkeys += word.substr(partition_prefix.size()) + ',';
        } else if (word.starts_with("0x")) {
            guids += word + ',';
        } else {
            return fail(
                ErrorCode::invalid_argument,
                "{} is not a port GUID, a range of them, \"partition KEY\", hosts, switches, routers or self",
                in_quotes(word));
        }
    }
    if (!guids.empty()) ends.guids = WEFT_TRY(NumberSet::parse(guids, UINT64_MAX));
    if (!pkeys.empty()) ends.members_of = WEFT_TRY(parse_pkeys(pkeys));
    return ends;
}

Result<PathRule> read_rule(const yaml::Value& map) {
    if (map.kind == yaml::Kind::nothing) return map.place.refuse("expected a rule after the dash");
    WEFT_TRY(expect_map_of(map, rule_fields));
    PathRule rule;
    WEFT_TRY(read_list_into(rule.service_ids, map, "service_id", numbers_up_to(UINT64_MAX)));
    WEFT_TRY(read_list_into(rule.pkeys, map, "pkey", parse_pkeys));
    WEFT_TRY(read_list_into(rule.qos_classes, map, "qos_class", numbers_up_to(last_qos_class)));
    WEFT_TRY(read_list_into(rule.source, map, "source", parse_path_ends));
    WEFT_TRY(read_list_into(rule.destination, map, "destination", parse_path_ends));
    WEFT_TRY(read_list_into(rule.service_level, map, "service_level", byte_up_to(last_service_level)));
    WEFT_TRY(read_list_into(rule.mtu_bytes, map, "mtu", parse_mtu));
    WEFT_TRY(read_list_into(rule.rate, map, "rate", parse_link_bit_rate));
    WEFT_TRY(read_list_into(rule.packet_life, map, "packet_life", byte_up_to(last_packet_life)));
    return rule;
}

Result<std::vector<PathRule>> read_rules(const yaml::Value& list) {
    if (list.kind != yaml::Kind::list && list.kind != yaml::Kind::nothing)
        return list.place.refuse("expected a list of rules, each after a dash");
    std::vector<PathRule> rules;
    std::size_t ranges = 0;
    for (const yaml::ValuePtr& item : list.items) {
        ranges += rules.emplace_back(WEFT_TRY(read_rule(*item))).range_count();
        if (rules.size() > most_path_rules || ranges > most_qos_ranges)
            return item->place.refuse_excess("more than the limit of {} rules, or of {} values in them",
                                             most_path_rules, most_qos_ranges);
    }
    return rules;
}

Result<LaneTables> read_tables_over(LaneTables tables, const yaml::Value& map) {
    WEFT_TRY(read_list_into(tables.sl2vl, map, "sl2vl", parse_sl2vl));
    WEFT_TRY(read_list_into(tables.vlarb_low, map, "vlarb_low", parse_arbitration));
    WEFT_TRY(read_list_into(tables.vlarb_high, map, "vlarb_high", parse_arbitration));
    WEFT_TRY(read_list_into(tables.high_limit, map, "high_limit", byte_up_to(UINT8_MAX)));
    return tables;
}

Result<LaneTablesByKind> read_lanes(const yaml::Value& map) {
    WEFT_TRY(expect_map_of(map, lanes_fields));
    const LaneTables common = WEFT_TRY(read_tables_over(LaneTables::of_opensm(), map));
    LaneTablesByKind all;
    for (std::size_t kind = 0; kind < all.size(); ++kind) {
        const yaml::Field* own = map.find(port_kinds[kind]);
        if (own != nullptr) WEFT_TRY(expect_map_of(*own->value, table_fields));
        all.at(kind) = own != nullptr ? WEFT_TRY(read_tables_over(common, *own->value)) : common;
        if (const Result<> sound = all.at(kind).check(); !sound)
            return (own != nullptr ? own->place : map.place).refuse(sound.error());
    }
    return all;
}

void add_ranges(std::vector<std::string>& words, const NumberSet& set, unsigned digits,
                std::string_view prefix = "") {
    for (const auto [first, last] : set.ranges()) {
        words.push_back(fmt::format("{}{:#0{}x}", prefix, first, digits + 2));
        if (last != first) words.back() += fmt::format("-{:#0{}x}", last, digits + 2);
    }
}

std::vector<std::string> words_of(const NumberSet& set, unsigned digits) {
    std::vector<std::string> words;
    add_ranges(words, set, digits);
    return words;
}

std::vector<std::string> words_of(const PathEnds& ends) {
    std::vector<std::string> words = words_of(ends.guids, 16);
    add_ranges(words, ends.members_of, 4, partition_prefix);
    for (const auto& [word, member] : end_keywords) {
        if (ends.*member) words.emplace_back(word);
    }
    return words;
}

std::string rule_as_yaml(const PathRule& rule) {
    std::vector<std::string> fields;
    const auto add_list = [&](std::string_view name, const std::vector<std::string>& words) {
        if (!words.empty()) fields.push_back(fmt::format("{}: [{}]", name, fmt::join(words, ", ")));
    };
    add_list("service_id", words_of(rule.service_ids, 8));
    add_list("pkey", words_of(rule.pkeys, 4));
    add_list("qos_class", words_of(rule.qos_classes, 1));
    add_list("source", words_of(rule.source));
    add_list("destination", words_of(rule.destination));
    if (rule.service_level) fields.push_back(fmt::format("service_level: {}", *rule.service_level));
    if (rule.mtu_bytes) fields.push_back(fmt::format("mtu: {}", *rule.mtu_bytes));
    if (rule.rate) fields.push_back(fmt::format("rate: {:g}Gb/s", rule.rate->in_gigabits()));
    if (rule.packet_life) fields.push_back(fmt::format("packet_life: {}", *rule.packet_life));
    return fmt::format("    - {{{}}}\n", fmt::join(fields, ", "));
}

std::string tables_as_yaml(const LaneTables& tables, std::string_view indent) {
    const auto entries_of = [](const Arbitration& table) {
        std::string text;
        for (const auto [lane, weight] : table)
            text += fmt::format("{}{}:{}", text.empty() ? "" : ",", lane, weight);
        return text;
    };
    return fmt::format("{0}sl2vl: [{1}]\n{0}vlarb_low: \"{2}\"\n{0}vlarb_high: \"{3}\"\n{0}high_limit: {4}\n",
                       indent, fmt::join(tables.sl2vl.lanes, ", "), entries_of(tables.vlarb_low),
                       entries_of(tables.vlarb_high), tables.high_limit);
}

}  // namespace

Result<QosPtr> read_qos(const yaml::Value& map) {
    WEFT_TRY(expect_map_of(map, qos_fields));
    Qos qos;
    if (const yaml::Field* rules = map.find("rules")) qos.rules = WEFT_TRY(read_rules(*rules->value));
    if (const yaml::Field* lanes = map.find("lanes");
        lanes != nullptr && lanes->value->kind != yaml::Kind::nothing)
        qos.lanes = WEFT_TRY(read_lanes(*lanes->value));
    return qos == Qos{} ? nullptr : std::make_shared<const Qos>(std::move(qos));
}

std::string to_yaml(const Qos& qos) {
    std::string text = qos.rules.empty() ? "qos:\n" : "qos:\n  rules:\n";
    for (const PathRule& rule : qos.rules) text += rule_as_yaml(rule);
    if (!qos.lanes) return text;
    const LaneTables& common = qos.lanes_of(PortKind::switch_port);
    text += "  lanes:\n" + tables_as_yaml(common, "    ");
    for (std::size_t kind = 0; kind < port_kinds.size(); ++kind) {
        if (const LaneTables& own = qos.lanes->at(kind); own != common)
            text += fmt::format("    {}:\n{}", port_kinds[kind], tables_as_yaml(own, "      "));
    }
    return text;
}

}  // namespace weft::config
