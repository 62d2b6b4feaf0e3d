// UFM's settings of a partition, which must read back as they were set. What has no counterpart in Weft is
// kept in the partition's labels.
#pragma once

#include "config/policy.hpp"
#include "ufm/call.hpp"

namespace weft::ufm {

struct QosConf {
    WEFT_FIELDS((api::Count, mtu_limit, "2 or 4, in KiB"),
                (api::Count, service_level),
                (double, rate_limit, "In Gb/s"))
};

struct QosChange {
    std::optional<unsigned> mtu_limit;
    std::optional<std::uint8_t> service_level;
    std::optional<double> rate_limit;
    std::optional<bool> ip_over_ib;

    void operator()(config::Partition& partition) const;
};

Result<QosChange> qos_change_in(const api::JsonValue& body);
// Only values that UFM has, since one other would spoil a client's whole listing.
QosConf qos_of(const config::Partition& partition);

config::Partition blank_partition(PKey key);
bool was_made_by_a_call(const config::Partition& partition);

}  // namespace weft::ufm
