#include "weftctl/probe_view.hpp"

#include "base/byte_size.hpp"
#include "base/text.hpp"
#include "weftctl/format.hpp"
#include "weftctl/ports_view.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

using api::Json;

double in_microseconds(Duration time) {
    return std::chrono::duration<double, std::micro>(time).count();
}

unsigned path_mtu_bytes(const probe::Report& report) {
    return byte_count(std::min(report.local_end.port.mtu, report.peer->mtu));
}

std::uint64_t send_queue_wraps(const probe::Workload& workload, const probe::Report& report) {
    return report.verified_requests / workload.queue_depth;
}

std::string address_in_words(Lid lid, Gid gid) {
    return is_unicast(lid) ? fmt::format("LID {}, GID {}", lid, gid) : fmt::format("GID {}", gid);
}

std::string probed_partition_in_words(const probe::Report& report) {
    const auto membership = [](PKey key) { return key.is_full() ? "full" : "limited"; };
    if (!report.peer) return to_string(report.partition);
    return fmt::format("{}, {} member here and {} there", report.partition, membership(*report.own_key),
                       membership(report.peer->pkey));
}

std::string facts_of_probe(const probe::ProbeSettings& settings, const probe::Report& report) {
    const probe::Workload& workload = settings.workload;
    Table facts = Table::of_facts();
    facts.add({"From", local_end_in_words(report.local_end)});
    if (report.peer) facts.add({"To", address_in_words(report.peer->lid, report.peer->gid)});
    facts.add({"Partition", probed_partition_in_words(report)});
    if (!report.peer) return facts.text();
    facts.add(
        {"Path", fmt::format("service level {}, MTU {}", settings.service_level, path_mtu_bytes(report))});
    facts.add({"Requests",
               fmt::format("{} in {}, in batches of {}, by {}", format_byte_size(workload.message_bytes),
                           counted(workload.segments, "segment"), workload.batch,
                           report.interface == rdma::Interface::extended ? "ibv_wr_*" : "ibv_post_send")});
    if (report.verified_requests > 0) {
        facts.add(
            {"Verified", fmt::format("{0} writes and {0} reads, {1}; the send queue wrapped {2}",
                                     report.verified_requests / 2,
                                     rounded_byte_size(report.verified_requests * workload.message_bytes),
                                     counted(send_queue_wraps(workload, report), "time"))});
    }
    return facts.text();
}

std::string performance_table_of(const probe::Report& report) {
    constexpr Align right = Align::right;
    Table table{{{"RDMA"},
                 {"BANDWIDTH", right},
                 {"MIN", right},
                 {"P50", right},
                 {"P90", right},
                 {"P99", right},
                 {"MAX", right},
                 {"SAMPLES", right}}};
    const auto add = [&](std::string operation, const probe::Performance& measured) {
        const auto time = [](Duration each) {
            return fmt::format("{:.{}f}", in_microseconds(each), each < 100us ? 2 : 0);
        };
        const probe::Latency& latency = measured.latency;
        table.add({std::move(operation),
                   with_prefix(static_cast<double>(measured.bandwidth.bits_per_second), "b/s"),
                   time(latency.least), time(latency.p50), time(latency.p90), time(latency.p99),
                   time(latency.most), fmt::to_string(latency.samples)});
    };
    add("write", *report.write);
    if (report.read) add("read", *report.read);
    return table.text() + "Times are round trips of one small request, in microseconds.\n";
}

std::string verdict_of_probe(const probe::ProbeSettings& settings, const probe::Report& report) {
    const std::string peer = printable(settings.listener.host);
    if (report.passed())
        return fmt::format("This host and {} can talk in partition {}.\n", peer, report.partition);
    std::string text = fmt::format("The probe of {} in partition {} FAILED:\n", peer, report.partition);
    for (const probe::Finding& finding : report.findings) {
        text += fmt::format("  - {}\n", printable(finding.message));
        if (!finding.likely_cause.empty())
            text += fmt::format("    Likely cause: {}\n", finding.likely_cause);
    }
    if (report.flushed_requests > 0)
        text += fmt::format("  - the adapter then flushed {}\n", counted(report.flushed_requests, "request"));
    return text;
}

