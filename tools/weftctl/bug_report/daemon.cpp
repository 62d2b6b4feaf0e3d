// The parts of a bug report that the daemon gives. Every request is a GET, and sends nothing to the fabric.
#include "api/administration.hpp"
#include "api/binding.hpp"
#include "api/events.hpp"
#include "api/focus.hpp"
#include "api/health.hpp"
#include "api/history.hpp"
#include "api/manager.hpp"
#include "api/policy.hpp"
#include "api/topology.hpp"
#include "base/text.hpp"
#include "weftctl/bug_report/sections.hpp"

namespace weft::ctl {

ReportSections daemon_sections(const Daemon& daemon, const Send& send) {
    const api::Arguments many = arguments_of(api::Latest{2000});
    const std::vector<std::pair<api::Endpoint, api::Arguments>> questions{
        {api::GetStatus::endpoint, {}},     {api::ListEvents::endpoint, many},
        {api::ListNodes::endpoint, {}},     {api::ListLinks::endpoint, {}},
        {api::ListLinkHolds::endpoint, {}}, {api::ListCables::endpoint, {}},
        {api::CheckCabling::endpoint, {}},  {api::GetPolicy::endpoint, {}},
        {api::GetAuditTrail::endpoint, {}}, {api::ListMulticast::endpoint, many},
        {api::GetSaLoad::endpoint, {}},     {api::GetImage::endpoint, {}},
        {api::GetFocus::endpoint, {}},      {api::GetHistory::endpoint, {}},
        {api::GetEvidence::endpoint, {}}};
    ReportSections sections;
    for (const auto& [endpoint, arguments] : questions) {
        const api::Request request = http_request(endpoint, arguments).value();
        Result<api::Response> response = send(daemon, request, 30s);
        // A daemon that hangs would take as long again over each of the others.
        if (!response) {
            sections.push_back({"daemon", fail(response.error())});
            break;
        }
        ReportSection& section = sections.emplace_back(ReportSection{"GET " + request.path, response->body});
        if (response->status >= 400) section.text = fail(ErrorCode::refused, "{}", trim(response->body));
    }
    return sections;
}

}  // namespace weft::ctl
