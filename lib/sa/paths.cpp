// PathRecord (IBA 15.2.5.16): what a connection between two ports may use, found by following the tables.
#include <algorithm>

#include "fabric/names.hpp"
#include "sa/handlers.hpp"
#include "sa/path_rules.hpp"

namespace weft::sa {
namespace {

using wire::PathRecord;
using wire::Status;
using PathPart = PathRecord::Part;

// One end of a path, as a request gave it or as a port offers it.
struct PathEnd {
    PortIndex port;
    Gid gid;
    Lid first_lid;
    unsigned lid_count = 1;
};

enum class Obstacle : std::uint8_t {
    none,
    partition,
    service_level,
    lane,
    route,
    way_back,
    mtu,
    rate,
    other
};

class PathFinder {
public:
    explicit PathFinder(const Request& request)
        : request_(request), view_(request.view), asked_(request.record<PathRecord>()) {}

    // Offers the paths between two ports, the most independent first. If there is none, it says what stood in
    // the way.
    Obstacle offer_paths(const PathEnd& source, const PathEnd& destination, Table& table);
    std::string explain(Obstacle obstacle, const PathEnd& source, const PathEnd& destination) const;

private:
    Obstacle choose_partition(PortIndex source, PortIndex destination);
    Obstacle offer_path(PortIndex source, PortIndex destination, Table& table);
    void echo_request();

    const Request& request_;
    const View& view_;
    PathRecord asked_;
    const config::PathRule* rule_ = nullptr;
    PathRecord path_;
    WayLimits limits_;
};

// Without a P_Key in the request, a tenant's partition comes before the default one, which has the highest
// key.
Obstacle PathFinder::choose_partition(PortIndex source, PortIndex destination) {
    const bool names_key = request_.given.has(PathPart::pkey);
    const fabric::PKeyTable& own = view_.keys(source);
    const bool asks_for_spare_level =
        request_.given.has(PathPart::service_level) && is_spare_level(view_, asked_.service_level);
    Obstacle obstacle = Obstacle::partition;
    for (const PKey key : names_key ? std::span<const PKey>{&asked_.pkey, 1} : own.entries()) {
        if (!own.shares(view_.keys(destination), key)) continue;
        const std::uint8_t level = rule_->service_level.value_or(
            asks_for_spare_level ? asked_.service_level : view_.service_level_of(key));
        if (request_.given.has(PathPart::service_level) && level != asked_.service_level) {
            if (obstacle != Obstacle::none) obstacle = Obstacle::service_level;
        } else if (obstacle != Obstacle::none || key.base() < path_.pkey.base()) {
            obstacle = Obstacle::none;
            path_.pkey = names_key ? key : *own.key_for(key);
            path_.service_level = level;
        }
    }
    return obstacle;
}

// These mean nothing to routing inside a subnet, so a path has whatever the caller wants.
void PathFinder::echo_request() {
    const auto echo = [&](PathPart part, auto member) {
        if (request_.given.has(part)) path_.*member = asked_.*member;
    };
    echo(PathPart::service_id_high, &PathRecord::service_id_high);
    echo(PathPart::service_id_low, &PathRecord::service_id_low);
    echo(PathPart::flow_label, &PathRecord::flow_label);
    echo(PathPart::hop_limit, &PathRecord::hop_limit);
    echo(PathPart::traffic_class, &PathRecord::traffic_class);
    echo(PathPart::qos_class, &PathRecord::qos_class);
}

Obstacle PathFinder::offer_path(PortIndex source, PortIndex destination, Table& table) {
    const std::optional<WayLimits> there = view_.routes->follow(source, destination, path_.destination_lid);
    if (!there) return Obstacle::route;
    const std::optional<WayLimits> back = view_.routes->follow(destination, source, path_.source_lid);
    path_.reversible = back.has_value();
    // A connection uses one MTU and one rate in both directions.
    limits_ = *there;
    if (back) limits_.narrow_to(*back);
    if (rule_->mtu_bytes) limits_.narrow_to({.mtu = wire::mtu_within(*rule_->mtu_bytes)});
    if (rule_->rate)
        limits_.narrow_to({.megabits = static_cast<std::uint32_t>(rule_->rate->bits_per_second / 1'000'000)});
    if (!path_.reversible && request_.given.has(PathPart::reversible) && asked_.reversible)
        return Obstacle::way_back;

    const auto mtu = request_.wish(asked_.mtu, PathPart::mtu).choose(limits_.mtu);
    if (!mtu) return Obstacle::mtu;
    const wire::RateCode fastest = wire::code_within(view_.capped(limits_.rate()));
    const auto wished_rate = request_.wish(asked_.rate, PathPart::rate);
    const auto rate = wished_rate.choose(fastest);
    // Unlike an exact MTU, an exact rate must be the route's own.
    if (!rate || (wished_rate.selector == wire::Selector::exactly && rate != fastest)) return Obstacle::rate;
    const auto life = request_.wish(asked_.life, PathPart::life)
                          .choose(wire::PacketLife{
                              source == destination ? 0 : rule_->packet_life.value_or(usual_packet_life)});
    if (!life) return Obstacle::other;
    path_.mtu = {*mtu};
    path_.rate = {*rate};
    path_.life = {*life};
    return table.offer(path_) ? Obstacle::none : Obstacle::other;
}

Obstacle PathFinder::offer_paths(const PathEnd& source, const PathEnd& destination, Table& table) {
    path_ = {.destination = destination.gid, .source = source.gid};
    rule_ = &rule_for(view_, {source.port, destination.port, asked_, request_.given});
    Obstacle obstacle = choose_partition(source.port, destination.port);
    if (obstacle != Obstacle::none) return obstacle;
    if (is_dropped(view_, path_.service_level)) return Obstacle::lane;
    echo_request();

    const std::size_t before = table.size();
    std::size_t most = request_.given.has(PathPart::path_count) ? asked_.path_count : SIZE_MAX;
    if (request_.header.method == wire::Method::get) most = 1;
    // Paths that share neither LID come first.
    for (unsigned shift = 0; shift < destination.lid_count; ++shift) {
        for (unsigned from = 0; from < source.lid_count && table.size() - before < most; ++from) {
            path_.source_lid = Lid{source.first_lid.value() + from};
            path_.destination_lid =
                Lid{destination.first_lid.value() + (from + shift) % destination.lid_count};
            path_.preference = shift == 0 && from < destination.lid_count ? 0 : 1;
            obstacle = offer_path(source.port, destination.port, table);
        }
    }
    return table.size() > before ? Obstacle::none : obstacle;
}

std::string PathFinder::explain(Obstacle obstacle, const PathEnd& source, const PathEnd& destination) const {
    const auto label = [&](const PathEnd& end) { return port_label(view_.fabric(), end.port); };
    switch (obstacle) {
        case Obstacle::partition:
            if (!request_.given.has(PathPart::pkey))
                return "they share no partition in which either is a full member";
            for (const PathEnd& end : {source, destination}) {
                if (!view_.holds(end.port, asked_.pkey))
                    return fmt::format("{} is not in partition {}", label(end),
                                       view_.partition_label(asked_.pkey));
            }
            return fmt::format("both are limited members of partition {}",
                               view_.partition_label(asked_.pkey));
        case Obstacle::service_level:
            return fmt::format("it asks for service level {}, which is not the {}'s", asked_.service_level,
                               rule_->service_level ? "QoS rule" : "partition");
        case Obstacle::lane:
            return fmt::format("qos.lanes puts service level {} on lane 15, which drops it",
                               path_.service_level);
        case Obstacle::route: return fmt::format("no working route leads to {}", label(destination));
        case Obstacle::way_back:
            return fmt::format("no working route leads back from {}", label(destination));
        case Obstacle::mtu:
            return fmt::format("the route's MTU is {}, and it asks for {}", byte_count(limits_.mtu),
                               to_string(asked_.mtu));
        case Obstacle::rate:
            return fmt::format("the route carries {}, and it asks for {}",
                               to_string(view_.capped(limits_.rate())), to_string(asked_.rate));
        case Obstacle::none:
        case Obstacle::other: break;
    }
    return "no path has the lifetime, preference or raw traffic that it asks for";
}

// The ends that one side of a request selects.
struct PathSide {
    std::optional<Gid> gid;
    std::optional<Lid> lid;
    std::vector<PathEnd> ends;
    bool is_contradictory = false;

