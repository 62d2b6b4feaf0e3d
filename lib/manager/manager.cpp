#include "manager/manager.hpp"

#include "archive/archive.hpp"
#include "cc/controller.hpp"
#include "config/settings_file.hpp"
#include "history/history.hpp"
#include "manager/acknowledgement.hpp"
#include "manager/administered_subnet.hpp"
#include "partition/adoption.hpp"
#include "pm/collector.hpp"
#include "pm/threshold_watch.hpp"
#include "replica/replicator.hpp"
#include "sa/administrator.hpp"
#include "sm/subnet_manager.hpp"
#include "store/state_store.hpp"
#include "tenancy/outcome.hpp"
#include "tenancy/policy_keeper.hpp"
#include "tenancy/takeover.hpp"

namespace weft::manager {
namespace {

constexpr Duration longest_wait_before_resigning = 300ms;

// A standby reads no tables, so it counts what its policy grants.
std::vector<admin::PartitionSummary> summarise(const partition::Intent& intent,
                                               const fabric::Snapshot& snapshot, sm::Role role) {
    std::map<PKey, admin::PartitionSummary> by_key;
    for (const config::Partition& partition : intent.policy.partitions) {
        by_key[partition.pkey] = {partition.name, partition.pkey};
    }
    const auto count = [&](const fabric::PKeyTable& table) {
        for (const PKey key : table.entries()) {
            const auto found = by_key.find(key.base());
            if (found == by_key.end() || table.key_for(key) != key) continue;
            ++(key.is_full() ? found->second.full_members : found->second.limited_members);
        }
    };
    if (role == sm::Role::standby) {
        for (const partition::Grant& grant : partition::resolve(intent, *snapshot.fabric).ports)
            count(fabric::PKeyTable{grant.keys});
    } else {
        for (const fabric::PortIndex port : snapshot.fabric->end_ports()) count((*snapshot.keys)[port]);
    }
    std::vector<admin::PartitionSummary> summaries;
    summaries.reserve(by_key.size());
    for (auto& [key, summary] : by_key) summaries.push_back(std::move(summary));
    return summaries;
}

Result<tenancy::NodeNamesPtr> read_given_names(const config::Settings& settings) {
    const std::string& file = settings.names.map_file;
    return std::make_shared<const config::NodeNames>(file.empty() ? config::NodeNames{}
                                                                  : WEFT_TRY(config::load_node_names(file)));
}

// All but the policy.
struct Files {
    config::Settings settings;
    config::Secrets secrets;
    tenancy::NodeNamesPtr given_names;
};

Result<Files> read_files_beside(config::Settings settings, const config::Sources& sources) {
    Files files{std::move(settings)};
    files.secrets = WEFT_TRY(config::load_secrets(sources));
    WEFT_TRY(config::check_protection(files.settings, files.secrets));
    files.given_names = WEFT_TRY(read_given_names(files.settings));
    return files;
}

Result<Files> read_files(const config::Sources& sources) {
    return read_files_beside(WEFT_TRY(config::load_settings(sources)), sources);
}

// To show and export. It is neither stored nor enforced.
tenancy::PolicyPtr policy_seen_in(const fabric::Snapshot& snapshot) {
    const config::Policy policy = partition::policy_of_tables(snapshot);
    return std::make_shared<const tenancy::PolicyInForce>(
        tenancy::PolicyInForce{{.origin = tenancy::Origin::observed, .base = policy}, {.policy = policy}});
}

Failure fail_as_observer() {
    return fail(ErrorCode::unavailable, "this daemon only observes, and has no policy");
}

class WiredManager final : public Manager {
public:
    WiredManager(EventLoop& loop, mad::Transport& transport, Log log, Options options,
                 std::unique_ptr<store::StateStore> store, const Files& files)
        : loop_(loop),
          log_(std::move(log)),
          options_(std::move(options)),
          secrets_(files.secrets),
          observed_names_(files.given_names),
          store_(std::move(store)),
          dispatcher_(transport),
          subnet_(surroundings_, options_.settings.sm, options_.observe),
          policy_(surroundings_, subnet_, options_.sources, files.given_names),
          collector_(loop_, dispatcher_, log_, history_, options_.settings.counters, options_.state_folder) {
        collector_.allow_clears(!options_.observe || options_.settings.counters.clear_when_observing);
        history_.subscribe([this](const history::ImagePtr& image) { archive_.add(image); });
    }

