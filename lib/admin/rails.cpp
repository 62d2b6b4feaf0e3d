#include "admin/rails.hpp"

#include <algorithm>

#include "admin/describe.hpp"
#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::admin {
namespace {

// A card that is down and has a stand-in is no rail any more.
std::vector<RailEnd> cards_of(const std::string& host, const fabric::Fabric& fabric,
                              const policy::Hosts& hosts) {
    std::vector<Guid> ports = hosts.ports_called(host);
    for (const Guid port : std::vector{ports}) {
        const auto taken = hosts.taken_cables().find(port);
        const Guid old = taken != hosts.taken_cables().end() ? taken->second : hosts.card(port).stands_in_for;
        if (fabric.find_end_port(port) && !fabric.find_end_port(old)) std::erase(ports, old);
    }
    std::vector<RailEnd> ends;
    for (const Guid guid : ports) {
        const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
        const fabric::ShownName shown =
            port ? fabric::ShownName::of(fabric.node_of(*port).name()) : fabric::ShownName{};
        ends.push_back({port, hosts.label_of(guid),
                        fabric::names_agree(shown.host, host) ? shown.device : hosts.card(guid).device});
    }
    std::ranges::stable_sort(ends, reads_before, &RailEnd::device);
    return ends;
}

Result<std::vector<RailEnd>> one_port(std::string_view text, const fabric::Fabric& fabric) {
    const Result<fabric::PortIndex> port = resolve_port(fabric, text);
    if (port) return std::vector<RailEnd>{{fabric.end_port_of(*port), std::string{text}}};
    const bool is_guid = parse_guid(text) && parse_unsigned(text).value_or(~0ULL) > permissive_lid.value();
    if (port.error().code == ErrorCode::not_found && is_guid)
        return std::vector<RailEnd>{{{}, std::string{text}}};
    return fail(port.error());
}

std::optional<fabric::NodeIndex> switch_of(const RailEnd& end, const fabric::Fabric& fabric) {
    if (!end.port || !fabric[*end.port].peer) return std::nullopt;
    return fabric[*fabric[*end.port].peer].node;
}

std::optional<std::size_t> least_used(const std::vector<std::size_t>& uses, const auto& fits) {
    std::optional<std::size_t> best;
    for (std::size_t index = 0; index < uses.size(); ++index) {
        if (fits(index) && (!best || uses[index] < uses[*best])) best = index;
    }
    return best;
}

}  // namespace

Result<std::vector<RailEnd>> ends_called(std::string_view text, const fabric::Fabric& fabric,
                                         const policy::Hosts& hosts) {
    text = trim(text);
    const fabric::ShownName asked = fabric::ShownName::of(text);
    // Numbers come first, so that a tenant cannot capture a LID or a GUID by taking it as a name.
    if (asked.host.empty() || parse_guid(text) || parse_unsigned(text)) return one_port(text, fabric);
    WEFT_TRY(hosts.check_unambiguous(asked.host));
    std::vector<RailEnd> cards = cards_of(asked.host, fabric, hosts);
    const auto is_switch = [&](const RailEnd& end) {
        return end.port && fabric.node_of(*end.port).is_switch();
    };
    if (cards.empty() || std::ranges::any_of(cards, is_switch)) return one_port(text, fabric);
    if (asked.device.empty()) {
        if (std::ranges::any_of(cards, [](const RailEnd& end) { return end.port.has_value(); })) return cards;
        return std::vector<RailEnd>{{.label = std::string{text}, .is_whole_host = true}};
    }
    std::vector<RailEnd> named;
    std::ranges::copy_if(cards, std::back_inserter(named),
                         [&](const RailEnd& end) { return end.device == asked.device; });
    if (!named.empty()) return named;
    if (Result<std::vector<RailEnd>> shown = one_port(text, fabric);
        shown || shown.error().code != ErrorCode::not_found)
        return shown;
    std::vector<std::string> labels;
    labels.reserve(cards.size());
    for (const RailEnd& card : cards) labels.push_back(card.label);
    return fail(ErrorCode::not_found, "{} has no card {}; it has {}", asked.host, in_quotes(asked.device),
                listed(labels, labels.size()));
}

std::vector<std::pair<RailEnd, RailEnd>> pair_rails(const std::vector<RailEnd>& from,
                                                    const std::vector<RailEnd>& to,
                                                    const fabric::Fabric& fabric) {
    const bool has_more_from = from.size() >= to.size();
    const std::vector<RailEnd>& more = has_more_from ? from : to;
    const std::vector<RailEnd>& fewer = has_more_from ? to : from;
    std::vector<std::size_t> uses(fewer.size());
    std::vector<std::optional<std::size_t>> partners(more.size());
    const auto pair_if = [&](const auto& fits) {
        for (std::size_t one = 0; one < more.size(); ++one) {
            if (partners[one]) continue;
            partners[one] =
                least_used(uses, [&](std::size_t other) { return fits(more[one], fewer[other]); });
            if (partners[one]) ++uses[*partners[one]];
        }
    };
    const auto share_name = [](const RailEnd& one, const RailEnd& other) {
        return !one.device.empty() && one.device == other.device;
    };
    const auto share_switch = [&](const RailEnd& one, const RailEnd& other) {
        return switch_of(one, fabric) && switch_of(one, fabric) == switch_of(other, fabric);
    };
    pair_if([&](const RailEnd& one, const RailEnd& other) {
        return share_name(one, other) && share_switch(one, other);
    });
    pair_if(share_name);
    pair_if(share_switch);
    pair_if([](const RailEnd& /*one*/, const RailEnd& /*other*/) { return true; });

    std::vector<std::pair<RailEnd, RailEnd>> rails;
    const auto add = [&](const RailEnd& one, const RailEnd& other) {
        rails.emplace_back(has_more_from ? one : other, has_more_from ? other : one);
    };
    for (std::size_t one = 0; one < more.size(); ++one) add(more[one], fewer[*partners[one]]);
    for (std::size_t other = 0; other < fewer.size(); ++other) {
        if (uses[other] == 0) add(more[other], fewer[other]);
    }
    return rails;
}

}  // namespace weft::admin
