#include "history/focus.hpp"

#include <algorithm>
#include <utility>

namespace weft::history {
namespace {

// A link is taken from its end that comes first in the fabric. A switch's port 0 is on no link.
bool stands_for_link(const fabric::Fabric& fabric, fabric::PortIndex index) {
    const fabric::Port& port = fabric[index];
    if (!port.peer) return port.is_active() && port.number != PortNumber{0};
    return index < *port.peer && (port.is_active() || fabric[*port.peer].is_active());
}

FocusLink judge_link(const Image& image, fabric::PortIndex port, const FocusQuery& query) {
    const auto judge = [&](fabric::PortIndex end) {
        return LinkEnd{end, measure_port(image, end, query.by, query.weights)};
    };
    FocusLink link{.port = judge(port)};
    if (const auto peer = (*image.fabric)[port].peer) {
        link.peer = judge(*peer);
        if (link.peer->value > link.port.value) std::swap(link.port, *link.peer);
    }
    return link;
}

bool ranks_before(const FocusLink& one, const FocusLink& other) {
    if (*one.port.value != *other.port.value) return *one.port.value > *other.port.value;
    return one.port.port < other.port.port;
}

}  // namespace

FocusPage focus(const Image& image, const FocusQuery& query) {
    FocusPage page;
    std::vector<FocusLink> ranked;
    ranked.reserve(image.fabric->ports().size() / 2);
    for (const fabric::PortIndex port : image.fabric->ports().indices()) {
        if (!stands_for_link(*image.fabric, port)) continue;
        const FocusLink link = judge_link(image, port, query);
        if (!link.port.value) {
            ++page.without_data;
        } else if (*link.port.value > 0 || !query.skip_zero) {
            ranked.push_back(link);
        }
    }

    page.total = ranked.size();
    const std::size_t first = std::min(query.offset, page.total);
    const std::size_t last = first + std::min(query.limit, page.total - first);
    std::ranges::partial_sort(ranked, ranked.begin() + last, ranks_before);
    page.links.assign(ranked.begin() + first, ranked.begin() + last);
    return page;
}

}  // namespace weft::history
