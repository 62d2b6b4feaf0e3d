#include "manager/takeover_answers.hpp"

#include <fmt/ranges.h>

#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "fabric/names.hpp"
#include "mad/client.hpp"
#include "manager/takeover_paths.hpp"
#include "sa/mgid.hpp"
#include "sa/policy_groups.hpp"
#include "sa/registry.hpp"

namespace weft::manager {
namespace {

using wire::MemberRecord;
using wire::PathRecord;

constexpr unsigned queries_at_once = 8;  // the master has hosts to serve

// "SL 4 -> 0", for each field that differs.
class Differences {
public:
    void add(std::string_view name, const auto& now, const auto& then) {
        if (now != then) words_.push_back(fmt::format("{} {} -> {}", name, now, then));
    }
    // What paths and groups have in common.
    template <class Record>
    Differences(const Record& now, const Record& then) {
        add("SL", now.service_level, then.service_level);
        add("P_Key", now.pkey.base(), then.pkey.base());
        add("MTU", byte_count(now.mtu.code), byte_count(then.mtu.code));
        add("rate", to_string(bit_rate(now.rate.code)), to_string(bit_rate(then.rate.code)));
    }
    std::string text() const { return fmt::to_string(fmt::join(words_, ", ")); }

private:
    std::vector<std::string> words_;
};

// Each is empty if there is none.
std::string difference_of(const std::optional<PathRecord>& now, const std::optional<PathRecord>& then) {
    if (now.has_value() != then.has_value()) return now ? "no longer given" : "newly given";
    if (!now) return "";
    Differences differences{*now, *then};
    differences.add("packet life", now->life.code, then->life.code);
    return differences.text();
}

std::string difference_of(const MemberRecord& now, const MemberRecord& then) {
    Differences differences{now, then};
    differences.add("Q_Key", fmt::format("{:#x}", now.q_key), fmt::format("{:#x}", then.q_key));
    differences.add("traffic class", now.traffic_class, then.traffic_class);
    differences.add("flow label", now.flow_label, then.flow_label);
    return differences.text();
}

std::string label_of(const sa::View& view, const sa::PathQuery& query) {
    using Part = PathRecord::Part;
    const PathRecord& asked = query.asked;
    std::string label = fmt::format("{} to {}", port_label(view.fabric(), query.source),
                                    port_label(view.fabric(), query.destination));
    if (query.given.has(Part::pkey)) label += " in " + view.partition_label(asked.pkey);
    if (query.given.has(Part::service_id_low))
        label += fmt::format(" for service {:#x}",
                             std::uint64_t{asked.service_id_high} << 32U | asked.service_id_low);
    if (query.given.has(Part::qos_class)) label += fmt::format(" with QoS class {}", asked.qos_class);
    return label;
}

// The fabric as it is, under the new policy.
sa::View view_of(const admin::TakeoverPlan& plan, const config::Settings& settings) {
    const config::Policy& policy = plan.first_policy->intent.policy;
    fabric::Snapshot snapshot = *plan.fabric.survey.seen;
    snapshot.virtual_fabrics =
        std::make_shared<const fabric::VirtualFabrics>(partition::virtual_fabrics_of(policy));
    return {std::make_shared<const fabric::Snapshot>(snapshot), settings.sm.subnet_prefix,
            settings.sa.max_rate, std::make_shared<sa::RouteMap>(snapshot), policy.qos};
}

class AnswerComparison {
public:
    AnswerComparison(admin::TakeoverPlan& plan, sa::View view, mad::Client& client)
        : plan_(plan), view_(std::move(view)), client_(client) {}

    Task<> compare_paths(ForeseenPaths foreseen) {
        std::vector<std::string> changed;
        const auto step = [&](const ForeseenPath& path) { return compare_path(path, changed); };
        co_await for_each_concurrently(foreseen.paths, queries_at_once, step);
        plan_.paths_changed = changed.size();
        plan_.fabric.not_compared.push_back(
            {"other_paths",
             "paths outside the sample, which a QoS rule that the policy lacks could single out"});
        const fabric::VirtualFabrics& partitions = *view_.snapshot->virtual_fabrics;
        if (std::ranges::adjacent_find(partitions, std::not_equal_to{},
                                       &fabric::VirtualFabric::service_level) != partitions.end())
            plan_.fabric.not_compared.push_back(
                {"foreign_levels",
                 "queries that ask for another partition's SL, which get no path from Weft"});
        report(
            plan_.fabric.disruptions,
            {"paths_change",
             "path queries get other answers; see qos in the policy for an SL, and sa.max_rate for a rate"},
            changed);
        report(plan_.fabric.not_compared,
               {"paths",
                "the paths of ports that share no partition with this one, as a full member of the default "
                "one would"},
               foreseen.hidden_ports,
               [&](fabric::PortIndex port) { return port_label(view_.fabric(), port); });
    }

    // A table of them would need RMPP, so it asks for each MLID.
    Task<> compare_groups() {
        std::vector<Lid> mlids(sa::mlid_capacity(*view_.snapshot));
        std::ranges::generate(mlids, [next = first_multicast_lid.value()]() mutable { return Lid{next++}; });
        std::map<Gid, MemberRecord> found;
        const auto step = [&](Lid mlid) { return find_group(mlid, found); };
        co_await for_each_concurrently(mlids, queries_at_once, step);
        judge_groups(found);
        report(plan_.fabric.not_compared, {"shared_mlids", "multicast groups that share an MLID"},
               shared_mlids_);

        std::set<PKey> hidden;
        for (const fabric::PortIndex port : view_.fabric().end_ports()) {
            for (const PKey key : view_.keys(port).entries()) {
                if (key.is_valid() && !view_.holds(own_port(), key)) hidden.insert(key.base());
            }
        }
        report(plan_.fabric.not_compared,
               {"groups", "the multicast groups of partitions that this port is not in"}, hidden,
               [&](PKey key) { return view_.partition_label(key); });
    }

