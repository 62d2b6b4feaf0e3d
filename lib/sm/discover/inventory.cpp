#include "sm/discover/inventory.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace weft::sm {
namespace {

bool is_detached(const Device& device) {
    return !device.dr_path &&
           !device.has_port_that([](const PortRecord& port) { return port.far.peer.has_value(); });
}

}  // namespace

const Device* Inventory::find(Guid node) const {
    const auto found = index_.find(node);
    return found == index_.end() ? nullptr : found->second;
}

void Inventory::test_edited(Test test, std::set<Guid>& matches) const {
    for (const Guid node : edits_) {
        if (const Device* device = find(node); device != nullptr && test(*device)) {
            matches.insert(node);
        } else {
            matches.erase(node);
        }
    }
}

const std::set<Guid>& Inventory::nodes_where(Test test) const {
    const auto [entry, is_new] = matches_.try_emplace(test);
    std::set<Guid>& matches = entry->second;
    for (auto next = devices_.begin(); is_new && next != devices_.end(); ++next) {
        if (test(next->second)) matches.insert(matches.end(), next->first);
    }
    if (!is_new) test_edited(test, matches);
    return matches;
}

std::vector<const Device*> Inventory::where(Test test) const {
    const std::set<Guid>& matches = nodes_where(test);

    std::vector<const Device*> found(matches.size());
    std::ranges::transform(matches, found.begin(), [this](Guid node) { return find(node); });
    return found;
}

std::vector<Inventory::Test> Inventory::tests_in_use() const {
    const auto tests = std::views::keys(matches_);
    return {tests.begin(), tests.end()};
}

Device& Inventory::edit(Guid node) {
    Device& device = *index_.at(node);
    if (!std::exchange(device.is_edited, true)) edits_.push_back(node);
    return device;
}

void Inventory::edit_all() {
    for (const auto& [guid, device] : devices_) edit(guid);
}

void Inventory::note_workaround(PortId id, Workaround kind, std::string evidence) {
    edit(id.node).workarounds.note(kind, id.number, std::move(evidence));
}

void Inventory::forget_workaround(PortId id, Workaround kind) {
    if ((*this)[id.node].workarounds.has(kind, id.number)) edit(id.node).workarounds.forget(kind, id.number);
}

std::vector<Guid> Inventory::take_edits() {
    std::ranges::sort(edits_);
    edits_.erase(std::ranges::unique(edits_).begin(), edits_.end());
    for (auto& [test, matches] : matches_) test_edited(test, matches);
    for (const Guid node : edits_) {
        const auto found = index_.find(node);
        if (found == index_.end()) continue;
        Device& device = *found->second;
        device.is_edited = false;
        if (is_detached(device) || !cables_out_of_reach(device).empty()) left_to_prune_.push_back(node);
    }
    return std::exchange(edits_, {});
}

void Inventory::set_given_names(std::shared_ptr<const config::NodeNames> names) {
    if (names != given_names_ && *names != *given_names_) edit_all();
    given_names_ = std::move(names);
}

void Inventory::set_listed_managers(std::vector<Guid> ports) {
    if (ports != listed_managers_) edit_all();
    listed_managers_ = std::move(ports);
}

std::optional<PortId> Inventory::find_end_port(Guid port_guid) const {
    const auto found = end_ports_.find(port_guid);
    return found == end_ports_.end() ? std::nullopt : std::optional{found->second};
}

std::optional<mad::Target> Inventory::target_of(PortId id) const {
    const Device& device = (*this)[id.node];
    const std::uint64_t m_key = device.end_port_of(id.number).shown_m_key();
    if (relays(id))
        return device.dr_path ? std::optional{mad::Target{device.dr_path->route, id.node, m_key}}
                              : std::nullopt;
    // A host's port can be set only by an SMP that arrives on it.
    const std::optional<PortId> relay = device[id.number].far.peer;
    if (!relay || !(*this)[relay->node].dr_path) return std::nullopt;
    const std::optional<wire::DirectedRoute> route = (*this)[relay->node].dr_path->route.then(relay->number);
    return route ? std::optional{mad::Target{*route, relay->node, m_key}} : std::nullopt;
}

Lid Inventory::own_lid() const {
    return local_port_ && (*this)[*local_port_].info ? (*this)[*local_port_].info->lid : Lid{};
}

void Inventory::distrust() {
    is_distrusted_ = true;
    on_distrust_();
}

std::string Inventory::given_name(Guid node) const {
    const auto found = given_names_->find(node);
    return found == given_names_->end() ? "" : found->second;
}

PortId Inventory::add(const wire::NodeInfo& answer) {
    const auto [entry, is_new] = devices_.try_emplace(answer.node_guid);
    Device& device = entry->second;
    if (is_new) {
        index_[answer.node_guid] = &device;
        device.info = answer;
        device.ports.resize(answer.port_count + 1);
        device.stale = device.is_switch();
    }
    edit(answer.node_guid);
    const PortId end_port{answer.node_guid, device.is_switch() ? PortNumber{0} : answer.arrival_port};
    PortRecord& record = device[end_port.number];
    if (record.guid != answer.port_guid) {
        end_ports_.erase(record.guid);
        end_ports_[answer.port_guid] = end_port;
        record.guid = answer.port_guid;
        mark_stale(end_port);
    }
    return {answer.node_guid, answer.arrival_port};
}

