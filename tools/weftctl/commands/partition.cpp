// weftctl partition list and show.
#include "api/partitions.hpp"
#include "config/host_folding.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::vector<std::string> texts_of(const api::Strings& list) {
    return config::fold_words(api::list_of(list, as_text<std::string>));
}

std::vector<std::string> added_to(const api::Partition& partition) {
    std::vector<std::string> members;
    members.reserve(partition.added.size());
    for (const auto& added : partition.added) {
        members.push_back(fmt::format("{} ({})", as_text(added.member), as_text(added.membership)));
    }
    return members;
}

std::string ipoib_of(const api::Partition& partition) {
    const auto& ipoib = partition.ipoib;
    if (!ipoib) return "no";
    return fmt::format("MTU {}, {}", ipoib->mtu_bytes, as_gigabits(ipoib->rate_bits_per_second));
}

std::string bandwidth_of(const api::Partition& partition) {
    const auto& share = partition.bandwidth_percent;
    return as_text(share) + (share ? "%" : "");
}

std::string edits_on_top(const api::PartitionList& reply) {
    Table edits = Table::of_facts();
    for (const api::ListedPartition& listed : reply.partitions) {
        const api::Partition& partition = listed.partition;
        edits.add_list("  added to " + as_text(partition.name), added_to(partition));
        edits.add_list("  removed from " + as_text(partition.name), texts_of(partition.removed));
    }
    for (const auto& partition : reply.deleted) {
        edits.add({"  deleted", fmt::format("{} ({})", as_text(partition.name), as_text(partition.pkey))});
    }
    const std::string text = edits.text();
    return text.empty() ? "" : "\nEdits on top (weftctl partition reset drops them)\n" + text;
}

std::string_view remark_on_origin(const api::PartitionList& reply) {
    if (reply.files_overruled) return "\nAn undo went back past the files. A reload applies them again.\n";
    if (reply.origin == "none") return "\nNo policy was ever given, so every port can reach every other.\n";
    if (reply.origin == "adopted")
        return "\nNo policy was given, so the keys that the ports held were kept.\n";
    if (reply.origin == "observed")
        return "\nNo policy is being applied, so these are the keys that the ports hold.\n";
    return "";
}

std::string show_partitions(const api::PartitionList& reply) {
    Table table{{{"PARTITION"},
                 {"PKEY"},
                 {"FULL", Align::right},
                 {"LIMITED", Align::right},
                 {"IPOIB"},
                 {"SL", Align::right},
                 {"BANDWIDTH", Align::right},
                 {"FROM"}}};
    for (const auto& [partition, full_members, limited_members] : reply.partitions) {
        const bool is_edited = !partition.added.empty() || !partition.removed.empty();
        table.add({as_text(partition.name), as_text(partition.pkey), as_count(full_members),
                   as_count(limited_members), partition.ipoib ? "yes" : "no",
                   as_text(partition.service_level), bandwidth_of(partition),
                   as_text(partition.source) + (is_edited ? ", edited" : "")});
    }
    return fmt::format("{}{}{}", table.text(), edits_on_top(reply), remark_on_origin(reply));
}

std::vector<std::string> members_as(const api::PartitionDetail& partition, std::string_view membership) {
    std::vector<std::string> members;
    for (const auto& member : partition.members) {
        if (member.membership != membership) continue;
        const bool is_unresolved = member.guids && member.guids->empty();
        members.push_back(as_text(member.member) + (is_unresolved ? " (no card yet)" : ""));
    }
    return config::fold_words(members);
}

std::string holder_table(std::span<const api::KeyHolder> ports) {
    if (ports.empty()) return "No port holds its key.\n";
    Table table{{{"PORT"}, {"GUID"}, {"LID", Align::right}, {"MEMBERSHIP"}, {"INDEX", Align::right}}};
    for (const auto& [port, membership, index] : ports) {
        table.add(
            {as_text(port.name), as_text(port.guid), as_lid(port.lid), as_text(membership), as_text(index)});
    }
    return table.text();
}

std::string show_one_partition(const api::PartitionDetail& reply) {
    const api::Partition& partition = reply.partition;
    Table facts = Table::of_facts();
    facts.add({"Partition", as_text(partition.name)});
    facts.add({"P_Key", as_text(partition.pkey) + (partition.index0 ? ", at index 0" : "")});
    if (partition.exclusive) facts.add({"Exclusive", "yes"});
    facts.add({"From", as_text(partition.source)});
    facts.add({"IPoIB", ipoib_of(partition)});
    facts.add({"Service level", as_text(partition.service_level)});
    if (partition.bandwidth_percent) facts.add({"Bandwidth", bandwidth_of(partition)});
    facts.add_list("Labels", api::list_of(partition.labels, [](const auto& label) {
                       return label.first + '=' + label.second;
                   }));
    facts.add_list("Full", members_as(reply, "full"));
    facts.add_list("Limited", members_as(reply, "limited"));
    facts.add_list("Both", members_as(reply, "both"));
    facts.add_list("Except", texts_of(reply.except));
    facts.add_list("At index 0", texts_of(partition.index0_members));
    facts.add_list("Added on top", added_to(partition));
    facts.add_list("Removed on top", texts_of(partition.removed));
    return facts.text() + '\n' + holder_table(reply.ports);
}

}  // namespace

Commands partition_commands() {
    return {
        {.name = "partition",
         .summary = "Look at and change who may talk to whom",
         .details = "A change is stored by the daemon, on top of your files, which it never rewrites.\n"
                    "It returns when the hardware has it. Each takes --dry-run."},
        {.name = "partition list",
         .summary = "List the partitions, and where each came from",
         .details = "FULL and LIMITED count the ports that hold the key now.",
         .action = CallRoute<api::ListPartitions>{show_partitions}},
        {.name = "partition show",
         .summary = "Show its members, and the ports that hold its key",
         .arguments = {partition_argument()},
         .action = CallRoute<api::GetPartition>{show_one_partition}},
    };
}

}  // namespace weft::ctl