    // It is not known then what hosts get from it.
    void note_failure() {
        if (failure_)
            plan_.fabric.disruptions.push_back(
                {"master_silent",
                 "the master's SA did not answer, so paths and multicast groups may change: " +
                     failure_->message});
    }

private:
    fabric::PortIndex own_port() const { return *view_.fabric().manager_port(); }

    // Nothing if it has no such record. After one failure it asks no more.
    template <class Record>
    Task<Result<std::optional<Record>>> get(Record asked, wire::ComponentMask given) {
        if (failure_) co_return fail(*failure_);
        const Lid master = sm::shown_info(*view_.snapshot, own_port()).value_or(wire::PortInfo{}).sm_lid;
        mad::Request request{{mad::Address::general_services(master, view_.snapshot->default_pkey_index)},
                             plan_.fabric.master->guid};
        request.packet.mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                                       .class_version = wire::administration_version,
                                       .method = wire::Method::get,
                                       .attribute = Record::id});
        request.packet.mad.set_payload(wire::AdministrationHeader{.components = given});
        request.packet.mad.set_payload(asked);
        const Result<wire::Mad> answer = co_await client_.exchange(request);
        const wire::Status status = answer ? answer->header().status : wire::Status::ok;
        if (status == wire::Status::no_records) co_return std::nullopt;
        if (status == wire::Status::too_many_records)
            co_return fail(ErrorCode::ambiguous, "several records fit");
        if (const Result<> sound = answer.and_then(mad::check_status); !sound) {
            failure_ = sound.error();
            co_return fail(*failure_);
        }
        co_return answer->template payload<Record>();
    }

    Task<> compare_path(const ForeseenPath& path, std::vector<std::string>& changed) {
        const Result<std::optional<PathRecord>> now = co_await get(path.query.asked, path.query.given);
        if (!now) co_return;
        ++plan_.paths_compared;
        if (const std::string words = difference_of(*now, path.answer); !words.empty())
            changed.push_back(fmt::format("{} ({})", label_of(view_, path.query), words));
    }

    Task<> find_group(Lid mlid, std::map<Gid, MemberRecord>& found) {
        const MemberRecord asked{.mlid = mlid};
        const auto group = co_await get(asked, wire::ComponentMask::of(MemberRecord::Part::mlid));
        if (group && *group) found.emplace((*group)->mgid, **group);
        if (!group && !failure_) shared_mlids_.push_back(fmt::format("{:#x}", mlid.value()));
    }

    // Hosts make their IP groups again, after the broadcast group.
    void judge_groups(const std::map<Gid, MemberRecord>& found) {
        const std::map<Gid, MemberRecord> wanted = sa::groups_wanted_by(plan_.first_policy->intent.policy);
        std::vector<std::string> changed;
        std::vector<std::string> unknown;
        for (const auto& [mgid, now] : found) {
            const std::string label = fmt::format("{} of {}", mgid, view_.partition_label(now.pkey));
            auto then = wanted.find(mgid);
            if (then == wanted.end() && sa::mgid::is_ip(mgid))
                then = wanted.find(sa::mgid::broadcast(now.pkey, sa::mgid::scope(mgid)));
            std::string words = then != wanted.end() ? difference_of(now, then->second) : "";
            if (then == wanted.end() && sa::mgid::is_broadcast(mgid)) words = "gone, since it has no ipoib";
            if (then == wanted.end() && !sa::mgid::is_ip(mgid)) unknown.push_back(label);
            if (!words.empty()) changed.push_back(fmt::format("{} ({})", label, words));
        }
        plan_.groups_changed = changed.size();
        report(plan_.fabric.disruptions, {"groups_change", "multicast groups change"}, changed);
        report(plan_.fabric.not_compared,
               {"other_groups",
                "multicast groups that the policy lacks, and that return only if hosts create them"},
               unknown);
    }

    admin::TakeoverPlan& plan_;
    sa::View view_;
    mad::Client& client_;
    std::optional<Error> failure_;
    std::vector<std::string> shared_mlids_;
};

}  // namespace

Task<> compare_answers(admin::TakeoverPlan& plan, const config::Settings& settings, EventLoop& loop,
                       mad::Dispatcher& dispatcher, Worker& worker) {
    if (!plan.fabric.master) {
        const fabric::Fabric& fabric = *plan.fabric.survey.seen->fabric;
        const auto is_running = [&](fabric::PortIndex port) {
            return fabric[port].peer && fabric[port].is_active();
        };
        if (std::ranges::any_of(fabric.end_ports(), is_running))
            plan.fabric.not_compared.push_back(
                {"no_master", "paths and multicast groups, since there is no master to ask"});
        co_return;
    }
    const sa::View view = view_of(plan, settings);
    auto job = [view] { return foresee_paths(view); };
    ForeseenPaths foreseen = co_await compute_on(worker, std::move(job));
    mad::Client client{
        loop, dispatcher, {.window = queries_at_once, .window_per_gate = queries_at_once, .timeout = 1s}};
    AnswerComparison comparison{plan, view, client};
    co_await comparison.compare_paths(std::move(foreseen));
    co_await comparison.compare_groups();
    comparison.note_failure();
}

}  // namespace weft::manager
