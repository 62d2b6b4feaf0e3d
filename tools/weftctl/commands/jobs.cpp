// weftctl job.
#include "api/jobs.hpp"

#include "weftctl/commands/families.hpp"
#include "weftctl/link_table.hpp"

namespace weft::ctl {
namespace {

std::string as_job_size(const api::Job& job) {
    return fmt::format("{} on {}", as_counted(job.ports, "port"), as_counted(job.rails, "rail"));
}

std::string show_job_change(const api::JobChange& reply) {
    std::string text = reply.job.ended ? fmt::format("Job {} has ended.\n", as_text(reply.job.id))
                                       : fmt::format("Job {} has its routes: {}.\n", as_text(reply.job.id),
                                                     as_job_size(reply.job));
    Table facts = Table::of_facts();
    facts.add_list("Unknown, and left out", reply.unknown_hosts);
    facts.add_list("Absent for now", reply.absent_hosts);
    facts.add_list("Replaced", reply.replaced);
    text += facts.text();
    for (const std::string& note : reply.notes) text += fmt::format("Note: {}\n", as_text(note));
    return text;
}

std::string as_end(const api::Job& job) {
    return (job.may_have_ended_earlier ? "before " : "") + as_time(job.ended);
}

std::string show_jobs(const api::JobList& reply) {
    if (reply.jobs.empty()) return "There is no job.\n";
    Table table{{{"JOB"}, {"STARTED"}, {"ENDED"}, {"BY"}, {"PORTS", Align::right}, {"HOSTS"}}};
    for (const api::Job& job : reply.jobs)
        table.add({job.id, as_time(job.started), as_end(job), as_text(job.started_by), as_count(job.ports),
                   job.hosts});
    return table.text();
}

std::string show_job_links(const api::JobFindings& findings) {
    LinkTable table{"FROM",
                    "TO",
                    {{"RATE"},
                     {"OUTAGES", Align::right},
                     {"INTEGRITY", Align::right},
                     {"CONGESTION", Align::right},
                     {"LOAD", Align::right},
                     {"SHARED WITH"}}};
    for (const api::JobLink& entry : findings.links) {
        const api::Link<api::JudgedPort>& link = entry.link;
        const auto worse = [&](std::optional<double> api::JudgedPort::* field) {
            return std::max(link.from.*field, link.to ? *link.to.*field : std::nullopt);
        };
        table.add(link, {as_text(link.rate), as_count(entry.outages),
                         as_number(worse(&api::JudgedPort::integrity_score)),
                         as_number(worse(&api::JudgedPort::congestion_score)),
                         as_percent(worse(&api::JudgedPort::utilization_percent)),
                         as_text(listed(entry.shared_with, 4))});
    }
    return fmt::format("\n{}\n{} of {}, the worst first\n", table.text(), findings.links.size(),
                       as_counted(findings.total, "link"));
}

std::string show_job_report(const api::JobReport& reply) {
    const api::Job& job = reply.job;
    Table facts = Table::of_facts();
    facts.add({"Job", fmt::format("{}, {}", job.id, as_job_size(job))});
    facts.add({"Hosts", job.hosts});
    facts.add({"Time", fmt::format("{} to {}", as_time(job.started), job.ended ? as_end(job) : "now")});
    if (!reply.findings) return fmt::format("{}\n\n{}", as_text(reply.verdict), facts.text());

    const api::JobFindings& findings = *reply.findings;
    const api::JobTraffic& traffic = findings.traffic;
    facts.add({"Image", as_image(findings.span)});
    facts.add({"Traffic", fmt::format("{} sent, {} received; {} of link speed, and {} at the busiest port",
                                      with_prefix(static_cast<double>(traffic.xmit_bytes), "B"),
                                      with_prefix(static_cast<double>(traffic.rcv_bytes), "B"),
                                      as_percent(traffic.utilization_percent.mean),
                                      as_percent(traffic.utilization_percent.max))});
    if (traffic.ports_not_read > 0) facts.add({"Not read", as_counted(traffic.ports_not_read, "port")});
    if (!findings.routes_known)
        facts.add({"Routes", "not all are known, so links between switches are missing"});
    const auto as_sharing = [](const api::SharingJob& other) {
        return fmt::format("{} ({})", other.id, as_counted(other.links, "link"));
    };
    if (!findings.shared_with.empty())
        facts.add({"Shared with", listed(api::list_of(findings.shared_with, as_sharing))});
    return fmt::format("{}\n\n{}{}", as_text(reply.verdict), facts.text(), show_job_links(findings));
}

}  // namespace

Commands job_commands() {
    const Argument id{.name = "ID", .help = "The job's id", .required = true};
    const auto count = [](std::string_view name, std::string_view help) {
        return Argument{.name = name, .help = help, .value_name = "N", .type = Argument::Type::count};
    };
    return {
        {.name = "job", .summary = "Route for the jobs that are running, and report on them"},
        {.name = "job start",
         .summary = "Lay out the routes to a job's hosts",
         .details = "It returns when the switches have them. A job that still has one of the hosts\nis "
                    "ended.\n\nExample:\n  weftctl job start 4711 --hosts 'gpu[001-016,040]'",
         .arguments = {id,
                       {.name = "--hosts",
                        .help = "As Slurm lists them, in the order of the ranks",
                        .value_name = "LIST",
                        .required = true}},
         .action = CallRoute<api::StartJob>{.show = show_job_change, .patience = patience_for_changes}},
        {.name = "job end",
         .summary = "Give its hosts their plain routes back",
         .arguments = {id},
         .action = CallRoute<api::EndJob>{.show = show_job_change, .patience = patience_for_changes}},
        {.name = "job list",
         .summary = "List the jobs that are running, or those of a time",
         .arguments = range_arguments({count("--limit", "The most that have ended; 50 by default")}),
         .action = CallRoute<api::ListJobs>{show_jobs}},
        {.name = "job report",
         .summary = "Say whether the fabric slowed a job, and where",
         .arguments = {id,
                       {.name = "--at",
                        .help = "Of a requeued job, the run of this time",
                        .value_name = "TIME"},
                       count("--limit", "The most links; 10 by default"),
                       count("--offset", "Links to pass over")},
         .action = CallRoute<api::GetJobReport>{.show = show_job_report, .patience = patience_for_changes}},
    };
}

}  // namespace weft::ctl
