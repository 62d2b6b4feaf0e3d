#include "weftctl/status_view.hpp"

#include <set>

#include <fmt/ranges.h>

#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string state_line(const api::Status& status) {
    if (status.healthy) return as_text(status.state) + ", healthy";
    return as_text(status.state) + (status.problems.empty() ? ", not ready yet" : ", NOT HEALTHY");
}

std::string fabric_line(const api::Status& status) {
    const std::string routers = status.routers == 0 ? "" : as_counted(status.routers, "router") + ", ";
    return fmt::format("{}, {}, {}{}", as_counted(status.hosts, "host port"),
                       as_counted(status.switches, "switch", "switches"), routers,
                       as_counted(status.links, "link"));
}

std::string history_line(const api::ImageRing& history, WallTime now) {
    if (!history.live || !history.oldest) return "no images";
    return fmt::format("{} over {}, the newest {} ago", as_counted(history.images, "image"),
                       as_span_between(history.oldest->image_start, history.live->image_end),
                       as_span_between(history.live->image_end, now));
}

std::string manager_line(const api::Manager& other) {
    std::string line = fmt::format("{} on {}", as_text(other.state), place_of(other));
    if (as_text(other.state) == "silent") return line;
    line += fmt::format(", priority {}", other.priority);
    if (as_text(other.standing) == "unlisted") return line + ", not enrolled";
    if (as_text(other.standing) == "other_key") return line + ", with another SM_Key";
    if (!other.is_weft) return line + ", not Weft";
    if (!other.same_policy) return line;
    if (other.shares_secret) return line + (*other.same_policy ? ", in step" : ", not in step yet");
    return line + (*other.same_policy ? ", the same policy" : ", another policy");
}

std::string status_facts(const api::Status& status) {
    Table facts = Table::of_facts();
    facts.add({"State", state_line(status)});
    facts.add({"Fabric", fabric_line(status)});
    facts.add({"Manager", fmt::format("weftd {}{}, priority {}, up {}", as_text(status.version),
                                      status.port ? " on " + as_port(*status.port) : "", status.priority,
                                      as_span_between(status.started, status.now))});
    for (const auto& other : status.other_managers) facts.add({"Other manager", manager_line(other)});
    if (const auto& pass = status.last_pass; pass) {
        facts.add({"Last sweep",
                   fmt::format("{} ago ({}): {} and {} in {}", as_span_between(pass->ended, status.now),
                               as_text(pass->cause), as_counted(pass->gets, "Get"),
                               as_counted(pass->sets, "Set"), as_span(pass->took_seconds))});
    }
    if (status.fingerprint) facts.add({"Certificate", as_text(status.fingerprint)});
    facts.add({"Counters", history_line(status.history, status.now)});
    return facts.text();
}

// A cloud has hundreds of partitions, and the status should fit on a screen.
std::string partition_table(std::span<const api::PartitionSummary> partitions) {
    if (partitions.empty()) return "";
    const std::size_t shown = std::min<std::size_t>(partitions.size(), 10);
    Table table{{{"PARTITION"}, {"PKEY"}, {"FULL", Align::right}, {"LIMITED", Align::right}}};
    for (const auto& partition : partitions.first(shown)) {
        table.add({as_text(partition.name), as_text(partition.pkey), as_count(partition.full_members),
                   as_count(partition.limited_members)});
    }
    const std::size_t rest = partitions.size() - shown;
    return '\n' + table.text() + (rest == 0 ? "" : fmt::format("and {} more; --json lists them all\n", rest));
}

std::string problem_list(std::string_view heading, std::span<const api::Problem> problems) {
    if (problems.empty()) return "";
    std::string text = fmt::format("\n{}\n", heading);
    for (const auto& problem : problems) text += fmt::format("  - {}\n", as_text(problem.message));
    return text;
}

std::string advice_on(std::span<const api::Problem> problems) {
    std::set<std::string_view> lines;
    for (const auto& problem : problems) {
        if (!problem.devices) continue;
        lines.insert(problem.code.starts_with("bad_")
                         ? "  weftctl cables has the evidence.\n"
                         : "  weftctl topology check lists them. If they are meant: weftctl accept fabric\n");
    }
    return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace

std::string place_of(const api::Manager& manager) {
    return manager.port ? as_port(*manager.port) : as_text(manager.guid);
}

std::string show_status(const api::Status& status) {
    return status_facts(status) + partition_table(status.partitions) +
           problem_list("Problems", status.problems) + advice_on(status.problems) +
           problem_list("Warnings", status.warnings);
}

}  // namespace weft::ctl
