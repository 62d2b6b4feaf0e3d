// One attribute of one device, read when somebody asks for it.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "cc/agents.hpp"
#include "wire/performance.hpp"

namespace weft::cc {

enum class Operation : std::uint8_t {
    class_port_info,
    info,
    key_info,
    log,
    switch_setting,
    switch_port_setting,
    host_setting,
    table,
    timestamp,
};

// As ibccquery has them, in the order of the operations.
struct OperationName {
    std::string_view name;
    std::string_view alias;
};
constexpr auto operation_names = std::to_array<OperationName>({
    {"ClassPortInfo", "CP"},
    {"CongestionInfo", "CI"},
    {"CongestionKeyInfo", "CK"},
    {"CongestionLog", "CL"},
    {"SwitchCongestionSetting", "SS"},
    {"SwitchPortCongestionSetting", "SP"},
    {"CACongestionSetting", "CS"},
    {"CongestionControlTable", "CT"},
    {"Timestamp", "TI"},
});

std::string_view to_string(Operation operation);
Result<Operation> parse_operation(std::string_view text);  // a name or an alias, in any letter case

struct Query {
    Operation operation{};
    fabric::PortIndex port;  // in the agents' snapshot; of a switch, port 0 stands for all
    std::optional<std::uint64_t> key;
    unsigned ports_per_block = 0;
};

struct KeyReading {
    wire::CongestionKeyInfo info;
    bool hides_key = false;  // it is the manager's own secret, which the asker did not give
};

using PortElements = std::map<PortNumber, wire::SwitchPortCongestionBlock::Element>;

struct WholeTable {
    std::uint16_t limit = 0;
    std::vector<wire::InjectionDelay> entries;  // none if the limit is 0
};

using Reading = std::variant<wire::ClassPortInfo, wire::CongestionInfo, KeyReading, wire::SwitchCongestionLog,
                             wire::HostCongestionLog, wire::SwitchCongestionSetting, PortElements,
                             wire::HostCongestionSetting, WholeTable, wire::CongestionTimestamp>;

// An error names the device.
Task<Result<Reading>> read(Agents& agents, Query query);

}  // namespace weft::cc
