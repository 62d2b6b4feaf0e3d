#include "manager/manager.hpp"

#include "config/settings_file.hpp"
#include "history/history.hpp"
#include "pm/collector.hpp"
#include "sm/subnet_manager.hpp"
#include "store/state_store.hpp"
#include "tenancy/policy_keeper.hpp"

namespace weft::manager {
namespace {

std::vector<admin::PartitionSummary> summarise(const config::Policy& policy,
                                               const fabric::Snapshot& snapshot) {
    std::map<PKey, admin::PartitionSummary> by_key{{default_partition, {"default", default_partition}}};
    for (const config::Partition& partition : policy.partitions) {
        by_key[partition.pkey] = {partition.name, partition.pkey};
    }
    for (const fabric::PortIndex port : snapshot.fabric->end_ports()) {
        const fabric::PKeyTable& table = (*snapshot.keys)[port];
        for (const PKey key : table.entries()) {
            const auto found = by_key.find(key.base());
            if (found == by_key.end() || table.key_for(key) != key) continue;
            ++(key.is_full() ? found->second.full_members : found->second.limited_members);
        }
    }
    std::vector<admin::PartitionSummary> summaries;
    for (auto& [key, summary] : by_key) summaries.push_back(std::move(summary));
    return summaries;
}

class WiredManager final : public Manager {
public:
    WiredManager(EventLoop& loop, mad::Transport& transport, Log log, Options options,
                 std::unique_ptr<store::StateStore> store)
        : loop_(loop),
          log_(std::move(log)),
          options_(std::move(options)),
          store_(std::move(store)),
          dispatcher_(transport),
          subnet_({loop_, dispatcher_, *store_, *disk_, log_}, options_.settings.sm, options_.observe),
          policy_(loop_, subnet_, options_.sources),
          collector_(loop_, dispatcher_, log_, history_, options_.settings.counters) {
        collector_.allow_clears(!options_.observe);
        for (const Problem& problem : policy_.problems()) log_.error("{}", problem.message);
    }

    Result<> start() {
        return subnet_.start(policy_, [this] {
            const sm::Role role = subnet_.status().role;
            const bool collects = role == sm::Role::master || role == sm::Role::observing;
            collector_.on_snapshot(collects ? subnet_.snapshot() : nullptr);
        });
    }

    admin::Api& api() override { return api_; }
    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return subnet_.snapshot(); }

    admin::ManagerStatus status() const override {
        admin::ManagerStatus status{.subnet = subnet_.status(), .started = started_};
        if (settings_refusal_) {
            status.problems.push_back(
                {"settings_refused", settings_refusal_->message + "; nothing was reloaded"});
        }
        for (const std::vector<Problem>& part :
             {policy_.problems(), status.subnet.problems, collector_.problems()}) {
            status.problems.insert(status.problems.end(), part.begin(), part.end());
        }
        if (const auto intent = policy_.intent()) status.partitions = summarise(intent->policy, *snapshot());
        return status;
    }

    Task<Result<admin::ReloadReport>> reload(std::string requested_by) override {
        Result<admin::ReloadReport> report = co_await reload_files();
        if (report) {
            log_.info("reloaded for {}", requested_by);
        } else {
            log_.error("reload for {} failed: {}", requested_by, report.error().message);
        }
        co_return report;
    }

private:
    Task<Result<admin::ReloadReport>> reload_files() {
        const Result<config::Settings> settings = config::load_settings(options_.sources);
        settings_refusal_ = settings ? std::nullopt : std::optional{settings.error()};
        if (!settings) co_return fail(settings.error());
        const Result<tenancy::Applied> applied = co_await policy_.reload();
        if (!applied) co_return fail(applied.error());

        log_.set_level(settings->log.level);
        collector_.configure(settings->counters);
        if (std::exchange(sm_settings_, settings->sm) != settings->sm) {
            subnet_.configure(settings->sm);
            co_await subnet_.run_pass("new settings", false);
        }
        admin::ReloadReport report{.ports_changed = applied->ports_changed};
        report.needs_restart = config::settings_needing_restart(options_.settings, *settings);
        co_return report;
    }

    EventLoop& loop_;
    Log log_;
    Options options_;
    config::SmSettings sm_settings_ = options_.settings.sm;
    std::optional<Error> settings_refusal_;
    WallTime started_ = loop_.wall_now();

    std::unique_ptr<store::StateStore> store_;
    std::unique_ptr<Worker> disk_ = loop_.make_worker("state");
    mad::Dispatcher dispatcher_;
    history::History history_;
    sm::SubnetManager subnet_;
    tenancy::PolicyKeeper policy_;
    pm::Collector collector_;
    admin::Api api_{loop_, *this, history_};
};

}  // namespace

Result<std::unique_ptr<Manager>> Manager::start(EventLoop& loop, mad::Transport& transport, Log log,
                                                Options options) {
    std::unique_ptr<store::StateStore> store = WEFT_TRY(store::StateStore::open(options.state_folder));
    const bool takes_part = !options.observe;
    auto manager =
        std::make_unique<WiredManager>(loop, transport, std::move(log), std::move(options), std::move(store));
    if (takes_part) WEFT_TRY(transport.claim_subnet_manager());
    WEFT_TRY(manager->start());
    return manager;
}

}  // namespace weft::manager
