#include "topology/port_list.hpp"

#include <map>
#include <set>

#include "base/text.hpp"

namespace weft::topology {
namespace {

Failure fail_at(const PortList& list, const PortListLine& line, std::string_view cause) {
    return fail(ErrorCode::invalid_argument, "{}:{}: {}", list.file_name, line.line_number, cause);
}

// Plain iblinkinfo gives a far end by its LID, which that port's own line has too.
Result<> find_far_guids(PortList& list) {
    std::multimap<std::pair<Lid, PortNumber>, const ListedPort*> by_address;
    for (const PortListLine& line : list.lines) {
        if (line.far) by_address.emplace(std::pair{line.own.lid, line.own.number}, &line.own);
    }
    for (PortListLine& line : list.lines) {
        if (!line.far || line.far->guid != Guid{}) continue;
        const auto [first, end] = by_address.equal_range({line.far->lid, line.far->number});
        if (first == end)
            return fail_at(list, line,
                           "the far end has no line of its own; save all of iblinkinfo, or iblinkinfo -l");
        if (std::any_of(first, end, [guid = first->second->guid](const auto& other) {
                return other.second->guid != guid;
            }))
            return fail_at(list, line,
                           "several ports have the far end's LID; save iblinkinfo -l, which gives GUIDs");
        line.far = *first->second;
    }
    return {};
}

class ListingMaker {
public:
    ListingMaker(const PortList& list, const fabric::Fabric& known) : list_(list), known_(known) {
        std::map<Guid, PortNumber> numbers;
        for (const PortListLine& line : list.lines) {
            if (numbers.emplace(line.own.guid, line.own.number).first->second != line.own.number)
                switches_.insert(line.own.guid);
        }
    }

    Result<Listing> make() && {
        listing_.file_name = list_.file_name;
        std::map<ListedEnd, ListedEnd> peers;
        for (const PortListLine& line : list_.lines) {
            const ListedEnd own = add(line.own, line.line_number);
            if (!line.far) continue;
            const ListedEnd far = add(*line.far, line.line_number);
            const auto [known_far, is_new] = peers.emplace(own, far);
            if (own == far || known_far->second != far || peers.emplace(far, own).first->second != own)
                return fail_at(list_, line, "an earlier line cables one of its ports elsewhere");
            if (is_new) listing_.cables.push_back({own, far, line.rate});
            mark_if_built_in(listing_.nodes[own.node], listing_.nodes[far.node]);
        }
        return std::move(listing_);
    }

private:
    fabric::Node node_of(const ListedPort& port) const {
        fabric::Node node;
        if (const std::optional<fabric::PortIndex> found = known_.find_end_port(port.guid)) {
            node = known_.node_of(*found);
        } else {
            node.guid = node.system_guid = port.guid;
            node.type = port.type.value_or(switches_.contains(port.guid) ? wire::NodeType::switch_node
                                                                         : wire::NodeType::host);
            node.description = port.description;
        }
        return node;
    }

    ListedEnd add(const ListedPort& port, std::size_t line_number) {
        const fabric::Node found = node_of(port);
        const auto [place, is_new] = places_.emplace(found.guid, listing_.nodes.size());
        if (is_new) listing_.nodes.push_back({found, to_string(found.guid), {}, line_number});
        ListedNode& node = listing_.nodes[place->second];
        node.port_count = std::max(node.port_count, port.number.value());
        node.ports.resize(node.port_count + 1U);
        fabric::Port& addressed = node.ports[node.is_switch() ? 0 : port.number.value()];
        addressed.guid = port.guid;
        addressed.lid = port.lid;
        return {place->second, port.number};
    }

    // It has its switch's system GUID, which the list does not show.
    static void mark_if_built_in(const ListedNode& own, ListedNode& far) {
        if (own.is_switch() && far.description.ends_with("Aggregation Node"))
            far.system_guid = own.system_guid;
    }

    const PortList& list_;
    const fabric::Fabric& known_;
    std::set<Guid> switches_;  // they have one GUID for several ports
    std::map<Guid, std::size_t> places_;
    Listing listing_;
};

}  // namespace

Result<Listing> to_listing(PortList list, const fabric::Fabric& known) {
    WEFT_TRY(find_far_guids(list));
    return ListingMaker{list, known}.make();
}

}  // namespace weft::topology
