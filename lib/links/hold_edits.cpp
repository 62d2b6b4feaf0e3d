#include "links/hold_edits.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "fabric/names.hpp"
#include "links/avoidance.hpp"

namespace weft::links {
namespace {

using fabric::Fabric;
using fabric::HeldPort;
using fabric::HoldKind;
using fabric::LinkHold;
using fabric::LinkHolds;
using fabric::NodeIndex;
using fabric::PortIndex;

Result<LinkHold> subject_named(const Fabric& fabric, std::string_view name) {
    PortIndex port = WEFT_TRY(resolve_port(fabric, name));
    if (!fabric.node_of(port).is_switch()) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (!peer || !fabric.node_of(*peer).is_switch())
            return fail(ErrorCode::refused, "{} is not cabled to a switch", port_label(fabric, port));
        port = *peer;
    }
    LinkHold subject{.port = HeldPort::of(fabric, port)};
    for (const PortIndex end : fabric.ports_of(fabric[port].node)) {
        const std::optional<PortIndex> peer = fabric[end].peer;
        if (peer && (end == port || (subject.is_whole_switch() && fabric.node_of(*peer).is_switch() &&
                                     fabric[*peer].node != fabric[port].node)))
            subject.far_ends.push_back(HeldPort::of(fabric, *peer));
    }
    return subject;
}

bool is_about_the_same(const LinkHold& hold, const LinkHold& subject) {
    if (hold.is_whole_switch() || subject.is_whole_switch()) return hold.port.id == subject.port.id;
    return hold.names(subject.port.id) || subject.names(hold.port.id);
}

bool goes_by(const HeldPort& port, std::string_view name) {
    if (const Result<Guid> guid = parse_guid(name)) return *guid == port.guid || *guid == port.id.node;
    const std::string wanted = to_lower(trim(name));
    return to_lower(port.name) == wanted || to_lower(fabric::short_name(port.name)) == wanted;
}

// What was disabled is no longer on the fabric, and is known only by what its hold says.
Result<LinkHold> subject_remembered_as(const Fabric& fabric, const LinkHolds& holds, std::string_view name) {
    const auto is_it = [&](const HeldPort& port) {
        const std::optional<PortIndex> seen = fabric.find_port(port.id);
        return !(seen && fabric.node_of(*seen).is_switch()) && goes_by(port, name);
    };
    LinkHolds found;
    for (const LinkHold& hold : holds) {
        if (hold.is_whole_switch() && is_it(hold.port)) return hold;
        if (!hold.is_whole_switch() && (is_it(hold.port) || std::ranges::any_of(hold.far_ends, is_it)))
            found.push_back(hold);
    }
    if (found.empty()) return fail(ErrorCode::not_found, "nothing is held");
    if (found.size() == 1) return found.front();
    std::vector<std::string> labels;
    for (const LinkHold& hold : found) labels.push_back(hold.label());
    return fail(ErrorCode::ambiguous, "{} names {} held links: {}; give the switch's port", in_quotes(name),
                found.size(), listed(labels));
}

Result<LinkHold> find_subject(const Fabric& fabric, const LinkHolds& holds, const LinkRequest& request) {
    Result<LinkHold> present = subject_named(fabric, request.port);
    const auto is_held = [&](const LinkHold& hold) { return is_about_the_same(hold, *present); };
    // A host with two adapters may be present by one, and held by the other.
    if (present && (request.action != LinkAction::enable || std::ranges::any_of(holds, is_held)))
        return present;
    Result<LinkHold> absent = subject_remembered_as(fabric, holds, request.port);
    return absent || (!present && absent.error().code == ErrorCode::ambiguous) ? absent : present;
}

// In words, what the manager reaches only by these cables.
std::string cut_off_by(const Fabric& fabric, std::vector<PortIndex> lost) {
    std::ranges::sort(lost);
    const PortIndex own_port = *fabric.manager_port();
    fabric::PerNode<bool> is_reached(fabric.nodes().size());
    std::vector<NodeIndex> reached{fabric[fabric[own_port].peer.value_or(own_port)].node};
    is_reached[reached.front()] = true;
    for (std::size_t next = 0; next < reached.size(); ++next) {
        for (const PortIndex port : fabric.ports_of(reached[next])) {
            const std::optional<PortIndex> peer = fabric[port].peer;
            if (!peer || !fabric.node_of(*peer).is_switch() || is_reached[fabric[*peer].node] ||
                std::ranges::binary_search(lost, std::min(port, *peer)))
                continue;
            is_reached[fabric[*peer].node] = true;
            reached.push_back(fabric[*peer].node);
        }
    }
    std::vector<std::string> switches;
    std::vector<std::string> hosts;
    for (const NodeIndex node : fabric.switches()) {
        if (is_reached[node]) continue;
        std::vector<std::string> dependants = dependants_of(fabric, node);
        const bool serves_hosts = !dependants.empty();
        std::ranges::move(dependants, std::back_inserter(hosts));
        switches.insert(serves_hosts ? switches.begin() : switches.end(), node_label(fabric[node]));
    }
    return hosts.empty() ? listed(switches) : fmt::format("{}, with {}", listed(switches), listed(hosts));
}

// A cable that does not come up is no way round.
std::shared_ptr<const Fabric> with_active_cables(const Fabric& fabric) {
    std::vector<PortIndex> stuck;
    for (const PortIndex port : fabric.ports().indices()) {
        const std::optional<PortIndex> peer = fabric[port].peer;
        if (joins_switches(fabric, port) && port < *peer &&
            !(fabric[port].is_active() && fabric[*peer].is_active()))
            stuck.push_back(port);
    }
    return without_cables(std::make_shared<const Fabric>(fabric), stuck);
}

Result<> refuse_to_split(const Fabric& fabric, const LinkHolds& before, const HoldEdit& edit) {
    const std::vector<PortIndex> needed_before = plan_avoidance(fabric, before).needed;
    const Avoidance after = plan_avoidance(fabric, edit.holds);
    const auto is_asked_for = [&](PortIndex cable) { return edit.subject.covers_cable(fabric, cable); };
    if (after.needed.size() <= needed_before.size() && std::ranges::none_of(after.needed, is_asked_for))
        return {};

    std::vector<PortIndex> lost = after.avoided;
    for (const PortIndex cable : after.needed) {
        if (is_asked_for(cable) || !std::ranges::binary_search(needed_before, cable)) lost.push_back(cable);
    }
    return fail(ErrorCode::refused, "to {} would split the fabric: it would cut off {}", edit.outcome.summary,
                cut_off_by(fabric, std::move(lost)));
}

Result<> refuse_for_hosts(const Fabric& fabric, HoldEdit& edit) {
    const std::optional<PortIndex> port = fabric.find_port(edit.subject.port.id);
    if (!port) return {};
    if (edit.subject.is_whole_switch()) {
        const std::vector<std::string> dependants = dependants_of(fabric, fabric[*port].node);
        if (dependants.empty()) return {};
        return fail(ErrorCode::refused,
                    "to {} would cut off {}; disable the links of its hosts first, or name single cables",
                    edit.outcome.summary, listed(dependants));
    }
    const std::optional<PortIndex> peer = fabric[*port].peer;
    if (!peer || fabric.node_of(*peer).is_switch()) return {};
    const std::string host = port_label(fabric, *peer);
    if (peer == fabric.manager_port())
        return fail(ErrorCode::refused,
                    "{} is the manager's own port, so to {} would cut off the whole fabric", host,
                    edit.outcome.summary);
    if (edit.subject.kind == HoldKind::drained)
        return fail(ErrorCode::refused,
                    "this cable is the only way to {}, so it cannot be drained; disable cuts that port off",
                    host);
    edit.outcome.notes.push_back(fmt::format("This cuts {} off.", host));
    return {};
}

Result<> add_hold(const Fabric& fabric, HoldEdit& edit) {
    const LinkHolds before = edit.holds;
    LinkHold& subject = edit.subject;
    const auto old = std::ranges::find_if(edit.holds, [&](const LinkHold& hold) {
        return hold.kind != HoldKind::enabling && is_about_the_same(hold, subject);
    });
    if (old == edit.holds.end()) {
        edit.holds.push_back(subject);
    } else if (old->kind == HoldKind::disabled && subject.kind == HoldKind::drained) {
        return fail(ErrorCode::conflict, "{} is disabled; enable it before you drain it", old->label());
    } else if (old->kind != subject.kind) {
        // A drain has no Disabled end to remember, and its cables may have been moved since.
        *old = subject;
    } else {
        LinkHold merged = *old;
        // A cable that has come since. No end is dropped, since it may be the one that is Disabled.
        for (const HeldPort& far_end : subject.far_ends) {
            if (!merged.names(far_end.id) && (merged.is_whole_switch() || merged.far_ends.empty()))
                merged.far_ends.push_back(far_end);
        }
        subject = *old = std::move(merged);
    }
    edit.outcome.changed = edit.holds != before;
    WEFT_TRY(refuse_for_hosts(fabric, edit));
    return refuse_to_split(*with_active_cables(fabric), before, edit);
}

Result<> lift_hold(const Fabric& fabric, const LinkHolds& flaps, HoldEdit& edit) {
    const LinkHold& subject = edit.subject;
    const auto touches = [&](const LinkHold& hold) {
        if (!subject.is_whole_switch())
            return hold.covers(subject.port.id) || is_about_the_same(hold, subject);
        const auto is_on_it = [&](const HeldPort& port) { return port.id.node == subject.port.id.node; };
        return !hold.is_whole_switch() &&
               (is_on_it(hold.port) || std::ranges::any_of(hold.far_ends, is_on_it));
    };
    LinkHolds rest;
    bool was_held = false;
    for (LinkHold hold : edit.holds) {
        if (!is_about_the_same(hold, subject)) {
            rest.push_back(std::move(hold));
            continue;
        }
        was_held = true;
        if (hold.kind != HoldKind::disabled) continue;
        rest.push_back({HoldKind::enabling, hold.port, hold.far_ends, subject.requested_by, subject.since});
    }
    edit.outcome.changed = was_held || std::ranges::any_of(flaps, touches);

    for (const LinkHold& hold : rest) {
        if (hold.kind == HoldKind::enabling || !touches(hold)) continue;
        if (hold.is_whole_switch() && !edit.outcome.changed)
            return fail(ErrorCode::conflict, "{0} is {1} as a whole; enable {0}", hold.label(),
                        to_string(hold.kind));
        edit.outcome.notes.push_back(fmt::format("{} stays {}.", hold.label(), to_string(hold.kind)));
    }
    // Whoever disabled the port, this enables it.
    const auto is_disabled = [&](PortIndex port) {
        return fabric[port].physical_state == wire::PhysicalState::disabled;
    };
    const auto is_on_its_way = [&](const LinkHold& hold) { return is_about_the_same(hold, subject); };
    if (std::ranges::any_of(visible_ports(fabric, subject), is_disabled) &&
        std::ranges::none_of(rest, is_on_its_way)) {
        rest.push_back(subject);
        edit.outcome.changed = true;
    }
    edit.holds = std::move(rest);
    return {};
}

}  // namespace

