#include "admin/job_report.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "admin/describe.hpp"
#include "admin/scope.hpp"
#include "fabric/cables.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

using fabric::PortIndex;

constexpr double half_full = 50;  // percent, as a mean over the job's time
constexpr double full = 90;

struct CrossedLink {
    PortIndex end;  // the worse one
    std::uint64_t outages = 0;
    double integrity = 0;
    double congestion =
        0;  // only between switches, since a host that is slow to receive is the job's own affair
    double utilization = 0;
    bool has_too_many_errors = false;
    bool is_too_slow = false;  // busy, and below the speed of the job's fastest port
    bool is_congested = false;
    std::vector<std::string> shared_with;

    auto badness() const {
        return std::tuple{outages,   has_too_many_errors, is_too_slow,       is_congested,
                          integrity, congestion,          shared_with.size()};
    }
};

using CrossedLinks = std::map<PortIndex, CrossedLink>;  // by their lower ends

PortIndex lower_end_of(const fabric::Fabric& fabric, PortIndex port) {
    return std::min(port, fabric[port].peer.value_or(port));
}

CrossedLink judge_link(const history::Scorer& scorer, const history::Criteria& criteria, BitRate of_hosts,
                       PortIndex port) {
    using history::Measure;
    const history::Image& image = scorer.image();
    const fabric::Fabric& fabric = *image.fabric;
    CrossedLink link{.end = port};
    std::pair<double, double> worst;
    for (const PortIndex end : {port, fabric[port].peer.value_or(port)}) {
        const std::pair scores{scorer.score(end, Measure::integrity),
                               joins_switches(fabric, end) ? scorer.score(end, Measure::congestion) : 0};
        if (scores > worst) link.end = end;
        worst = std::max(worst, scores);
        link.integrity = std::max(link.integrity, scores.first);
        link.congestion = std::max(link.congestion, scores.second);
        link.utilization = std::max(link.utilization, scorer(end, Measure::utilization).value_or(0));
        link.outages = std::max(link.outages, image.deltas[history::Counter::link_downs][end]);
    }
    const auto reaches = [&](double score, Measure measure) {
        const std::optional<double> threshold = threshold_of(measure, criteria.thresholds);
        return threshold && score >= *threshold;
    };
    link.has_too_many_errors = reaches(link.integrity, Measure::integrity);
    link.is_too_slow = fabric[port].rate.data() < of_hosts && link.utilization >= half_full;
    link.is_congested = reaches(link.congestion, Measure::congestion);
    return link;
}

fabric::PortList crossed_trunks(const archive::JobRun& run, const history::Image& image) {
    fabric::PortList ends = trunks_of(run, image);
    std::erase_if(ends, [&](PortIndex end) { return end != lower_end_of(*image.fabric, end); });
    return ends;
}

// A port's counter shows an outage only once the link is back, and does not say when it was. So those that
// have events go by those, and the counter adds only what was too brief for one.
void note_outages(CrossedLinks& links, const JobEvidence& evidence) {
    const history::Image& image = *evidence.image;
    const fabric::Fabric& fabric = *image.fabric;
    const auto for_each_link = [&](const std::vector<Event>& events, const auto& visit) {
        for (const Event& event : events) {
            const std::optional<PortIndex> end =
                event.ports.empty() ? std::nullopt : fabric.find_end_port(event.ports.front().guid);
            const auto port =
                end ? fabric.find_port(fabric[*end].node, event.ports.front().number) : std::nullopt;
            if (const auto link = port ? links.find(lower_end_of(fabric, *port)) : links.end();
                link != links.end())
                visit(event, link->second);
        }
    };
    for_each_link(evidence.returned_links, [&](const Event& event, CrossedLink& link) {
        if (event.time >= image.start - image.interval && event.time <= image.end && link.outages > 0)
            --link.outages;
    });
    for_each_link(evidence.lost_links, [](const Event& /*event*/, CrossedLink& link) { ++link.outages; });
    std::erase_if(links,
                  [&](const auto& entry) { return !fabric[entry.first].peer && entry.second.outages == 0; });
}

