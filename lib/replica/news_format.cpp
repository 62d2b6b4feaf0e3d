// News as bytes. Each record is an array, to which a later version may add at the end.
#include <span>

#include <nlohmann/json.hpp>
#include <zstd.h>

#include "replica/news.hpp"
#include "tenancy/archive.hpp"

namespace weft::replica {
namespace {

using nlohmann::json;

// It rises only with a change that an older reader must not pass over.
constexpr unsigned news_format = 1;

json list_of(const auto& items, const auto& write) {
    json list = json::array();
    for (const auto& item : items) list.push_back(write(item));
    return list;
}

template <class Strong>
Strong id_in(const json& number) {
    return Strong{number.get<std::uint64_t>()};
}

json write_held_port(const fabric::HeldPort& port) {
    return json::array(
        {port.id.node.value(), port.id.number.value(), port.guid.value(), port.name, port.is_switch});
}

fabric::HeldPort read_held_port(const json& row) {
    return {
        {id_in<Guid>(row.at(0)), id_in<PortNumber>(row.at(1))}, id_in<Guid>(row.at(2)), row.at(3), row.at(4)};
}

json write_hold(const fabric::LinkHold& hold) {
    return json::array({to_string(hold.kind), write_held_port(hold.port),
                        list_of(hold.far_ends, write_held_port), hold.requested_by,
                        hold.since.time_since_epoch().count()});
}

Result<fabric::LinkHold> read_hold(const json& row) {
    const std::optional<fabric::HoldKind> kind = fabric::stored_hold_kind(row.at(0).get<std::string>());
    if (!kind) return fail(ErrorCode::unsupported, "it holds a link in a way that this Weft does not know");
    fabric::LinkHold hold{.kind = *kind,
                          .port = read_held_port(row.at(1)),
                          .requested_by = row.at(3),
                          .since = WallTime{Duration{row.at(4).get<std::int64_t>()}}};
    std::ranges::transform(row.at(2), std::back_inserter(hold.far_ends), read_held_port);
    return hold;
}

json write_policy(const tenancy::PolicyCopy& copy) {
    json policy{{"whole", copy.is_whole},
                {"changes", copy.lineage.changes},
                {"change_ids", copy.lineage.ids},
                {"pins", list_of(copy.pins, [](const tenancy::Pin& pin) {
                     return json::array({pin.port.value(), pin.name, pin.trusted});
                 })}};
    if (copy.revision) {
        const store::RevisionRecord record = tenancy::record_of(*copy.revision);
        policy["revision"] = json::array({record.number, record.origin, record.base, record.created,
                                          record.amended, record.deleted, record.overruled_files});
    }
    return policy;
}

Result<tenancy::PolicyCopy> read_policy(const json& policy) {
    tenancy::PolicyCopy copy{
        .is_whole = policy.at("whole"),
        .lineage = {policy.at("changes"), policy.at("change_ids").get<std::vector<std::uint64_t>>()}};
    for (const json& row : policy.at("pins"))
        copy.pins.push_back({id_in<Guid>(row.at(0)), row.at(1), row.at(2)});
    if (policy.contains("revision")) {
        const json& row = policy.at("revision");
        copy.revision = WEFT_TRY(tenancy::revision_of(
            {row.at(0), row.at(1), row.at(2), row.at(3), row.at(4), row.at(5), row.at(6)}));
    }
    if (copy.is_whole && !copy.revision) return fail(ErrorCode::invalid_argument, "it lacks the policy");
    return copy;
}

json write_registration(const store::RegistrationChanges::value_type& change) {
    const auto& [name, row] = change;
    if (!row) return json::array({name.kind, name.key});
    return json::array({name.kind, name.key, row->owner.value(),
                        json::binary({row->record.begin(), row->record.end()}), row->detail});
}

void read_registration(const json& row, store::RegistrationChanges& changes) {
    std::optional<store::Registration>& registration = changes[{row.at(0), row.at(1)}];
    if (row.size() == 2) return;
    const json::binary_t& record = row.at(3).get_binary();
    registration = {id_in<Guid>(row.at(2)), {record.begin(), record.end()}, row.at(4)};
}

json write_news(const News& news) {
    const auto write_lease = [](const fabric::LidLease& lease) {
        return json::array({lease.port.value(), lease.lid.value()});
    };
    const auto write_past = [](const auto& entry) {
        return json::array(
            {entry.first.value(), list_of(entry.second.entries(), [](PKey key) { return key.value(); })});
    };
    json all{{"format", news_format},
             {"policy", write_policy(news.policy)},
             {"lids", list_of(news.memory.leases, write_lease)},
             {"key_indices", list_of(news.memory.key_pasts, write_past)},
             {"registrations", list_of(news.registrations, write_registration)}};
    if (news.holds) all["holds"] = list_of(*news.holds, write_hold);
    return all;
}

Result<News> read_news(const json& all) {
    if (all.at("format") != news_format)
        return fail(ErrorCode::unsupported, "it is from a newer Weft; upgrade this one");
    News news{.policy = WEFT_TRY(read_policy(all.at("policy")))};
    for (const json& row : all.at("lids")) {
        if (const Lid lid = id_in<Lid>(row.at(1)); is_unicast(lid))
            news.memory.leases.push_back({id_in<Guid>(row.at(0)), lid});
    }
    for (const json& row : all.at("key_indices")) {
        std::vector<PKey> keys;
        std::ranges::transform(row.at(1), std::back_inserter(keys), id_in<PKey>);
        news.memory.key_pasts[id_in<Guid>(row.at(0))] = fabric::PKeyTable{std::move(keys)};
    }
    for (const json& row : all.at("registrations")) read_registration(row, news.registrations);
    if (all.contains("holds")) {
        news.holds.emplace();
        for (const json& row : all.at("holds")) news.holds->push_back(WEFT_TRY(read_hold(row)));
    }
    return news;
}

struct CborHead {
    enum Major : std::uint8_t { binary = 2, text = 3, list = 4, map = 5, tag = 6 };

