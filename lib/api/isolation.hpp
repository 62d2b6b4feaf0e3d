// Why two ports can or cannot talk, and whether the hardware holds what was planned.
#pragma once

#include "api/administration.hpp"

namespace weft::api {

struct Obstacle {
    WEFT_FIELDS((Word, code, "[The API](api.md#why-two-ports-cannot-talk) lists them"),
                (std::string, message))
};

struct SharedPartition {
    WEFT_FIELDS((std::optional<std::string>, name),
                (PKey, pkey),
                (std::optional<Word>, from, "`full` or `limited`"),
                (std::optional<Word>, to),
                (bool, can_talk, "By the keys alone"))
};

struct Reachability {
    WEFT_FIELDS((std::optional<Port>, from, "Null if it is not on the fabric now"),
                (std::optional<Port>, to),
                (bool, can_talk, "`reasons` is empty"),
                (std::vector<Obstacle>, reasons),
                (std::vector<SharedPartition>, partitions, "Those that either port is in"),
                (std::vector<Link<Port>>, route, "The links that a packet crosses, as far as it gets"),
                (std::vector<Link<Port>>, route_back),
                (std::vector<SaRefusal>, refusals, "The joins of either port, and paths between the two"))
};

struct Rail {
    WEFT_FIELDS((Flat<Reachability>, pair),
                (std::string, from_card),
                (std::string, to_card))
};

struct Explanation {
    WEFT_FIELDS((Flat<Reachability>, pair, "Of the first rail that cannot talk, or else of the first"),
                (std::vector<Rail>, rails, "One for each pair of cards"),
                (Flat<std::optional<ImageSpan>>, span, "If an image was asked for"))
};

struct Explain {
    static constexpr Endpoint endpoint{
        "GET", "/v1/explain", Audience::readers,
        "Say whether two hosts or ports can talk, by which route, and if not, why"};
    using Reply = Explanation;
    WEFT_FIELDS((std::string, from, "A host, or a port's LID, GUID or name"),
                (std::string, to, "The other host or port"),
                (Flat<OneImage>, when))
};

struct Drift {
    WEFT_FIELDS((std::string, port),
                (std::vector<std::optional<PKey>>, planned, "By index, with null for an empty entry"),
                (std::vector<std::optional<PKey>>, found),
                (bool, settings_differ, "Enforcement, LID or manager"),
                (bool, mended))
};

struct Reach {
    WEFT_FIELDS((std::optional<std::string>, partition),
                (PKey, pkey),
                (HostList, full, "They reach both lists"),
                (HostList, limited, "They reach only the full"))
};

struct Verification {
    WEFT_FIELDS((bool, verified, "`drift` and `unread` are empty"),
                (Count, ports_read, "End ports, and their switch ports"),
                (std::vector<Drift>, drift),
                (Strings, unread, "The ports that did not answer"),
                (Omittable<std::vector<Reach>>, reach))
};

struct Verify {
    static constexpr Endpoint endpoint{
        "POST", "/v1/verify", Audience::admins,
        "Read every P_Key table back from the hardware, and repair those that differ"};
    using Reply = Verification;
    WEFT_FIELDS((bool, reach, "Also say which hosts can reach which"))
};

}  // namespace weft::api
