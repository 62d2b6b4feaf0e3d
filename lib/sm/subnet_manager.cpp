#include "sm/subnet_manager.hpp"

#include <algorithm>

#include "sm/picture.hpp"
#include "sm/reporting.hpp"
#include "sm/writing.hpp"

namespace weft::sm {
namespace {

using wire::SmState;

// Everything has just been read or written.
constexpr Duration rest_before_verifying = 30s;
constexpr std::array smp_classes{wire::MadClass::subnet, wire::MadClass::subnet_directed};

mad::ClientLimits limits_of(const config::SmSettings& settings) {
    return {.window = settings.smp_window,
            .window_per_gate = settings.smp_window_per_switch,
            .timeout = settings.smp_timeout,
            .retries = settings.smp_retries,
            .retries_more_on_loss = true};
}

}  // namespace

SubnetManager::SubnetManager(const Surroundings& surroundings, const config::SmSettings& settings,
                             bool only_observes)
    : loop_(surroundings.loop),
      dispatcher_(surroundings.dispatcher),
      events_(surroundings.events),
      log_(surroundings.log),
      only_observes_(only_observes),
      smp_(loop_, dispatcher_, limits_of(settings)),
      election_(loop_, dispatcher_, inventory_, events_,
                {.wants_pass = [this](std::string_view cause) -> Hints& {
                     // A pass that is under way stops writing.
                     if (election_.needs_fresh_start()) inventory_.distrust();
                     agenda_changed_.notify_all();
                     return agenda_.at_once(loop_.now(), cause);
                 },
                 .on_news = [this] { review_managers(); }}),
      memory_(surroundings.store, surroundings.disk),
      links_(loop_, events_, surroundings.store, surroundings.disk),
      snapshot_(snapshot_of(inventory_, {}, nullptr)) {
    configure(settings);
}

SubnetManager::~SubnetManager() {
    for (const wire::MadClass mad_class : smp_classes) dispatcher_.serve(mad_class, nullptr);
}

Result<> SubnetManager::start(PolicySource& policy, std::function<void()> on_pass) {
    WEFT_TRY(memory_.load());
    if (!only_observes_) WEFT_TRY(links_.load());
    policy_ = &policy;
    on_pass_ = std::move(on_pass);
    for (const wire::MadClass mad_class : smp_classes) {
        dispatcher_.serve(mad_class, [this](const mad::Packet& request) { serve(request); });
    }
    agenda_.at_once(loop_.now(), "start");
    running_.spawn(run());
    if (!only_observes_) election_.start_watching();
    return {};
}

void SubnetManager::configure(const config::SmSettings& settings) {
    settings_ = settings;
    links_.flaps().set_half_life(settings.flap_half_life);
    smp_.set_limits(limits_of(settings));
    election_.configure(settings_, secrets_);
    inventory_.set_listed_managers(settings.managers);
    agenda_changed_.notify_all();
}

void SubnetManager::set_secrets(const config::Secrets& secrets) {
    secrets_ = secrets;
    election_.configure(settings_, secrets_);
}

Task<> SubnetManager::run_pass(std::string cause, bool retry_what_failed) {
    agenda_.at_once(loop_.now(), cause).retry |= retry_what_failed;
    agenda_changed_.notify_all();
    for (const std::uint64_t wanted = passes_begun_ + 1; status_.passes < wanted;)
        co_await pass_ended_.wait();
}

Task<> SubnetManager::look_again(std::string cause) {
    agenda_.at_once(loop_.now(), cause).poll_first = true;
    return run_pass(std::move(cause), false);
}

void SubnetManager::set_multicast(std::shared_ptr<const fabric::MulticastDemand> demand) {
    registrations_.set(std::move(demand));
    note_registrations();
}

void SubnetManager::set_aliases(std::shared_ptr<const fabric::AliasGuids> aliases) {
    registrations_.set(std::move(aliases));
    note_registrations();
}

void SubnetManager::ask_to_reregister(const std::vector<Guid>& end_ports) {
    for (const Guid port : end_ports) {
        if (const std::optional<PortId> id = inventory_.find_end_port(port))
            inventory_[*id].must_reregister = true;
    }
    agenda_.soon(loop_.now(), "hosts must register again");
    agenda_changed_.notify_all();
}

void SubnetManager::note_registrations() {
    if (!registrations_.has_news() || charge_ == Charge::none) return;
    agenda_.note_registration(loop_.now());
    agenda_changed_.notify_all();
}

Task<Result<Verification>> SubnetManager::verify() {
    agenda_.at_once(loop_.now(), "verification").verify = role() == Role::master;
    co_await run_pass("verification", false);
    if (role() != Role::master)
        co_return fail(ErrorCode::unavailable, "only a master can verify, and this manager is {}",
                       to_string(role()));
    Verification verification = last_verification_;
    for (Drift& drift : verification.drift) {
        const std::optional<fabric::PortIndex> port = snapshot_->fabric->find_port(drift.id);
        drift.mended = port && inventory_.find(drift.id.node) != nullptr &&
                       inventory_[drift.id.node].holds_keys(drift.id.number, drift.planned) &&
                       !(drift.settings_differ && work_is_left_);
    }
    co_return verification;
}

Task<Result<Survey>> SubnetManager::survey() {
    agenda_.at_once(loop_.now(), "takeover plan").survey = true;
    co_await run_pass("takeover plan", false);
    if (!surveyed_)
        co_return fail(ErrorCode::unavailable, "the fabric cannot be read; weftctl status says why");
    co_return Survey{surveyed_, memory_.memory(), settings_, election_.self(), election_.others()};
}

bool SubnetManager::has_confirmed_keys(Guid end_port) const {
    if (role() != Role::master || std::ranges::binary_search(unconfirmed_ports_, end_port)) return false;
    // A port that is not to be seen may be running behind a switch that has gone silent.
    const auto is_silent = [](const auto& entry) {
        return std::ranges::any_of(entry.second.ports, [](const PortRecord& port) {
            return port.far.dead_end == DeadEnd::silent && port.is_active();
        });
    };
    return snapshot_->fabric->find_end_port(end_port) ||
           std::ranges::none_of(inventory_.devices(), is_silent);
}

Status SubnetManager::status() const {
    Status status = status_;
    status.smps = smp_.statistics();
    status.self = election_.self();
    status.others = election_.others();
    std::ranges::copy(manager_problems_, std::back_inserter(status.problems));
    std::ranges::copy(registration_problems_, std::back_inserter(status.problems));
    if (const std::optional<Problem> problem = memory_.problem()) status.problems.push_back(*problem);
    if (const auto storm = traps_.problem(*snapshot_->fabric, loop_.now())) status.problems.push_back(*storm);
    return status;
}

Task<> SubnetManager::run() {
    TimePoint last_poll = loop_.now();
    while (true) {
        const TimePoint next_poll = last_poll + settings_.poll_interval;
        // Whatever has been due the longest goes first, so that none of them starves another.
        const TimePoint next = std::min({agenda_.next_pass(), agenda_.next_light_pass(), next_poll});
        if (next > loop_.now()) {
            co_await agenda_changed_.wait_until(next);
        } else if (next == agenda_.next_pass()) {
            Hints hints = agenda_.take(loop_.now());
            co_await pass(std::move(hints));
        } else if (next == agenda_.next_light_pass()) {
            if (registrations_.has_news() && charge_ != Charge::none) co_await light_pass();
            agenda_.after_light_pass(loop_.now());
            note_registrations();
        } else {
            co_await poll();
            last_poll = loop_.now();
        }
    }
}

Task<> SubnetManager::poll() {
    if (election_.state() == SmState::not_active) co_return;
    memory_.save_what_is_left();
    co_await links_.save_what_is_left();
    const PollResult result = co_await watch_.poll();
    traps_.catch_up(loop_.now());
    if (result == PollResult::quiet) co_await renew_leases();
    if (charge_ == Charge::none) {
        watch_.doubt_next_share();
        agenda_.at_once(loop_.now(), "routine look");
    } else if (result == PollResult::changed) {
        agenda_.at_once(loop_.now(), "change found by polling");
    } else if (links_.flaps().has_release_due()) {
        agenda_.at_once(loop_.now(), "a link has stopped flapping");
    } else if (loop_.now() >= in_charge_since_ + rest_before_verifying) {
        const auto shares = static_cast<std::size_t>(
            std::max<Duration::rep>(settings_.verify_interval / settings_.poll_interval, 1));
        auto share = verification_round_.next_share(*plan_, shares);
        const Verification found = co_await look_for_drift(std::move(share));
        if (!found.drift.empty() || !found.unread.empty()) agenda_.soon(loop_.now(), "drift");
        co_await registrations_.look_for_leftovers(access_, shares);
        note_registrations();
    }
}

Task<Verification> SubnetManager::look_for_drift(std::vector<fabric::PortIndex> ports) {
    Writing writing{access_, *plan_, settings_.subnet_prefix};
    Verification found = co_await read_back(writing, std::move(ports));
    record_drift(events_, *plan_->fabric, found);
    co_return found;
}

}  // namespace weft::sm
