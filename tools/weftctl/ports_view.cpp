#include "weftctl/ports_view.hpp"

#include "base/text.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

using api::Json;

// Zero stands for a value that is unknown, or that the port does not have.
template <class Value>
Json null_if_zero(const Value& value) {
    return value == Value{} ? Json{} : Json{value};
}

std::string link_in_words(wire::LinkRate rate) {
    if (rate.nominal() != BitRate{}) return fmt::format("{}, {}", to_string(rate), to_string(rate.nominal()));
    return fmt::format("{}, {}", rate.lanes == 0 ? "unknown width" : fmt::format("{}x", rate.lanes),
                       rate.speed == wire::Speed::unknown ? "unknown speed" : to_string(rate.speed));
}

std::string port_state_in_words(const local::Port& port) {
    const std::string_view state = local::state_name(port.state);
    if (port.state == wire::PortState::down)
        return fmt::format("{} (physical state: {})", state, to_string(port.physical_state));
    if (port.is_infiniband() && port.state == wire::PortState::init)
        return fmt::format("{} (waiting for a subnet manager)", state);
    return std::string{state};
}

std::string lid_in_words(const local::Port& port) {
    if (!is_unicast(port.lid)) return "none";
    return fmt::format("{} (subnet manager at LID {})", port.lid, port.sm_lid);
}

std::string facts_of_port(const local::Port& port) {
    Table facts = Table::of_facts();
    facts.add({"Port", port.name()});
    facts.add({"State", port_state_in_words(port)});
    facts.add({"Link layer", std::string{to_string(port.link_layer)}});
    if (port.guid != Guid{}) facts.add({"GUID", to_string(port.guid)});
    facts.add({"LID", lid_in_words(port)});
    facts.add({"MTU", byte_count(port.mtu) == 0 ? "unknown" : fmt::to_string(byte_count(port.mtu))});
    facts.add({"Link", link_in_words(port.rate)});
    std::vector<std::string> keys;
    keys.reserve(port.pkeys.size());
    for (const auto& [index, key] : port.pkeys)
        keys.push_back(fmt::format("{} ({}, index {})", key, key.is_full() ? "full" : "limited", index));
    facts.add_list("P_Keys", keys.empty() ? std::vector<std::string>{"none"} : keys);
    if (port.gids.empty()) facts.add({"GIDs", "none"});
    return facts.text();
}

std::string gid_table_of(const local::Port& port) {
    const std::optional<local::GidEntry> best = local::recommended_gid(port.gids);
    Table table{
        {{"INDEX", Align::right}, {"GID"}, {"TYPE"}, {port.is_infiniband() ? "" : "INTERFACE"}, {""}}};
    unsigned next = 0;
    for (const local::GidEntry& entry : port.gids) {
        const unsigned index = entry.index.value();
        if (index > next)
            table.add({index == next + 1 ? fmt::to_string(next) : fmt::format("{}-{}", next, index - 1),
                       "(empty)"});
        table.add({fmt::to_string(index), to_string(entry.gid), std::string{to_string(entry.type)},
                   entry.interface, entry == best ? "recommended" : ""});
        next = index + 1;
    }
    return table.text();
}

Json local_port_as_json(const local::Port& port) {
    const std::optional<local::GidEntry> best = local::recommended_gid(port.gids);
    const auto describe_key = [](const local::PKeyEntry& entry) {
        return Json::object({{"index", entry.index.value()},
                             {"pkey", entry.key},
                             {"membership", entry.key.is_full() ? "full" : "limited"}});
    };
    const auto describe_gid = [&](const local::GidEntry& entry) {
        return Json::object({{"index", entry.index.value()},
                             {"gid", to_string(entry.gid)},
                             {"type", json_name_of(entry.type)},
                             {"interface", null_if_zero(entry.interface)},
                             {"recommended", entry == best}});
    };
    return Json::object({{"device", port.device},
                         {"number", port.number},
                         {"guid", null_if_zero(port.guid)},
                         {"state", to_string(port.state)},
                         {"physical_state", to_string(port.physical_state)},
                         {"link_layer", to_lower(to_string(port.link_layer))},
                         {"lid", port.lid},
                         {"sm_lid", port.sm_lid},
                         {"mtu_bytes", null_if_zero(byte_count(port.mtu))},
                         {"width_lanes", null_if_zero(port.rate.lanes)},
                         {"speed", to_string(port.rate.speed)},
                         {"rate_bits_per_second", null_if_zero(port.rate.nominal().bits_per_second)},
                         {"pkeys", Json::array(port.pkeys, describe_key)},
                         {"gids", Json::array(port.gids, describe_gid)}});
}

}  // namespace

std::string_view json_name_of(local::GidType type) {
    switch (type) {
        case local::GidType::infiniband: return "infiniband";
        case local::GidType::roce_v2: return "roce_v2";
        case local::GidType::roce_v1: return "roce_v1";
        default: return "unknown";
    }
}

std::string ports_as_text(std::span<const local::Port> ports) {
    std::string text;
    for (const local::Port& port : ports) {
        text += (text.empty() ? "" : "\n") + facts_of_port(port);
        if (!port.gids.empty()) text += '\n' + gid_table_of(port);
    }
    return text;
}

Json ports_as_json(const rdma::PortList& list) {
    return Json::object({{"ports", Json::array(list.ports, local_port_as_json)},
                         {"problems", Json::array(list.unread, &Error::message)}});
}

}  // namespace weft::ctl
