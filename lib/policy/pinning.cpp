// An administrator's word on which cards are a host's.
#include <algorithm>
#include <ranges>

#include "base/text.hpp"
#include "config/values.hpp"
#include "fabric/names.hpp"
#include "policy/card_swap.hpp"
#include "policy/draft.hpp"
#include "policy/host_tracking.hpp"

namespace weft::policy {
namespace {

class Pinner {
public:
    Pinner(const PinName& change, const Draft& draft)
        : change_(change), fabric_(draft.fabric), hosts_(*draft.hosts), listed_(draft.before, hosts_) {}

    Result<> pin(const std::string& given) {
        WEFT_TRY(change_.ports.empty() && hosts_.ports_of_unclear_domain(given).empty()
                     ? hosts_.check_unambiguous(given)
                     : Result<>{});
        const Host* found = hosts_.find(given);
        const Host host = found != nullptr ? *found : Host{given};
        const std::vector<Guid> ports =
            change_.ports.empty() ? WEFT_TRY(ports_that_show(given, host)) : change_.ports;
        for (const Guid port : ports) WEFT_TRY(check(port, host));
        if (!host.is_mapped) {
            for (const Guid port : host.ports) {
                if (cards_.at(port).host == host.name) cards_[port].pin = Pin::by_name;
            }
            swaps_.push_back(pair_with_old_cards(ports, host));
            for (const auto& [new_port, old_port] : swaps_.back().old_by_new) {
                drop(old_port, host).switch_port.reset();
                notes_.push_back(
                    fmt::format("{} replaces {} ({})", new_port, old_port, hosts_.label_of(old_port)));
            }
            for (const Guid port : change_.drops_others ? host.ports : std::vector<Guid>{}) drop(port, host);
        }
        for (const Guid port : ports) admit(port, host);
        return {};
    }

    std::vector<Card> changes() const { return changes_between(hosts_.cards(), cards_); }
    const std::vector<CardSwap>& swaps() const { return swaps_; }
    const std::vector<std::string>& notes() const { return notes_; }

private:
    bool is_up(Guid port) const { return fabric_.find_end_port(port).has_value(); }
    Guid node_of(Guid running) const { return fabric_.node_of(*fabric_.find_end_port(running)).guid; }
    static bool is_of(const Host& host, Guid port) { return std::ranges::count(host.ports, port) > 0; }

    // Nothing if it is not on the fabric, or shows a factory's description.
    std::optional<std::string> device_of(Guid port) const {
        const std::optional<fabric::PortIndex> index = fabric_.find_end_port(port);
        const fabric::ShownName shown =
            index ? fabric::ShownName::of(fabric_.node_of(*index)) : fabric::ShownName{};
        return index && fabric::is_device_name(shown.device) ? std::optional{shown.device} : std::nullopt;
    }

    Result<std::vector<Guid>> ports_that_show(const std::string& name, const Host& host) const {
        std::vector<Guid> ports = host.is_mapped ? std::vector<Guid>{} : hosts_.claimants(name);
        ports.insert(ports.begin(), host.ports.begin(), host.ports.end());
        std::ranges::copy(hosts_.ports_of_unclear_domain(name), std::back_inserter(ports));
        std::erase_if(ports, [&](Guid port) { return !is_up(port); });
        if (ports.empty())
            return fail(ErrorCode::not_found, "no port on the fabric is called {}; give the GUIDs",
                        in_quotes(name));
        // Where hosts show only their names, all cards are described alike.
        std::map<std::string, Guid> first_by_device;
        for (const Guid port : ports) {
            const fabric::Node& node = fabric_.node_of(*fabric_.find_end_port(port));
            const fabric::ShownName shown = fabric::ShownName::of(node);
            if (shown.device.empty() || !fabric::names_agree(shown.host, name)) continue;
            const Guid first = first_by_device.emplace(shown.device, port).first->second;
            if (node_of(first) == node.guid || is_of(host, port)) continue;
            return fail(ErrorCode::ambiguous, "{} and {} are both called {}; give the GUIDs that are meant",
                        first, port, in_quotes(node.description));
        }
        return ports;
    }

    Result<> check(Guid port, const Host& host) const {
        if (host.is_mapped && !is_of(host, port))
            return fail(ErrorCode::conflict, "{} is in the node-name map; change it there and reload",
                        host.name);
        if (const auto node = fabric_.find_node(port); node && !is_up(port)) {
            const auto ports = fabric_.end_ports();
            const auto own =
                std::ranges::find(ports, *node, [&](fabric::PortIndex one) { return fabric_[one].node; });
            return fail(ErrorCode::invalid_argument, "{} is a node's GUID; give its port's{}", port,
                        own != ports.end() ? fmt::format(", {}", fabric_[*own].guid) : "");
        }
        if (change_.is_confirmed) return {};
        const auto is_tenants = [&](Guid one) {
            return !is_of(host, one) && (listed_.contains(one) ||
                                         (listed_.has_keyword_tenant && hosts_.card(one).pin != Pin::none));
        };
        const auto taken = hosts_.taken_cables().find(port);
        const bool is_on_tenants_cable = taken != hosts_.taken_cables().end() && is_tenants(taken->second);
        // A GUID that is only written in the policy is nobody's yet.
        const bool is_in_use = is_tenants(port) && (is_up(port) || !hosts_.name_of(port).empty());
        if (!is_in_use && !is_on_tenants_cable) return {};
        const std::string label = hosts_.label_of(is_on_tenants_cable ? taken->second : port);
        std::string doubt = fmt::format("is {}, which is down and in a tenant", label);
        if (is_up(port))
            doubt = fmt::format("is running {} {}, which is in a tenant, and may only pose as {}",
                                is_on_tenants_cable ? "on the cable of" : "as", label, host.name);
        if (!is_on_tenants_cable && hosts_.name_of(port) == host.name)
            doubt = fmt::format("was in a tenant before it took the name {}", host.name);
        return fail(ErrorCode::conflict,
                    "{} {}; see what would change with --dry-run, and confirm it with --yes", port, doubt);
    }

