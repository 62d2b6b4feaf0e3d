// The history on disk, and the freezes of images.
#pragma once

#include "api/counters.hpp"

namespace weft::api {

struct Tier {
    WEFT_FIELDS((Word, tier),
                (Count, images),
                (std::optional<double>, resolution_seconds, "The median"),
                (std::optional<WallTime>, start),
                (std::optional<WallTime>, end),
                (std::optional<Count>, bytes, "Null for those in memory"),
                (Omittable<double>, interval_seconds, "As it is set"),
                (Omittable<double>, keep_seconds, "Likewise"))
};

struct HistoryInfo {
    WEFT_FIELDS((std::optional<std::string>, file, "Null if nothing is kept on disk"),
                (std::optional<Count>, bytes),
                (bool, damaged),
                (std::optional<Count>, max_bytes),
                (std::vector<Tier>, tiers))
};

struct GetHistory {
    static constexpr Endpoint endpoint{"GET", "/v1/history", Audience::readers,
                                       "Say what the history holds, at which resolutions, and its size"};
    using Reply = HistoryInfo;
    WEFT_FIELDS()
};

struct Point {
    WEFT_FIELDS((std::string, image),
                (WallTime, start),
                (WallTime, end),
                (double, period_seconds),
                (Count, link_bytes_per_second),
                (Flat<Reading>, reading),
                (ByName<std::optional<Count>>, deltas),
                (ByName<std::optional<double>>, per_second))
};

struct Series {
    WEFT_FIELDS((Port, port),
                (std::optional<Port>, peer),
                (WallTime, start),
                (WallTime, end),
                (Words, counters),
                (Count, damaged_images),
                (std::vector<Point>, points))
};

inline std::vector<std::string_view> tier_names() {
    return {"sweep", "fine", "coarse", "summary"};
}

struct GetSeries {
    static constexpr Endpoint endpoint{"GET", "/v1/history/series", Audience::readers,
                                       "Read one port's counters over time; the last hour by default"};
    using Reply = Series;
    WEFT_FIELDS((std::string, port, "A LID, a GUID or a node's name, then :PORT for a switch's port"),
                (std::optional<std::string>, counter, "Names with commas between them, or all"),
                (std::optional<OneOf<tier_names>>, tier, "The images to prefer; the finest by default"),
                (Flat<Range>, range))
};

struct ExportHistory {
    static constexpr Endpoint endpoint{"GET", "/v1/history/export", Audience::readers,
                                       "Read one page of stored images, for weftctl history export",
                                       "application/octet-stream"};
    using Reply = Response;
    WEFT_FIELDS((std::optional<std::string>, cursor, "From the page before"),
                (Flat<Range>, range))
};

struct Freeze {
    WEFT_FIELDS((Flat<ImageSpan>, span),
                (std::string, id, "Using it as `image` renews the lease"),
                (std::string, owner, "Only this caller or an admin may move or release it"),
                (double, lease_seconds),
                (double, expires_in_seconds))
};

struct FreezeList {
    WEFT_FIELDS((std::vector<Freeze>, freezes))
};

// A freeze changes nothing on the fabric, so whoever may read may make one.

struct ListFreezes {
    static constexpr Endpoint endpoint{"GET", "/v1/freezes", Audience::readers, "List the freezes"};
    using Reply = FreezeList;
    WEFT_FIELDS()
};

struct CreateFreeze {
    static constexpr Endpoint endpoint{"POST", "/v1/freezes", Audience::readers,
                                       "Freeze an image, so that it outlasts the ring"};
    static constexpr unsigned success_status = 201;
    using Reply = Freeze;
    WEFT_FIELDS((Flat<ImageOrRange>, when))
};

struct RenewFreeze {
    static constexpr Endpoint endpoint{"POST", "/v1/freezes/{id}/renew", Audience::readers,
                                       "Start a freeze's lease again"};
    using Reply = Freeze;
    WEFT_FIELDS((std::string, id, "A freeze id"))
};

struct MoveFreeze {
    static constexpr Endpoint endpoint{"POST", "/v1/freezes/{id}/move", Audience::readers,
                                       "Trade a freeze for one of another image, which has a new id"};
    using Reply = Freeze;
    WEFT_FIELDS((std::string, id, "A freeze id"),
                (std::string, image, "`live`, -N, an image or freeze id, or a time"))
};

struct ReleaseFreeze {
    static constexpr Endpoint endpoint{"DELETE", "/v1/freezes/{id}", Audience::readers, "End a freeze"};
    using Reply = Freeze;
    WEFT_FIELDS((std::string, id, "A freeze id"))
};

}  // namespace weft::api
