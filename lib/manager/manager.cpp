#include "manager/manager.hpp"

#include "archive/archive.hpp"
#include "archive/clock_steps.hpp"
#include "archive/event_store.hpp"
#include "archive/writer.hpp"
#include "cc/controller.hpp"
#include "history/history.hpp"
#include "mad/recorder.hpp"
#include "manager/administered_subnet.hpp"
#include "manager/handover.hpp"
#include "manager/health_service.hpp"
#include "manager/job_service.hpp"
#include "manager/link_service.hpp"
#include "manager/partition_summary.hpp"
#include "manager/reloader.hpp"
#include "manager/reregistration.hpp"
#include "manager/standbys.hpp"
#include "manager/takeover_answers.hpp"
#include "manager/takeover_lanes.hpp"
#include "manager/takeover_plan.hpp"
#include "manager/token_service.hpp"
#include "partition/adoption.hpp"
#include "pm/collector.hpp"
#include "pm/threshold_watch.hpp"
#include "state/codec.hpp"
#include "ufm/api.hpp"

namespace weft::manager {
namespace {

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
                 std::unique_ptr<store::StateStore> store, const ConfigFiles& files)
        : loop_(loop),
          log_(std::move(log)),
          options_(std::move(options)),
          secrets_(files.secrets),
          given_names_(files.given_names),
          credentials_{files.identity},
          store_(std::move(store)),
          recorder_(loop, transport, [this] { return subnet_.own_lid(); }) {
        if (options_.captures_start) recorder_.record_ahead();
        collector_.allow_clears(!options_.observe || options_.settings.counters.clear_when_observing);
        history_.subscribe([this](const history::ImagePtr& image) { archive_.add(image); });
        history_.subscribe(archive::ClockWatch{events_});
        history_.subscribe([this](const history::ImagePtr& image) { health_.cables().review(image); });
        health_.configure(files.settings.links, files.plan);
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
        replica_.log.listen([this](auto /*entries*/) { publish_credentials(credentials_.identity); });
        publish_credentials(credentials_.identity);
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
            jobs_.begin();
            WEFT_TRY(administrator_.load());
            reregistration_.begin(administrator_.registry().owners());
            standbys_.start();
        }
        subnet_.start(
            options_.observe ? nullptr : &policy_,
            {.on_snapshot = [this] { hand_out_snapshot(); },
             .on_managers = [this] { review_managers(); },
             .on_takeover = [this] { on_takeover(); },
             .on_trap = [this](const wire::Mad& trap) { administrator_.on_trap(trap); },
             .on_new_ports = [this](const std::vector<Guid>& ports) { on_new_ports(ports); },
             .on_reregistration = [this](const std::vector<Guid>& ports,
                                         TimePoint since) { administrator_.on_reregistration(ports, since); },
             .on_better_standby = [this](Guid standby) { handover_.fail_back(standby); }});
        return {};
    }

    admin::Api& api() override { return api_; }

    Task<api::Response> handle(api::Request request) override {
        if (const std::optional<policy::Token>& shown = request.caller.token) {
            const policy::Token* token = find_valid(*core_.state().tokens, shown->hash, loop_.wall_now());
            if (token == nullptr) co_return refuse_token(request, "the token is no longer valid");
            request.caller = api::Caller::with(*token);
        }
        Task<api::Response> handling = ufm::is_ufm_path(request.path)
                                           ? ufm::handle(*this, api_, std::move(request))
                                           : api_.handle(std::move(request));
        co_return co_await handling;
    }
    Credentials credentials() const override { return credentials_; }
    void on_new_credentials(std::function<void(const Credentials&)> listener) override {
        on_credentials_ = std::move(listener);
    }

    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return subnet_.snapshot(); }

    admin::ManagerStatus status() const override {
        admin::ManagerStatus status{.subnet = subnet_.status(), .started = started_};
        status.problems = reloader_.problems();
        if (const std::optional<Problem>& problem = replica_.assignments.problem())
            status.problems.push_back(*problem);
        for (const std::vector<Problem>& part :
             {options_.observe ? std::vector<Problem>{} : policy_.problems(), status.subnet.problems,
              health_.problems(link_holds()), administrator_.problems(), collector_.problems(),
              archive_.problems(), event_store_.problems(), jobs_.problems(), standbys_.problems(),
              congestion_.problems()}) {
            status.problems.insert(status.problems.end(), part.begin(), part.end());
        }
        if (credentials_.identity) status.fingerprint = credentials_.identity->fingerprint();
        if (const auto problem = review_certificate(credentials_.identity, loop_.wall_now()))
            status.problems.push_back(*problem);
        if (policy()) status.partitions = summarise(policy()->intent, *snapshot(), status.subnet.role);
        return status;
    }

    Task<Result<admin::ReloadReport>> reload(policy::Requester requested_by, bool force) override {
        Result<admin::ReloadReport> report = co_await reloader_.reload(requested_by, force);
        if (report) {
            co_await congestion_.settle();
            log_.info("reloaded for {}", requested_by.name);
        } else {
            log_.error("reload for {} failed: {}", requested_by.name, report.error().message);
        }
        co_return report;
    }
    Task<Result<admin::ReloadReport>> preview_reload(bool force) override { return reloader_.preview(force); }

    const Events& events() const override { return events_; }
    Task<Result<std::vector<Event>>> stored_events(EventFilter filter) override {
        return event_store_.find(std::move(filter));
    }
    const sa::Administrator* administrator() const override {
        return options_.observe ? nullptr : &administrator_;
    }
    Result<admin::Health*> health() override { return &health_; }
    Result<admin::Jobs*> jobs() override {
        if (options_.observe) return fail_as_observer();
        return &jobs_;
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

    Task<Result<policy::Outcome>> preview_policy(policy::Change change,
                                                 policy::Requester requested_by) override {
        if (options_.observe) co_return fail_as_observer();
        co_return co_await policy_.preview(std::move(change), std::move(requested_by));
    }

    Task<> audit(std::string who, std::string what) override {
        return commits_.audit(std::move(who), std::move(what));
    }
    admin::UnconfirmedKeys unconfirmed_keys() const override {
        if (subnet_.term() == nullptr) return {};
        return {replica_.assignments.all()->key_records, subnet_.term()->unconfirmed().keys,
                subnet_.may_hide_ports()};
    }

    policy::TokensPtr tokens() const override { return core_.state().tokens; }
    Task<Result<admin::TokenOutcome>> add_token(policy::Token token,
                                                std::vector<std::string> partitions) override {
        return tokens_.add(std::move(token), std::move(partitions));
    }
    Task<Result<admin::TokenOutcome>> revoke_token(std::string name, std::string requested_by) override {
        return tokens_.revoke(std::move(name), std::move(requested_by));
    }

    sm::Role role() const override { return subnet_.role(); }
    std::optional<std::string> master() const override {
        const election::SmRecord* leader = subnet_.election().leader();
        return leader != nullptr && role() == sm::Role::standby ? std::optional{core_.name_of(leader->guid)}
                                                                : std::nullopt;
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
        co_await compare_lanes(*plan, subnet_);
        co_await compare_answers(*plan, settings_, loop_, dispatcher_, *reader_);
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

    admin::Protections protections() const override {
        return {.subnet_prefix = settings_.sm.subnet_prefix,
                .has_m_keys = !options_.observe && policy_.m_key_policy().secret.has_value(),
                .has_sm_key = secrets_.sm_key != config::well_known_key,
                .has_sa_key = secrets_.sa_key != config::well_known_key};
    }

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
        reregistration_.note_clean_stop();
    }

    Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> virtual_fabric) override {
        return collector_.user_counters(std::move(virtual_fabric));
    }

    Task<Result<std::size_t>> clear_user_counters(history::Clearing clearing) override {
        return collector_.clear_user_counters(std::move(clearing));
    }

