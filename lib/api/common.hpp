// What many requests and replies have, so that each has the same fields everywhere.
#pragma once

#include "api/endpoint.hpp"

namespace weft::api {

struct ErrorDetail {
    WEFT_FIELDS((Word, code, "Stable; [the API](api.md#errors) lists them"),
                (std::string, message, "A sentence for people, which may change"),
                (Omittable<std::string>, master, "From a standby: the port of the manager to ask instead"))
};

struct ErrorReply {
    WEFT_FIELDS((ErrorDetail, error))
};

struct Port {
    WEFT_FIELDS((std::string, name, "`leaf01:7` or `gpu001 mlx5_0`"),
                (std::string, node, "Its node's name"),
                (Word, node_type, "`host`, `switch` or `router`"),
                (Guid, node_guid),
                (PortNumber, number, "On its node"),
                (Guid, guid, "Its own, or that of port 0 for a switch's port"),
                (Lid, lid, "Likewise; 0 for none"))
};

struct PortOrGuid {
    WEFT_FIELDS((std::string, name, "Its GUID, if it is not on the fabric. Then it has only that and `guid`"),
                (Omittable<std::string>, node),
                (Omittable<Word>, node_type),
                (Omittable<Guid>, node_guid),
                (Omittable<PortNumber>, number),
                (Guid, guid),
                (Omittable<Lid>, lid))
};

struct Node {
    WEFT_FIELDS((std::string, name),
                (std::string, description),
                (Word, type, "`host`, `switch` or `router`"),
                (Guid, guid),
                (Guid, system_guid),
                (std::string, vendor_id),
                (std::string, device_id),
                (Count, port_count))
};

template <class End>
struct Link {
    WEFT_FIELDS((End, from),
                (std::optional<End>, to, "Null if the far end is silent or has a duplicate GUID"),
                (Word, state, "The lower end's: `init`, `armed` or `active`; `down` if Disabled"),
                (Word, rate, "Such as `4xHDR`"),
                (Count, rate_bits_per_second, "The rate that it is sold as"),
                (Count, mtu_bytes, "In use on the link"))
};

struct ProblemDevice {
    WEFT_FIELDS((std::string, name),
                (std::optional<std::string>, peer, "The far end of a cable"))
};

struct Problem {
    WEFT_FIELDS((Word, code, "Stable"),
                (std::string, message),
                (Omittable<std::vector<ProblemDevice>>, devices, "Up to 256, if it is about hardware"))
};

struct Manager {
    WEFT_FIELDS((Guid, guid),
                (std::optional<Port>, port),
                (Word, state, "`master`, `standby`, `discovering`, `not_active` or `silent`"),
                (Count, priority),
                (Word, standing, "`accepted`, `unlisted` or `other_key`"),
                (bool, enrolled),
                (bool, is_weft),
                (bool, shares_secret),
                (std::optional<bool>, same_policy))
};

struct RouteChange {
    WEFT_FIELDS((Count, switches),
                (Count, blocks, "Of LFTs"),
                (Count, host_routes))
};

struct HostList {
    WEFT_FIELDS((Strings, hosts, "Such as `gpu[01-04]` and `gpu07 mlx5_1`"),
                (std::vector<Guid>, nameless, "The ports that have no name"),
                (Count, port_count))
};

struct ImageSpan {
    WEFT_FIELDS((std::string, image, "Its id. Pass it as `image` to keep several requests on one image"),
                (WallTime, image_start),
                (WallTime, image_end),
                (double, image_seconds),
                (Count, image_sweeps, "That were merged into it"),
                (double, image_covered_seconds, "Less than its length if no images were taken for a while"),
                (double, image_resolution_seconds, "The length of the images at its ends"),
                (Count, image_damaged_parts, "Stored images that should be in it, and could not be read"))
};

// Parameters.

struct Range {
    WEFT_FIELDS((std::optional<std::string>, from, "The time at which a range starts"),
                (std::optional<std::string>, to, "The time at which the range ends; now by default"))
};

struct OneImage {
    WEFT_FIELDS((std::optional<std::string>, image, "`live`, -N, an image or freeze id, or a time"))
};

struct ImageOrRange {
    WEFT_FIELDS((Flat<OneImage>, one),
                (Flat<Range>, range))

    bool is_given() const { return one.image || range.from || range.to; }
};

struct Page {
    WEFT_FIELDS((std::optional<Count>, limit, "The most entries in a list"),
                (std::optional<Count>, offset, "Entries to pass over"))
};

struct Latest {
    WEFT_FIELDS((std::optional<Count>, limit, "The most to list; 50 by default"))

    std::size_t most() const { return std::min(limit.value_or(50), limits::entries); }
};

struct DryRun {
    WEFT_FIELDS((bool, dry_run, "Only say what would change"))
};

}  // namespace weft::api
