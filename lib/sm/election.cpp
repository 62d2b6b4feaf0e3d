#include "sm/election.hpp"

#include <algorithm>

#include "base/task_group.hpp"

namespace weft::sm {
namespace {

using wire::SmState;

// OpenSM's default. It ignores a manager that shows any other key, which would leave two masters.
constexpr std::uint64_t sm_key = 1;

// A master that is merely busy must not be deposed.
constexpr unsigned misses_until_leader_is_gone = 5;

// The higher priority wins, then the lower GUID.
bool outranks(const OtherManager& one, const OtherManager& other) {
    return one.priority != other.priority ? one.priority > other.priority : one.guid < other.guid;
}

}  // namespace

wire::SmInfo Election::own_info() const {
    const std::optional<PortId> local = inventory_.local_port();
    const mad::ClientStatistics& sent = smp_.statistics();
    return {.guid = local ? inventory_[*local].guid : own_guid_,
            .key = sm_key,
            .activity = static_cast<std::uint32_t>(sent.gets + sent.sets + answers_),
            .priority = priority_,
            .state = state_};
}

std::vector<wire::SmInfo> Election::managers() const {
    std::vector<wire::SmInfo> all{own_info()};
    for (const OtherManager& other : others_) all.push_back(last_answers_.at(other.guid));
    return all;
}

bool Election::outranks_us(const OtherManager& other) const {
    return outranks(other, {.guid = own_info().guid, .priority = priority_});
}

wire::Mad Election::answer(const wire::Mad& sm_info_request) {
    const wire::Header header = sm_info_request.header();
    wire::Status status = wire::Status::ok;
    ++answers_;
    if (header.method == wire::Method::set) {
        const auto sender = sm_info_request.payload<wire::SmInfo>();
        const auto is = [&](wire::SmControl control) {
            return header.modifier == static_cast<unsigned>(control);
        };
        const bool is_expected =
            state_ == SmState::master ||
            (state_ == SmState::standby && std::ranges::count(others_, sender.guid, &OtherManager::guid) > 0);
        if (is(wire::SmControl::handover) && is_expected && sender.key == sm_key &&
            sender.state == SmState::master) {
            state_ = SmState::master;
            on_handover_();
        } else if (!is(wire::SmControl::acknowledge)) {
            status = wire::Status::invalid_field;
        }
    }
    wire::Mad response = response_to(sm_info_request, status);
    response.set_payload(own_info());
    return response;
}

std::optional<Target> Election::target_of(Guid manager) const {
    const std::optional<PortId> port = inventory_.find_end_port(manager);
    return port ? inventory_.target_of(*port) : std::nullopt;
}

// The kernel of a host whose manager has died answers with an error, which counts as silence.
Task<std::optional<OtherManager>> Election::ask(Guid manager, Patience patience) {
    const std::optional<Target> target = target_of(manager);
    if (!target) co_return std::nullopt;
    const Result<wire::SmInfo> info = co_await smp_.get<wire::SmInfo>(*target, 0, patience);
    if (!info || info->state > SmState::master) co_return std::nullopt;
    last_answers_[manager] = *info;
    co_return OtherManager{manager, info->priority, info->state};
}

Task<> Election::add_to_survey(Guid manager, std::vector<OtherManager>& found) {
    // A master has the fabric to look after, and need not wait long again for a manager that has hung.
    const bool is_known_to_hang = state_ == SmState::master && mute_.contains(manager);
    const std::optional<OtherManager> other =
        co_await ask(manager, is_known_to_hang ? Patience::brief : Patience::stubborn);
    if (other)
        mute_.erase(manager);
    else
        mute_.insert(manager);
    if (other) found.push_back(*other);
}

Task<> Election::survey() {
    own_guid_ = own_info().guid;
    std::vector<Guid> managers;
    for (const auto& [node, device] : inventory_.devices()) {
        for (const PortRecord& port : device.ports) {
            if (port.guid != Guid{} && port.guid != own_guid_ && port.info &&
                port.info->capabilities.has(wire::Capability::is_sm)) {
                managers.push_back(port.guid);
            }
        }
    }
    std::erase_if(mute_, [&](Guid manager) { return std::ranges::count(managers, manager) == 0; });
    std::vector<OtherManager> found;
    const auto step = [&](Guid manager) { return add_to_survey(manager, found); };
    co_await for_each_concurrently(managers, managers.size(), step);
    std::ranges::sort(found, outranks);
    others_ = std::move(found);
    std::erase_if(last_answers_, [&](const auto& entry) {
        return std::ranges::count(others_, entry.first, &OtherManager::guid) == 0;
    });
}

Task<> Election::decide() {
    const auto master = std::ranges::find(others_, SmState::master, &OtherManager::state);
    if (state_ == SmState::master) {
        if (master == others_.end() || !outranks_us(*master)) co_return;
        const wire::SmInfo as_master = own_info();
        state_ = SmState::standby;
        leader_ = master->guid;
        leader_misses_ = 0;
        // It makes the other master look again at what this one wrote.
        const auto handover = static_cast<std::uint32_t>(wire::SmControl::handover);
        if (const auto target = target_of(master->guid)) co_await smp_.set(*target, handover, as_master);
        co_return;
    }
    if (state_ == SmState::standby) co_return;

    const auto better = std::ranges::find_if(others_, [this](const OtherManager& other) {
        return other.state != SmState::not_active && outranks_us(other);
    });
    const auto leader = master != others_.end() ? master : better;
    state_ = leader != others_.end() ? SmState::standby : SmState::master;
    if (leader != others_.end()) leader_ = leader->guid;
    leader_misses_ = 0;
}

Task<> Election::check_leader() {
    const std::optional<OtherManager> leader = co_await ask(*leader_, Patience::usual);
    if (state_ != SmState::standby) co_return;
    if (!leader) {
        if (++leader_misses_ >= misses_until_leader_is_gone) state_ = SmState::discovering;
        co_return;
    }
    leader_misses_ = 0;
    std::ranges::replace_if(
        others_, [&](const OtherManager& other) { return other.guid == leader->guid; }, *leader);
    const bool is_about_to_lead = leader->state != SmState::not_active && outranks_us(*leader);
    if (leader->state != SmState::master && !is_about_to_lead) state_ = SmState::discovering;
}

}  // namespace weft::sm