private:
    void publish_credentials(tls::IdentityPtr identity) {
        if (identity == credentials_.identity && tokens() == credentials_.tokens) return;
        credentials_ = {std::move(identity), tokens()};
        if (on_credentials_) on_credentials_(credentials_);
    }

    void review_managers() {
        standbys_.review();
        policy_.follow();
    }

    // The first routes of a term avoid the cables that are known to be bad.
    void on_takeover() {
        administrator_.on_takeover();
        health_.cables().catch_up();
    }

    void on_new_ports(const std::vector<Guid>& ports) {
        administrator_.on_new_ports(ports);
        congestion_.on_new_ports(ports);
    }

    void hand_out_snapshot() {
        reregistration_.after_sweep();
        const sm::Role role = subnet_.role();
        const bool collects = role == sm::Role::master || role == sm::Role::observing;
        collector_.on_snapshot(collects ? subnet_.snapshot() : nullptr, managers());
        congestion_.on_snapshot(subnet_.snapshot(), role == sm::Role::master);
        if (options_.observe) observed_policy_ = policy_seen_in(*subnet_.snapshot());

        const policy::PolicyPtr in_force = policy();
        const sa::PolicyPtr administered{in_force, in_force ? &in_force->intent.policy : nullptr};
        if (role == sm::Role::master) {
            policy_.note_fabric(subnet_.snapshot()->fabric);
            jobs_.after_sweep();
            administrator_.on_snapshot(subnet_.snapshot(), administered);
        } else {
            administrator_.on_snapshot(subnet_.provisional_snapshot(), administered);
        }
        health_.follow(policy() ? policy()->hosts->names_by_node() : fabric::HostNames{});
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

    Task<> apply(const ConfigFiles& files) {
        const config::Settings& settings = files.settings;
        const config::Secrets& secrets = files.secrets;
        if (options_.observe) subnet_.set_given_names(given_names_ = files.given_names);
        if (credentials_.identity && files.identity) publish_credentials(files.identity);
        health_.configure(settings.links, files.plan);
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
    Credentials credentials_;
    std::function<void(const Credentials&)> on_credentials_;
    config::Settings settings_ = options_.settings;
    history::CriteriaPtr criteria_ = history::criteria_of(options_.settings);
    policy::PolicyPtr observed_policy_;
    WallTime started_ = loop_.wall_now();

    std::unique_ptr<store::StateStore> store_;
    std::unique_ptr<Worker> disk_ = loop_.make_worker("state");
    std::unique_ptr<Worker> reader_ = loop_.make_worker("settings");
    mad::Recorder recorder_;
    mad::Dispatcher dispatcher_{recorder_};
    Events events_{loop_, log_};
    archive::EventStore event_store_{loop_, events_, options_.state_folder};
    pm::ThresholdWatch thresholds_{loop_, events_};
    std::filesystem::path history_folder_ = options_.state_folder / "history";
    archive::Archive archive_{loop_, log_, history_folder_, options_.settings.history};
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
    HealthService health_{core_, dispatcher_};
    LinkService links_{core_, commits_, health_.cables()};
    TokenService tokens_{core_, commits_};
    JobService jobs_{core_, commits_, [this] { return policy_.policy(); }, options_.state_folder};
    Handover handover_{core_, commits_, protection_};
    Standbys standbys_{core_, policy_, administrator_};
    Reregistration reregistration_{core_, *store_, *disk_};
    Reloader reloader_{loop_, *reader_, options_, policy_,
                       [this](const ConfigFiles& files) { return apply(files); }};

    pm::Collector collector_{loop_,
                             dispatcher_,
                             log_,
                             history_,
                             options_.settings.counters,
                             options_.state_folder,
                             [folder = history_folder_] { return archive::last_stored_sweep(folder); }};
    cc::Controller congestion_{loop_, dispatcher_, log_};
    admin::Api api_{loop_, *this, history_};
};

}  // namespace

api::Response refuse_token(const api::Request& request, std::string_view why) {
    const Error error{ErrorCode::permission_denied, std::string{why}};
    api::Response response =
        ufm::is_ufm_path(request.path) ? ufm::error_response(error, 401) : api::error_response(error, 401);
    response.headers.emplace_back("WWW-Authenticate",
                                  ufm::is_ufm_path(request.path) ? R"(Basic realm="weft")" : "Bearer");
    return response;
}

Result<std::unique_ptr<Manager>> Manager::start(EventLoop& loop, mad::Transport& transport, Log log,
                                                Options options) {
    std::unique_ptr<store::StateStore> store = WEFT_TRY(store::StateStore::open(options.state_folder));
    const ConfigFiles files =
        WEFT_TRY(read_files_beside(options.settings, options.sources, options.state_folder));
    const bool takes_part = !options.observe;
    auto manager = std::make_unique<WiredManager>(loop, transport, std::move(log), std::move(options),
                                                  std::move(store), files);
    if (takes_part) WEFT_TRY(transport.claim_subnet_manager());
    WEFT_TRY(manager->start());
    return manager;
}

}  // namespace weft::manager
