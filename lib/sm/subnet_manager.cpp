#include "sm/subnet_manager.hpp"

#include <algorithm>

#include "base/problem_log.hpp"
#include "election/problems.hpp"
#include "sm/snapshot_builder.hpp"

namespace weft::sm {
namespace {

constexpr std::array smp_classes{wire::MadClass::subnet, wire::MadClass::subnet_directed};

// It uses no reference into the inventory after the co_await, since a sweep may drop the device meanwhile.
template <class Attribute>
Task<Result<Attribute>> peek(Context& context, PortId id, std::uint32_t switch_modifier,
                             std::uint32_t host_modifier) {
    const Device* device = context.inventory.find(id.node);
    const bool is_known = device != nullptr && id.number.value() < device->ports.size();
    const std::optional<mad::Target> target = is_known ? context.inventory.target_of(id) : std::nullopt;
    if (!target)
        co_return fail(ErrorCode::unavailable, "no directed route reaches port {} of {}", id.number, id.node);
    co_return co_await context.smp.get<Attribute>(*target,
                                                  device->is_switch() ? switch_modifier : host_modifier);
}

}  // namespace

SubnetManager::SubnetManager(EventLoop& loop, mad::Dispatcher& dispatcher,
                             state::AssignmentKeeper& assignments, Events& events, Log log)
    : context_{loop, dispatcher, assignments, events, std::move(log)} {
    inventory_.on_distrust([this] { end_term("the fabric is not as it was read"); });
    configure({});
}

SubnetManager::~SubnetManager() {
    for (const wire::MadClass mad_class : smp_classes) context_.dispatcher.serve(mad_class, nullptr);
    context_.dispatcher.require_for_sets([] { return false; });
}

void SubnetManager::configure(const config::SmSettings& settings, const config::Secrets& secrets,
                              bool has_given_secret) {
    context_.settings = settings;
    context_.flaps.set_half_life(settings.flap_half_life);
    context_.smp.set_limits({.window = settings.smp_window,
                             .window_per_gate = settings.smp_window_per_switch,
                             .timeout = settings.smp_timeout,
                             .retries = settings.smp_retries,
                             .retries_more_on_loss = true});
    election_.configure(settings, secrets, has_given_secret);
    inventory_.set_listed_managers(settings.managers);
    scheduled_.notify_all();
}

void SubnetManager::start(PolicySource* policy, Listeners listeners) {
    context_.policy = policy;
    context_.listeners = std::move(listeners);
    for (const wire::MadClass mad_class : smp_classes)
        context_.dispatcher.serve(mad_class, [this](const mad::Packet& request) { serve(request); });
    hints_at_once("start");
    running_.spawn(run());
    if (policy == nullptr) return;
    context_.dispatcher.require_for_sets([this] {
        return may_write() || (warm_start_ && !warm_start_->permit().is_revoked() && election_.may_write());
    });
    election_.start_polling();
}

void SubnetManager::halt() {
    is_halted_ = true;
    restart_ = {};
    running_.cancel();
    vendor_survey_.stop();
    term_.reset();
    warm_start_.reset();
}

// The caller may be the sweep itself, so that is cancelled on the loop's next turn. Until then it can send no
// Set.
void SubnetManager::end_term(std::string_view cause) {
    if (term_) term_->permit().revoke();
    if (warm_start_) warm_start_->permit().revoke();
    if (is_halted_ || restart_.is_pending()) return;
    context_.scheduler.soon(context_.loop.now(), cause);
    restart_ = context_.loop.after(Duration::zero(), [this] {
        running_.cancel();
        term_.reset();
        warm_start_.reset();
        context_.own_port.expire();
        const bool was_serving = std::exchange(provisional_, nullptr) != nullptr;
        const bool starts_warm = election_.state() == wire::SmState::master && can_start_warm();
        has_standbys_picture_ = false;
        if (inventory_.is_distrusted() && !starts_warm) inventory_.clear();
        running_.spawn(starts_warm ? start_warm() : run());
        on_remote_sm_change();
        if (election_.state() != wire::SmState::master || was_serving) context_.listeners.on_snapshot();
    });
}

bool SubnetManager::can_start_warm() const {
    const election::SmRecord* predecessor = election_.trusted_predecessor();
    return has_standbys_picture_ && predecessor != nullptr &&
           context_.policy->intent_inherited_from(*predecessor);
}

void SubnetManager::start_afresh(std::string_view cause) {
    hints_at_once(cause);
    inventory_.distrust();
}

void SubnetManager::reconsider(std::string_view cause) {
    hints_at_once(cause);
    if (term_ || warm_start_) inventory_.distrust();
}

void SubnetManager::look_at(Guid port, std::string_view cause) {
    if (const std::optional<PortId> id = inventory_.find_end_port(port))
        hints_at_once(cause).ports_changed.insert(*id);
}

void SubnetManager::check_path_to(Guid port, std::string_view cause) {
    if (const std::optional<PortId> id = inventory_.find_end_port(port))
        hints_at_once(cause).silent_ports.insert(*id);
}

election::PolicyFacts SubnetManager::policy_facts() const {
    election::PolicyFacts facts =
        context_.policy != nullptr ? context_.policy->facts() : election::PolicyFacts{};
    facts.has_claim = facts.has_claim && knows_fabric_;
    return facts;
}

void SubnetManager::on_remote_sm_change() {
    if (context_.policy == nullptr) return;
    std::vector<Problem> problems = manager_problems(*snapshot()->fabric, election_);
    log_problem_changes(context_.log, manager_problems_, problems);
    manager_problems_ = std::move(problems);
    context_.listeners.on_managers();
}

Hints& SubnetManager::hints_at_once(std::string_view cause) {
    scheduled_.notify_all();
    return context_.scheduler.at_once(context_.loop.now(), cause);
}

Task<> SubnetManager::run_sweep(std::string cause, bool retry_what_failed) {
    hints_at_once(cause).retry |= retry_what_failed;
    for (const std::uint64_t last = last_sweep_begun_; last_sweep_ended_ <= last;)
        co_await sweep_ended_.wait();
}

Task<> SubnetManager::poll_and_sweep(std::string cause) {
    hints_at_once(cause).poll_first = true;
    return run_sweep(std::move(cause));
}

Task<bool> SubnetManager::confirm_term() {
    if (may_write() && !context_.own_port.is_recent()) co_await context_.own_port.run();
    co_return may_write() && context_.own_port.is_recent();
}

Task<Result<Verification>> SubnetManager::verify() {
    verification_.reset();
    // A term may end in the middle of it.
    for (int tries = 0; tries < 2 && !verification_; ++tries) {
        hints_at_once("verification").verify = true;
        co_await run_sweep("verification");
    }
    if (!verification_ || term() == nullptr)
        co_return fail(ErrorCode::unavailable, "only a master can verify, and this manager is {}",
                       to_string(role()));
    Verification verification = *verification_;
    for (Drift& drift : verification.drift) {
        drift.mended = inventory_.find(drift.id.node) != nullptr &&
                       inventory_[drift.id.node].holds_keys(drift.id.number, drift.planned) &&
                       !(drift.settings_differ && term_->unconfirmed().is_any);
    }
    co_return verification;
}

Task<Result<Survey>> SubnetManager::survey() {
    vendor_survey_.forget_answers();
    hints_at_once("takeover plan").survey = true;
    co_await run_sweep("takeover plan");
    co_await vendor_survey_.finish();
    if (!surveyed_)
        co_return fail(ErrorCode::unavailable, "the fabric cannot be read; weftctl status says why");
    co_return Survey{surveyed_,
                     context_.assignments.all(),
                     context_.settings,
                     election_.self(),
                     election_.others(),
                     vendor_survey_.features(),
                     vendor_survey_.is_complete(),
                     vendor_survey_.silent()};
}

void SubnetManager::set_multicast(std::shared_ptr<const fabric::MulticastDemand> demand) {
    context_.registrations.set(std::move(demand));
    note_registrations();
}

void SubnetManager::set_aliases(std::shared_ptr<const fabric::AliasGuids> aliases) {
    context_.registrations.set(std::move(aliases));
    note_registrations();
}

void SubnetManager::note_registrations() {
    if (!context_.registrations.has_changes() || !term_) return;
    context_.scheduler.note_registration(context_.loop.now());
    scheduled_.notify_all();
}

void SubnetManager::ask_to_reregister(const std::vector<Guid>& end_ports) {
    for (const Guid port : end_ports) {
        if (const std::optional<PortId> id = inventory_.find_end_port(port))
            inventory_.edit(*id).must_reregister = true;
    }
    context_.scheduler.soon(context_.loop.now(), "hosts must register again");
    scheduled_.notify_all();
}

Task<Result<wire::Sl2VlTable>> SubnetManager::peek_sl2vl(fabric::PortId output, PortNumber input) {
    return peek<wire::Sl2VlTable>(context_, output, wire::Sl2VlTable::modifier(input, output.number), 0);
}

Task<Result<wire::VlArbBlock>> SubnetManager::peek_vlarb(fabric::PortId port, wire::VlArbBlock::Part part) {
    using wire::VlArbBlock;
    return peek<VlArbBlock>(context_, port, VlArbBlock::modifier(port.number, part),
                            VlArbBlock::modifier(PortNumber{0}, part));
}

// Traps, and SubnGet and SubnSet of SMInfo.
void SubnetManager::serve(const mad::Packet& request) {
    const wire::Header header = request.mad.header();
    if (header.method == wire::Method::trap) take_trap(request);
    if (header.method != wire::Method::get && header.method != wire::Method::set) return;
    if (header.attribute == wire::AttributeId::sm_info) {
        election_.serve(request);
    } else {
        context_.dispatcher.respond(
            {request.peer, response_to(request.mad, wire::Status::unsupported_attribute)});
    }
}

void SubnetManager::take_trap(const mad::Packet& trap) {
    const fabric::Fabric& fabric = *context_.snapshot->fabric;
    mad::Packet repress{trap.peer, response_to(trap.mad)};
    // The local port's own traps come with no source LID.
    if (repress.peer.lid == Lid{} && fabric.manager_port())
        repress.peer.lid = fabric[*fabric.manager_port()].lid;
    if (trap.mad.header().attribute == wire::AttributeId::notice &&
        traps_.read(trap.mad, repress.peer.lid, fabric, context_.loop.now())) {
        scheduled_.notify_all();
        context_.listeners.on_trap(without_tried_m_key(trap.mad));
    }
    // With the wrong key it would only raise another trap. And a key must go by LID, which is what was
    // checked.
    const std::optional<std::uint64_t> m_key = m_key_at(inventory_, repress.peer.lid);
    if (!m_key || (*m_key != 0 && trap.mad.header().mad_class != wire::MadClass::subnet)) return;
    mad::put_m_key(repress.mad, *m_key);
    context_.dispatcher.respond(repress);
}

Role SubnetManager::role() const {
    if (context_.policy == nullptr)
        return snapshot()->fabric->manager_port() ? Role::observing : Role::discovering;
    if (election_.state() == wire::SmState::standby) return Role::standby;
    return may_write() && term_->has_brought_fabric_up() ? Role::master : Role::discovering;
}

Status SubnetManager::status() const {
    Status status = status_;
    status.role = role();
    status.smps = context_.smp.statistics();
    status.self = election_.self();
    status.others = election_.others();
    std::ranges::copy(manager_problems_, std::back_inserter(status.problems));
    std::ranges::copy(registration_problems_, std::back_inserter(status.problems));
    std::ranges::copy(workaround_problems_, std::back_inserter(status.problems));
    std::ranges::move(vendor_problems(vendor_survey_.features(), *snapshot()->fabric),
                      std::back_inserter(status.problems));
    if (const auto storm = traps_.problem(*snapshot()->fabric, context_.loop.now()))
        status.problems.push_back(*storm);
    return status;
}

bool SubnetManager::owes_reregistration() const {
    const auto is_owed = [](const Device& device) {
        return device.has_port_that([](const PortRecord& port) {
            return (port.is_active() && port.must_reregister) || port.hides_running_node();
        });
    };
    return !inventory_.where(is_owed).empty();
}

bool SubnetManager::has_m_keys() const {
    return std::ranges::any_of(inventory_.devices(), [](const auto& entry) {
        return std::ranges::any_of(entry.second.ports, [](const PortRecord& port) {
            return port.guid != Guid{} && port.shown_m_key() != 0;
        });
    });
}

bool SubnetManager::has_confirmed_keys(Guid end_port) const {
    if (term() == nullptr || std::ranges::binary_search(term_->unconfirmed().keys, end_port)) return false;
    return snapshot()->fabric->find_end_port(end_port) || !may_hide_ports();
}

bool SubnetManager::may_hide_ports() const {
    const auto hides_any = [](const Device& device) {
        return device.has_port_that(&PortRecord::hides_running_node);
    };
    return !inventory_.where(hides_any).empty();
}

}  // namespace weft::sm