    WiredManager(const WiredManager&) = delete;
    WiredManager& operator=(const WiredManager&) = delete;
    ~WiredManager() override { subnet_.halt(); }

    Result<> start() {
        subnet_.set_secrets(secrets_);
        subnet_.set_protection(protection_, secrets_);
        administrator_.set_key(secrets_.sa_key);
        congestion_.configure(options_.settings.congestion, secrets_.cc_key);
        congestion_.on_snapshot(subnet_.snapshot(), false);
        history_.subscribe([this](const history::ImagePtr& image) { thresholds_.review(image, criteria_); });
        if (!options_.observe) {
            WEFT_TRY(policy_.load());
            WEFT_TRY(administrator_.load());
            if (store_->is_marked_as_behind(store::StateStore::Part::registrations))
                subnet_.doubt_all_registrations();
        }
        subnet_.listen_to_traps([this](const wire::Mad& trap) { administrator_.on_trap(trap); });
        subnet_.listen_to_new_ports([this](const std::vector<Guid>& ports) {
            administrator_.on_new_ports(ports);
            congestion_.on_new_ports(ports);
        });
        subnet_.listen_to_takeover([this] { administrator_.on_takeover(); });
        subnet_.listen_to_managers([this] { replicator_.review(); });
        policy_.listen([this] { replicator_.review(); });
        return subnet_.start(policy_, [this] { hand_out_snapshot(); });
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
             {policy_.problems(), status.subnet.problems, administrator_.problems(), collector_.problems(),
              archive_.problems(), replicator_.problems(), congestion_.problems()}) {
            status.problems.insert(status.problems.end(), part.begin(), part.end());
        }
        if (policy()) status.partitions = summarise(policy()->intent, *snapshot(), status.subnet.role);
        return status;
    }

    Task<Result<admin::ReloadReport>> reload(std::string requested_by) override {
        Result<admin::ReloadReport> report = co_await reload_files(requested_by);
        if (report) {
            log_.info("reloaded for {}", requested_by);
        } else {
            log_.error("reload for {} failed: {}", requested_by, report.error().message);
        }
        co_return report;
    }

    const Events& events() const override { return events_; }
    const sa::Administrator* administrator() const override {
        return options_.observe ? nullptr : &administrator_;
    }
    Result<cc::Controller*> congestion() override { return &congestion_; }
    archive::CatalogPtr catalog() const override { return archive_.catalog(); }
    history::CriteriaPtr criteria() const override { return criteria_; }
    tenancy::PolicyPtr policy() const override {
        return options_.observe ? observed_policy_ : policy_.policy();
    }

    Task<Result<tenancy::Outcome>> change_policy(tenancy::Change change, std::string requested_by) override {
        if (options_.observe) co_return fail_as_observer();
        Result<tenancy::Outcome> outcome = co_await policy_.apply(std::move(change), std::move(requested_by));
        co_await await_standbys(outcome);
        co_return outcome;
    }

    Task<Result<tenancy::Outcome>> preview_policy(tenancy::Change change) override {
        if (options_.observe) co_return fail_as_observer();
        co_return co_await policy_.preview(std::move(change));
    }

    bool only_observes() const override { return options_.observe; }

    Task<Result<std::shared_ptr<const tenancy::TakeoverPlan>>> plan_takeover(
        tenancy::ReadFiles files) override {
        Result<sm::Survey> survey = co_await subnet_.survey();
        if (!survey) co_return fail(survey.error());
        auto read = [&store = *store_] { return tenancy::recall(store); };
        Result<tenancy::Remembered> remembered = co_await compute_on(*disk_, read);
        if (!remembered) co_return fail(remembered.error());
        const tenancy::Situation situation{.sources = options_.sources, .given_names = observed_names_};
        auto job = [files = std::move(files), situation, remembered = *std::move(remembered),
                    survey = *std::move(survey)] {
            return tenancy::plan_takeover(files, situation, remembered, survey);
        };
        Result<tenancy::TakeoverPlan> plan = co_await compute_on(*reader_, std::move(job));
        if (!plan) co_return fail(plan.error());
        co_return std::make_shared<const tenancy::TakeoverPlan>(*std::move(plan));
    }

