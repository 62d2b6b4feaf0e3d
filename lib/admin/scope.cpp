#include "admin/scope.hpp"

#include <algorithm>
#include <span>

#include "admin/changes.hpp"
#include "admin/describe.hpp"
#include "admin/visibility.hpp"
#include "archive/reader.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"

namespace weft::admin {
namespace {

constexpr std::size_t most_hosts_not_found = 100;  // named in a reply

void narrow_to_job(Scope& scope) {
    const fabric::Fabric& fabric = scope.fabric();
    history::PortSet& hosts = scope.hosts.emplace(fabric);
    for (const fabric::Rail& rail : scope.run->job->rails) {
        for (const Guid guid : rail) {
            const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
            if (port) hosts.add(fabric, *port);
            if (!port) scope.hosts_not_found.push_back(scope.known_hosts->label_of(guid));
        }
    }
    history::PortSet& all = scope.hosts_and_routes.emplace(hosts);
    for (const fabric::PortIndex port : trunks_of(*scope.run, *scope.image)) all.add(fabric, port);
}

// The arguments are checked first, then the image, then the names.
Result<Scope> resolve_scope(Scope scope, const ImageSource& source) {
    std::optional<config::PortSelection> hosts;
    const std::optional<std::string> list = scope.choice.within.hosts;
    if (list) hosts = WEFT_TRY(config::parse_port_selection(*list));
    scope.image = WEFT_TRY(source());
    if (const auto& name = scope.choice.group) scope.group = WEFT_TRY(find_group(*scope.criteria, *name));
    if (const auto& name = scope.choice.virtual_fabric)
        scope.tenant = WEFT_TRY(find_virtual_fabric(*scope.image, *name));
    if (scope.run) narrow_to_job(scope);
    if (!hosts) return scope;
    history::PortFinder finder{scope.fabric(), scope.known_hosts->names_by_node()};
    WEFT_TRY(finder.check_unambiguous(*hosts));
    scope.hosts = finder.find(*hosts, &scope.hosts_not_found);
    if (scope.hosts->ports().empty()) {
        return fail(ErrorCode::not_found, "no active port of this image is among {}", in_quotes(*list));
    }
    add_routes_between(scope.hosts_and_routes.emplace(*scope.hosts), *scope.image,
                       scope.known_hosts->names_by_node());
    return scope;
}

}  // namespace

history::PortSet Scope::ports() const {
    const auto of_group = [&] {
        return history::PortFinder{fabric(), known_hosts->names_by_node()}.find(group->members);
    };
    if (!tenant && !group) return hosts_and_routes ? *hosts_and_routes : history::all_ports(fabric());
    history::PortSet set = tenant ? ports_of(*image, *tenant) : of_group();
    if (tenant && group) set.keep_only(of_group());
    return narrowed(std::move(set));
}

history::PortSet Scope::members() const {
    history::PortSet set = ports();
    if (hosts) set.keep_only(*hosts);
    return set;
}

history::PortSet Scope::narrowed(history::PortSet set) const {
    if (hosts_and_routes) set.keep_only(*hosts_and_routes);
    if (choice.whole_port) set.share = {};
    return set;
}

api::Scope Scope::describe() const {
    const fabric::Job* job = run ? run->job.get() : nullptr;
    api::Scope scope{describe_image(*image), if_any(group, &config::PortGroup::name),
                     if_any(tenant, &fabric::VirtualFabric::name), if_any(job, &fabric::Job::id)};
    if (!hosts) return scope;
    const auto named =
        std::span{hosts_not_found}.first(std::min(hosts_not_found.size(), most_hosts_not_found));
    scope.chosen = api::ChosenHosts{.hosts = job ? job->hosts : *choice.within.hosts,
                                    .routes_known = image->routes && image->routes->is_complete,
                                    .hosts_not_found_count = hosts_not_found.size(),
                                    .hosts_not_found = {named.begin(), named.end()}};
    return scope;
}

OffLoop<Scope> scope_source(const Call& call, ScopeChoice choice, ImageSource image) {
    return [asked = Scope{std::move(choice), visible_criteria(call), known_hosts(call)},
            image = std::move(image)] { return resolve_scope(asked, image); };
}

Result<OffLoop<Scope>> scope_source(const Call& call, const ScopeChoice& choice) {
    const api::HostsAndTime& within = choice.within;
    if (!within.job) return scope_source(call, choice, WEFT_TRY(image_source(call, within.when)));
    if (within.hosts) return fail(ErrorCode::invalid_argument, "give hosts or a job, not both");
    const KnownJobs jobs = WEFT_TRY(known_jobs(call));
    ImageSource given;
    if (within.when.is_given()) given = WEFT_TRY(image_source(call, within.when));
    call.is_slow = call.is_slow || !given;
    const WallTime now = call.loop.wall_now();
    // An image may be named otherwise than by a time.
    const std::string time = within.when.range.to.value_or(within.when.one.image.value_or(""));
    return [asked = Scope{choice, visible_criteria(call), known_hosts(call)}, jobs, given,
            timeline = timeline_of(call), now,
            at = parse_wall_time(time, now).value_or(WallTime::max())]() -> Result<Scope> {
        const archive::JobRun run = WEFT_TRY(jobs.find(*asked.choice.within.job, at));
        Scope scope = asked;
        scope.run = run;
        // At a given time, the routes are those of that time.
        if (!given) jobs.ended.add_trunks({&*scope.run, 1});
        return resolve_scope(
            std::move(scope), given ? given : [&] { return image_of_job(run, timeline, now); });
    };
}

Result<KnownJobs> known_jobs(const Call& call) {
    if (call.control == nullptr) return fail_without_daemon();
    if (tenants_keys(call.caller)) return fail(ErrorCode::permission_denied, "jobs are the administrators'");
    return WEFT_TRY(call.control->jobs())->known();
}

Result<history::ImagePtr> image_of_job(const archive::JobRun& run, const archive::Timeline& timeline,
                                       WallTime now) {
    return read_image(WEFT_TRY(timeline.cover(WEFT_TRY(timeline.mended(run.job->started, run.ended, now)))));
}

api::JudgedPort describe_judged_port(const history::Scorer& scorer, fabric::PortIndex port) {
    const history::Image& image = scorer.image();
    const std::optional<history::Sent> sent = scorer.sent_from(port);
    api::JudgedPort judged{.port = describe_port(*image.fabric, port),
                           .reading = describe_reading(image.readings[port]),
                           .utilization_percent = scorer(port, Measure::utilization),
                           .packets_per_second = scorer(port, Measure::packet_rate),
                           .discards_percent = scorer(port, Measure::discards),
                           .integrity_score = scorer(port, Measure::integrity),
                           .congestion_score = scorer(port, Measure::congestion),
                           .sma_congestion_score = scorer(port, Measure::sma_congestion),
                           .bubble_score = scorer(port, Measure::bubble),
                           .security_score = scorer(port, Measure::security),
                           .routing_score = scorer(port, Measure::routing),
                           .xmit_bytes_per_second = if_any(sent, &history::Sent::bytes_per_second),
                           .xmit_is_lower_bound = sent && sent->is_saturated,
                           .whole_port = !sent || !sent->is_of_level};
    for (const history::CounterInfo& info : history::all_counters) {
        const std::uint64_t count = image.deltas[info.counter][port];
        if (info.unit == history::CounterUnit::events && count > 0)
            judged.errors.emplace_back(info.name, count);
    }
    return judged;
}

api::ReadPort describe_read_port(const history::Image& image, fabric::PortIndex port) {
    return {describe_port(*image.fabric, port), describe_reading(image.readings[port])};
}

}  // namespace weft::admin
