#include "manager/manager.hpp"

#include "archive/archive.hpp"
#include "cc/controller.hpp"
#include "config/settings_file.hpp"
#include "history/history.hpp"
#include "mad/recorder.hpp"
#include "manager/administered_subnet.hpp"
#include "manager/handover.hpp"
#include "manager/link_service.hpp"
#include "manager/standbys.hpp"
#include "manager/takeover_plan.hpp"
#include "partition/adoption.hpp"
#include "pm/collector.hpp"
#include "pm/threshold_watch.hpp"
#include "state/codec.hpp"

namespace weft::manager {
namespace {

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

Result<NodeNamesPtr> read_given_names(const config::Settings& settings) {
    const std::string& file = settings.names.map_file;
    return std::make_shared<const config::NodeNames>(file.empty() ? config::NodeNames{}
                                                                  : WEFT_TRY(config::load_node_names(file)));
}

// All but the policy.
struct Files {
    config::Settings settings;
    config::Secrets secrets;
    NodeNamesPtr given_names;
};

Result<Files> read_files_beside(config::Settings settings, const config::Sources& sources) {
    Files files{std::move(settings)};
    files.secrets = WEFT_TRY(config::load_secrets(sources));
    WEFT_TRY(config::check_protection(files.settings));
    files.given_names = WEFT_TRY(read_given_names(files.settings));
    return files;
}

Result<Files> read_files(const config::Sources& sources) {
    return read_files_beside(WEFT_TRY(config::load_settings(sources)), sources);
}

// To show and export. It is neither stored nor enforced.
policy::PolicyPtr policy_seen_in(const fabric::Snapshot& snapshot) {
    const config::Policy policy = partition::policy_of_tables(snapshot);
    return std::make_shared<const policy::PolicyInForce>(
        policy::PolicyInForce{{.origin = policy::Origin::observed, .base = policy}, {.policy = policy}});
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
          given_names_(files.given_names),
          store_(std::move(store)),
          recorder_(loop, transport, [this] { return subnet_.own_lid(); }) {
        if (options_.captures_start) recorder_.record_ahead();
        collector_.allow_clears(!options_.observe || options_.settings.counters.clear_when_observing);
        history_.subscribe([this](const history::ImagePtr& image) { archive_.add(image); });
    }

    WiredManager(const WiredManager&) = delete;
    WiredManager& operator=(const WiredManager&) = delete;
    // The tasks of one part hold turns of another.
    ~WiredManager() override {
        subnet_.halt();
        commits_.cancel();
    }

    Result<> start() {
        WEFT_TRY(replica_.load());
        if (store_->was_damaged())
            log_.error(
                "state.db is damaged, and is kept as state.db.damaged; `weftctl restore` reads a backup");
        WEFT_TRY(protection_.load(!options_.observe && !secrets_.shared));
        protection_.configure(options_.settings, secrets_);
        subnet_.set_oracle(options_.oracle);
        subnet_.set_given_names(given_names_);
        administrator_.set_key(secrets_.sa_key);
        congestion_.configure(options_.settings.congestion, secrets_.cc_key);
        congestion_.on_snapshot(subnet_.snapshot(), false);
        history_.subscribe([this](const history::ImagePtr& image) { thresholds_.review(image, criteria_); });
        if (!options_.observe) {
            policy_.load();
            WEFT_TRY(administrator_.load());
            review_stored_registrations();
            standbys_.start();
        }
        subnet_.start(
            options_.observe ? nullptr : &policy_,
            {.on_snapshot = [this] { hand_out_snapshot(); },
             .on_managers = [this] { review_managers(); },
             .on_takeover = [this] { administrator_.on_takeover(); },
             .on_trap = [this](const wire::Mad& trap) { administrator_.on_trap(trap); },
             .on_new_ports = [this](const std::vector<Guid>& ports) { on_new_ports(ports); },
             .on_reregistration = [this](const std::vector<Guid>& ports,
                                         TimePoint since) { administrator_.on_reregistration(ports, since); },
             .on_better_standby = [this](Guid standby) { handover_.fail_back(standby); }});
        return {};
    }

    admin::Api& api() override { return api_; }
    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return subnet_.snapshot(); }