    Task<Result<std::vector<tenancy::AuditEntry>>> audit_trail(std::size_t most) override {
        return policy_.audit_trail(most);
    }

    Task<Result<sm::Verification>> verify() override { return subnet_.verify(); }

    fabric::LinkHolds link_holds() const override { return subnet_.link_holds(); }
    Task<Result<sm::LinkOutcome>> change_link(sm::LinkRequest request) override {
        Result<sm::LinkOutcome> outcome = co_await subnet_.change_link(request);
        if (!request.dry_run) co_await await_standbys(outcome);
        co_return outcome;
    }
    Task<Result<sm::Rebalancing>> rebalance(bool dry_run, std::string requested_by) override {
        return subnet_.rebalance(dry_run, std::move(requested_by));
    }

    Task<Result<sm::ManagerRecord>> hand_over(sm::HandoverRequest request) override {
        co_await replicator_.confirm(longest_wait_for_standbys);
        co_return co_await subnet_.hand_over(std::move(request));
    }

    Task<> resign() override {
        co_await replicator_.confirm(longest_wait_before_resigning);
        co_await subnet_.resign();
    }

    Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> virtual_fabric) override {
        return collector_.user_counters(std::move(virtual_fabric));
    }

    Task<Result<std::size_t>> clear_user_counters(history::Clearing clearing) override {
        return collector_.clear_user_counters(std::move(clearing));
    }

private:
    template <class Outcome>
    Task<> await_standbys(Result<Outcome>& reply) {
        if (!reply) co_return;
        if constexpr (std::is_same_v<Outcome, tenancy::Outcome>) {
            if (!reply->written && subnet_.role() != sm::Role::master) co_return;
        }
        const auto laggards = co_await see_to_standbys(subnet_, replicator_, policy_);
        if (!laggards) {
            reply = fail(laggards.error());
            co_return;
        }
        Outcome& outcome = *reply;
        if constexpr (std::is_same_v<Outcome, tenancy::Outcome>)
            name_ports_that_left(outcome, *snapshot()->fabric);
        for (const replica::Laggard& laggard : *laggards) {
            // It may have been given the same files.
            if (std::is_same_v<Outcome, tenancy::Outcome> && laggard.manager.kin == sm::Kin::weft &&
                laggard.manager.policy_digest == policy_.policy()->digest)
                continue;
            outcome.unreplicated.push_back(laggard.name);
            outcome.notes.push_back(
                fmt::format("the manager on {} does not have this: {}", laggard.name, laggard.reason));
        }
    }

    void hand_out_snapshot() {
        const sm::Role role = subnet_.status().role;
        const bool collects = role == sm::Role::master || role == sm::Role::observing;
        collector_.on_snapshot(collects ? subnet_.snapshot() : nullptr, managers());
        congestion_.on_snapshot(subnet_.snapshot(), role == sm::Role::master);
        if (options_.observe) observed_policy_ = policy_seen_in(*subnet_.snapshot());
        if (!collects && !options_.observe) policy_.follow(subnet_.snapshot());

        if (role == sm::Role::master) {
            const tenancy::PolicyPtr in_force = policy();
            administrator_.on_snapshot(subnet_.snapshot(), {in_force, &in_force->intent.policy});
        } else {
            administrator_.on_snapshot(nullptr, nullptr);
        }
        const sm::ManagerRecord* leader = subnet_.election().leader();
        if (leader != nullptr && leader->is_master() && leader->kin != sm::Kin::peer)
            administrator_.on_other_master();
    }

    history::Managers managers() const {
        const fabric::Fabric& fabric = *subnet_.snapshot()->fabric;
        history::Managers managers{
            .self = {.guid = fabric.manager_port() ? fabric[*fabric.manager_port()].guid : Guid{},
                     .priority = static_cast<std::uint8_t>(sm_settings_.priority),
                     .state = options_.observe ? wire::SmState::not_active : wire::SmState::master}};
        for (const sm::ManagerRecord& other : subnet_.status().others)
            managers.others.push_back({other.guid, other.priority, other.state});
        return managers;
    }

