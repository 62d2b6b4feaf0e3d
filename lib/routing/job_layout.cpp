#include "routing/job_layout.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <set>

#include "fabric/changes.hpp"
#include "routing/bystanders.hpp"
#include "routing/drafting.hpp"
#include "routing/job_balancer.hpp"
#include "routing/plain_recovery.hpp"

namespace weft::routing {

struct JobLayout {
    Routes plain;
    fabric::Jobs jobs;
    std::vector<RailPtr> rails;
    std::shared_ptr<const fabric::Fabric>
        graphs_fabric;  // it has the cables between switches that `plain` has
    std::shared_ptr<const SwitchGraph> graph;
    JobLoads loads;
    // Of jobs that were replaced. Their routes stay for now, since a start moves only its own.
    std::set<Lid> left_over;
};

namespace {

// The work is bounded, so that jobs on a fabric with no room hold up no repair for long.
constexpr std::size_t most_new_lids_counted = 2048;
constexpr std::size_t most_repaired_lids_counted = 48;

struct Pass {
    JobBalancer::Flows flows;
    unsigned most_rounds;
    unsigned percent_of_work;  // by its end
};

constexpr auto passes = std::to_array<Pass>({{JobBalancer::Flows::all, 4, 60},
                                             {JobBalancer::Flows::of_rings, 16, 85},
                                             {JobBalancer::Flows::all, 1, 100}});

bool is_same_start(const fabric::Job& one, const fabric::Job& other) {
    return one.id == other.id && one.logged_at == other.logged_at;
}

void for_each_member(const RailTraffic& rail, const SwitchGraph& graph, const auto& is_wanted,
                     const auto& visit) {
    std::optional<Senders> senders;
    for (std::size_t member = 0; member < rail.members.size(); ++member) {
        if (!is_wanted(rail.members[member].lid)) continue;
        if (!senders) senders.emplace(rail, graph);
        visit(rail.members[member].lid, senders->home_of(member), senders->to(member));
    }
}

// From one layout to the next. It costs as much as the jobs and the routes that have changed.
class LayoutChange {
public:
    LayoutChange(Routes plain, const fabric::Jobs& jobs, const Routes* previous)
        : previous_(previous != nullptr && previous->job_layout ? previous : nullptr),
          old_(previous_ != nullptr ? previous->job_layout.get() : nullptr),
          next_(with_graph({.plain = std::move(plain), .jobs = jobs})) {}

    Routes lay_out() && {
        find_rails();
        if (old_ != nullptr) {
            compare_plain_tables();
            carry_exits_over();
            carry_loads_over();
        }
        JobLoads of_other_jobs = next_.loads;
        load_rails();
        balance(std::move(of_other_jobs));
        return publish();
    }

    // The plain routes are recovered from these, and only what `found` lacks is laid out.
    Routes adopt(const Routes& adopted, const fabric::ForwardingTables& found) && {
        find_rails();
        tables_ = tables_of(graph(), *adopted.tables, entries());
        for (const SwitchIndex at : graph().switches())
            note_moved(found[graph().node_of(at)], tables_.table_of(at));
        PlainRecovery recovery{adopted, graph()};
        for (const RailPtr& rail : next_.rails)
            for_each_member(
                *rail, graph(), [&](Lid lid) { return is_open_[lid.value()] == 0; },
                std::bind_front(&PlainRecovery::merge_routes_to, &recovery));
        next_.plain = std::move(recovery).routes();
        plain_ = tables_of(graph(), *next_.plain.tables, entries());
        const std::vector<std::uint8_t> open = is_open_;
        load_rails();
        is_open_ = open;
        balance(JobLoads(next_.loads.size()));
        return publish();
    }

private:
    const SwitchGraph& graph() const { return *next_.graph; }
    const Destinations& destinations() const { return next_.plain.state->destinations; }
    std::size_t entries() const { return destinations().table_size(); }

    JobLayout with_graph(JobLayout layout) const {
        const auto delta =
            old_ != nullptr ? delta_between(*old_->plain.fabric, *layout.plain.fabric) : std::nullopt;
        const bool keeps_graph = delta && !delta->changes_trunks;
        layout.graphs_fabric = keeps_graph ? old_->graphs_fabric : layout.plain.fabric;
        layout.graph = keeps_graph ? old_->graph : std::make_shared<const SwitchGraph>(*layout.graphs_fabric);
        layout.loads.resize(layout.graph->channels().size());
        return layout;
    }

