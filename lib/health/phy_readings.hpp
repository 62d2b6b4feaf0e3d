// What devices have told of their firmware, their modules and their physical layers.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/clock.hpp"
#include "fabric/fabric.hpp"
#include "wire/phy.hpp"

namespace weft::health {

struct FecReading {
    std::uint64_t corrected = 0;
    std::uint64_t uncorrectable = 0;
    std::optional<double> corrected_per_bit;  // since the reading before
    TimePoint time;
    bool is_failing = false;  // so it is read again in the next round
};

struct PortPhy {
    std::optional<wire::ModuleInfo> module;  // nothing from a loss of the link until it is read again
    std::optional<wire::PhyStatistics> statistics;
    std::optional<FecReading> fec;
    std::optional<wire::LinkDownInfo> last_down;

    std::string serial() const { return module ? wire::text_of(module->serial) : ""; }
};

struct DevicePhy {
    std::optional<wire::GeneralInfo> general;
    std::map<PortNumber, PortPhy> ports;
};

// By node. A copy shares the devices, and may be read on any thread.
class PhyReadings {
public:
    const DevicePhy* find(Guid node) const;  // or null
    const PortPhy* find(fabric::PortId port) const;
    DevicePhy& edit(Guid node);
    void erase(Guid node) { devices_.erase(node); }

private:
    std::map<Guid, std::shared_ptr<DevicePhy>> devices_;
};

bool has_sensors(const wire::ModuleInfo& module);
double celsius_of(std::int16_t temperature);
// Of the lanes that the link uses.
double weakest_dbm(const wire::ModuleInfo& module, std::span<const std::uint16_t> powers,
                   wire::LinkRate rate);
// "too hot" or "too little light" by the module's own limits, or empty.
std::string_view alarm_of(const wire::ModuleInfo& module, wire::LinkRate rate);

}  // namespace weft::health