    Task<Result<admin::ReloadReport>> reload_files(std::string requested_by) {
        auto read = [sources = options_.sources] { return read_files(sources); };
        const Result<Files> files = co_await compute_on(*reader_, std::move(read));
        settings_refusal_ = files ? std::nullopt : std::optional{files.error()};
        if (!files) co_return fail(files.error());

        Result<tenancy::Outcome> outcome;
        if (options_.observe) {
            outcome->summary = "read the settings again";
            observed_names_ = files->given_names;
            subnet_.set_given_names(observed_names_);
        } else {
            tenancy::Change change = tenancy::ReadFiles{};
            outcome = co_await policy_.apply(std::move(change), std::move(requested_by), files->given_names);
        }
        // A policy that some port is slow to confirm is in force all the same, and so are the settings.
        if (outcome || outcome.error().code == ErrorCode::timeout)
            co_await apply(files->settings, files->secrets);
        if (outcome) co_await congestion_.settle();
        co_await await_standbys(outcome);
        if (!outcome) co_return fail(outcome.error());
        admin::ReloadReport report{*std::move(outcome),
                                   settings_needing_restart(options_.settings, files->settings)};
        co_return report;
    }

    Task<> apply(const config::Settings& settings, const config::Secrets& secrets) {
        log_.set_level(settings.log.level);
        criteria_ = history::criteria_of(settings);
        archive_.configure(settings.history);
        collector_.allow_clears(!options_.observe || settings.counters.clear_when_observing);
        collector_.configure(settings.counters);
        administrator_.configure(settings);
        administrator_.set_key(secrets.sa_key);
        congestion_.configure(settings.congestion, secrets.cc_key);
        if (sm_settings_ == settings.sm && protection_ == settings.protection && secrets_ == secrets &&
            !options_.observe)
            co_return;
        sm_settings_ = settings.sm;
        protection_ = settings.protection;
        secrets_ = secrets;
        subnet_.configure(settings.sm);
        subnet_.set_secrets(secrets);
        subnet_.set_protection(protection_, secrets);
        co_await subnet_.run_pass("new settings", false);
    }

    EventLoop& loop_;
    Log log_;
    Options options_;
    config::Secrets secrets_;
    tenancy::NodeNamesPtr observed_names_;  // the policy keeper has those of a manager
    config::SmSettings sm_settings_ = options_.settings.sm;
    config::ProtectionSettings protection_ = options_.settings.protection;
    history::CriteriaPtr criteria_ = history::criteria_of(options_.settings);
    std::optional<Error> settings_refusal_;
    tenancy::PolicyPtr observed_policy_;
    WallTime started_ = loop_.wall_now();

    std::unique_ptr<store::StateStore> store_;
    std::unique_ptr<Worker> disk_ = loop_.make_worker("state");
    std::unique_ptr<Worker> reader_ = loop_.make_worker("settings");
    mad::Dispatcher dispatcher_;
    Events events_{loop_, log_};
    sm::Surroundings surroundings_{loop_, dispatcher_, *store_, *disk_, events_, log_};
    pm::ThresholdWatch thresholds_{loop_, events_};
    archive::Archive archive_{loop_, log_, options_.state_folder / "history", options_.settings.history};
    history::History history_;
    sm::SubnetManager subnet_;
    tenancy::PolicyKeeper policy_;
    AdministeredSubnet administered_{subnet_};
    sa::Administrator administrator_{{loop_, dispatcher_, *store_, *disk_, events_, administered_},
                                     options_.settings};
    replica::Replicator replicator_{surroundings_, {subnet_, policy_, administrator_}, options_.seed};
    pm::Collector collector_;
    cc::Controller congestion_{loop_, dispatcher_, log_};
    admin::Api api_{loop_, *this, history_};
};

}  // namespace

Result<std::unique_ptr<Manager>> Manager::start(EventLoop& loop, mad::Transport& transport, Log log,
                                                Options options) {
    std::unique_ptr<store::StateStore> store = WEFT_TRY(store::StateStore::open(options.state_folder));
    const Files files = WEFT_TRY(read_files_beside(options.settings, options.sources));
    const bool takes_part = !options.observe;
    auto manager = std::make_unique<WiredManager>(loop, transport, std::move(log), std::move(options),
                                                  std::move(store), files);
    if (takes_part) WEFT_TRY(transport.claim_subnet_manager());
    WEFT_TRY(manager->start());
    return manager;
}

}  // namespace weft::manager
