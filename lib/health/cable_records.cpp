#include "health/cable_records.hpp"

#include <algorithm>

#include "archive/image_codec.hpp"
#include "archive/rows.hpp"
#include "base/text.hpp"

namespace weft::health {
namespace {

constexpr std::size_t most_notes = 16;
constexpr int growth_of_the_clean_period = 4;
constexpr Duration longest_clean_period = 7 * 24h;

struct StoredCable {
    fabric::HeldPort one;
    fabric::HeldPort other;
    bool is_removed = false;
    unsigned offences = 0;
    std::string evidence;  // empty without a verdict
    std::uint8_t severity = 0;
    std::uint64_t since_ms = 0;
    bool is_for_its_rate = false;
    std::uint32_t clean_seconds = 0;
};

// A serial number, a sibling or a note, and the row of its cable.
struct StoredDetail {
    std::size_t cable = 0;
    std::string text;
    std::uint64_t time_ms = 0;
    fabric::PortId port;
};

constexpr auto cable_fields = [](auto& cable, const auto& field) {
    field("one.node", cable.one.id.node);
    field("one.number", cable.one.id.number);
    field("one.guid", cable.one.guid);
    field("one.name", cable.one.name);
    field("one.is_switch", cable.one.is_switch);
    field("other.node", cable.other.id.node);
    field("other.number", cable.other.id.number);
    field("other.guid", cable.other.guid);
    field("other.name", cable.other.name);
    field("other.is_switch", cable.other.is_switch);
    field("is_removed", cable.is_removed);
    field("offences", cable.offences);
    field("evidence", cable.evidence);
    field("severity", cable.severity);
    field("since_ms", cable.since_ms);
    field("is_for_its_rate", cable.is_for_its_rate);
    field("clean_seconds", cable.clean_seconds);
};

constexpr auto detail_fields = [](auto& detail, const auto& field) {
    field("cable", detail.cable);
    field("text", detail.text);
    field("time_ms", detail.time_ms);
    field("node", detail.port.node);
    field("number", detail.port.number);
};

std::uint64_t milliseconds_of(WallTime time) {
    return std::max<std::int64_t>(archive::to_milliseconds(time), 0);
}

WallTime time_of(std::uint64_t milliseconds) {
    return archive::time_from_milliseconds(milliseconds).value_or(WallTime{});
}

}  // namespace

void CableRecord::place(const fabric::Fabric& fabric, fabric::PortIndex first_end) {
    one = fabric::HeldPort::of(fabric, first_end);
    other = fabric::HeldPort::of(fabric, *fabric[first_end].peer);
}

void CableRecord::note(WallTime time, std::string text) {
    notes.push_back({time, std::move(text)});
    if (notes.size() > most_notes) notes.erase(notes.begin());
}

Duration CableRecord::clean_period(Duration first) const {
    Duration period = first;
    for (unsigned relapse = 1; relapse < offences && period < longest_clean_period; ++relapse)
        period *= growth_of_the_clean_period;
    return std::min(period, longest_clean_period);
}

fabric::LinkHold CableRecord::as_hold() const {
    const Verdict shown = verdict.value_or(Verdict{});
    return {.port = one,
            .far_ends = {other},
            .requested_by = "weftd",
            .since = shown.since,
            .evidence = shown.fault.evidence,
            .severity = shown.fault.severity};
}

void CableRecords::trim() {
    if (removed.size() > most_settled) removed.erase(removed.begin(), removed.end() - most_settled);
    if (placed.size() <= most_settled) return;
    std::vector<std::pair<WallTime, CableEnds>> settled;
    for (const auto& [ends, record] : placed) {
        if (!record.verdict)
            settled.emplace_back(record.notes.empty() ? WallTime{} : record.notes.back().time, ends);
    }
    std::ranges::sort(settled, std::greater{});
    for (std::size_t place = most_settled; place < settled.size(); ++place)
        placed.erase(settled[place].second);
}

std::string encode(const CableRecords& records) {
    std::vector<StoredCable> cables;
    std::vector<StoredDetail> serials;
    std::vector<StoredDetail> siblings;
    std::vector<StoredDetail> notes;
    const auto add = [&](const CableRecord& record, bool is_removed) {
        for (const std::string& serial : record.serials) serials.push_back({cables.size(), serial});
        for (const fabric::PortId port : record.siblings)
            siblings.push_back({.cable = cables.size(), .port = port});
        for (const CableNote& note : record.notes)
            notes.push_back({cables.size(), note.text, milliseconds_of(note.time)});
        const CableRecord::Verdict verdict = record.verdict.value_or(CableRecord::Verdict{});
        cables.push_back({record.one, record.other, is_removed, record.offences, verdict.fault.evidence,
                          static_cast<std::uint8_t>(verdict.fault.severity), milliseconds_of(verdict.since),
                          verdict.is_for_its_rate, static_cast<std::uint32_t>(verdict.clean_for / 1s)});
    };
    for (const auto& [ends, record] : records.placed) add(record, false);
    for (const CableRecord& record : records.removed) add(record, true);

    archive::TableWriter table;
    write_rows(table, "cables", cables, cable_fields);
    write_rows(table, "serials", serials, detail_fields);
    write_rows(table, "siblings", siblings, detail_fields);
    write_rows(table, "notes", notes, detail_fields);
    return table.finish();
}

CableRecords decode_cable_records(std::string_view bytes) {
    constexpr std::size_t most_cables = 1U << 18;
    const std::optional<archive::Table> table = archive::Table::parse(bytes);
    if (!table) return {};
    const auto cables = archive::read_rows<StoredCable>(*table, "cables", cable_fields, most_cables);
    std::vector<CableRecord> all(cables.size());
    const auto add_details = [&](std::string_view name, const auto& add) {
        for (const StoredDetail& detail : archive::read_rows<StoredDetail>(*table, name, detail_fields)) {
            if (detail.cable < all.size()) add(all[detail.cable], detail);
        }
    };
    add_details("serials", [](CableRecord& record, const StoredDetail& detail) {
        record.serials.insert(printable(detail.text));
    });
    add_details("siblings",
                [](CableRecord& record, const StoredDetail& detail) { record.siblings.insert(detail.port); });
    add_details("notes", [](CableRecord& record, const StoredDetail& detail) {
        record.note(time_of(detail.time_ms), printable(detail.text));
    });

    CableRecords records;
    for (std::size_t row = 0; row < all.size(); ++row) {
        const StoredCable& cable = cables[row];
        CableRecord& record = all[row];
        record.one = cable.one;
        record.other = cable.other;
        record.offences = cable.offences;
        if (!cable.evidence.empty()) {
            record.verdict = {{printable(cable.evidence), cable.severity},
                              time_of(cable.since_ms),
                              cable.is_for_its_rate,
                              std::chrono::seconds{cable.clean_seconds}};
        }
        (cable.is_removed ? records.removed.emplace_back() : records.placed[record.ends()]) = record;
    }
    return records;
}

}  // namespace weft::health