void Inventory::add_local(const wire::NodeInfo& answer) {
    add(answer);
    local_port_ = end_ports_.at(answer.port_guid);
    dr_paths_are_current_ = false;
    edit(*local_port_).stale = false;
    mark_stale(*local_port_);
}

// No path leads through a host.
void Inventory::note_cabling(PortId one, PortId other) {
    if (relays(one) && relays(other)) dr_paths_are_current_ = false;
}

void Inventory::connect(PortId one, PortId other) {
    note_cabling(one, other);
    for (const auto& [near, far] : {std::pair{one, other}, std::pair{other, one}}) {
        edit(near).far.peer = far;
        edit(near).far.is_switch = (*this)[far.node].is_switch();
    }
}

void Inventory::disconnect(PortId id) {
    const std::optional<PortId> peer = (*this)[id].far.peer;
    if (!peer) return;
    note_cabling(id, *peer);
    for (const PortId end : {id, *peer}) {
        PortRecord& record = edit(end);
        if (relays(end)) {
            record.far.peer.reset();
            if (record.is_up()) record.far.probe = std::max(record.far.probe, Probe::from_either_end);
        } else {
            end_ports_.erase(record.guid);
            record = {};
        }
    }
}

void Inventory::mark_stale(PortId id) {
    if (relays(id)) {
        edit(id.node).stale = true;
    } else if ((*this)[id].guid != Guid{}) {
        edit(id).stale = true;
    }
}

void Inventory::note_silence(PortId id) {
    mark_stale(id);
    std::optional<Guid> relay = id.node;
    if (!relays(id)) {
        const std::optional<PortId> peer = (*this)[id].far.peer;
        relay = peer ? std::optional{peer->node} : std::nullopt;
    } else if (const std::optional<DrPath>& dr_path = (*this)[id.node].dr_path) {
        for (relay = dr_path->previous; relay; relay = (*this)[*relay].dr_path->previous)
            edit(*relay).stale = true;
    }
    if (relay) edit(*relay).stale = true;
}

bool Inventory::has_stale_relay_before(const Device& relay) const {
    for (std::optional<Guid> node = relay.dr_path->previous; node; node = (*this)[*node].dr_path->previous) {
        if ((*this)[*node].stale) return true;
    }
    return false;
}

void Inventory::retrace() {
    if (!local_port_ || std::exchange(dr_paths_are_current_, true)) return;

    std::vector<std::pair<Guid, std::size_t>> old_lengths;
    old_lengths.reserve(reachable_relays_.size());
    for (const Device* relay : reachable_relays_) {
        old_lengths.emplace_back(relay->guid(), relay->dr_path->route.exits().size());
        index_.at(relay->guid())->dr_path.reset();
    }
    index_.at(local_port_->node)->dr_path.emplace();
    reachable_relays_ = {find(local_port_->node)};
    for (std::size_t visited = 0; visited < reachable_relays_.size(); ++visited) {
        const Device& relay = *reachable_relays_[visited];
        for (const PortNumber number : relay.cabled_port_numbers()) {
            const FarEnd& far = relay[number].far;
            if (!far.peer || !far.is_switch || !(relay.is_switch() || number == local_port_->number))
                continue;
            Device& next = *index_.at(far.peer->node);
            if (next.dr_path) continue;
            if (const auto route = relay.dr_path->route.then(number)) {
                next.dr_path = DrPath{*route, relay.guid()};
                reachable_relays_.push_back(&next);
            }
        }
    }
    std::ranges::sort(reachable_relays_, {}, &Device::guid);

    // It, or its hosts, may be out of reach now.
    for (const auto& [node, length] : old_lengths) {
        const std::optional<DrPath>& dr_path = (*this)[node].dr_path;
        if (!dr_path || dr_path->route.exits().size() > length) edit(node);
    }
}

bool Inventory::is_reachable(PortId id) const {
    const Device& device = (*this)[id.node];
    if (device.is_switch()) return device.dr_path && device.ports.front().info;
    return device[id.number].info && target_of(id);
}

std::vector<PortId> Inventory::cables_out_of_reach(const Device& device) const {
    std::vector<PortId> ends;
    for (const PortNumber number : device.cabled_port_numbers()) {
        const PortId id{device.guid(), number};
        const std::optional<PortId> peer = device[number].far.peer;
        if (peer && !(is_reachable(id) && is_reachable(*peer))) ends.push_back(id);
    }
    return ends;
}

void Inventory::prune() {
    for (const Guid node : std::exchange(left_to_prune_, {})) {
        if (find(node) != nullptr) edit(node);
    }
    // Each cable that goes may put more out of reach.
    for (std::size_t done = 0; done < edits_.size(); retrace()) {
        for (; done < edits_.size(); ++done) {
            const Device* device = find(edits_[done]);
            for (const PortId end : device != nullptr ? cables_out_of_reach(*device) : std::vector<PortId>{})
                disconnect(end);
        }
    }

    for (const Guid node : edits_) {
        const Device* device = find(node);
        if (device == nullptr || !is_detached(*device)) continue;
        for (const PortRecord& port : device->ports) end_ports_.erase(port.guid);
        index_.erase(node);
        devices_.erase(node);
    }
}

void Inventory::clear() {
    edit_all();
    devices_.clear();
    index_.clear();
    end_ports_.clear();
    reachable_relays_.clear();
    local_port_.reset();
    is_distrusted_ = false;
}

}  // namespace weft::sm