Json performance_as_json(const std::optional<probe::Performance>& measured) {
    if (!measured) return {};
    const probe::Latency& latency = measured->latency;
    return Json::object({{"bytes_per_second", measured->bandwidth.bytes_per_second()},
                         {"latency_samples", latency.samples},
                         {"latency_microseconds", Json::object({{"min", in_microseconds(latency.least)},
                                                                {"p50", in_microseconds(latency.p50)},
                                                                {"p90", in_microseconds(latency.p90)},
                                                                {"p99", in_microseconds(latency.p99)},
                                                                {"max", in_microseconds(latency.most)}})}});
}

Json finding_as_json(const probe::Finding& finding) {
    Json json =
        Json::object({{"code", finding.code},
                      {"message", finding.message},
                      {"likely_cause", finding.likely_cause.empty() ? Json{} : Json{finding.likely_cause}}});
    if (const auto& failed = finding.completion) {
        json.add("operation", to_string(failed->operation));
        json.add("status", static_cast<std::uint32_t>(failed->status));
        json.add("vendor_syndrome", failed->vendor_syndrome);
    }
    return json;
}

Json probed_peer_as_json(const std::optional<rdma::Endpoint>& peer) {
    if (!peer) return {};
    return Json::object({{"lid", peer->lid}, {"gid", to_string(peer->gid)}, {"pkey", peer->pkey}});
}

Json interface_as_json(std::optional<rdma::Interface> interface) {
    if (!interface) return {};
    return interface == rdma::Interface::extended ? "extended" : "post_send";
}

}  // namespace

std::string local_end_in_words(const probe::LocalEnd& local_end) {
    return fmt::format("{}, {} ({}, index {})", local_end.port.name(),
                       address_in_words(local_end.port.lid, local_end.gid.gid), to_string(local_end.gid.type),
                       local_end.gid.index);
}

Json local_end_as_json(const probe::LocalEnd& local_end) {
    return Json::object({{"device", local_end.port.device},
                         {"number", local_end.port.number},
                         {"lid", local_end.port.lid},
                         {"gid", to_string(local_end.gid.gid)},
                         {"gid_index", local_end.gid.index.value()},
                         {"gid_type", json_name_of(local_end.gid.type)}});
}

std::string probe_as_text(const probe::ProbeSettings& settings, const probe::Report& report) {
    std::string text = verdict_of_probe(settings, report) + '\n' + facts_of_probe(settings, report);
    if (report.write) text += '\n' + performance_table_of(report);
    return text;
}

Json probe_as_json(const probe::ProbeSettings& settings, const probe::Report& report) {
    const probe::Workload& workload = settings.workload;
    Json own = local_end_as_json(report.local_end);
    own.add("pkey", report.own_key);
    return Json::object({{"passed", report.passed()},
                         {"pkey", report.partition},
                         {"service_level", settings.service_level.value()},
                         {"local", own},
                         {"remote", probed_peer_as_json(report.peer)},
                         {"mtu_bytes", report.peer ? Json{path_mtu_bytes(report)} : Json{}},
                         {"interface", interface_as_json(report.interface)},
                         {"message_bytes", workload.message_bytes},
                         {"segments", workload.segments},
                         {"batch", workload.batch},
                         {"queue_depth", workload.queue_depth},
                         {"verified_requests", report.verified_requests},
                         {"verified_bytes", report.verified_requests * workload.message_bytes},
                         {"send_queue_wraps", send_queue_wraps(workload, report)},
                         {"write", performance_as_json(report.write)},
                         {"read", performance_as_json(report.read)},
                         {"failures", Json::array(report.findings, finding_as_json)},
                         {"flushed_requests", report.flushed_requests}});
}

}  // namespace weft::ctl
