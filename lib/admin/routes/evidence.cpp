// What went over the wire, for a bug report.
#include "admin/describe.hpp"
#include "admin/routes/families.hpp"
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

Json describe_exchange(const mad::Exchange& exchange) {
    const wire::Header header = exchange.request.mad.header();
    const auto path = exchange.request.mad.payload<wire::SmpEnvelope>().initial_path;
    const bool is_directed = header.mad_class == wire::MadClass::subnet_directed;
    return Json::object({
        {"time", exchange.at},
        {"to", is_directed
                   ? fmt::format("route {}", fmt::join(std::span{path}.first(header.hop_count + 1U), ","))
                   : fmt::format("LID {}", exchange.request.peer.lid)},
        {"method", static_cast<unsigned>(header.method)},
        {"attribute", attribute_name(header)},
        {"modifier", header.modifier},
        {"outcome", exchange.response ? to_string(exchange.response->header().status) : "no answer"},
        {"request", in_hex(exchange.request.mad)},
        {"response", exchange.response ? Json(in_hex(*exchange.response)) : Json()},
    });
}

Json describe_vendor_answer(const sm::VendorAnswer& answer) {
    return Json::object({
        {"node_guid", answer.node},
        {"device_id", answer.device_id},
        {"attribute", attribute_name(answer.mad.header())},
        {"modifier", answer.mad.header().modifier},
        {"response", in_hex(answer.mad)},
    });
}

Result<Reply> get_evidence(const Call& call) {
    const Evidence evidence = call.control.evidence();
    return json_response(Json::object({
        {"failed_exchanges", Json::array(evidence.failed_exchanges, describe_exchange)},
        {"vendor_answers", Json::array(evidence.vendor_answers, describe_vendor_answer)},
        {"workarounds", Json::array(evidence.workarounds, describe_problem)},
    }));
}

Task<Result<Response>> capture(Control& control, Duration length) {
    Result<std::string> bytes = co_await control.capture(length);
    if (!bytes) co_return fail(bytes.error());
    co_return Response{.content_type = "application/vnd.tcpdump.pcap", .body = *std::move(bytes)};
}

Result<Reply> post_capture(const Call& call) {
    const Duration length = WEFT_TRY(parse_duration(call.arguments.text("for").value_or("30s")));
    return capture(call.control, length);
}

}  // namespace

Routes evidence_routes() {
    return {
        {.method = "GET",
         .pattern = "/v1/evidence",
         .access = Access::read,
         .summary = "List the latest failed exchanges, the answers to vendor Gets, and the workarounds",
         .handler = get_evidence},
        {.method = "POST",
         .pattern = "/v1/capture",
         .summary =
             "Record the daemon's MADs for a while, and give them as a pcap file with every key blanked",
         .parameters = {{.name = "for", .summary = "how long: 30s by default, and at most 10m"}},
         .handler = post_capture,
         .reply_type = "application/vnd.tcpdump.pcap"},
    };
}

}  // namespace weft::admin
