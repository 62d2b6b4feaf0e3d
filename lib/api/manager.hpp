// The manager itself.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct RouteParameter {
    WEFT_FIELDS((Word, name),
                (Word, in, "`path`, `query` or `body`"),
                (Word, type, "As JSON Schema names it"),
                (bool, required),
                (Word, summary),
                (Omittable<Words>, choices))
};

struct RouteEntry {
    WEFT_FIELDS((Word, method),
                (Word, path),
                (Word, access, "`read` or `change`: what it takes on the socket"),
                (Words, roles, "Those of the tokens that may use it"),
                (Word, summary),
                (std::vector<RouteParameter>, parameters))
};

struct RouteList {
    WEFT_FIELDS((std::vector<RouteEntry>, routes))
};

struct ListRoutes {
    static constexpr Endpoint endpoint{"GET", "/v1/", Audience::tenants, "List the routes"};
    using Reply = RouteList;
    WEFT_FIELDS()
};

struct PartitionSummary {
    WEFT_FIELDS((std::string, name),
                (PKey, pkey),
                (Count, full_members, "On the fabric now"),
                (Count, limited_members))
};

struct Sweep {
    WEFT_FIELDS((std::string, cause),
                (WallTime, ended),
                (double, took_seconds),
                (Count, gets),
                (Count, sets))
};

struct SmpCounts {
    WEFT_FIELDS((Count, gets),
                (Count, sets),
                (Count, lost, "Attempts"),
                (Count, failed, "Requests, after all retries"))
};

struct ImageRing {
    WEFT_FIELDS((Count, images),
                (std::optional<ImageSpan>, oldest),
                (std::optional<ImageSpan>, live))
};

struct Status {
    WEFT_FIELDS((Word, state, "`discovering`, `master`, `standby` or `observing`"),
                (bool, healthy, "The state is not `discovering`, and `problems` is empty"),
                (std::vector<Problem>, problems),
                (std::vector<Problem>, warnings, "They do not affect `healthy`"),
                (Count, hosts, "Host ports"),
                (Count, switches),
                (Count, routers),
                (Count, links),
                (std::vector<PartitionSummary>, partitions),
                (std::optional<Port>, port, "The manager's own"),
                (Count, priority),
                (std::vector<Manager>, other_managers),
                (Count, passes, "The subnet manager's sweeps"),
                (std::optional<Sweep>, last_pass),
                (SmpCounts, smps, "Since the start"),
                (ImageRing, history, "The images in memory"),
                (std::optional<std::string>, fingerprint, "SHA-256 of the certificate of `api.listen`"),
                (Word, version),
                (WallTime, started),
                (WallTime, now, "By the daemon's clock"))
};

struct GetStatus {
    static constexpr Endpoint endpoint{
        "GET", "/v1/status", Audience::tenants,
        "Say how the manager and the fabric are doing, always with status 200"};
    using Reply = Status;
    WEFT_FIELDS()
};

inline std::vector<std::string_view> metric_details() {
    return {"summary", "brief", "full"};
}

struct GetMetrics {
    static constexpr Endpoint endpoint{
        "GET", "/v1/metrics", Audience::tenants,
        "Give the manager's health and the latest counters, as Prometheus reads them", "text/plain"};
    using Reply = Response;
    WEFT_FIELDS((std::optional<OneOf<metric_details>>, detail, "Of each port; by default full"))
};

struct Scrape : GetMetrics {
    static constexpr Endpoint endpoint{"GET", "/metrics", Audience::tenants, GetMetrics::endpoint.summary,
                                       "text/plain"};
};

struct Handover {
    WEFT_FIELDS((bool, dry_run),
                (Manager, successor))
};

struct HandOver {
    static constexpr Endpoint endpoint{"POST", "/v1/handover", Audience::admins,
                                       "Make a standby the master, and stand by for it"};
    using Reply = Handover;
    WEFT_FIELDS((std::optional<std::string>, to, "The standby's port; by default the best placed"),
                (bool, force, "Also to a Weft that has another policy"),
                (Flat<DryRun>, mode))
};

struct Enrolment {
    WEFT_FIELDS((Omittable<std::string>, token, "If none was given: this manager's secret"),
                (Omittable<Count>, peers, "Otherwise: how many other managers now prove it"))
};

struct Enrol {
    static constexpr Endpoint endpoint{"POST", "/v1/enrol", Audience::admins,
                                       "Give the shared secret as a token, or take another manager's"};
    using Reply = Enrolment;
    WEFT_FIELDS((std::optional<std::string>, token, "From the master; without it, this manager's is given"))
};

struct BackUp {
    static constexpr Endpoint endpoint{"POST", "/v1/backup", Audience::admins,
                                       "Give the whole state as one file, with the secret that Weft has made",
                                       "application/octet-stream"};
    using Reply = Response;
    WEFT_FIELDS()
};

struct Capture {
    static constexpr Endpoint endpoint{
        "POST", "/v1/capture", Audience::admins,
        "Record the daemon's MADs for a while, and give them as a pcap file with every key blanked",
        "application/vnd.tcpdump.pcap"};
    using Reply = Response;
    WEFT_FIELDS((std::optional<std::string>, for_, "How long: 30s by default, and at most 10m"))
};

struct FailedExchange {
    WEFT_FIELDS((WallTime, time),
                (std::string, to, "A directed route or a LID"),
                (Count, method),
                (std::string, attribute),
                (Count, modifier),
                (std::string, outcome),
                (std::string, request, "The MAD in hexadecimal, with keys blanked"),
                (std::optional<std::string>, response))
};

struct VendorAnswer {
    WEFT_FIELDS((Guid, node_guid),
                (Count, device_id),
                (std::string, attribute),
                (Count, modifier),
                (std::string, response))
};

struct Evidence {
    WEFT_FIELDS((std::vector<FailedExchange>, failed_exchanges),
                (std::vector<VendorAnswer>, vendor_answers),
                (std::vector<Problem>, workarounds))
};

struct GetEvidence {
    static constexpr Endpoint endpoint{
        "GET", "/v1/evidence", Audience::readers,
        "List the latest failed exchanges, the answers to vendor Gets, and the workarounds"};
    using Reply = Evidence;
    WEFT_FIELDS()
};

}  // namespace weft::api
