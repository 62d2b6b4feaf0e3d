#include "manager/takeover_paths.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace weft::manager {
namespace {

using fabric::PortIndex;
using sa::PathQuery;
using PathPart = wire::PathRecord::Part;

// RDMA CM's ids are 0x0106 and the TCP port: Lustre, iSER, NVMe-oF, BeeGFS, RDS and NFS. The last is of SDP.
constexpr auto usual_service_ids =
    std::to_array<std::uint64_t>({0x0106'0000 + 987, 0x0106'0000 + 3260, 0x0106'0000 + 4420,
                                  0x0106'0000 + 8003, 0x0106'0000 + 18634, 0x0106'0000 + 20049, 0x0001'0000});
constexpr unsigned last_type_of_service = 255;  // RDMA CM asks with it as the QoS class

PathQuery with_parts(PathQuery query, auto... parts) {
    query.given = wire::ComponentMask{query.given.value() | wire::ComponentMask::of(parts...).value()};
    return query;
}

PathQuery with_pkey(PathQuery query, PKey key) {
    query.asked.pkey = key;
    return with_parts(query, PathPart::pkey);
}

PathQuery with_service_id(PathQuery query, std::uint64_t id) {
    query.asked.service_id_high = static_cast<std::uint32_t>(id >> 32U);
    query.asked.service_id_low = static_cast<std::uint32_t>(id);
    return with_parts(query, PathPart::service_id_high, PathPart::service_id_low);
}

PathQuery with_qos_class(PathQuery query, std::uint64_t qos_class) {
    query.asked.qos_class = static_cast<std::uint16_t>(qos_class);
    return with_parts(query, PathPart::qos_class);
}

class PathSampler {
public:
    explicit PathSampler(const sa::View& view) : view_(view) {}

    ForeseenPaths run() && {
        const fabric::Fabric& fabric = view_.fabric();
        for (const PortIndex port : fabric.end_ports()) {
            if (fabric.node_of(port).is_switch() || !fabric[port].is_active()) continue;
            if (!view_.sees(*fabric.manager_port(), port)) {
                found_.hidden_ports.push_back(port);
                continue;
            }
            for (const PKey key : view_.keys(port).entries()) {
                if (key.is_valid() && view_.keys(port).key_for(key) == key)
                    members_[key.base()].push_back(port);
            }
        }
        for (const auto& [key, ports] : members_) sample_partition(key, ports);
        if (!found_.paths.empty()) {
            const PathQuery& last = found_.paths.back().query;
            sample_classes(between(last.source, last.destination));
        }
        if (view_.qos) std::ranges::for_each(view_.qos->rules, [&](const auto& rule) { sample_rule(rule); });
        return std::move(found_);
    }

private:
    PathQuery between(PortIndex source, PortIndex destination) const {
        return {
            source,
            destination,
            {.destination_lid = view_.fabric()[destination].lid, .source_lid = view_.fabric()[source].lid},
            wire::ComponentMask::of(PathPart::destination_lid, PathPart::source_lid)};
    }

    PathQuery within(PKey partition, PortIndex source, PortIndex destination) const {
        return with_pkey(between(source, destination), *view_.keys(source).key_for(partition));
    }

    void add(const PathQuery& query) { found_.paths.push_back({query, path_for(view_, query)}); }

    bool is_full(PortIndex port, PKey partition) const {
        return view_.keys(port).key_for(partition)->is_full();
    }

    // Each member with the next full one, in both directions.
    void sample_partition(PKey key, const fabric::PortList& ports) {
        fabric::PortList full;
        std::ranges::copy_if(ports, std::back_inserter(full),
                             [&](PortIndex port) { return is_full(port, key); });
        if (full.empty()) return;
        std::optional<PathQuery> last;
        std::size_t next = 0;
        for (const PortIndex port : ports) {
            if (port == full[next % full.size()]) ++next;
            const PortIndex partner = full[next % full.size()];
            if (partner == port) continue;
            if (!is_full(port, key)) add(within(key, partner, port));
            add(last.emplace(within(key, port, partner)));
            sample_choice_of_key(port, partner);
        }
        if (!last) return;
        for (const std::uint64_t id : usual_service_ids) add(with_service_id(*last, id));
    }

    // A query without a P_Key, once for each set of partitions that an SA has to choose from.
    void sample_choice_of_key(PortIndex source, PortIndex destination) {
        std::set<PKey> shared;
        for (const PKey key : view_.keys(source).entries()) {
            if (view_.keys(source).shares(view_.keys(destination), key)) shared.insert(key.base());
        }
        if (choices_.insert(std::move(shared)).second) add(between(source, destination));
    }

    void sample_classes(const PathQuery& query) {
        for (unsigned qos_class = 0; qos_class <= last_type_of_service; ++qos_class)
            add(with_qos_class(query, qos_class));
    }

    std::optional<PathQuery> query_within(const config::PathRule& rule, PKey key,
                                          const fabric::PortList& ports) const {
        const auto first_among = [&](const config::PathEnds& ends, const auto& suits) {
            return std::ranges::find_if(
                ports, [&](PortIndex port) { return suits(port) && is_among(view_, port, ends); });
        };
        for (const bool source_is_full : {true, false}) {
            const auto source = first_among(
                rule.source, [&](PortIndex port) { return is_full(port, key) == source_is_full; });
            if (source == ports.end()) continue;
            const auto destination = first_among(rule.destination, [&](PortIndex port) {
                return port != *source && (source_is_full || is_full(port, key));
            });
            if (destination != ports.end()) return within(key, *source, *destination);
        }
        return std::nullopt;
    }

    void sample_rule(const config::PathRule& rule) {
        for (const auto& [key, ports] : members_) {
            if (!rule.pkeys.empty() && !rule.pkeys.contains(key.value())) continue;
            std::optional<PathQuery> query = query_within(rule, key, ports);
            if (!query) continue;
            if (!rule.qos_classes.empty())
                query = with_qos_class(*query, rule.qos_classes.ranges().front().first);
            if (rule.service_ids.empty()) add(*query);
            for (const auto [first, last] : rule.service_ids.ranges()) {
                add(with_service_id(*query, first));
                if (last != first) add(with_service_id(*query, last));
            }
            return;
        }
    }

    const sa::View& view_;
    std::map<PKey, fabric::PortList> members_;
    std::set<std::set<PKey>> choices_;
    ForeseenPaths found_;
};

}  // namespace

ForeseenPaths foresee_paths(const sa::View& view) {
    return PathSampler{view}.run();
}

}  // namespace weft::manager
