#include "config/opensm_syntax.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "base/spelling.hpp"
#include "config/policy_builder.hpp"
#include "config/values.hpp"

namespace weft::config::opensm {
namespace {

// OpenSM takes any beginning of a word for the word, and tries the words in these orders.
constexpr auto head_flags = std::to_array<std::string_view>(
    {"mtu", "rate", "scope", "Q_Key", "TClass", "sl", "FlowLabel", "ipoib", "defmember", "indx0"});
constexpr auto group_flags = std::span{head_flags}.first<7>();
constexpr auto memberships = std::to_array<std::string_view>({"limited", "full", "both"});  // as enumerated
constexpr auto port_words =
    std::to_array<std::string_view>({"ALL", "ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS", "SELF",
                                     "NONE"});  // as Keyword is enumerated, then nobody

// The specification's codes for rates start at 2.
constexpr unsigned first_rate_code = 2;
constexpr auto gigabits_by_code = std::to_array<double>(
    {2.5, 10, 30, 5, 20, 40, 60, 80, 120, 14, 56, 112, 168, 25, 100, 200, 300, 28, 50, 400, 600, 800, 1200});

// "name" or "name=value"
struct Item {
    explicit Item(std::string_view text)
        : whole(trim(text)), has_value(text.find('=') != std::string_view::npos) {
        name = trim(take_until(text, '='));
        value = trim(text);
    }

