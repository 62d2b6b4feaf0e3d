#include "admin/metrics/exporter.hpp"

#include <map>
#include <set>

#include "admin/metrics/exposition.hpp"
#include "admin/visibility.hpp"
#include "base/waiting.hpp"
#include "history/history.hpp"
#include "sa/administrator.hpp"

namespace weft::admin {
namespace {

void write_health_metrics(std::string& text, const ManagerStatus& status) {
    MetricFamily{text, "weft_build_info", "Always 1. The label gives the version."}.add(
        metric_labels({{"version", WEFT_VERSION}}), 1);
    MetricFamily{text, "weft_start_time_seconds", "When the daemon started, in Unix time."}.add_seconds(
        to_seconds(status.started.time_since_epoch()));

    MetricFamily roles{text, "weft_state", "1 for the state that the manager is in, 0 for the others."};
    using enum sm::Role;
    for (const sm::Role role : {discovering, master, standby, observing}) {
        roles.add(metric_labels({{"state", to_string(role)}}), role == status.subnet.role ? 1 : 0);
    }
    MetricFamily{text, "weft_healthy", "1 if it has taken a role and no problem is an error."}.add(
        status.is_healthy() ? 1 : 0);

    std::map<std::string, std::uint64_t> counts;
    for (const Problem& problem : status.problems) {
        const bool is_error = problem.severity == Problem::Severity::error;
        ++counts[metric_labels({{"code", problem.code}, {"severity", is_error ? "error" : "warning"}})];
    }
    MetricFamily problems{text, "weft_problems", "The problems and warnings that weftctl status lists."};
    for (const auto& [labels, count] : counts) problems.add(labels, count);

    std::set<std::string> named;
    for (const Problem& problem : status.problems) {
        for (const Problem::Subject& subject : problem.first_subjects())
            named.insert(
                metric_labels({{"code", problem.code}, {"device", subject.name}, {"peer", subject.peer}}));
    }
    MetricFamily faults{text, "weft_fault", "1 for each switch, cable or module that a problem is about."};
    for (const std::string& labels : named) faults.add(labels, 1);
}

void write_subnet_metrics(std::string& text, const sm::Status& subnet, const fabric::Fabric& fabric) {
    MetricFamily{text, "weft_hosts", "Host ports on the fabric."}.add(fabric.host_port_count());
    MetricFamily{text, "weft_switches", "Switches on the fabric."}.add(fabric.switches().size());
    MetricFamily{text, "weft_links", "Cables that are up."}.add(fabric.link_count());
    MetricFamily{text, "weft_other_managers", "Other subnet managers on the fabric."}.add(
        subnet.others.size());
    MetricFamily{text, "weft_passes_total", "Sweeps of the subnet manager."}.add(subnet.sweeps);
    if (subnet.last_sweep) {
        MetricFamily{text, "weft_last_pass_duration_seconds", "How long the latest sweep took."}.add_seconds(
            to_seconds(subnet.last_sweep->took));
    }
    MetricFamily sent{text, "weft_smps_sent_total", "SMPs sent. Every attempt counts."};
    sent.add(metric_labels({{"method", "get"}}), subnet.smps.gets);
    sent.add(metric_labels({{"method", "set"}}), subnet.smps.sets);
    MetricFamily{text, "weft_smps_lost_total", "SMPs that got no answer."}.add(subnet.smps.lost);
    MetricFamily{text, "weft_smps_failed_total", "Requests that ran out of attempts."}.add(
        subnet.smps.failed);
}

void write_partition_metrics(std::string& text, const std::vector<PartitionSummary>& partitions) {
    MetricFamily{text, "weft_partitions", "Partitions in the policy."}.add(partitions.size());
    MetricFamily members{text, "weft_partition_members", "End ports that hold the partition's key."};
    for (const PartitionSummary& partition : partitions) {
        const auto labels = [&](std::string_view membership) {
            return metric_labels({{"partition", partition.name},
                                  {"pkey", to_string(partition.pkey)},
                                  {"membership", membership}});
        };
        members.add(labels("full"), partition.full_members);
        members.add(labels("limited"), partition.limited_members);
    }
}

void write_administration_metrics(std::string& text, const sa::Administrator& administrator) {
    sa::PortLoad all;
    for (const sa::PortLoad& load : administrator.loads()) {
        all.delayed += load.delayed;
        all.dropped += load.dropped;
    }
    const sa::Registry& registry = administrator.registry();
    MetricFamily{text, "weft_sa_requests_total", "Requests to the subnet administrator."}.add(
        administrator.statistics().requests);
    MetricFamily{text, "weft_sa_requests_delayed_total", "Requests that waited for their port's quota."}.add(
        all.delayed);
    MetricFamily{text, "weft_sa_requests_dropped_total",
                 "Requests that were too far past their port's quota."}
        .add(all.dropped);
    MetricFamily{text, "weft_multicast_groups", "Multicast groups."}.add(registry.groups.all().size());
    MetricFamily{text, "weft_multicast_lids", "Multicast LIDs in use."}.add(registry.groups.mlids().in_use());
}

}  // namespace

// A standby reads no counters. What it read as master would stand beside the new master's series for ever.
history::ImagePtr Exporter::latest_image(sm::Role role) const {
    return history_.images().empty() || role == sm::Role::standby ? nullptr : history_.images().back();
}

Task<Result<Response>> Exporter::scrape(MetricDetail detail) {
    const ManagerStatus status = view_.status();
    Response response{.content_type = std::string{exposition_type}};
    write_health_metrics(response.body, status);
    write_subnet_metrics(response.body, status.subnet, *view_.snapshot()->fabric);
    if (const policy::PolicyPtr policy = control_ != nullptr ? control_->policy() : nullptr) {
        MetricFamily{response.body, "weft_policy_revision", "The revision of the policy in force."}.add(
            policy->revision.number);
        write_partition_metrics(response.body, status.partitions);
    }
    if (const sa::Administrator* administrator = control_ != nullptr ? control_->administrator() : nullptr)
        write_administration_metrics(response.body, *administrator);
    const history::ImagePtr image = latest_image(status.subnet.role);
    if (!image) co_return response;

    MetricFamily{response.body, "weft_counters_image_age_seconds", "The time since the latest image ended."}
        .add_seconds(to_seconds(std::max(loop_.wall_now() - image->end, Duration::zero())));
    auto write = [&metrics = image_metrics_, image, detail] { return metrics.of(image, detail); };
    response.shared_tail = co_await compute_on(*worker_, std::move(write));
    co_return response;
}

OffLoop<Response> Exporter::scrape_for(history::OwnsKey owns, LostCablesSource lost,
                                       MetricDetail detail) const {
    ManagerStatus whole = view_.status();
    const history::ImagePtr image = latest_image(whole.subnet.role);
    return [whole = std::move(whole), snapshot = view_.snapshot(), image, owns = std::move(owns),
            lost = std::move(lost), detail] {
        const ManagerStatus status =
            excerpt_of(whole, *history::excerpt_of(*snapshot, owns).fabric, lost(), owns);
        Response response{.content_type = std::string{exposition_type}};
        write_health_metrics(response.body, status);
        write_partition_metrics(response.body, status.partitions);
        if (image) response.shared_tail = port_metrics(*excerpt_of(*image, owns), detail);
        return response;
    };
}

}  // namespace weft::admin