LinkHolds with_new_far_ends(LinkHolds holds, const Fabric& fabric) {
    for (LinkHold& hold : holds) {
        const std::optional<NodeIndex> node = fabric.find_node(hold.port.id.node);
        if (hold.kind != HoldKind::disabled || !hold.is_whole_switch() || !node) continue;
        for (const PortIndex port : fabric.ports_of(*node)) {
            if (!joins_switches(fabric, port)) continue;
            const PortIndex far_end = *fabric[port].peer;
            // A switch that is reached only through the held one could not be told to open its port again.
            bool has_other_way = !dependants_of(fabric, fabric[far_end].node).empty();
            for (const PortIndex other : fabric.ports_of(fabric[far_end].node))
                has_other_way = has_other_way ||
                                (joins_switches(fabric, other) && fabric[*fabric[other].peer].node != *node);
            if (has_other_way && !hold.covers(fabric.id_of(far_end)))
                hold.far_ends.push_back(HeldPort::of(fabric, far_end));
        }
    }
    return holds;
}

std::vector<PortIndex> visible_ports(const Fabric& fabric, const LinkHold& hold) {
    std::vector<PortIndex> ports;
    const auto add = [&](const HeldPort& held) {
        const std::optional<PortIndex> port = fabric.find_port(held.id);
        if (port && fabric.node_of(*port).is_switch() && held.id.number != PortNumber{0})
            ports.push_back(*port);
    };
    add(hold.port);
    std::ranges::for_each(hold.far_ends, add);
    return ports;
}

