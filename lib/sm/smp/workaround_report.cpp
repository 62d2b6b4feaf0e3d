#include "sm/smp/workaround_report.hpp"

#include "base/text.hpp"
#include "fabric/names.hpp"

namespace weft::sm {

std::vector<Problem> workaround_problems(const Inventory& inventory, const fabric::Fabric& fabric,
                                         Duration timeout, std::size_t most_names) {
    std::map<Problem, std::vector<std::string>> places;
    for (const Device* found :
         inventory.where([](const Device& one) { return one.is_slow() || !one.workarounds.all().empty(); })) {
        const Device& device = *found;
        const bool is_slow = device.pace.delay() > timeout;
        if (device.workarounds.all().empty() && !is_slow) continue;
        const std::optional<fabric::NodeIndex> node = fabric.find_node(device.guid());
        if (!node) continue;
        const auto add = [&info = device.info, &places](WorkaroundTerms terms, std::string_view evidence,
                                                        std::string place) {
            const bool is_error = terms.severity == Problem::Severity::error;
            places[{is_error ? "device_fault" : "workaround",
                    fmt::format("{} ({}; vendor {:#08x}, device {:#06x})", terms.remedy, evidence,
                                info.vendor_id, info.device_id),
                    terms.severity}]
                .push_back(std::move(place));
        };
        if (is_slow) {
            constexpr Duration step = 100ms;  // so that the line stays the same from poll to poll
            add({"answers are waited for longer"},
                fmt::format("they take up to {} ms",
                            (device.pace.delay() + step - 1ns) / step * (step / 1ms)),
                node_label(fabric[*node]));
        }
        for (const auto& [key, evidence] : device.workarounds.all()) {
            const std::optional<fabric::PortIndex> port = fabric.find_port(*node, key.second);
            add(terms_of(key.first), evidence,
                port && key.second != PortNumber{0} ? port_label(fabric, *port) : node_label(fabric[*node]));
        }
    }
    std::vector<Problem> problems;
    problems.reserve(places.size());
    for (const auto& [kind, labels] : places)
        problems.push_back(
            {kind.code, fmt::format("{}: {}", kind.message, listed(labels, most_names)), kind.severity});
    return problems;
}

}  // namespace weft::sm