    std::string_view whole;
    bool has_value;
    std::string_view name;
    std::string_view value;
};

bool starts_with_digit(std::string_view text) {
    return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

Result<std::size_t> find_word(std::string_view word, std::span<const std::string_view> words,
                              std::string_view kind) {
    const auto found =
        std::ranges::find_if(words, [&](std::string_view whole) { return whole.starts_with(word); });
    if (!word.empty() && found != words.end()) return found - words.begin();
    return fail(ErrorCode::invalid_argument, "unknown {} {}; {}", kind, in_quotes(word),
                suggest(word, words));
}

Result<Membership> parse_membership(std::string_view word) {
    return static_cast<Membership>(WEFT_TRY(find_word(word, memberships, "membership")));
}

// Whoever writes 0010 hardly means 8, but OpenSM would take it so.
Result<> refuse_octal(std::string_view text) {
    if (!text.starts_with('0') || parse_digits(text, 10).value_or(0) < 8) return {};
    return fail(ErrorCode::invalid_argument,
                "OpenSM reads a leading zero as octal; write {} with 0x, or without the zero",
                in_quotes(text));
}

template <class T>
Result<T> parse_flag_number(const Item& flag, unsigned least = 0,
                            unsigned most = std::numeric_limits<T>::max()) {
    WEFT_TRY(refuse_octal(flag.value));
    const Result<unsigned> number = parse_number(flag.value, least, most);
    if (!number) return fail(ErrorCode::invalid_argument, "{}: {}", flag.name, number.error().message);
    return static_cast<T>(*number);
}

Result<> set_group_flag(GroupFlags& flags, const Item& flag) {
    const std::string_view name = group_flags[WEFT_TRY(find_word(flag.name, group_flags, "flag"))];
    GroupSettings& settings = flags.settings;
    if (name == "mtu") {
        settings.mtu_bytes = 128U << WEFT_TRY(parse_flag_number<unsigned>(flag, 1, 5));
    } else if (name == "rate") {
        constexpr unsigned last_code = first_rate_code + gigabits_by_code.size() - 1;
        const unsigned code = WEFT_TRY(parse_flag_number<unsigned>(flag, first_rate_code, last_code));
        settings.rate = BitRate::gigabits(gigabits_by_code.at(code - first_rate_code));
    } else if (name == "scope") {
        settings.scopes.insert(WEFT_TRY(parse_flag_number<std::uint8_t>(flag, 1, last_scope)));
    } else if (name == "Q_Key") {
        settings.q_key = WEFT_TRY(parse_flag_number<std::uint32_t>(flag));
        if (settings.q_key == 0U) settings.q_key.reset();
    } else if (name == "TClass") {
        settings.traffic_class = WEFT_TRY(parse_flag_number<std::uint8_t>(flag));
    } else if (name == "sl") {
        flags.service_level = WEFT_TRY(parse_flag_number<std::uint8_t>(flag, 0, last_service_level));
    } else {
        settings.flow_label = WEFT_TRY(parse_flag_number<std::uint32_t>(flag, 0, last_flow_label));
    }
    return {};
}

Result<> set_head_flag(Definition& definition, const Item& flag) {
    const std::size_t index = WEFT_TRY(find_word(flag.name, head_flags, "flag"));
    if (index < group_flags.size()) return set_group_flag(definition.flags, flag);
    const std::string_view name = head_flags.at(index);
    if (name == "defmember") {
        definition.default_membership = WEFT_TRY(parse_membership(flag.value));
        return {};
    }
    // OpenSM takes "ipoib=0" for yes, and this one word only in full.
    if (flag.has_value || (name == "indx0" && flag.name != name)) {
        return fail(ErrorCode::invalid_argument, "write {} as just \"{}\"", in_quotes(flag.whole), name);
    }
    (name == "ipoib" ? definition.ipoib : definition.index0) = true;
    return {};
}

Result<> set_name_and_key(Definition& definition, const Item& title) {
    const bool is_lone_key = !title.has_value && starts_with_digit(title.name);
    if (!is_lone_key) definition.name = title.name;
    if (!is_lone_key && !title.has_value) {
        if (title.name.find_first_of(" \t") == std::string_view::npos) return {};
        return fail(ErrorCode::invalid_argument, R"({} lacks a "=" before its key or a "," before a flag)",
                    in_quotes(title.name));
    }
    const std::string_view text = is_lone_key ? title.name : title.value;
    WEFT_TRY(refuse_octal(text));
    const std::optional<std::uint64_t> key = parse_unsigned(text);
    if (!key || *key > 0xffff) {
        return fail(ErrorCode::invalid_argument, "{} is not a key from 0x0001 to 0xffff", in_quotes(text));
    }
    // A zero base stands for a key left out.
    if (PKey{*key}.is_valid()) definition.pkey = PKey{*key}.base();
    return {};
}

Result<Guid> parse_port_guid(std::string_view text) {
    WEFT_TRY(refuse_octal(text));
    if (const Guid guid{parse_unsigned(text).value_or(0)}; guid != Guid{}) return guid;
    return fail(ErrorCode::invalid_argument, "{} is not a port GUID; write one like 0x0002c90300000021",
                in_quotes(text));
}

Result<> add_mention(Definition& definition, const Item& item) {
    Member mention{.membership = definition.default_membership};
    if (item.has_value) mention.membership = WEFT_TRY(parse_membership(item.value));
    if (starts_with_digit(item.name)) {
        mention.ports = WEFT_TRY(parse_port_guid(item.name));
    } else {
        const std::size_t word = WEFT_TRY(find_word(item.name, port_words, "member"));
        if (port_words.at(word) == "NONE") return {};
        mention.ports = static_cast<Keyword>(word);
    }
    definition.mentions.push_back(mention);
    return {};
}

// A ":" belongs only in an MGID, so anywhere else it is the head of the next definition.
bool holds_a_head(std::string_view items) {
    while (!items.empty()) {
        const Item item{take_until(items, ',')};
        if (item.name == "mgid") break;
        if (item.whole.find(':') != std::string_view::npos) return true;
    }
    return false;
}

}  // namespace

Result<std::optional<Definition>> DefinitionReader::next() {
    rest_of_line_ = trim(rest_of_line_);
    if (rest_of_line_.empty()) rest_of_line_ = lines_.next();
    if (rest_of_line_.empty()) return std::nullopt;

    Definition definition = WEFT_TRY(read_head());
    while (rest_of_line_.find(';') == std::string_view::npos) {
        WEFT_TRY(read_body(definition, rest_of_line_));
        rest_of_line_ = lines_.next();
        if (rest_of_line_.empty()) {
            return definition.place.refuse(
                "the file ends before the \";\" of this definition; is it cut short?");
        }
    }
    WEFT_TRY(read_body(definition, take_until(rest_of_line_, ';')));
    return definition;
}

Result<Definition> DefinitionReader::read_head() {
    Definition definition{.place = lines_.place_of(rest_of_line_)};
    const std::size_t end = rest_of_line_.find_first_of(":;");
    if (end == std::string_view::npos || rest_of_line_[end] == ';') {
        return definition.place.refuse(R"({} lacks the ":" of "Name=key, flags : members ;")",
                                       in_quotes(rest_of_line_));
    }
    std::string_view head = take_until(rest_of_line_, ':');
    // It would pass for part of the name.
    if (const std::size_t space = head.find("\u00a0"); space != std::string_view::npos) {
        return lines_.place_of(head.substr(space))
            .refuse("a no-break space; type an ordinary one in its place");
    }
    const Item title{take_until(head, ',')};
    WEFT_TRY(placed(title.whole, set_name_and_key(definition, title)));
    while (!head.empty()) {
        const Item flag{take_until(head, ',')};
        if (!flag.whole.empty()) WEFT_TRY(placed(flag.whole, set_head_flag(definition, flag)));
    }
    return definition;
}

Result<> DefinitionReader::read_body(Definition& definition, std::string_view items) {
    if (holds_a_head(items)) {
        return lines_.place_of(trim(items))
            .refuse(R"(a second ":" in the definition that starts on line {}; is its ";" missing?)",
                    definition.place.line);
    }
    while (!items.empty()) {
        const Item item{take_until(items, ',')};
        if (item.whole.empty()) continue;
        if (item.name == "mgid") return read_group(definition, item.value, items);
        if (++mentions_ > most_policy_members) return too_many_members(lines_.place_of(item.whole));
        WEFT_TRY(placed(item.whole, add_mention(definition, item)));
    }
    return {};
}

Result<> DefinitionReader::read_group(Definition& definition, std::string_view mgid,
                                      std::string_view flags) const {
    const Result<Gid> address = parse_mgid(mgid);
    if (!address) return lines_.place_of(mgid).refuse(address.error());
    GroupFlags own = definition.flags;
    own.settings.traffic_class = 0;  // the one flag that OpenSM does not hand down
    while (!flags.empty()) {
        const Item flag{take_until(flags, ',')};
        if (!flag.whole.empty()) WEFT_TRY(placed(flag.whole, set_group_flag(own, flag)));
    }
    definition.groups.push_back(
        {.mgid = *address, .settings = own.settings, .service_level = own.service_level});
    return {};
}

Result<> DefinitionReader::placed(std::string_view item, const Result<>& result) const {
    if (!result) return lines_.place_of(item).refuse(result.error());
    return {};
}

}  // namespace weft::config::opensm