    admin::ManagerStatus status() const override {
        admin::ManagerStatus status{.subnet = subnet_.status(), .started = started_};
        if (settings_refusal_) {
            status.problems.push_back(
                {"settings_refused", settings_refusal_->message + "; nothing was reloaded"});
        }
        if (const std::optional<Problem>& problem = replica_.assignments.problem())
            status.problems.push_back(*problem);
        for (const std::vector<Problem>& part :
             {options_.observe ? std::vector<Problem>{} : policy_.problems(), status.subnet.problems,
              administrator_.problems(), collector_.problems(), archive_.problems(), standbys_.problems(),
              congestion_.problems()}) {
            status.problems.insert(status.problems.end(), part.begin(), part.end());
        }
        if (policy()) status.partitions = summarise(policy()->intent, *snapshot(), status.subnet.role);
        return status;
    }

    Task<Result<admin::ReloadReport>> reload(policy::Requester requested_by, bool force) override {
        Result<admin::ReloadReport> report = co_await reload_files(requested_by, force);
        if (report) {
            log_.info("reloaded for {}", requested_by.name);
        } else {
            log_.error("reload for {} failed: {}", requested_by.name, report.error().message);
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
    policy::PolicyPtr policy() const override {
        return options_.observe ? observed_policy_ : policy_.policy();
    }

    Task<Result<policy::Outcome>> change_policy(policy::Change change,
                                                policy::Requester requested_by) override {
        if (options_.observe) co_return fail_as_observer();
        co_return co_await policy_.change(std::move(change), std::move(requested_by));
    }

    Task<Result<policy::Outcome>> preview_policy(policy::Change change) override {
        if (options_.observe) co_return fail_as_observer();
        co_return co_await policy_.preview(std::move(change));
    }

    bool only_observes() const override { return options_.observe; }

    std::set<PKey> partitions_in_drop_ins() const override { return policy_.in_drop_ins(); }

    Task<Result<std::shared_ptr<const admin::TakeoverPlan>>> plan_takeover(policy::ReadFiles files) override {
        Result<sm::Survey> survey = co_await subnet_.survey();
        if (!survey) co_return fail(survey.error());
        const StartingPoint start{options_.sources, given_names_, replica_.log.state(),
                                  replica_.log.known_files()};
        auto job = [files = std::move(files), start, survey = *std::move(survey)] {
            return manager::plan_takeover(files, start, survey);
        };
        Result<admin::TakeoverPlan> plan = co_await compute_on(*reader_, std::move(job));
        if (!plan) co_return fail(plan.error());
        co_return std::make_shared<const admin::TakeoverPlan>(*std::move(plan));
    }

    Task<Result<std::vector<policy::AuditEntry>>> audit_trail(std::size_t most) override {
        return policy_.audit_trail(most);
    }

    Task<Result<std::string>> backup() override {
        const store::Registrations& rows = administrator_.registry().journal.rows();
        state::Backup backup{.known_files = replica_.log.known_files(), .secret = protection_.own_secret()};
        store::RegistrationChanges registrations{rows.begin(), rows.end()};
        Result<state::Delta> whole = co_await replica_.whole({});
        if (!whole) co_return fail(whole.error());
        backup.whole = *std::move(whole);
        backup.whole.registrations = std::move(registrations);
        auto job = [backup = std::move(backup)] { return pack(backup); };
        co_return co_await compute_on(*reader_, std::move(job));
    }

    admin::Evidence evidence() const override {
        constexpr std::size_t most_names = 1'000;
        return {dispatcher_.failures().all(), subnet_.vendor_survey().samples(),
                subnet_.workarounds(most_names)};
    }
    Task<Result<std::string>> capture(Duration length) override { return recorder_.capture(length); }

    Result<std::string> token() const override { return protection_.token(); }
    Task<Result<>> enrol(std::string token) override { return protection_.enrol(std::move(token)); }

    Task<Result<sm::Verification>> verify() override {
        if (policy() && policy()->intent.is_on_hold) co_return fail_as_on_hold();
        co_return co_await subnet_.verify();
    }

    fabric::LinkHolds link_holds() const override {
        return options_.observe ? fabric::LinkHolds{} : links_.holds();
    }
    Task<Result<links::LinkOutcome>> change_link(links::LinkRequest request) override {
        return links_.change(std::move(request));
    }
    Task<Result<links::Rebalancing>> rebalance(bool dry_run, std::string requested_by) override {
        return links_.rebalance(dry_run, std::move(requested_by));
    }

    Task<Result<election::SmRecord>> hand_over(sm::HandoverRequest request) override {
        return handover_.order(std::move(request));
    }
    Task<> resign() override {
        co_await handover_.resign();
        store_->folder().set_mark(store::running_mark, false);
    }

    Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> virtual_fabric) override {
        return collector_.user_counters(std::move(virtual_fabric));
    }

    Task<Result<std::size_t>> clear_user_counters(history::Clearing clearing) override {
        return collector_.clear_user_counters(std::move(clearing));
    }

private:
    void review_managers() {
        standbys_.review();
        policy_.follow();
    }

    void on_new_ports(const std::vector<Guid>& ports) {
        administrator_.on_new_ports(ports);
        congestion_.on_new_ports(ports);
    }

    // A join is answered before any switch shows it, so the tables cannot prove that the state has them all.
    void review_stored_registrations() {
        const store::StateFolder& folder = store_->folder();
        const bool is_lost = store_->was_damaged() || replica_.assignments.all()->leases.empty();
        const std::set<Guid> owners = administrator_.registry().owners();
        is_reregistration_due_ = is_lost || replica_.is_copy() ||
                                 folder.has_mark(store::registrations_behind) ||
                                 folder.has_mark(store::reregistration_due);
        if (is_reregistration_due_) {
            folder.set_mark(store::reregistration_due, true);
            subnet_.reregister_all_except({});
        } else if (folder.has_mark(store::running_mark) && !owners.empty()) {
            // After a crash, the others may have been about to join.
            subnet_.reregister_all_except(owners);
        }
        folder.set_mark(store::running_mark, true);
    }

    // Until then a restart must ask again.
    void note_reregistration() {
        if (!is_reregistration_due_ || subnet_.role() != sm::Role::master || subnet_.owes_reregistration())
            return;
        is_reregistration_due_ = false;
        disk_->submit([&folder = store_->folder()] { folder.set_mark(store::reregistration_due, false); },
                      [] {});
    }

    void hand_out_snapshot() {
        note_reregistration();
        const sm::Role role = subnet_.role();
        const bool collects = role == sm::Role::master || role == sm::Role::observing;
        collector_.on_snapshot(collects ? subnet_.snapshot() : nullptr, managers());
        congestion_.on_snapshot(subnet_.snapshot(), role == sm::Role::master);
        if (options_.observe) observed_policy_ = policy_seen_in(*subnet_.snapshot());

        if (role == sm::Role::master) {
            const policy::PolicyPtr in_force = policy();
            policy_.note_fabric(subnet_.snapshot()->fabric);
            administrator_.on_snapshot(subnet_.snapshot(), {in_force, &in_force->intent.policy});
        } else {
            administrator_.on_snapshot(subnet_.provisional_snapshot(), nullptr);
        }
        const election::SmRecord* leader = subnet_.election().leader();
        if (leader != nullptr && leader->is_master() && leader->kind != election::PeerKind::peer)
            administrator_.on_other_master();
    }

    history::Managers managers() const {
        const fabric::Fabric& fabric = *subnet_.snapshot()->fabric;
        history::Managers managers{
            .self = {.guid = fabric.manager_port() ? fabric[*fabric.manager_port()].guid : Guid{},
                     .priority = static_cast<std::uint8_t>(settings_.sm.priority),
                     .state = options_.observe ? wire::SmState::not_active : wire::SmState::master}};
        for (const election::SmRecord& other : subnet_.election().others())
            managers.others.push_back({other.guid, other.priority, other.state});
        return managers;
    }

    Task<Result<admin::ReloadReport>> reload_files(policy::Requester requested_by, bool force) {
        const std::uint64_t number = ++last_reload_begun_;
        Turns::Turn place = co_await policy_.take_place();
        auto read = [sources = options_.sources] { return read_files(sources); };
        const Result<Files> files = co_await compute_on(*reader_, std::move(read));
        settings_refusal_ = files ? std::nullopt : std::optional{files.error()};
        if (!files) co_return fail(files.error());

        Result<policy::Outcome> outcome;
        if (options_.observe) {
            place.reset();
            outcome->summary = "read the settings again";
            given_names_ = files->given_names;
            subnet_.set_given_names(given_names_);
        } else {
            policy::Change change = policy::ReadFiles{.force = force};
            outcome = co_await policy_.change(std::move(change), std::move(requested_by), files->given_names,
                                              std::move(place));
        }
        // Only files that are at fault keep the settings from being applied.
        const bool are_sound = outcome || outcome.error().code == ErrorCode::timeout ||
                               outcome.error().code == ErrorCode::unavailable;
        // Reloads that overlap can end in any order.
        if (are_sound && number > last_reload_applied_) {
            last_reload_applied_ = number;
            co_await apply(files->settings, files->secrets);
        }
        if (outcome) co_await congestion_.settle();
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
        if (settings_.sm == settings.sm && settings_.protection == settings.protection &&
            secrets_ == secrets && !options_.observe)
            co_return;
        settings_ = settings;
        secrets_ = secrets;
        protection_.configure(settings, secrets);
        co_await subnet_.run_sweep("new settings");
    }

    EventLoop& loop_;
    Log log_;
    Options options_;
    config::Secrets secrets_;
    NodeNamesPtr given_names_;  // as at the start, or an observer's
    config::Settings settings_ = options_.settings;
    history::CriteriaPtr criteria_ = history::criteria_of(options_.settings);
    std::optional<Error> settings_refusal_;
    std::uint64_t last_reload_begun_ = 0;
    std::uint64_t last_reload_applied_ = 0;
    bool is_reregistration_due_ = false;
    policy::PolicyPtr observed_policy_;
    WallTime started_ = loop_.wall_now();

    std::unique_ptr<store::StateStore> store_;
    std::unique_ptr<Worker> disk_ = loop_.make_worker("state");
    std::unique_ptr<Worker> reader_ = loop_.make_worker("settings");
    mad::Recorder recorder_;
    mad::Dispatcher dispatcher_{recorder_};
    Events events_{loop_, log_};
    pm::ThresholdWatch thresholds_{loop_, events_};
    archive::Archive archive_{loop_, log_, options_.state_folder / "history", options_.settings.history};
    history::History history_;

    state::Replica replica_{loop_, *store_, *disk_, events_,
                            wire::LogWriter{digest_of(fmt::to_string(options_.seed)) | 1U}};
    sm::SubnetManager subnet_{loop_, dispatcher_, replica_.assignments, events_, log_};
    AdministeredSubnet administered_{subnet_};
    sa::Administrator administrator_{{loop_, dispatcher_, *store_, *disk_, events_, administered_},
                                     options_.settings};
    state::Replicator replicator_{loop_, dispatcher_, log_, replica_, standbys_, options_.seed};
    Core core_{loop_, events_, replica_, subnet_, replicator_, options_.oracle};
    Commits commits_{core_};
    Protection protection_{core_, store_->folder(), *disk_};
    PolicyService policy_{core_, commits_, protection_, options_.sources, given_names_, administrator_};
    LinkService links_{core_, commits_};
    Handover handover_{core_, commits_, protection_};
    Standbys standbys_{core_, policy_, administrator_};

    pm::Collector collector_{
        loop_, dispatcher_, log_, history_, options_.settings.counters, options_.state_folder};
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
