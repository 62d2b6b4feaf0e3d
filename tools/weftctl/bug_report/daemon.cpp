// The parts of a bug report that the daemon gives. Every request is a GET, and sends nothing to the fabric.
#include "base/text.hpp"
#include "weftctl/bug_report/sections.hpp"

namespace weft::ctl {

ReportSections daemon_sections(const std::string& socket, const Send& send) {
    const admin::NamedValues many{{"limit", "2000"}};
    const std::vector<std::pair<std::string, admin::NamedValues>> questions{
        {"/v1/status", {}},      {"/v1/events", many}, {"/v1/nodes", {}},        {"/v1/links", {}},
        {"/v1/links/holds", {}}, {"/v1/policy", {}},   {"/v1/policy/audit", {}}, {"/v1/multicast", many},
        {"/v1/sa", {}},          {"/v1/image", {}},    {"/v1/focus", {}},        {"/v1/history", {}},
        {"/v1/evidence", {}}};
    ReportSections sections;
    for (const auto& [path, query] : questions) {
        Result<admin::Response> response = send(socket, {.method = "GET", .path = path, .query = query}, 30s);
        // A daemon that hangs would take as long again over each of the others.
        if (!response) {
            sections.push_back({"daemon", fail(response.error())});
            break;
        }
        ReportSection& section = sections.emplace_back(ReportSection{"GET " + path, response->body});
        if (response->status >= 400) section.text = fail(ErrorCode::refused, "{}", trim(response->body));
    }
    return sections;
}

}  // namespace weft::ctl
