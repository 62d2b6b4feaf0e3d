// The expected fabric, the cables, and what is held out of use.
#pragma once

#include "api/common.hpp"

namespace weft::api {

struct CablingFault {
    WEFT_FIELDS((Word, code, "That of [its problem](health.md#the-expected-fabric)"),
                (std::string, name),
                (std::optional<std::string>, peer),
                (std::optional<std::string>, detail))
};

struct CablingCheck {
    WEFT_FIELDS((bool, as_expected),
                (Count, expected_switches),
                (Count, expected_links),
                (std::vector<CablingFault>, faults))
};

struct CheckCabling {
    static constexpr Endpoint endpoint{"GET", "/v1/topology/check", Audience::readers,
                                       "List where the fabric falls short of the expected one"};
    using Reply = CablingCheck;
    WEFT_FIELDS()
};

struct AcceptedCabling {
    WEFT_FIELDS((bool, dry_run),
                (std::vector<CablingFault>, faults))
};

struct AcceptCabling {
    static constexpr Endpoint endpoint{"POST", "/v1/topology/accept", Audience::admins,
                                       "Expect the fabric as it is now"};
    using Reply = AcceptedCabling;
    WEFT_FIELDS((Strings, names, "Only the faults of these ports, switches or hosts"),
                (Flat<DryRun>, mode))
};

struct Module {
    WEFT_FIELDS((Word, type),
                (std::string, vendor),
                (std::string, part),
                (std::string, serial),
                (std::optional<double>, celsius),
                (std::optional<double>, received_dbm, "Of the weakest lane"),
                (std::optional<double>, sent_dbm, "Likewise"),
                (std::optional<std::string>, alarm))
};

struct PhyStatistics {
    WEFT_FIELDS((std::optional<double>, raw_ber),
                (std::optional<double>, effective_ber),
                (std::optional<double>, symbol_ber),
                (Count, seconds, "Since these were cleared"),
                (Count, symbol_errors),
                (Count, corrected_bits))
};

struct FecCounts {
    WEFT_FIELDS((Count, corrected, "As the port counts them"),
                (Count, uncorrectable),
                (std::optional<double>, corrected_per_bit, "Between the last two readings"))
};

struct CableEnd {
    WEFT_FIELDS((std::string, name),
                (Guid, node_guid),
                (PortNumber, number),
                (std::optional<std::string>, firmware, "This and the rest are null until they are read"),
                (std::optional<std::string>, psid),
                (std::optional<Module>, module),
                (std::optional<PhyStatistics>, phy),
                (std::optional<FecCounts>, fec),
                (std::optional<std::string>, last_down_reason))
};

struct CableNote {
    WEFT_FIELDS((WallTime, time),
                (std::string, message))
};

struct Cable {
    WEFT_FIELDS((CableEnd, from),
                (std::optional<CableEnd>, to),
                (std::optional<Word>, rate, "While the link is up"),
                (Word, state, "`in_use`, `drained`, `down` or `removed`"),
                (Word, health, "[`bad`, `suspect` or `good`](health.md#judging-a-cable)"),
                (std::optional<std::string>, reason, "The evidence"),
                (std::optional<std::string>, drain_prevented_by, "The guard that keeps a bad cable in use"),
                (double, short_error_rate, "Errors a bit at the worse end, over six readings"),
                (double, long_error_rate, "The same over two hours"),
                (Count, recoveries, "In two hours"),
                (Count, flaps, "In a day"),
                (Count, times_bad),
                (std::optional<WallTime>, bad_since),
                (std::optional<double>, clean_seconds, "How much of its clean period has passed"),
                (std::optional<double>, clean_period_seconds),
                (Strings, serials, "What it is known by, if it has been bad"),
                (std::vector<CableNote>, history))
};

struct CableList {
    WEFT_FIELDS((Count, total, "This and the next two count all pages"),
                (Count, bad),
                (Count, suspect),
                (std::vector<Cable>, cables, "The worst first; 20 by default"))
};

struct ListCables {
    static constexpr Endpoint endpoint{"GET", "/v1/cables", Audience::readers,
                                       "List the cables, worst first, with their modules and their past"};
    using Reply = CableList;
    WEFT_FIELDS((std::optional<std::string>, cable, "Either end, a switch or host, or a serial number"),
                (Flat<Page>, page))
};

struct HeldPort {
    WEFT_FIELDS((std::string, name),
                (Guid, node_guid),
                (PortNumber, number),
                (Guid, guid))
};

struct LinkHold {
    WEFT_FIELDS((std::string, name, "Of the cable or the switch"),
                (Word, hold, "`drained`, `disabled`, `enabling`, `damped` or `flapping`"),
                (bool, whole_switch),
                (HeldPort, port, "The switch's"),
                (std::vector<HeldPort>, far_ends, "The ports that it was cabled to"),
                (bool, in_use, "It is the only way to somewhere, and carries traffic"),
                (WallTime, since),
                (std::optional<std::string>, requested_by, "`weftd` for a bad cable; null if it flaps"),
                (std::optional<std::string>, evidence, "Why Weft itself holds it"),
                (std::optional<WallTime>, until, "If it flaps: when the hold ends without more losses"),
                (std::optional<Count>, losses, "If it flaps: the recent ones"))
};

struct LinkHoldList {
    WEFT_FIELDS((std::vector<LinkHold>, holds))
};

struct ListLinkHolds {
    static constexpr Endpoint endpoint{"GET", "/v1/links/holds", Audience::readers,
                                       "List the links and switches that are drained, disabled or flapping"};
    using Reply = LinkHoldList;
    WEFT_FIELDS()
};

struct LinkChange {
    WEFT_FIELDS((std::string, summary),
                (bool, dry_run),
                (bool, changed, "False if it was so already"),
                (std::optional<RouteChange>, routes_changed, "Null in a dry run of enabling a Disabled port"),
                (Strings, unreplicated, "The live managers that do not have the change"),
                (Strings, notes))
};

struct LinkOrder {
    using Reply = LinkChange;
    WEFT_FIELDS((std::string, port, "Either end of a cable, or a whole switch"),
                (Flat<DryRun>, mode))
};

struct DrainLink : LinkOrder {
    static constexpr Endpoint endpoint{"POST", "/v1/links/drain", Audience::admins,
                                       "Move all traffic off a cable or a switch"};
};

struct DisableLink : LinkOrder {
    static constexpr Endpoint endpoint{"POST", "/v1/links/disable", Audience::admins,
                                       "Move all traffic off a cable or a switch, and take it down"};
};

struct EnableLink : LinkOrder {
    static constexpr Endpoint endpoint{"POST", "/v1/links/enable", Audience::admins,
                                       "Put a cable or a switch back in use"};
};

struct Rebalancing {
    WEFT_FIELDS((bool, dry_run),
                (RouteChange, routes_changed),
                (double, bandwidth_before_percent),
                (double, bandwidth_after_percent))
};

struct Rebalance {
    static constexpr Endpoint endpoint{"POST", "/v1/routes/rebalance", Audience::admins,
                                       "Plan all routes afresh, and wait until the switches have them"};
    using Reply = Rebalancing;
    WEFT_FIELDS((Flat<DryRun>, mode))
};

}  // namespace weft::api
