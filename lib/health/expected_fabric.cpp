#include "health/expected_fabric.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "archive/layout_codec.hpp"
#include "base/secret_key.hpp"
#include "base/sharing.hpp"
#include "base/text.hpp"
#include "fabric/builder.hpp"
#include "fabric/names.hpp"
#include "topology/listing.hpp"
#include "topology/order.hpp"

namespace weft::health {
namespace {

using fabric::Fabric;
using fabric::PortId;
using fabric::PortIndex;
using topology::Change;

// The state of a cable that a switch has only inherited from one that it seems to have replaced.
constexpr wire::PortState never_seen = wire::PortState::init;

// A fabric that can be recabled. It keeps only what tells nodes and cables apart.
class Cabling {
public:
    explicit Cabling(const Fabric& fabric) {
        for (const fabric::NodeIndex node : fabric.nodes().indices()) add_node(fabric, node);
        for (const PortIndex cable : topology::every_cable(fabric))
            plug(CableEnds::of(fabric, cable), fabric[cable].rate, fabric[cable].state != never_seen);
    }

    void add_node(const Fabric& fabric, fabric::NodeIndex index) {
        const fabric::Node& node = fabric[index];
        for (const PortIndex port : fabric.ports_of(index)) {
            if (fabric[port].is_end_port()) guids_[fabric.id_of(port)] = fabric[port].guid;
        }
        nodes_[node.guid] = {.guid = node.guid,
                             .system_guid = node.system_guid,
                             .type = node.type,
                             .description = node.description,
                             .given_name = node.given_name,
                             .port_count = node.port_count};
    }

    void rename(Guid node, std::string description) { nodes_.at(node).description = std::move(description); }

    std::optional<PortId> peer_of(PortId port) const {
        const auto found = ends_.find(port);
        return found != ends_.end() ? std::optional{found->second.peer} : std::nullopt;
    }

    void unplug(PortId port) {
        if (const auto end = ends_.extract(port)) ends_.erase(end.mapped().peer);
    }

    void plug(CableEnds ends, wire::LinkRate rate, bool was_seen = true) {
        unplug(ends.one);
        unplug(ends.other);
        ends_[ends.one] = {ends.other, rate, was_seen};
        ends_[ends.other] = {ends.one, rate, was_seen};
    }

    // The successor gets its cables, also those that are not plugged into it yet.
    void hand_over(const fabric::Node& old, const fabric::Node& successor, const Fabric& present) {
        for (const PortNumber number : IdRange<PortNumber>{1, old.port_count + 1U}) {
            const auto end = ends_.find({old.guid, number});
            if (end == ends_.end()) continue;
            const CableEnds ends{{successor.guid, number}, end->second.peer};
            plug(ends, end->second.rate, ends.find_in(present).has_value());
        }
    }

    // Without the nodes that have no cable.
    Fabric build() const {
        const auto exists = [&](PortId port) {
            return port.number.value() <= nodes_.at(port.node).port_count;
        };
        fabric::FabricBuilder builder;
        std::optional<Guid> last_added;
        for (const auto& [port, end] : ends_) {
            if (!exists(port) || !exists(end.peer)) continue;
            if (std::exchange(last_added, port.node) != port.node) {
                builder.add_node(nodes_.at(port.node));
                builder.port({port.node, PortNumber{0}}).guid = guid_of({port.node, PortNumber{0}});
            }
            builder.port(port) = {.guid = guid_of(port),
                                  .state = end.was_seen ? wire::PortState::active : never_seen,
                                  .rate = end.rate};
            if (port < end.peer) builder.connect(port, end.peer);
        }
        return builder.build();
    }

private:
    struct End {
        PortId peer;
        wire::LinkRate rate;
        bool was_seen = true;
    };

    Guid guid_of(PortId port) const {
        const auto found = guids_.find(port);
        return found != guids_.end() ? found->second : Guid{};
    }