std::vector<api::SharingJob> note_sharing(CrossedLinks& links, const fabric::Job& job,
                                          const std::vector<archive::JobRun>& others,
                                          const history::Image& image) {
    std::vector<api::SharingJob> sharing;
    for (const archive::JobRun& other : others) {
        if (other.job->id == job.id && other.job->started == job.started) continue;
        api::SharingJob shared{other.job->id};
        for (const PortIndex end : crossed_trunks(other, image)) {
            const auto link = links.find(end);
            if (link == links.end()) continue;
            link->second.shared_with.push_back(shared.id);
            ++shared.links;
        }
        if (shared.links > 0) sharing.push_back(std::move(shared));
    }
    std::ranges::stable_sort(sharing, std::greater{}, &api::SharingJob::links);
    return sharing;
}

api::JobTraffic traffic_of_ports(const history::Scorer& scorer, const fabric::PortList& ports,
                                 std::size_t announced) {
    api::JobTraffic traffic;
    std::vector<double> loads;
    for (const PortIndex port : ports) {
        traffic.xmit_bytes += scorer.image().deltas[history::Counter::xmit_bytes][port];
        traffic.rcv_bytes += scorer.image().deltas[history::Counter::rcv_bytes][port];
        if (const std::optional<double> load = scorer(port, history::Measure::utilization))
            loads.push_back(*load);
    }
    const auto was_read = [&](PortIndex port) {
        const history::Reading& reading = scorer.image().readings[port];
        return reading.status == history::ReadingStatus::ok && !reading.partly_stale;
    };
    traffic.ports_not_read = announced - std::ranges::count_if(ports, was_read);
    if (!loads.empty())
        traffic.utilization_percent = {
            std::reduce(loads.begin(), loads.end()) / static_cast<double>(loads.size()),
            std::ranges::min(loads), std::ranges::max(loads)};
    return traffic;
}

std::string label_of_link(const fabric::Fabric& fabric, PortIndex end) {
    const std::optional<PortIndex> peer = fabric[end].peer;
    return port_label(fabric, end) + (peer ? " - " + port_label(fabric, *peer) : "");
}

// Why the counters may have missed something. Empty if they are whole.
std::string gap_in(const JobEvidence& evidence, const api::JobFindings& findings) {
    const history::Image& image = *evidence.image;
    if (findings.traffic.ports_not_read > 0)
        return fmt::format("{} of it could not be read throughout",
                           counted(findings.traffic.ports_not_read, "port"));
    if (!findings.routes_known) return "not all its routes are known";
    const Duration length = evidence.span.to - evidence.span.from;
    if (length < image.interval) return "it was shorter than the time between two readings";
    if (image.composition().covered + (2 * image.interval) < length * 9 / 10)
        return "the counters cover only a part of its time";
    return {};
}

// The links are sorted, the worst first.
std::pair<bool, std::string> verdict_on(const std::vector<CrossedLink>& links, const fabric::Fabric& fabric,
                                        const std::string& gap) {
    const CrossedLink& worst = links.front();
    const auto named = [&](const auto& is_alike) {
        const std::size_t more = std::ranges::count_if(links, is_alike) - 1;
        return label_of_link(fabric, worst.end) + (more > 0 ? " and " + counted(more, "other link") : "");
    };
    const auto slowed = [](const std::string& cause) {
        return std::pair{true, fmt::format("The fabric slowed it: {}.", cause)};
    };
    const auto probably_not = [](const std::string& doubt) {
        return std::pair{false, fmt::format("The fabric probably did not slow it, though {}.", doubt)};
    };
    if (worst.outages > 0) return slowed(named(&CrossedLink::outages) + " went down");
    if (worst.has_too_many_errors)
        return slowed(named(&CrossedLink::has_too_many_errors) + " had too many errors");
    if (worst.is_too_slow)
        return slowed(fmt::format("{} ran below its hosts' speed, at {}", named(&CrossedLink::is_too_slow),
                                  to_string(fabric[worst.end].rate)));
    if (worst.is_congested && !worst.shared_with.empty())
        return slowed(fmt::format("packets waited at {}, shared with {}", named(&CrossedLink::is_congested),
                                  listed(worst.shared_with)));
    if (worst.is_congested) {
        const auto own = std::ranges::find_if(links, [&](const CrossedLink& link) {
            return !joins_switches(fabric, link.end) && link.utilization >= full;
        });
        if (own != links.end())
            return probably_not("packets waited, since its own traffic filled " +
                                label_of_link(fabric, own->end));
        return slowed(fmt::format("packets waited at {}, which no other announced job crossed",
                                  named(&CrossedLink::is_congested)));
    }
    if (worst.integrity > 0) return probably_not(named(&CrossedLink::integrity) + " had some errors");
    if (!gap.empty()) return probably_not(gap);
    return {false, "The fabric did not slow it: its links had no errors, no outage and little waiting."};
}

