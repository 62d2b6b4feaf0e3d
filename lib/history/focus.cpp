#include "history/focus.hpp"

#include <algorithm>

namespace weft::history {
namespace {

class Ranking {
public:
    Ranking(const Image& image, const PortSet& set, const FocusQuery& query)
        : scorer_(image, query.weights, set.share), set_(set), query_(query) {}

    // Nothing if neither end meets the query.
    std::optional<FocusLink> judge_link(fabric::PortIndex port, std::optional<fabric::PortIndex> peer) const {
        const bool port_counts = meets_query(port);
        const bool peer_counts = peer && meets_query(*peer);
        if (!port_counts && !peer_counts) return std::nullopt;
        const LinkEnd here{port, scorer_(port, query_.by)};
        if (!peer) return FocusLink{here};
        const LinkEnd there{*peer, scorer_(*peer, query_.by)};
        const bool turn = !port_counts || (peer_counts && is_before(there, here));
        return turn ? FocusLink{there, here} : FocusLink{here, there};
    }

    bool is_before(const LinkEnd& first, const LinkEnd& second) const {
        if (first.value == second.value) return first.port < second.port;
        if (!first.value || !second.value) return first.value.has_value();
        return (*first.value < *second.value) == query_.lowest_first;
    }

    bool is_shared(fabric::PortIndex port) const {
        if (query_.by == Measure::utilization) return scorer_.is_shared(port);
        return query_.by == Measure::packet_rate && !scorer_.owns_all_of(port);
    }

    bool filters() const { return query_.status || !query_.where.list.empty(); }

private:
    bool meets_query(fabric::PortIndex end) const {
        if (!filters()) return true;
        return set_.contains(end) && (!query_.status || has_status(scorer_.image(), end, *query_.status)) &&
               query_.where.are_met(scorer_, end);
    }

    Scorer scorer_;
    const PortSet& set_;
    const FocusQuery& query_;
};

}  // namespace

bool has_status(const Image& image, fabric::PortIndex port, PortStatus status) {
    const Reading& reading = image.readings[port];
    const fabric::Port& link = (*image.fabric)[port];
    const bool is_cabled = link.number != PortNumber{0};
    switch (status) {
        case PortStatus::no_response: return reading.status == ReadingStatus::no_response;
        case PortStatus::not_polled: return is_cabled && reading.status == ReadingStatus::not_polled;
        case PortStatus::unexpected_clear: return reading.unexpected_clear;
        case PortStatus::clear_failed: return reading.clear_failed;
        case PortStatus::saturated: return !reading.saturated.empty();
        case PortStatus::unknown_peer: return is_cabled && !link.peer;
    }
    return false;
}

FocusPage focus(const Image& image, const PortSet& set, const FocusQuery& query) {
    const Ranking ranking{image, set, query};
    FocusPage page;
    std::vector<FocusLink> ranked;
    ranked.reserve(set.ports().size() / 2);
    for (const fabric::PortIndex index : set.ports()) {
        const fabric::Port& port = (*image.fabric)[index];
        const bool is_taken_from_peer = port.peer && *port.peer < index && set.contains(*port.peer);
        if (port.number == PortNumber{0} || is_taken_from_peer) continue;
        const std::optional<FocusLink> link = ranking.judge_link(index, port.peer);
        if (!link) continue;
        if (!link->port.value && !ranking.filters()) {
            ++(ranking.is_shared(index) ? page.shared : page.without_data);
        } else if (link->port.value != 0 || !query.skip_zero) {
            ranked.push_back(*link);
        }
    }

    page.total = ranked.size();
    const std::size_t first = std::min(query.offset, page.total);
    const std::size_t last = first + std::min(query.limit, page.total - first);
    std::ranges::partial_sort(ranked, ranked.begin() + last,
                              [&](const FocusLink& one, const FocusLink& other) {
                                  return ranking.is_before(one.port, other.port);
                              });
    page.links.assign(ranked.begin() + first, ranked.begin() + last);
    return page;
}

}  // namespace weft::history
