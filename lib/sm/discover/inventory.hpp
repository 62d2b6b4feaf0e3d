// Every device that the manager knows, the cables between them, and the path to each. It is the subnet
// manager's only mutable model of the fabric; the immutable Fabric is made from it.
//
// References to devices stay valid until prune() or clear(), and those from edit() until take_edits(). These
// three run only while no request is under way.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "config/node_names.hpp"
#include "mad/smp_client.hpp"
#include "sm/discover/device.hpp"

namespace weft::sm {

// It keeps a list of the devices that have been edited, and all else in a sweep goes by that list.
class Inventory {
public:
    const std::map<Guid, Device>& devices() const { return devices_; }
    const Device* find(Guid node) const;
    const Device& operator[](Guid node) const { return *index_.at(node); }
    const PortRecord& operator[](PortId id) const { return (*this)[id.node][id.number]; }

    // In the order of their GUIDs. Only those that were edited since the last call are tested again.
    using Test = bool (*)(const Device& device);
    std::vector<const Device*> where(Test test) const;
    const std::set<Guid>& nodes_where(Test test) const;  // until the next call
    std::vector<Test> tests_in_use() const;

    Device& edit(Guid node);
    PortRecord& edit(PortId id) { return edit(id.node)[id.number]; }
    void note_workaround(PortId id, Workaround kind, std::string evidence);
    void forget_workaround(PortId id, Workaround kind);
    // These count as no edits. They bear on no port, and the same few switches are written again and again.
    ConfirmedLft& lft_of(Guid node) { return index_.at(node)->lft; }
    ConfirmedMft& mft_of(Guid node) { return index_.at(node)->mft; }
    void note_unchanged(PortId id) { (*index_.at(id.node))[id.number].read_in = sweep_number_; }
    // This is an edit only of a slow node, since the next answer may end that.
    mad::Pace& pace_of(Guid node) {
        return (index_.at(node)->is_slow() ? edit(node) : *index_.at(node)).pace;
    }

    const std::vector<Guid>& edits() const { return edits_; }  // with the devices that were dropped
    std::vector<Guid> take_edits();                            // in order, while no request is under way

    std::optional<PortId> find_end_port(Guid port_guid) const;

    std::optional<PortId> local_port() const { return local_port_; }
    Lid own_lid() const;  // as the local port last showed it
    // A port through which SMPs can be sent on: a switch's, or the manager's own.
    bool relays(PortId id) const { return (*this)[id.node].is_switch() || id == local_port_; }
    // Nothing if there is no path to the port just now. The M_Key is the one that this very port has shown.
    std::optional<mad::Target> target_of(PortId id) const;

    void set_given_names(std::shared_ptr<const config::NodeNames> names);
    std::string given_name(Guid node) const;

    void set_listed_managers(std::vector<Guid> ports);  // in order
    bool is_listed_manager(Guid port) const { return std::ranges::binary_search(listed_managers_, port); }

    // Another manager may have written, or SMPs may have gone to the wrong device. So nothing that was read
    // or written can be relied on.
    void distrust();
    void on_distrust(std::function<void()> listener) { on_distrust_ = std::move(listener); }
    bool is_distrusted() const { return is_distrusted_; }

    // Until a port has shown a sign of one, M_Keys that are turned off need no attention.
    void note_m_key() { has_seen_m_keys_ = true; }
    bool has_seen_m_keys() const { return has_seen_m_keys_; }

    SweepNumber sweep_number() const { return sweep_number_; }
    void count_sweep() { sweep_number_ = SweepNumber{sweep_number_.value() + 1}; }

    // Enters the port that answered, and its node if that is new.
    PortId add(const wire::NodeInfo& answer);
    void add_local(const wire::NodeInfo& answer);
    void connect(PortId one, PortId other);
    // A host's port is forgotten with its cable: it may be another machine by the time it returns.
    void disconnect(PortId id);

    void mark_stale(PortId id);
    // The port did not answer. It, or any link on the path to it, may be gone.
    void note_silence(PortId id);
    bool has_stale_relay_before(const Device& relay) const;

    // Finds a shortest path to every relay over the cables as they are now known.
    void retrace();
    // Those that it found a path to, in the order of their GUIDs.
    const std::vector<const Device*>& reachable_relays() const { return reachable_relays_; }
    // Drops what cannot be reached, and what never answered in full.
    void prune();
    void clear();

private:
    void note_cabling(PortId one, PortId other);
    bool is_reachable(PortId id) const;
    std::vector<PortId> cables_out_of_reach(const Device& device) const;
    void edit_all();
    void test_edited(Test test, std::set<Guid>& matches) const;

    std::map<Guid, Device> devices_;
    std::unordered_map<Guid, Device*> index_;  // the same, for the lookups made at every SMP
    std::unordered_map<Guid, PortId> end_ports_;
    std::vector<Guid> edits_;
    std::vector<Guid> left_to_prune_;  // of the edits that were taken
    mutable std::map<Test, std::set<Guid>> matches_;
    std::optional<PortId> local_port_;
    std::vector<const Device*> reachable_relays_;
    bool dr_paths_are_current_ = false;
    bool has_seen_m_keys_ = false;
    SweepNumber sweep_number_{1};  // 0 is never
    bool is_distrusted_ = false;
    std::function<void()> on_distrust_ = [] {};
    std::vector<Guid> listed_managers_;
    std::shared_ptr<const config::NodeNames> given_names_ = std::make_shared<const config::NodeNames>();
};

}  // namespace weft::sm
