#include "weftctl/cabling_view.hpp"

#include <span>

#include "base/text.hpp"
#include "weftctl/format.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string fault_table(std::span<const api::CablingFault> faults) {
    Table table{{{"FAULT"}, {"AT"}, {"OTHER END"}, {"DETAIL"}}};
    for (const auto& fault : faults)
        table.add({as_text(fault.code), as_text(fault.name), as_text(fault.peer), as_text(fault.detail)});
    return table.text();
}

}  // namespace

std::string show_cabling_check(const api::CablingCheck& reply) {
    const std::string expected =
        fmt::format("{} and {}", as_counted(reply.expected_switches, "switch", "switches"),
                    as_counted(reply.expected_links, "cable"));
    if (reply.as_expected) return fmt::format("Nothing is amiss. Weft expects {}.\n", expected);
    return fmt::format(
        "{}\n{} among the {} that Weft expects.\nIf the changes are meant, run weftctl accept fabric.\n",
        fault_table(reply.faults), counted(reply.faults.size(), "fault"), expected);
}

std::string show_accepted_cabling(const api::AcceptedCabling& reply) {
    const auto& faults = reply.faults;
    if (faults.empty()) return "Nothing was amiss.\n";
    return fmt::format("{}\n{} {}.\n", fault_table(faults), reply.dry_run ? "Would accept" : "Accepted",
                       counted(faults.size(), "change"));
}

}  // namespace weft::ctl