    bool is_named() const { return gid || lid; }
    void add(const View& view, PortIndex port, Gid address) {
        const fabric::Port& found = view.fabric()[port];
        if (found.lid != Lid{})
            ends.push_back({port, address, lid.value_or(found.lid), lid ? 1U : 1U << found.lmc});
    }
    void add_every_gid(const Aliases& aliases, const View& view, PortIndex port) {
        for (const Guid guid : aliases.guids_of(view.fabric()[port].guid)) add(view, port, view.gid_of(guid));
    }
    void resolve(const Aliases& aliases, const Request& request) {
        const View& view = request.view;
        const std::optional<PortIndex> by_lid = lid ? view.fabric().find_end_port(*lid) : std::nullopt;
        if (gid) {
            const std::optional<PortIndex> port = aliases.find_port(view, *gid);
            is_contradictory =
                port && by_lid && port != by_lid && request.sees(*port) && request.sees(*by_lid);
            if (port && (!lid || port == by_lid)) add(view, *port, *gid);
        } else if (by_lid) {
            add_every_gid(aliases, view, *by_lid);
        } else if (!lid) {
            for (const PortIndex port : view.fabric().end_ports()) {
                if (request.sees(port)) add_every_gid(aliases, view, port);
            }
        }
    }
};

PathSide side_of(const Aliases& aliases, const Request& request, std::pair<PathPart, Gid> gid,
                 std::pair<PathPart, Lid> lid) {
    PathSide side;
    if (request.given.has(gid.first)) side.gid = gid.second;
    if (request.given.has(lid.first)) side.lid = lid.second;
    side.resolve(aliases, request);
    return side;
}

Answer find_group_path(const Registry& registry, const Request& request, const PathRecord& asked) {
    Answer answer{.table = Table{request, asked, request.given.without(PathPart::reversible)}};
    const Group* group = registry.groups.find(asked.destination);
    if (group == nullptr || !request.view.holds(request.caller, group->record.pkey)) return answer;

    const PathSide sources = side_of(registry.aliases, request, {PathPart::source, asked.source},
                                     {PathPart::source_lid, asked.source_lid});
    const auto is_member = [&](const PathEnd& end) {
        return request.sees(end.port) && group->members.contains(end.gid.guid());
    };
    if (sources.is_named() && std::ranges::none_of(sources.ends, is_member)) return answer;

    const wire::MemberRecord& record = group->record;
    PathRecord path = asked;
    path.destination_lid = record.mlid;
    path.flow_label = record.flow_label;
    path.hop_limit = record.hop_limit;
    path.traffic_class = record.traffic_class;
    path.reversible = false;
    path.path_count = 1;
    path.pkey = record.pkey;
    path.service_level = record.service_level;
    path.mtu = record.mtu;
    path.rate = record.rate;
    path.life = record.life;
    answer.table.offer(path);
    return answer;
}

// Most requests name both ends. Those are answered at once, and what a port is refused for itself is kept.
void offer_named_paths(Refusals& refusals, const Request& request, const PathSide& sources,
                       const PathSide& destinations, Table& table) {
    if (sources.ends.empty()) return;
    const PathEnd& source = sources.ends.front();
    const auto refuse = [&](Gid subject, std::string reason) {
        refusals.refuse(request, Refusal::Kind::path, subject, Status::no_records, std::move(reason));
    };
    const bool is_own = source.port == request.caller;
    if (destinations.ends.empty()) {
        if (is_own && destinations.gid) refuse(*destinations.gid, "no port on the subnet has that GID");
        return;
    }
    const PathEnd& destination = destinations.ends.front();
    // Ports that cannot see each other share no partition, which the finder explains best.
    if (!is_own && !(request.sees(source.port) && request.sees(destination.port))) return;
    PathFinder finder{request};
    const Obstacle obstacle = finder.offer_paths(source, destination, table);
    if (is_own && obstacle == Obstacle::none)
        refusals.withdraw(request.caller_guid(), Refusal::Kind::path, destination.gid);
    if (is_own && obstacle != Obstacle::none)
        refuse(destination.gid, finder.explain(obstacle, source, destination));
}

}  // namespace

std::optional<PathRecord> path_for(const View& view, const PathQuery& query) {
    Request request{
        .view = view, .caller = query.source, .header = {.method = wire::Method::get}, .given = query.given};
    request.packet.mad.set_payload(query.asked);
    const auto end_at = [&](PortIndex port) {
        return PathEnd{port, view.gid_of(port), view.fabric()[port].lid};
    };
    Table table{request, query.asked, query.given};
    PathFinder{request}.offer_paths(end_at(query.source), end_at(query.destination), table);
    if (table.size() == 0) return std::nullopt;
    return wire::Codec<PathRecord>::decode(table.bytes());
}

Answer find_paths(Registry& registry, const Request& request) {
    const auto asked = request.record<PathRecord>();
    if (request.has_unknown_code(asked)) return {Status::invalid_request};
    if (request.given.has(PathPart::service_id_high) != request.given.has(PathPart::service_id_low))
        return {Status::too_few_components};
    if (request.given.has(PathPart::destination) && asked.destination.is_multicast())
        return find_group_path(registry, request, asked);

    PathSide sources = side_of(registry.aliases, request, {PathPart::source, asked.source},
                               {PathPart::source_lid, asked.source_lid});
    PathSide destinations = side_of(registry.aliases, request, {PathPart::destination, asked.destination},
                                    {PathPart::destination_lid, asked.destination_lid});
    if (sources.is_contradictory || destinations.is_contradictory) return {Status::invalid_request};

    Answer answer{.table = Table{request, asked, request.given}, .any_match_will_do = true};
    if (sources.is_named() && destinations.is_named() &&
        sources.ends.size() * destinations.ends.size() <= 1) {
        offer_named_paths(registry.refusals, request, sources, destinations, answer.table);
        return answer;
    }
    for (const PathSide* side : {&sources, &destinations})
        answer.table.add_effort(side->is_named() ? side->ends.size()
                                                 : request.view.fabric().end_ports().size());
    answer.steps = sources.ends.size() * destinations.ends.size();
    answer.take_step = [from = std::move(sources.ends), to = std::move(destinations.ends)](
                           const Request& query, std::size_t step, Table& table) {
        const PathEnd& source = from[step / to.size()];
        const PathEnd& destination = to[step % to.size()];
        if (query.sees(source.port) && query.sees(destination.port))
            PathFinder{query}.offer_paths(source, destination, table);
    };
    return answer;
}

}  // namespace weft::sa
