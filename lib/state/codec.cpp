#include "state/codec.hpp"

#include <span>
#include <stdexcept>

#include <nlohmann/json.hpp>
#include <zstd.h>

#include "config/policy_writer.hpp"

namespace {

template <class T>
T value_of(weft::Result<T> result) {
    if (!result) throw std::invalid_argument{result.error().message};
    return *std::move(result);
}

}  // namespace

namespace nlohmann {

template <class Strong>
    requires std::unsigned_integral<typename Strong::Value>
struct adl_serializer<Strong> {
    static void to_json(json& out, Strong id) { out = id.value(); }
    static Strong from_json(const json& in) { return Strong{in.get<std::uint64_t>()}; }
};

template <class T>
struct adl_serializer<std::optional<T>> {
    static void to_json(json& out, const std::optional<T>& value) { out = value ? json(*value) : json(); }
    static std::optional<T> from_json(const json& in) {
        return in.is_null() ? std::optional<T>{} : in.get<T>();
    }
};

template <class T>
struct adl_serializer<std::shared_ptr<const T>> {
    static void to_json(json& out, const std::shared_ptr<const T>& value) { out = *value; }
    static std::shared_ptr<const T> from_json(const json& in) {
        return std::make_shared<const T>(in.get<T>());
    }
};

template <class Key, class Value>
struct adl_serializer<weft::PagedMap<Key, Value>> {
    static void to_json(json& out, const weft::PagedMap<Key, Value>& map) {
        out = json::array();
        for (const auto& entry : map) out.push_back(entry);
    }
    static weft::PagedMap<Key, Value> from_json(const json& in) {
        weft::PagedMap<Key, Value> map;
        for (const json& entry : in) map[entry.at(0).get<Key>()] = entry.at(1).get<Value>();
        return map;
    }
};

template <>
struct adl_serializer<weft::WallTime> {
    static void to_json(json& out, weft::WallTime time) { out = time.time_since_epoch().count(); }
    static weft::WallTime from_json(const json& in) {
        return weft::WallTime{weft::Duration{in.get<std::int64_t>()}};
    }
};

template <>
struct adl_serializer<weft::SecretKey> {
    static void to_json(json& out, const weft::SecretKey& key) { out = key.to_token(); }
    static weft::SecretKey from_json(const json& in) {
        return value_of(weft::SecretKey::from_token(in.get<std::string>()));
    }
};

template <>
struct adl_serializer<weft::config::Selector> {
    static void to_json(json& out, const weft::config::Selector& selector) {
        out = weft::config::to_string(selector);
    }
    static weft::config::Selector from_json(const json& in) {
        return value_of(weft::config::parse_selectors(in.get<std::string>(), 1)).at(0);
    }
};

}  // namespace nlohmann

// NOLINTBEGIN(misc-use-internal-linkage): the library finds these by their arguments' namespaces
#define WEFT_RECORD NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT

namespace weft::config {
void to_json(nlohmann::json& out, const Policy& policy) {
    out = to_yaml(policy);
}
void from_json(const nlohmann::json& in, Policy& policy) {
    policy = value_of(parse_policy(in.get<std::string>(), "a policy"));
}
NLOHMANN_JSON_SERIALIZE_ENUM(Membership, {{Membership::limited, "limited"},
                                          {Membership::full, "full"},
                                          {Membership::both, "both"}})
}  // namespace weft::config

namespace weft::wire {
WEFT_RECORD(LogPosition, writer, index)
}  // namespace weft::wire

namespace weft::fabric {
void to_json(nlohmann::json& out, const PKeyTable& table) {
    out = std::vector<PKey>{table.entries().begin(), table.entries().end()};
}
void from_json(const nlohmann::json& in, PKeyTable& table) {
    table = PKeyTable{in.get<std::vector<PKey>>()};
}
NLOHMANN_JSON_SERIALIZE_ENUM(HoldKind, {{HoldKind::drained, "drained"},
                                        {HoldKind::disabled, "disabled"},
                                        {HoldKind::enabling, "enabling"}})
WEFT_RECORD(PortId, node, number)
WEFT_RECORD(HeldPort, id, guid, name, is_switch)
WEFT_RECORD(LinkHold, kind, port, far_ends, requested_by, since)
WEFT_RECORD(LidLease, port, lid)
WEFT_RECORD(Job, id, hosts, rails, started, started_by, logged_at)
}  // namespace weft::fabric

namespace weft::partition {
WEFT_RECORD(KeyRecord, host, confirmed, planned, time)
}  // namespace weft::partition

namespace weft::store {
WEFT_RECORD(Document, decisions, begun, generation, body)
WEFT_RECORD(Assignments, leases, pkey_index_history, key_records, health)
WEFT_RECORD(Registration::Name, kind, key)
WEFT_RECORD(Registration, owner, record, detail)
}  // namespace weft::store