    unsigned major = 0;
    std::uint64_t count = 0;
};

// Nothing for one that is cut short, is a tag, or states no length.
std::optional<CborHead> take_cbor_head(std::span<const std::uint8_t>& bytes) {
    if (bytes.empty()) return std::nullopt;
    const unsigned major = bytes.front() >> 5;
    const unsigned code = bytes.front() & 0x1f;
    const std::size_t width = code < 24 ? 0 : 1U << (code - 24);
    if (major == CborHead::tag || code > 27 || width >= bytes.size()) return std::nullopt;
    std::uint64_t count = width == 0 ? code : 0;
    for (const std::uint8_t byte : bytes.subspan(1, width)) count = count << 8 | byte;
    bytes = bytes.subspan(1 + width);
    return CborHead{major, count};
}

// The library's reader recurses without a limit, on nested items and on strings of no stated length.
bool is_shallow_cbor(std::span<const std::uint8_t> bytes) {
    using enum CborHead::Major;
    constexpr std::size_t deepest = 16;
    std::vector<std::uint64_t> items_left{1};  // at each level
    while (!items_left.empty()) {
        if (items_left.back()-- == 0) {
            items_left.pop_back();
            continue;
        }
        const std::optional<CborHead> head = take_cbor_head(bytes);
        if (!head || items_left.size() > deepest) return false;
        const auto [major, count] = *head;
        if (major < binary || major > map) continue;
        if (count > bytes.size()) return false;
        if (major <= text) bytes = bytes.subspan(count);
        if (major >= list) items_left.push_back(major == map ? 2 * count : count);
    }
    return true;
}

}  // namespace

std::string pack(const News& news) {
    const std::vector<std::uint8_t> plain = json::to_cbor(write_news(news));
    std::string packed(ZSTD_compressBound(plain.size()), '\0');
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
    packed.resize(ZSTD_isError(size) != 0 ? 0 : size);
    return packed;
}

Result<News> unpack(std::string_view message) {
    // The codes for "unknown" and "error" are beyond any limit.
    const unsigned long long size = ZSTD_getFrameContentSize(message.data(), message.size());
    std::vector<std::uint8_t> plain(size <= longest_message ? size : 0);
    if (ZSTD_decompress(plain.data(), plain.size(), message.data(), message.size()) != size)
        return fail(ErrorCode::invalid_argument, "it cannot be unpacked");
    if (!is_shallow_cbor(plain))
        return fail(ErrorCode::invalid_argument, "it is malformed, or nested too deeply");
    try {
        return read_news(json::from_cbor(plain));
    } catch (const json::exception& error) {
        return fail(ErrorCode::invalid_argument, "it is malformed: {}", error.what());
    }
}

}  // namespace weft::replica
