// Partitions as the counters see them.
#pragma once

#include "api/statistics.hpp"

namespace weft::api {

struct VirtualFabric {
    WEFT_FIELDS((std::string, name),
                (PKey, pkey),
                (Count, service_level),
                (std::optional<Count>, bandwidth_percent),
                (bool, shared_level, "Another one has the same level"),
                (Flat<Summary>, summary))
};

struct VirtualFabricPage {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Count, total, "Of all pages"),
                (std::vector<VirtualFabric>, virtual_fabrics))
};

struct ListVirtualFabrics {
    static constexpr Endpoint endpoint{"GET", "/v1/virtual-fabrics", Audience::tenants,
                                       "List the virtual fabrics"};
    using Reply = VirtualFabricPage;
    WEFT_FIELDS((bool, statistics, "Add each entry's statistics"),
                (bool, whole_port, "Count all that its ports carry, not only its share"),
                (Flat<Page>, page),
                (Flat<HostsAndTime>, within))
};

struct VirtualFabricDetail {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Flat<VirtualFabric>, entry))
};

struct GetVirtualFabric {
    static constexpr Endpoint endpoint{"GET", "/v1/virtual-fabrics/{virtual_fabric}", Audience::tenants,
                                       "Sum up a virtual fabric's traffic and errors"};
    using Reply = VirtualFabricDetail;
    WEFT_FIELDS((std::string, virtual_fabric, "A partition's name"),
                (bool, whole_port, "Count all that its ports carry, not only its share"),
                (Flat<HostsAndTime>, within))
};

struct ListVirtualFabricPorts {
    static constexpr Endpoint endpoint{"GET", "/v1/virtual-fabrics/{virtual_fabric}/ports", Audience::tenants,
                                       "List a virtual fabric's ports"};
    using Reply = PortPage;
    WEFT_FIELDS((std::string, virtual_fabric, "A partition's name"),
                (Flat<Page>, page),
                (Flat<HostsAndTime>, within))
};

struct VirtualFabricCounters {
    WEFT_FIELDS((Flat<Scope>, scope),
                (Port, port),
                (Count, service_level),
                (std::optional<Count>, lane, "Null where the lane tables are left to the hardware"),
                (bool, shared_lane),
                (Strings, lane_shared_with, "The others on this lane here. The waiting is theirs too"),
                (Strings, level_shared_with, "Those of them on this level. The data is theirs too"),
                (Flat<CounterValues>, values, "For `xmit_bytes`, `rcv_bytes` and `xmit_wait_ticks`"),
                (Words, whole_port, "The counters that were not counted apart"))
};

struct GetVirtualFabricCounters {
    static constexpr Endpoint endpoint{"GET", "/v1/virtual-fabrics/{virtual_fabric}/counters",
                                       Audience::tenants,
                                       "Read a virtual fabric's share of one port's counters"};
    using Reply = VirtualFabricCounters;
    WEFT_FIELDS((std::string, virtual_fabric, "A partition's name"),
                (Flat<CounterChoice>, choice))
};

}  // namespace weft::api