namespace weft::policy {
NLOHMANN_JSON_SERIALIZE_ENUM(Origin, {{Origin::none, "none"},
                                      {Origin::adopted, "adopted"},
                                      {Origin::files, "files"},
                                      {Origin::api, "api"}})
WEFT_RECORD(Edits, created, amended, deleted)
WEFT_RECORD(Revision, number, origin, base, edits, overruled_files)
NLOHMANN_JSON_SERIALIZE_ENUM(Pin, {{Pin::none, "none"}, {Pin::by_card, "by_card"}, {Pin::by_name, "by_name"}})
WEFT_RECORD(Card, port, node, is_switch, host, aliases, device, pin, claim, switch_port, stands_in_for)
NLOHMANN_JSON_SERIALIZE_ENUM(
    Role, {{Role::tenant, "tenant"}, {Role::job, "job"}, {Role::read, "read"}, {Role::admin, "admin"}})
WEFT_RECORD(KeyRanges, ranges)
WEFT_RECORD(Token, hash, name, role, keys, certificate_name, created_by, created, expires, logged_at)
WEFT_RECORD(MemberChange, ports, before, after)
WEFT_RECORD(PartitionDiff, pkey, name_before, name_after, settings_differ, members, qos_differs)
}  // namespace weft::policy

namespace weft::state {

WEFT_RECORD(Splice, at, removed, added, changes_qos)
WEFT_RECORD(Patch, number, origin, overruled_files, base, created, amended, deleted, cards)
WEFT_RECORD(Command, revision, is_undo, reads_files, cards, cards_to_undo, holds, managers, losses, tokens,
            revoked_tokens, ended_jobs, started_jobs, jobs_changed_at)
WEFT_RECORD(Audit, position, time, who, what, revision, refusal, diff, pinned)
WEFT_RECORD(Entry, position, command, audit)
WEFT_RECORD(State, head, term, included, revision, undo_steps, cards, holds, managers, losses, tokens, jobs,
            revised_at, revised_in, files_read_at, holds_changed_at)
WEFT_RECORD(KnownFiles, read_at, policy, digest)
WEFT_RECORD(RecoveryFlags, awaited, is_on_hold, has_claim)
WEFT_RECORD(Delta, wanted_after, state, trail, entries, assignments, registrations, marks)
WEFT_RECORD(Backup, whole, known_files, secret)
// NOLINTEND(misc-use-internal-linkage)

namespace {

using nlohmann::json;

// It rises only with a change that an older reader must not pass over.
constexpr unsigned message_format = 1;

std::string checksum_of(std::string_view bytes) {
    return fmt::format("{:016x}", digest_of(bytes));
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

std::string sealed(const json& value) {
    std::string cbor;
    json::to_cbor(value, cbor);
    return checksum_of(cbor) + cbor;
}

template <class T>
Result<T> read_sealed(std::string_view bytes, Result<T> (*read)(const json&)) {
    const std::string_view cbor = bytes.substr(std::min(bytes.size(), checksum_of("").size()));
    if (!bytes.starts_with(checksum_of(cbor)))
        return fail(ErrorCode::invalid_argument, "its checksum is wrong");
    if (!is_shallow_cbor({reinterpret_cast<const std::uint8_t*>(cbor.data()), cbor.size()}))
        return fail(ErrorCode::invalid_argument, "it is malformed, or nested too deeply");
    try {
        return read(json::from_cbor(cbor));
    } catch (const std::exception& error) {
        return fail(ErrorCode::invalid_argument, "it is malformed: {}", error.what());
    }
}

}  // namespace

template <class Record>
std::string encode(const Record& record) {
    return sealed(record);
}

template <class Record>
Result<Record> decode(std::string_view bytes) {
    return read_sealed<Record>(bytes, [](const json& in) -> Result<Record> { return in.get<Record>(); });
}

template <class Message>
std::string pack(const Message& message) {
    const std::string plain = sealed({{"format", message_format}, {"body", message}});
    std::string packed(ZSTD_compressBound(plain.size()), '\0');
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1);
    packed.resize(ZSTD_isError(size) != 0 ? 0 : size);
    return packed;
}

template <class Message>
Result<Message> unpack(std::string_view bytes) {
    // The codes for "unknown" and "error" are beyond any limit.
    const unsigned long long size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
    std::string plain(size <= longest_message ? size : 0, '\0');
    if (ZSTD_decompress(plain.data(), plain.size(), bytes.data(), bytes.size()) != size)
        return fail(ErrorCode::invalid_argument, "it cannot be unpacked");
    return read_sealed<Message>(plain, [](const json& in) -> Result<Message> {
        if (in.at("format") == message_format) return in.at("body").get<Message>();
        return fail(ErrorCode::unsupported, "it is from a newer Weft; upgrade this one");
    });
}

template std::string encode(const State&);
template Result<State> decode(std::string_view);
template std::string encode(const Entry&);
template Result<Entry> decode(std::string_view);
template std::string encode(const Audit&);
template Result<Audit> decode(std::string_view);
template std::string encode(const KnownFiles&);
template Result<KnownFiles> decode(std::string_view);
template std::string pack(const Delta&);
template Result<Delta> unpack(std::string_view);
template std::string pack(const Backup&);
template Result<Backup> unpack(std::string_view);

}  // namespace weft::state
