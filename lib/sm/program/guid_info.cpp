#include "sm/program/guid_info.hpp"

#include <algorithm>

#include "base/task_group.hpp"
#include "fabric/names.hpp"

namespace weft::sm {
namespace {

using wire::GuidBlock;

constexpr std::size_t guid_blocks_for(std::size_t entries) {
    return (entries + GuidBlock::size - 1) / GuidBlock::size;
}

GuidBlock guid_block_of(const PortRecord& port, const std::vector<Guid>& table, std::size_t block) {
    GuidBlock guids;
    const std::size_t first = block * GuidBlock::size;
    for (std::size_t index = first; index < std::min(first + GuidBlock::size, table.size()); ++index)
        guids.entries[index - first] = table[index];
    if (block == 0) guids.entries.front() = port.guid;
    return guids;
}

// Entries past the port's capacity are undefined.
bool holds_guids(const PortRecord& port, std::size_t block, const GuidBlock& wanted) {
    if (block >= port.guids->blocks.size() || !port.guids->blocks[block] || !port.info) return false;
    const std::size_t first = block * GuidBlock::size;
    const std::size_t count =
        std::clamp<std::size_t>(port.info->guid_capacity, first, first + GuidBlock::size) - first;
    return std::equal(wanted.entries.begin(), wanted.entries.begin() + count,
                      port.guids->blocks[block]->entries.begin());
}

// It fails only if the port did not answer.
Task<Result<>> settle_guid_block(DeviceAccess& access, PortId id, std::size_t block, GuidBlock wanted) {
    const PortRecord& port = access.inventory()[id];
    const auto refusal = port.guids->refused.find(block);
    if (refusal != port.guids->refused.end() && refusal->second == wanted) co_return Result<>{};
    if (refusal != port.guids->refused.end()) access.inventory().edit(id).guids.edit().refused.erase(block);

    Result<> outcome;
    // A running port is read before it is written, so that a restart sends no Set.
    if (port.is_active() && (block >= port.guids->blocks.size() || !port.guids->blocks[block]))
        outcome = co_await access.exchange_guid_block(id, block, std::nullopt);
    if ((outcome || is_refusal(outcome)) && !holds_guids(port, block, wanted))
        outcome = co_await access.exchange_guid_block(id, block, wanted);

    if (!outcome && !is_refusal(outcome)) co_return outcome;
    if (!holds_guids(port, block, wanted)) access.inventory().edit(id).guids.edit().refused[block] = wanted;
    co_return Result<>{};
}

}  // namespace

void GuidInfoWriter::expect(const fabric::AliasGuids& aliases) {
    for (const auto& [port, table] : aliases) {
        std::size_t& extent = extents_[port];
        extent = std::max(extent, guid_blocks_for(table.size()));
    }
}

Task<std::vector<std::string>> GuidInfoWriter::write(Writing& writing, const fabric::AliasGuids& aliases) {
    expect(aliases);
    std::vector<Job> jobs;
    for (const auto& [guid, extent] : extents_) {
        const std::optional<fabric::PortIndex> port = writing.fabric().find_end_port(guid);
        if (!port || !writing.is_writable(*port)) continue;
        const auto table = aliases.find(guid);
        jobs.push_back({*port, table != aliases.end() ? table->second : std::vector<Guid>{}});
    }
    const auto step = [&](const Job& job) { return write_table(writing, job); };
    co_await for_each_concurrently(jobs, task_width, step);
    std::erase_if(extents_, [](const auto& entry) { return entry.second == 0; });

    std::vector<std::string> refusers;
    for (const Job& job : jobs) {
        if (!job.wanted.empty() && !writing.record_of(job.port).guids->refused.empty())
            refusers.push_back(port_label(writing.fabric(), job.port));
    }
    co_return refusers;
}

Task<> GuidInfoWriter::write_table(Writing& writing, const Job& job) {
    const PortRecord& record = writing.record_of(job.port);
    const PortId id = writing.fabric().id_of(job.port);
    std::size_t& extent = extents_.at(writing.fabric()[job.port].guid);
    const std::size_t blocks = std::min(extent, guid_blocks_for(record.info->guid_capacity));
    for (std::size_t block = 0; block < blocks; ++block) {
        if (writing.has_given_up()) co_return;
        const GuidBlock wanted = guid_block_of(record, job.wanted, block);
        const Result<> settled = co_await settle_guid_block(writing.access, id, block, wanted);
        if (!writing.check(job.port, settled)) co_return;
    }
    extent = guid_blocks_for(job.wanted.size());
}

}  // namespace weft::sm