    std::map<Guid, fabric::Node> nodes_;
    std::map<PortId, Guid> guids_;  // of end ports
    std::map<PortId, End> ends_;
};

wire::LinkRate faster_of(wire::LinkRate one, wire::LinkRate other) {
    return other.data() > one.data() ? other : one;
}

wire::LinkRate best_rate_of(const fabric::Snapshot& snapshot, PortIndex port) {
    const Fabric& fabric = *snapshot.fabric;
    const auto info_of = [&](PortIndex end) {
        return (*snapshot.attributes)[fabric[end].node]->ports.at(fabric[end].number.value()).info;
    };
    const auto capabilities_of = [&](PortIndex end) { return fabric[fabric.end_port_of(end)].capabilities; };
    const PortIndex peer = *fabric[port].peer;
    const std::optional<wire::PortInfo> here = info_of(port);
    const std::optional<wire::PortInfo> there = info_of(peer);
    if (!here || !there) return fabric[port].rate;
    return faster_of(fabric[port].rate,
                     best_common_rate(*here, capabilities_of(port), *there, capabilities_of(peer)));
}

// A host shows its factory's name while it boots.
bool shows_its_host(const fabric::Node& card) {
    const fabric::ShownName name = fabric::ShownName::of(card);
    return !card.is_switch() && !name.host.empty() && fabric::is_device_name(name.device);
}

bool has_news(const fabric::Node& known, const fabric::Node& shown) {
    const bool is_telling = shown.is_switch() || shows_its_host(shown);
    return known.given_name != shown.given_name || known.port_count != shown.port_count ||
           (is_telling && known.description != shown.description);
}

// A new cable takes the place of none but that of a host which is gone.
bool has_room_for(const Cabling& cabling, const Fabric& expected, const Fabric& present, CableEnds ends) {
    return std::ranges::all_of(std::array{ends.one, ends.other}, [&](PortId end) {
        const std::optional<PortId> peer = cabling.peer_of(end);
        const std::optional<fabric::NodeIndex> node = peer ? expected.find_node(peer->node) : std::nullopt;
        return !peer || (node && !expected[*node].is_switch() && !present.find_node(peer->node));
    });
}

// Each that is in its place has now been seen, and is held to the best rate that it has had.
void confirm_cables(const Fabric& expected, const Fabric& present, const auto& edit) {
    for (const PortIndex port : present.ports().indices()) {
        if (!present[port].peer || *present[port].peer < port) continue;
        const CableEnds ends = CableEnds::of(present, port);
        const std::optional<PortIndex> known = ends.find_in(expected);
        if (!known) continue;
        const fabric::Port& wanted = expected[*known];
        if (wanted.state == never_seen || present[port].rate.data() > wanted.rate.data())
            edit().plug(ends, faster_of(wanted.rate, present[port].rate));
    }
}

// By the old name. A card that has another cable, or takes the name of another host, has itself been moved.
std::map<std::string_view, std::string_view> renamed_hosts(const Fabric& expected, const Fabric& present) {
    std::map<std::string_view, std::string_view> renamed;
    for (const PortIndex port : present.end_ports()) {
        const fabric::Node& card = present.node_of(port);
        const std::optional<fabric::NodeIndex> known = expected.find_node(card.guid);
        if (known && expected[*known].description != card.description && shows_its_host(card) &&
            shows_its_host(expected[*known]) && present[port].peer &&
            CableEnds::of(present, port).find_in(expected))
            renamed[fabric::short_name(expected[*known].description)] = fabric::short_name(card.description);
    }
    if (renamed.empty()) return renamed;
    std::set<std::string_view> taken;
    for (const fabric::Node& node : expected.nodes()) taken.insert(fabric::short_name(node.description));
    std::erase_if(renamed, [&](const auto& names) { return taken.contains(names.second); });
    return renamed;
}

// Linux numbers a host's cards as it finds them, so one that is left takes the device name of a dead one.
bool was_renumbered(const fabric::Node& card, std::string_view host, const Fabric& expected) {
    const std::optional<fabric::NodeIndex> known = expected.find_node(card.guid);
    return known && expected[*known].description != card.description &&
           fabric::short_name(expected[*known].description) == host;
}

// Of the cards that are gone and that only their own descriptions tie to a host. Each follows its host to a
// new name, and is forgotten once a card of another machine shows its whole description.
void follow_names(const Fabric& expected, const Fabric& present, const fabric::HostNames& hosts,
                  const auto& edit) {
    std::vector<fabric::NodeIndex> gone;
    for (const fabric::NodeIndex node : expected.nodes().indices()) {
        const fabric::Node& card = expected[node];
        if (!present.find_node(card.guid) && !hosts.contains(card.guid) && card.given_name.empty() &&
            shows_its_host(card))
            gone.push_back(node);
    }
    if (gone.empty()) return;
    const auto renamed = renamed_hosts(expected, present);
    std::unordered_map<std::string_view, const fabric::Node*> shown;
    for (const fabric::Node& node : present.nodes()) shown.emplace(node.description, &node);
    for (const fabric::NodeIndex node : gone) {
        const fabric::Node& card = expected[node];
        const std::string_view old_name = fabric::short_name(card.description);
        const std::string name{renamed.contains(old_name) ? renamed.at(old_name) : old_name};
        const std::string description = name + card.description.substr(old_name.size());
        const auto namesake =
            fabric::ShownName::of(card).device.empty() ? shown.end() : shown.find(description);
        if (namesake == shown.end()) {
            if (description != card.description) edit().rename(card.guid, description);
        } else if (was_renumbered(*namesake->second, old_name, expected)) {
            edit().rename(card.guid, name);
        } else {
            for (const PortIndex port : expected.ports_of(node)) edit().unplug(expected.id_of(port));
        }
    }
}

}  // namespace

Result<Plan> read_plan(const std::filesystem::path& file) {
    const auto fabric = std::make_shared<const Fabric>(
        Cabling{WEFT_TRY(to_fabric(WEFT_TRY(topology::read_listing(file))))}.build());
    if (fabric->nodes().empty())
        return fail(ErrorCode::invalid_argument, "{}: no cable in it; was it cut short?",
                    printable(file.native()));
    return Plan{fabric, digest_of(archive::encode_topology(*fabric))};
}

std::string encode(const ExpectedFabric& expected) {
    archive::TableWriter table;
    table.add_number("plan", expected.plan);
    table.add_bytes("topology", archive::encode_topology(*expected.fabric));
    return table.finish();
}

std::optional<ExpectedFabric> decode_expected_fabric(std::string_view bytes) {
    const std::optional<archive::Table> table = archive::Table::parse(bytes);
    const std::optional<archive::Table> topology =
        table ? archive::Table::parse(table->bytes("topology")) : std::nullopt;
    const FabricPtr fabric = topology ? archive::decode_topology(*topology) : nullptr;
    return fabric ? std::optional{ExpectedFabric{fabric, table->number("plan")}} : std::nullopt;
}

FabricPtr without_wrong_guesses(const FabricPtr& expected, const Fabric& present) {
    std::optional<Cabling> draft;
    for (const PortIndex port : expected->ports().indices()) {
        if (!(*expected)[port].peer || (*expected)[port].state != never_seen) continue;
        const std::optional<PortIndex> now = present.find_port(expected->id_of(port));
        if (!now || !present[*now].peer) continue;
        const fabric::Node& found = present.node_of(*present[*now].peer);
        if (!found.is_switch() || expected->find_node(found.guid)) continue;
        (draft ? *draft : draft.emplace(*expected)).unplug(expected->id_of(port));
    }
    return draft ? std::make_shared<const Fabric>(draft->build()) : expected;
}

FabricPtr with_additions(const FabricPtr& expected, const fabric::Snapshot& snapshot,
                         const topology::Difference& difference, const fabric::HostNames& hosts) {
    const Fabric& present = *snapshot.fabric;
    std::optional<Cabling> draft;
    const auto edit = [&]() -> Cabling& { return draft ? *draft : draft.emplace(*expected); };

    for (const auto& [change, before, after] : difference.nodes) {
        if (change != Change::replaced) continue;
        edit().add_node(present, *after);
        edit().hand_over((*expected)[*before], present[*after], present);
    }
    for (const fabric::NodeIndex node : present.nodes().indices()) {
        const std::optional<fabric::NodeIndex> known = expected->find_node(present[node].guid);
        if (known && has_news((*expected)[*known], present[node])) edit().add_node(present, node);
    }
    for (const auto& [change, before, after] : difference.cables) {
        if (change == Change::added &&
            has_room_for(edit(), *expected, present, CableEnds::of(present, *after))) {
            for (const PortIndex end : {*after, *present[*after].peer})
                edit().add_node(present, present[end].node);
            edit().plug(CableEnds::of(present, *after), best_rate_of(snapshot, *after));
        }
    }
    confirm_cables(*expected, present, edit);
    follow_names(*expected, present, hosts, edit);
    return draft ? shared_if_same(draft->build(), expected) : expected;
}

FabricPtr with_accepted(const Fabric& expected, const Fabric& present, const CablingFaults& faults) {
    Cabling cabling{expected};
    for (const CablingFault& fault : faults) {
        for (const PortId port : fault.unplugged) cabling.unplug(port);
    }
    for (const CablingFault& fault : faults) {
        if (!fault.plugged) continue;
        for (const PortId end : {fault.plugged->ends.one, fault.plugged->ends.other})
            cabling.add_node(present, *present.find_node(end.node));
        cabling.plug(fault.plugged->ends, fault.plugged->rate);
    }
    return std::make_shared<const Fabric>(cabling.build());
}

FabricPtr with_what_is_off(const Fabric& present, const Fabric& expected) {
    Cabling cabling{expected};
    for (const fabric::NodeIndex node : present.nodes().indices()) {
        const std::optional<fabric::NodeIndex> known = expected.find_node(present[node].guid);
        if (!known || has_news(expected[*known], present[node])) cabling.add_node(present, node);
    }
    for (const PortIndex cable : topology::every_cable(present))
        cabling.plug(CableEnds::of(present, cable), present[cable].rate);
    return std::make_shared<const Fabric>(cabling.build());
}

std::optional<CablingFault> host_that_is_off(const std::string& name, const Fabric& expected,
                                             const Fabric& present, const fabric::HostNames& hosts) {
    CablingFault host{.cause = CablingFault::Cause::rail_missing,
                      .subject = {name},
                      .detail = "the host is off, and is forgotten"};
    for (const fabric::NodeIndex node : expected.nodes().indices()) {
        if (expected[node].is_switch() ||
            !fabric::names_agree(to_lower(host_name_of(expected[node], hosts)), to_lower(name)))
            continue;
        if (present.find_node(expected[node].guid)) return std::nullopt;
        for (const PortIndex port : expected.ports_of(node)) host.unplugged.push_back(expected.id_of(port));
    }
    return host.unplugged.empty() ? std::nullopt : std::optional{host};
}

}  // namespace weft::health
