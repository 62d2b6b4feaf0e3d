#include "health/phy_readings.hpp"

#include <algorithm>

#include "base/sharing.hpp"

namespace weft::health {

const DevicePhy* PhyReadings::find(Guid node) const {
    const auto found = devices_.find(node);
    return found != devices_.end() ? found->second.get() : nullptr;
}

const PortPhy* PhyReadings::find(fabric::PortId port) const {
    const DevicePhy* device = find(port.node);
    if (device == nullptr) return nullptr;
    const auto found = device->ports.find(port.number);
    return found != device->ports.end() ? &found->second : nullptr;
}

DevicePhy& PhyReadings::edit(Guid node) {
    std::shared_ptr<DevicePhy>& device = devices_[node];
    if (!device) device = std::make_shared<DevicePhy>();
    return unshare(device);
}

bool has_sensors(const wire::ModuleInfo& module) {
    return module.type == wire::ModuleInfo::Type::active_cable ||
           module.type == wire::ModuleInfo::Type::optical_module;
}

double celsius_of(std::int16_t temperature) {
    return temperature / 256.0;
}

double weakest_dbm(const wire::ModuleInfo& module, std::span<const std::uint16_t> powers,
                   wire::LinkRate rate) {
    double weakest = module.dbm_of(powers.front());
    for (const std::uint16_t power : powers.first(std::min<std::size_t>(rate.lanes, powers.size())))
        weakest = std::min(weakest, module.dbm_of(power));
    return weakest;
}

// A limit of 0 is one that the module does not state.
std::string_view alarm_of(const wire::ModuleInfo& module, wire::LinkRate rate) {
    if (!has_sensors(module)) return {};
    if (module.highest_temperature != 0 && module.temperature > module.highest_temperature) return "too hot";
    const bool is_dim =
        module.lowest_received_power != 0 &&
        weakest_dbm(module, module.received_power, rate) < module.dbm_of(module.lowest_received_power);
    return is_dim ? "too little light" : "";
}

}  // namespace weft::health
