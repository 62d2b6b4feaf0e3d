#include "config/opensm_policy.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/spelling.hpp"
#include "config/opensm_syntax.hpp"
#include "config/values.hpp"

namespace weft::config {
namespace {

// Two different selectors of one breadth never share a port. Any other two may.
enum class Breadth : std::uint8_t { all, node_type, self, guid };

Breadth breadth_of(const Selector& ports) {
    const auto* keyword = std::get_if<Keyword>(&ports);
    if (!keyword) return Breadth::guid;
    if (*keyword == Keyword::all) return Breadth::all;
    return *keyword == Keyword::self ? Breadth::self : Breadth::node_type;
}

// Without those that a later mention of the same ports, or of all ports, replaces.
std::vector<Member> lasting_mentions(std::vector<Member> mentions) {
    std::vector<Member> lasting;
    std::set<Selector> later;
    std::ranges::reverse(mentions);
    for (const Member& mention : mentions) {
        if (later.insert(mention.ports).second) lasting.push_back(mention);
        if (breadth_of(mention.ports) == Breadth::all) break;
    }
    std::ranges::reverse(lasting);
    return lasting;
}

// Whether "the last mention wins" and "the strongest wins" could differ on some fabric.
bool order_matters(const std::vector<Member>& lasting) {
    std::map<Breadth, Membership> strongest;
    for (const Member& mention : lasting) {
        const Breadth breadth = breadth_of(mention.ports);
        for (const auto& [earlier, membership] : strongest) {
            if (earlier != breadth && membership > mention.membership) return true;
        }
        strongest[breadth] = std::max(strongest[breadth], mention.membership);
    }
    return false;
}

void settle_members(Partition& partition) {
    std::vector<Member> mentions = std::exchange(partition.members, {});
    if (partition.pkey == default_partition) {
        // Everyone starts as a limited member, and the manager is a full one whatever the file says.
        mentions.insert(mentions.begin(), {Keyword::all, Membership::limited});
        std::erase_if(mentions, [](const Member& mention) {
            return breadth_of(mention.ports) == Breadth::self && mention.membership != Membership::both;
        });
    }
    mentions = lasting_mentions(std::move(mentions));
    (order_matters(mentions) ? partition.in_order : partition.members) = mentions;
}

// OpenSM's names need not be unique.
std::string usable_name(std::string_view written, PKey key, std::set<std::string>& taken) {
    const std::string suffix = fmt::format("-{:04x}", key.value());
    std::string name = written.empty() ? suffix.substr(1) : as_partition_name(written);
    const std::string stem = name.substr(0, longest_partition_name - (2 * suffix.size()) - 1);
    for (unsigned attempt = 1; !taken.insert(to_lower(name)).second; ++attempt) {
        name = stem + suffix + (attempt == 1 ? "" : fmt::format("-{}", attempt));
    }
    return name;
}

// Gathers the definitions of each key into one partition.
class DefinitionMerger {
public:
    Result<> add(const opensm::Definition& definition) {
        const PKey key = definition.pkey ? *definition.pkey : WEFT_TRY(key_for(definition));
        const auto [index, is_new] = index_of_key_.emplace(key, merged_.size());
        if (is_new) {
            merged_.push_back(
                {{.name = usable_name(definition.name, key, names_taken_), .pkey = key}, definition.place});
            if (key != default_partition && !definition.name.empty())
                keys_by_name_[definition.name].push_back(key);
        }
        Partition& partition = merged_[index->second].partition;
        std::ranges::copy(definition.mentions, std::back_inserter(partition.members));
        std::ranges::copy(definition.groups, std::back_inserter(partition.multicast));
        partition.index0 = partition.index0 || definition.index0;
        if (definition.ipoib && !partition.ipoib) partition.ipoib = definition.flags.settings;
        partition.service_level = definition.flags.service_level.value_or(partition.service_level);
        levels_[key].push_back(definition.flags.service_level.value_or(0));
        return {};
    }

    std::map<PKey, std::uint8_t> last_of_differing_levels() const {
        std::map<PKey, std::uint8_t> last;
        for (const auto& [key, levels] : levels_) {
            if (std::ranges::min(levels) != std::ranges::max(levels)) last[key] = levels.back();
        }
        return last;
    }

    Result<> move_into(PolicyBuilder& builder) && {
        for (auto& [partition, place] : merged_) {
            settle_members(partition);
            WEFT_TRY(builder.add(std::move(partition), {place, place, place}));
        }
        return {};
    }

private:
    struct Merged {
        Partition partition;
        Place place;
    };

    // That of the partition with this name, or else the lowest that the file has not used so far.
    Result<PKey> key_for(const opensm::Definition& definition) {
        if (const auto named = keys_by_name_.find(definition.name); named != keys_by_name_.end()) {
            if (named->second.size() == 1) return named->second.front();
            return definition.place.refuse("{} names both {} and {}; give the key",
                                           in_quotes(definition.name), named->second[0], named->second[1]);
        }
        while (index_of_key_.contains(free_key_)) free_key_ = PKey{free_key_.value() + 1};
        if (free_key_ < default_partition) return free_key_;
        return definition.place.refuse_excess("no key is left for this partition");
    }

    std::vector<Merged> merged_;
    std::map<PKey, std::size_t> index_of_key_;
    std::map<std::string_view, std::vector<PKey>> keys_by_name_{{"Default", {default_partition}}};
    std::set<std::string> names_taken_;
    std::map<PKey, std::vector<std::uint8_t>> levels_;  // of each definition
    PKey free_key_{1};
};

Result<DefinitionMerger> merge_definitions(std::string_view text, std::string_view file_name) {
    opensm::DefinitionReader reader{text, file_name};
    DefinitionMerger merger;
    while (true) {
        const std::optional<opensm::Definition> definition = WEFT_TRY(reader.next());
        if (!definition) return merger;
        WEFT_TRY(merger.add(*definition));
    }
}

}  // namespace

std::string as_partition_name(std::string_view written) {
    std::string name{written.substr(0, longest_partition_name)};
    std::ranges::replace_if(name, [](char letter) { return !is_plain_name({&letter, 1}); }, '_');
    return name;
}

bool is_opensm_format(std::string_view text) {
    constexpr auto yaml_starts =
        std::to_array<std::string_view>({"partitions:", "qos:", "name:", "pkey:", "- ", "---", "{", "```"});
    constexpr auto opensm_marks = std::to_array<std::string_view>({"=", ";", "ALL", "SELF", "Default"});
    bool has_mark = false;
    Lines lines{text, {}};
    for (std::string_view line = lines.next(); !line.empty(); line = lines.next()) {
        if (std::ranges::any_of(yaml_starts, [&](std::string_view start) { return line.starts_with(start); }))
            return false;
        has_mark = has_mark || std::ranges::any_of(opensm_marks, [&](std::string_view mark) {
                       return line.find(mark) != std::string_view::npos;
                   });
    }
    return has_mark;
}

Result<> read_opensm_policy(std::string_view text, std::string_view file_name, PolicyBuilder& builder) {
    return WEFT_TRY(merge_definitions(text, file_name)).move_into(builder);
}

Result<std::map<PKey, std::uint8_t>> last_of_differing_levels(std::string_view text) {
    return WEFT_TRY(merge_definitions(text, {})).last_of_differing_levels();
}

}  // namespace weft::config