Result<HoldEdit> edit_holds(const Fabric& fabric, LinkHolds holds, const LinkHolds& flaps,
                            const LinkRequest& request, WallTime now) {
    HoldEdit edit{.subject = WEFT_TRY(find_subject(fabric, holds, request))};
    edit.holds = std::move(holds);
    edit.subject.requested_by = request.requested_by;
    edit.subject.since = now;
    const auto begin = [&](std::string_view verb, HoldKind kind) {
        edit.subject.kind = kind;
        edit.outcome.summary = fmt::format("{} {}", verb, edit.subject.label());
    };
    switch (request.action) {
        case LinkAction::drain: begin("drain", HoldKind::drained); break;
        case LinkAction::disable: begin("disable", HoldKind::disabled); break;
        case LinkAction::enable: begin("enable", HoldKind::enabling); break;
    }
    WEFT_TRY(request.action == LinkAction::enable ? lift_hold(fabric, flaps, edit) : add_hold(fabric, edit));
    return edit;
}

LinkHolds with_use_marked(LinkHolds holds, const fabric::Fabric& fabric, const Avoidance& avoidance) {
    for (LinkHold& hold : holds) {
        const auto is_held = [&](fabric::PortIndex cable) { return hold.covers_cable(fabric, cable); };
        hold.in_use = hold.kind != HoldKind::enabling && std::ranges::any_of(avoidance.needed, is_held);
    }
    return holds;
}

}  // namespace weft::links