    void find_rails() {
        std::multimap<std::string_view, RailPtr> earlier;
        for (const RailPtr& rail : old_ != nullptr ? old_->rails : std::vector<RailPtr>{})
            earlier.emplace(rail->job->id, rail);
        const bool keeps_wiring =
            old_ != nullptr && have_same_wiring(*old_->plain.fabric, *next_.plain.fabric);
        for (const fabric::JobPtr& job : next_.jobs) {
            auto [candidate, end] = earlier.equal_range(job->id);
            for (const fabric::Rail& rail : job->rails) {
                while (candidate != end && !is_same_start(*candidate->second->job, *job)) ++candidate;
                const RailPtr old = candidate != end ? candidate++->second : nullptr;
                next_.rails.push_back(old && keeps_wiring && old->job == job ? old
                                                                             : rail_for(job, rail, old));
                if (next_.rails.back() == old) unchanged_.insert(old.get());
            }
        }
    }

    RailPtr rail_for(const fabric::JobPtr& job, const fabric::Rail& rail, const RailPtr& old) const {
        RailTraffic traffic = traffic_of(job, rail, *next_.plain.fabric, destinations(), old.get());
        const bool is_as_before =
            old && traffic.members == old->members && traffic.bits_per_second == old->bits_per_second;
        return is_as_before ? old : std::make_shared<const RailTraffic>(std::move(traffic));
    }

    void note_moved(const SharedTable& before, const SharedTable& after) {
        if (before == after) return;
        for (const Lid lid : fabric::lids_that_differ(before ? *before : fabric::ForwardingTable{},
                                                      after ? *after : fabric::ForwardingTable{})) {
            if (lid.value() < entries()) is_open_[lid.value()] = 1;
        }
    }

    static SharedTable table_in(const Routes& routes, Guid node) {
        const std::optional<fabric::NodeIndex> index = routes.fabric->find_node(node);
        return index ? (*routes.tables)[*index] : nullptr;
    }

    // The last hop does not count, which is all that changes when a host leaves or returns.
    void compare_plain_tables() {
        for (const SwitchIndex at : graph().switches()) {
            const SharedTable before = table_in(old_->plain, graph().guid_of(at));
            const SharedTable& after = (*next_.plain.tables)[graph().node_of(at)];
            if (before == after) continue;
            for (const Lid lid :
                 fabric::lids_that_differ(before ? *before : fabric::ForwardingTable{}, *after)) {
                const Destination* destination = destinations().find(lid);
                if (destination != nullptr && destination->home != at) is_open_[lid.value()] = 1;
            }
        }
        if (next_.graph != old_->graph && has_other_neighbours()) std::ranges::fill(is_open_, 1);
    }

    // A switch has gone, or a port leads to another one. Routes may then differ where no table does.
    bool has_other_neighbours() const {
        const SwitchGraph& old = *old_->graph;
        for (const SwitchIndex was : old.switches()) {
            const std::optional<SwitchIndex> at = graph().find(old.guid_of(was));
            if (!at) return true;
            for (const ChannelIndex channel : old.channels_from(was)) {
                const std::optional<ChannelIndex> now = graph().channel_at(*at, old[channel].exit);
                if (now && graph().guid_of(graph()[*now].to) != old.guid_of(old[channel].to)) return true;
            }
        }
        return false;
    }

    std::vector<std::uint8_t> lids_that_keep_their_exits();
    void carry_exits_over();
    void keep_alternatives_among(const FormerExits& in_doubt);
    void carry_loads_over();
    void load_rails();
    void balance(JobLoads of_other_jobs);
    Routes publish();

    const Routes* previous_;
    const JobLayout* old_;
    JobLayout next_;
    Tables plain_ = tables_of(graph(), *next_.plain.tables, entries());
    Tables tables_ = tables_of(graph(), *next_.plain.tables, entries());
    std::set<const RailTraffic*> unchanged_;

