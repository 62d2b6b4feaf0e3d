// What went over the wire, for a bug report.
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
#include "api/manager.hpp"
#include "base/units.hpp"
#include "wire/names.hpp"
#include "wire/smp.hpp"

namespace weft::admin {
namespace {

std::string in_hex(const wire::Mad& mad) {
    return fmt::format("{:02x}", fmt::join(mad.bytes, ""));
}

std::string attribute_name(const wire::Header& header) {
    if (header.is_smp()) return std::string{smp_attribute_name(header.attribute)};
    return fmt::format("{:#06x} of class {:#04x}", static_cast<unsigned>(header.attribute),
                       static_cast<unsigned>(header.mad_class));
}

api::FailedExchange describe_exchange(const mad::Exchange& exchange) {
    const wire::Header header = exchange.request.mad.header();
    const auto path = exchange.request.mad.payload<wire::SmpEnvelope>().initial_path;
    const bool is_directed = header.mad_class == wire::MadClass::subnet_directed;
    return {.time = exchange.at,
            .to = is_directed
                      ? fmt::format("route {}", fmt::join(std::span{path}.first(header.hop_count + 1U), ","))
                      : fmt::format("LID {}", exchange.request.peer.lid),
            .method = static_cast<Count>(header.method),
            .attribute = attribute_name(header),
            .modifier = header.modifier,
            .outcome = exchange.response ? to_string(exchange.response->header().status) : "no answer",
            .request = in_hex(exchange.request.mad),
            .response = if_any(exchange.response, [](const wire::Mad& mad) { return in_hex(mad); })};
}

api::VendorAnswer describe_vendor_answer(const sm::VendorAnswer& answer) {
    return {.node_guid = answer.node,
            .device_id = answer.device_id,
            .attribute = attribute_name(answer.mad.header()),
            .modifier = answer.mad.header().modifier,
            .response = in_hex(answer.mad)};
}

api::Evidence get_evidence(const Call& /*call*/, Control& control, const api::GetEvidence& /*request*/) {
    const Evidence evidence = control.evidence();
    return {list_of(evidence.failed_exchanges, describe_exchange),
            list_of(evidence.vendor_answers, describe_vendor_answer),
            list_of(evidence.workarounds, describe_problem)};
}

Later<Response> capture(const Call& /*call*/, Control& control, const api::Capture& request) {
    const Result<Duration> length = parse_duration(request.for_.value_or("30s"));
    if (!length) co_return fail(length.error());
    Result<std::string> bytes = co_await control.capture(*length);
    if (!bytes) co_return fail(bytes.error());
    co_return Response{.content_type = std::string{api::Capture::endpoint.media_type},
                       .body = *std::move(bytes)};
}

}  // namespace

Routes evidence_routes() {
    return {route<api::GetEvidence>(get_evidence), route<api::Capture>(capture)};
}

}  // namespace weft::admin