api::JobLink describe_crossed_link(const history::Scorer& scorer, const CrossedLink& link) {
    constexpr std::size_t most_named = 16;
    const auto named = std::span{link.shared_with}.first(std::min(link.shared_with.size(), most_named));
    return {describe_link(*scorer.image().fabric, link.end,
                          [&](PortIndex end) { return describe_judged_port(scorer, end); }),
            link.outages,
            link.has_too_many_errors,
            link.is_congested,
            {named.begin(), named.end()}};
}

}  // namespace

api::Job describe_job(const archive::JobRun& run) {
    const fabric::Job& job = *run.job;
    return {.id = job.id,
            .hosts = job.hosts,
            .rails = job.rails.size(),
            .ports = std::transform_reduce(job.rails.begin(), job.rails.end(), Count{0}, std::plus{},
                                           std::ranges::size),
            .standing = job.started_by.empty(),
            .started = job.started,
            .started_by = unless_empty(job.started_by),
            .ended = if_any(run.ended, [&](WallTime ended) { return std::max(ended, job.started); }),
            .may_have_ended_earlier = run.may_have_ended_earlier};
}

api::JobReport report_on_job(const JobEvidence& evidence, const history::Criteria& criteria,
                             const api::Page& page) {
    const archive::JobRun& run = evidence.run;
    const history::Image& image = *evidence.image;
    const fabric::Fabric& fabric = *image.fabric;
    const history::Scorer scorer{image, criteria.weights};
    fabric::PortList own_ports;
    BitRate fastest;
    for (const Guid guid : ports_of(*run.job)) {
        const std::optional<PortIndex> port = fabric.find_end_port(guid);
        if (port) fastest = std::max(fastest, fabric[own_ports.emplace_back(*port)].rate.data());
    }
    CrossedLinks crossed;
    for (const fabric::PortList& ends : {own_ports, crossed_trunks(run, image)}) {
        for (const PortIndex end : ends)
            crossed[lower_end_of(fabric, end)] = judge_link(scorer, criteria, fastest, end);
    }
    note_outages(crossed, evidence);

    api::JobReport report{.job = describe_job(run)};
    api::JobFindings findings{.span = describe_image(image),
                              .routes_known = run.trunks || (image.routes && image.routes->is_complete),
                              .traffic = traffic_of_ports(scorer, own_ports, report.job.ports),
                              .total = crossed.size(),
                              .shared_with = note_sharing(crossed, *run.job, evidence.others, image)};
    std::vector<CrossedLink> links = list_of(crossed, &CrossedLinks::value_type::second);
    std::ranges::stable_sort(links, std::greater{}, &CrossedLink::badness);
    findings.links = list_of(on_page(links, page, 10),
                             [&](const CrossedLink& link) { return describe_crossed_link(scorer, link); });
    if (links.empty() || (!findings.traffic.utilization_percent.mean && links.front().outages == 0)) {
        report.verdict =
            "Whether the fabric slowed it is not known: none of its ports was read in that time.";
    } else {
        std::tie(report.slowed, report.verdict) = verdict_on(links, fabric, gap_in(evidence, findings));
    }
    report.findings = std::move(findings);
    return report;
}

}  // namespace weft::admin
