// weftctl ports. It asks no daemon.
#include "base/text.hpp"
#include "local/choice.hpp"
#include "weftctl/commands/families.hpp"
#include "weftctl/ports_view.hpp"

namespace weft::ctl {
namespace {

Result<rdma::PortList> ports_allowed_by(const local::PortFilter& filter) {
    rdma::PortList list = WEFT_TRY(rdma::list_ports());
    std::erase_if(list.ports, [&](const local::Port& port) { return !filter.allows(port); });
    if (!list.ports.empty()) {
        if (!filter.device.empty()) list.unread.clear();
        return list;
    }
    if (!list.unread.empty()) return fail(list.unread.front());
    return fail(ErrorCode::not_found, "this machine has no device or port {}; weftctl ports lists them all",
                in_quotes(filter.device));
}

Outcome print_local_ports(Invocation invocation, const Send& /*send*/) {
    local::PortFilter filter;
    if (const auto device = invocation.take("device")) filter.device = std::get<std::string>(*device);
    const Result<rdma::PortList> list = ports_allowed_by(filter);
    if (!list) return failure(list.error(), invocation.json);

    Outcome outcome{.status = list->unread.empty() ? ExitStatus::done : ExitStatus::refused};
    if (invocation.json) {
        outcome.out = ports_as_json(*list).text() + '\n';
        return outcome;
    }
    outcome.out = ports_as_text(list->ports);
    for (const Error& error : list->unread)
        outcome.err += fmt::format("weftctl: {}\n", printable(error.message));
    return outcome;
}

}  // namespace

Commands local_port_commands() {
    return {
        {.name = "ports",
         .summary = "List this machine's ports, P_Keys and GIDs",
         .details = "It needs no daemon.",
         .arguments = {{.name = "DEVICE", .help = "Only this device, or the port with this GUID"}},
         .action = print_local_ports},
    };
}

}  // namespace weft::ctl