    std::vector<std::uint8_t> is_open_ = std::vector<std::uint8_t>(entries());  // by LID
};

// Those that stay in their job do, and those that a start has left without one.
std::vector<std::uint8_t> LayoutChange::lids_that_keep_their_exits() {
    std::vector<const fabric::Job*> owners(entries());
    for (const RailPtr& rail : next_.rails) {
        for (const RailTraffic::Member& member : rail->members) owners[member.lid.value()] = rail->job.get();
    }
    const bool has_start = std::ranges::any_of(next_.jobs, [&](const fabric::JobPtr& job) {
        return job->logged_at != wire::LogPosition{} &&
               std::ranges::none_of(old_->jobs,
                                    [&](const fabric::JobPtr& old) { return is_same_start(*old, *job); });
    });
    std::vector<std::uint8_t> keeps(entries());
    const auto decide = [&](Lid lid, const fabric::Job* old_owner) {
        if (lid.value() >= entries()) return;
        const fabric::Job* owner = owners[lid.value()];
        if (owner == nullptr && (has_start || next_.jobs == old_->jobs) &&
            destinations().find(lid) != nullptr)
            next_.left_over.insert(lid);
        keeps[lid.value()] = next_.left_over.contains(lid) || (owner != nullptr && old_owner != nullptr &&
                                                               is_same_start(*owner, *old_owner))
                                 ? 1
                                 : 0;
    };
    for (const Lid lid : old_->left_over) decide(lid, nullptr);
    for (const RailPtr& rail : old_->rails) {
        for (const RailTraffic::Member& member : rail->members) decide(member.lid, rail->job.get());
    }
    return keeps;
}

// A job's exits are where the tables in force differ from the plain ones. Each stays if it is still an
// alternative.
void LayoutChange::carry_exits_over() {
    const std::vector<std::uint8_t> keeps = lids_that_keep_their_exits();
    const bool keeps_ranks = old_->plain.state->ranks == next_.plain.state->ranks;
    FormerExits in_doubt;
    PerSwitch<SharedTable> sources;
    std::vector<std::tuple<SwitchIndex, Lid, PortNumber>> edits;
    for (const SwitchIndex at : graph().switches()) {
        const SharedTable old_plain = table_in(old_->plain, graph().guid_of(at));
        const SharedTable in_force = table_in(*previous_, graph().guid_of(at));
        sources.push_back(old_plain == plain_.table_of(at) ? in_force : plain_.table_of(at));
        if (old_plain == in_force) continue;
        for (const Lid lid : fabric::lids_that_differ(*old_plain, *in_force)) {
            if (lid.value() >= entries()) continue;
            const PortNumber exit = fabric::exit_for(*in_force, lid);
            const bool is_sure = keeps_ranks && is_open_[lid.value()] == 0 && graph().channel_at(at, exit);
            if (keeps[lid.value()] != 0 && !is_sure) in_doubt[lid].emplace_back(at, exit);
            edits.emplace_back(at, lid, keeps[lid.value()] != 0 && is_sure ? exit : plain_[at][lid.value()]);
        }
    }
    tables_ = Tables{std::move(sources), entries()};
    for (const auto& [at, lid, exit] : edits) tables_.set(at, lid, exit);
    keep_alternatives_among(in_doubt);
}

void LayoutChange::keep_alternatives_among(const FormerExits& in_doubt) {
    Alternatives alternatives{graph(), next_.plain.state->ranks, plain_};
    for (const auto& [lid, exits] : in_doubt) {
        alternatives.start_on(lid, destinations().find(lid)->home);
        for (const auto& [at, exit] : exits) {
            if (alternatives.has(at, exit)) {
                tables_.set(at, lid, exit);
            } else {
                is_open_[lid.value()] = 1;
            }
        }
    }
}

// Without the rails that have changed or gone, and without the open LIDs.
void LayoutChange::carry_loads_over() {
    const SwitchGraph& old_graph = *old_->graph;
    const Tables old_tables =
        tables_of(old_graph, *previous_->tables, old_->plain.state->destinations.table_size());
    JobLoads loads = old_->loads;
    JobFlows flows{old_graph, old_tables};
    for (const RailPtr& rail : old_->rails) {
        const auto is_wanted = [&, is_gone = !unchanged_.contains(rail.get())](Lid lid) {
            return is_gone || is_open_[lid.value()] != 0;
        };
        for_each_member(*rail, old_graph, is_wanted,
                        [&](Lid lid, SwitchIndex home, const Senders::Inflow& inflow) {
                            flows.trace(lid, home, inflow);
                            flows.take_from(loads);
                        });
    }
    for (const SwitchIndex at : graph().switches()) {
        const std::optional<SwitchIndex> was = old_graph.find(graph().guid_of(at));
        for (const ChannelIndex channel : graph().channels_from(at)) {
            if (const auto old = was ? old_graph.channel_at(*was, graph()[channel].exit) : std::nullopt)
                next_.loads[channel] = loads[*old];
        }
    }
}

void LayoutChange::load_rails() {
    JobFlows flows{graph(), tables_};
    for (const RailPtr& rail : next_.rails) {
        if (!unchanged_.contains(rail.get())) {
            for (const RailTraffic::Member& member : rail->members) is_open_[member.lid.value()] = 1;
        }
        for_each_member(
            *rail, graph(), [&](Lid lid) { return is_open_[lid.value()] != 0; },
            [&](Lid lid, SwitchIndex home, const Senders::Inflow& inflow) {
                flows.trace(lid, home, inflow);
                flows.add_to(next_.loads);
            });
    }
}

void LayoutChange::balance(JobLoads of_other_jobs) {
    const auto is_open = [&](Lid lid) { return is_open_[lid.value()] != 0; };
    std::size_t new_lids = 0;
    std::size_t repaired_lids = 0;
    for (const RailPtr& rail : next_.rails)
        (unchanged_.contains(rail.get()) ? repaired_lids : new_lids) +=
            std::ranges::count_if(rail->members, is_open, &RailTraffic::Member::lid);
    const std::size_t work_for_a_lid = 30'000 + (graph().channels().size() / 6);
    const std::size_t work = work_for_a_lid * (std::min(new_lids, most_new_lids_counted) +
                                               std::min(repaired_lids, most_repaired_lids_counted));
    if (work == 0) return;

    const Ranks& ranks = next_.plain.state->ranks;
    JobBalancer balancer{graph(),
                         ranks,
                         plain_,
                         tables_,
                         next_.loads,
                         {std::move(of_other_jobs),
                          shares_of_bystanders(graph(), ranks, destinations(), tables_, next_.rails)}};
    for (const Pass& pass : passes) {
        const auto is_due = [&](Lid lid) {
            return is_open(lid) && balancer.work() < work * pass.percent_of_work / 100;
        };
        bool may_gain = true;
        const auto improve = [&](Lid lid, SwitchIndex home, const Senders::Inflow& inflow) {
            may_gain |= balancer.improve(pass.flows, lid, home, inflow);
        };
        for (unsigned round = 0; round < pass.most_rounds && std::exchange(may_gain, false); ++round) {
            for (const RailPtr& rail : next_.rails) for_each_member(*rail, graph(), is_due, improve);
        }
    }
}

Routes LayoutChange::publish() {
    fabric::ForwardingTables tables = *next_.plain.tables;
    for (const SwitchIndex at : graph().switches()) {
        SharedTable& table = tables[graph().node_of(at)];
        const auto is_it = [&](const SharedTable& other) {
            return other && (other == tables_.table_of(at) ||
                             (other->size() == entries() &&
                              fabric::lids_that_differ(*other, *tables_.table_of(at)).empty()));
        };
        const SharedTable in_force =
            previous_ != nullptr ? table_in(*previous_, graph().guid_of(at)) : nullptr;
        if (is_it(in_force)) {
            table = in_force;
        } else if (!is_it(table)) {
            table = tables_.table_of(at);
        }
    }
    Routes routes = next_.plain;
    routes.tables =
        shared_if_same(std::move(tables), previous_ != nullptr ? previous_->tables : next_.plain.tables);
    const Routes& judged = previous_ != nullptr ? *previous_ : next_.plain;
    routes.verdict =
        check_change({*judged.fabric, *judged.tables, judged.verdict}, *routes.fabric, *routes.tables);
    if (!routes.verdict.credit_loop.empty() ||
        routes.verdict.missing_routes > next_.plain.verdict.missing_routes) {
        routes = std::move(next_.plain);
        routes.problems.push_back(
            {"jobs_not_routed",
             "The routes for jobs failed their check, so the plain routes are used. This is a bug in Weft."});
        return routes;
    }
    routes.job_layout = std::make_shared<const JobLayout>(std::move(next_));
    return routes;
}

// A table that is cut short cannot take every exit.
bool can_take_jobs(const Routes& plain) {
    const std::size_t entries = plain.state->destinations.table_size();
    return plain.verdict.credit_loop.empty() &&
           std::ranges::all_of(*plain.tables,
                               [&](const SharedTable& table) { return !table || table->size() == entries; });
}

}  // namespace

const Routes& plain_routes_of(const Routes& routes) {
    return routes.job_layout ? routes.job_layout->plain : routes;
}

Routes with_jobs(Routes plain, const fabric::Jobs& jobs, const Routes* previous) {
    if (jobs.empty() || !can_take_jobs(plain)) return plain;
    const JobLayout* old = previous != nullptr ? previous->job_layout.get() : nullptr;
    if (old != nullptr && old->jobs == jobs && old->plain.tables == plain.tables &&
        have_same_wiring(*previous->fabric, *plain.fabric)) {
        Routes kept = *previous;
        kept.fabric = plain.fabric;
        return kept;
    }
    return LayoutChange{std::move(plain), jobs, previous}.lay_out();
}

Routes route_with_jobs(std::shared_ptr<const fabric::Fabric> fabric, const fabric::Jobs& jobs,
                       const Routes* previous) {
    return with_jobs(route(std::move(fabric), previous != nullptr ? &plain_routes_of(*previous) : nullptr),
                     jobs, previous);
}

Routes with_adopted_jobs(Routes adopted, const fabric::Jobs& jobs, const fabric::ForwardingTables& found) {
    if (jobs.empty() || !can_take_jobs(adopted)) return adopted;
    return LayoutChange{adopted, jobs, nullptr}.adopt(adopted, found);
}

}  // namespace weft::routing
