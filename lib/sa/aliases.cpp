#include "sa/aliases.hpp"

namespace weft::sa {
namespace {

using wire::GuidBlock;

constexpr std::string_view alias_kind = "alias";

store::Registration::Name alias_name(Guid port, std::size_t index) {
    return {std::string{alias_kind}, fmt::format("{} {}", port, index)};
}

// The same port and entry always get the same one, so a virtual machine keeps its address over reboots.
Guid made_up_alias(Guid port, std::size_t index, std::uint64_t attempt) {
    constexpr std::uint64_t open_fabrics_vendor = 0x00'14'05;
    constexpr std::uint64_t golden_ratio = 0x9e37'79b9'7f4a'7c15;
    const std::uint64_t mixed = (port.value() * golden_ratio + (attempt << 8) + index) * golden_ratio;
    return Guid{open_fabrics_vendor << 40 | mixed >> 24};
}

}  // namespace

void Aliases::restore(const store::Registrations& stored) {
    const auto take = [&](const store::Registration& row, const wire::GuidInfoRecord& record) {
        for (std::size_t place = 0; place < GuidBlock::size; ++place) {
            const Guid alias = record.guids.entries[place];
            if (alias != Guid{} && !entries_.contains(alias))
                enter(row.owner, record.block * GuidBlock::size + place, alias);
        }
    };
    for_each_stored<wire::GuidInfoRecord>(stored, alias_kind, take);
}

std::optional<PortIndex> Aliases::find_port(const View& view, Gid gid) const {
    if (!view.is_on_subnet(gid)) return std::nullopt;
    if (const std::optional<PortIndex> port = view.fabric().find_end_port(gid.guid())) return port;
    const auto found = entries_.find(gid.guid());
    return found != entries_.end() ? view.fabric().find_end_port(found->second.port) : std::nullopt;
}

std::vector<Guid> Aliases::guids_of(Guid port) const {
    std::vector<Guid> guids{port};
    if (const auto found = tables_.find(port); found != tables_.end())
        std::ranges::remove_copy(found->second, std::back_inserter(guids), Guid{});
    return guids;
}

Guid Aliases::at(Guid port, std::size_t index) const {
    if (index == 0) return port;
    const auto found = tables_.find(port);
    return found != tables_.end() && index < found->second.size() ? found->second[index] : Guid{};
}

GuidBlock Aliases::block_of(Guid port, std::size_t block) const {
    GuidBlock guids;
    for (std::size_t place = 0; place < GuidBlock::size; ++place)
        guids.entries[place] = at(port, block * GuidBlock::size + place);
    return guids;
}

bool Aliases::is_free(const View& view, Guid alias) const {
    return !entries_.contains(alias) && !view.fabric().find_end_port(alias);
}

void Aliases::enter(Guid port, std::size_t index, Guid alias) {
    std::vector<Guid>& table = tables_[port];
    table.resize(std::max(table.size(), index + 1));
    table[index] = alias;
    entries_[alias] = {port, index};
}

void Aliases::set(const View& view, Guid port, std::size_t index, Guid alias) {
    if (alias == Guid{} && at(port, index) == Guid{}) {
        for (std::uint64_t attempt = 0; alias == Guid{} || !is_free(view, alias); ++attempt)
            alias = made_up_alias(port, index, attempt);
    }
    // A virtual machine whose host has died takes its address along.
    if (const auto held = entries_.find(alias);
        held != entries_.end() && !view.fabric().find_end_port(held->second.port))
        erase(held->second.port, held->second.index);
    if (alias == Guid{} || !is_free(view, alias)) return;
    erase(port, index);
    enter(port, index, alias);
    wire::GuidInfoRecord record{.block = static_cast<std::uint8_t>(index / GuidBlock::size)};
    record.guids.entries[index % GuidBlock::size] = alias;
    journal_.put(alias_name(port, index), port, record);
    on_change_(port, alias, true);
}

void Aliases::erase(Guid port, std::size_t index) {
    const Guid alias = at(port, index);
    if (index == 0 || alias == Guid{}) return;
    std::vector<Guid>& table = tables_[port];
    table[index] = {};
    while (!table.empty() && table.back() == Guid{}) table.pop_back();
    if (table.empty()) tables_.erase(port);
    entries_.erase(alias);
    journal_.erase(alias_name(port, index));
    on_change_(port, alias, false);
}

void Aliases::forget(Guid port) {
    const auto found = tables_.find(port);
    for (std::size_t index = found != tables_.end() ? found->second.size() : 0; index-- > 0;)
        erase(port, index);
}

void Aliases::yield_to_ports(const View& view) {
    std::vector<Entry> taken;
    for (const auto& [alias, entry] : entries_) {
        if (view.fabric().find_end_port(alias)) taken.push_back(entry);
    }
    for (const Entry& entry : taken) erase(entry.port, entry.index);
}

}  // namespace weft::sa