    // By their cables, then by their device names, and last by their number.
    CardSwap pair_with_old_cards(std::span<const Guid> ports, const Host& host) const {
        CardSwap swap{.name = host.name, .other_new_ports = {ports.begin(), ports.end()}};
        std::ranges::copy_if(host.ports, std::back_inserter(swap.other_old_ports),
                             [&](Guid port) { return !is_up(port) && std::ranges::count(ports, port) == 0; });
        const auto pair_if = [&](const auto& replaces) {
            std::erase_if(swap.other_new_ports, [&](Guid port) {
                const auto old =
                    std::ranges::find_if(swap.other_old_ports, [&](Guid one) { return replaces(port, one); });
                if (old == swap.other_old_ports.end()) return false;
                swap.old_by_new[port] = *old;
                swap.other_old_ports.erase(old);
                return true;
            });
        };
        pair_if([&](Guid port, Guid old) {
            const auto taken = hosts_.taken_cables().find(port);
            const bool has_its_cable = taken != hosts_.taken_cables().end() && taken->second == old;
            return is_of(host, port) ? hosts_.card(port).stands_in_for == old : has_its_cable;
        });
        std::erase_if(swap.other_new_ports, [&](Guid port) { return is_of(host, port); });
        pair_if([&](Guid port, Guid old) {
            const std::string device = hosts_.card(old).device;
            const auto has_it = [&](Guid other) { return device_of(other) == device; };
            const auto is_of_other_card = [&](Guid other) {
                return has_it(other) && node_of(other) != node_of(port);
            };
            return !device.empty() && has_it(port) && std::ranges::none_of(ports, is_of_other_card);
        });
        const bool are_others_up = std::ranges::any_of(host.ports, [&](Guid port) { return is_up(port); });
        // A card with a device name of its own is a further rail, and the one that is down may come back.
        if (swap.other_new_ports.size() == swap.other_old_ports.size())
            pair_if([&](Guid port, Guid old) {
                // A mistyped GUID must not free a cable for whatever is on it.
                if (!is_up(port) && std::ranges::count(hosts_.taken_cables() | std::views::values, old) > 0)
                    return false;
                return !are_others_up || device_of(port).value_or("").empty();
            });
        return swap;
    }

    Card& drop(Guid port, const Host& host) {
        Card& card = cards_[port];
        if (card.host != host.name) return card;
        return card = {.port = port,
                       .node = card.node,
                       .is_switch = card.is_switch,
                       .device = card.device,
                       .pin = Pin::by_card,
                       .switch_port = card.switch_port};
    }

    void admit(Guid port, const Host& host) {
        Card& card = cards_[port];
        card.port = port;
        if (const auto index = fabric_.find_end_port(port)) {
            card.switch_port = switch_port_of(fabric_, *index);
            if (!host.is_mapped) card.node = fabric_.node_of(*index).guid;
        }
        if (const auto taken = hosts_.taken_cables().find(port); taken != hosts_.taken_cables().end()) {
            Card& holder = cards_[taken->second];
            if (holder.switch_port == card.switch_port) holder.switch_port.reset();
        }
        card.pin = host.is_mapped ? std::max(card.pin, Pin::by_card) : Pin::by_name;
        if (host.is_mapped) return;
        if (card.host != host.name) card.aliases.clear();
        card.host = host.name;
        card.claim.clear();
        card.stands_in_for = {};
    }

    const PinName& change_;
    const fabric::Fabric& fabric_;
    const Hosts& hosts_;  // as before the change
    const ListedPorts listed_;
    Cards cards_ = hosts_.cards();
    std::vector<CardSwap> swaps_;
    std::vector<std::string> notes_;
};

}  // namespace

Result<> work_in(const PinName& change, Draft& draft) {
    const std::vector<config::Selector> names = WEFT_TRY(config::parse_selectors(change.name));
    if (names.size() > 1 && !change.ports.empty())
        return fail(ErrorCode::invalid_argument, "GUIDs can be given for only one name at a time");
    if (change.drops_others && change.ports.empty())
        return fail(ErrorCode::invalid_argument, "give the GUIDs of the ports that the host is to keep");
    Pinner pinner{change, draft};
    for (const config::Selector& selector : names) {
        const auto* name = std::get_if<config::HostName>(&selector);
        if (name == nullptr)
            return fail(ErrorCode::invalid_argument, "{} is not a host name", config::to_string(selector));
        WEFT_TRY(pinner.pin(name->text));
    }
    const std::vector<Card> changes = pinner.changes();
    for (const Card& changed : changes) {
        // An undo does not change that the card has been in a tenant.
        Card& old = draft.unpinned.emplace_back(draft.hosts->card(changed.port));
        old.pin = std::max(old.pin, Pin::by_card);
    }
    for (const Guid port : change.ports) {
        if (!draft.fabric.find_end_port(port)) draft.named.emplace(default_partition, port);
    }
    draft.notes = pinner.notes();
    const std::vector<CardSwap> swaps = pinner.swaps();
    draft.set_cards(changes);
    for (const CardSwap& swap : swaps)
        std::ranges::move(pass_on_memberships(swap, draft.before, draft.revision, draft.directory()),
                          std::back_inserter(draft.notes));
    // Even one that changes nothing, so that an undo after it does not reach past it.
    draft.is_step = draft.revision.origin != Origin::none;
    return {};
}

}  // namespace weft::policy
