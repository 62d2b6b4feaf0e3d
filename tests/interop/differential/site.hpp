// The fabric and the policy that both managers are given.
#pragma once

#include <array>

#include "interop/differential/exchange.hpp"

namespace weft::test::differential {

// It is a tree, so that every routing engine must write the same tables.
Wiring site_wiring();
std::string site_partitions_conf();
std::string site_opensm_conf();

constexpr const char* manager_host = "h1";
// Besides the manager's, the only host that is a full member of the default partition.
constexpr const char* admin_host = "h2";
constexpr const char* limited_host = "h4";  // a full member of nothing
constexpr auto callers = std::to_array({admin_host, "h3", limited_host, "h5", "h6", "h7"});

constexpr ib_net64_t trusted_key = CL_HTON64(1ULL);

struct Tenant {
    std::uint16_t pkey;
    std::uint8_t service_level;
    std::uint8_t rate;  // of its broadcast group
};
constexpr Tenant red{0x8010, 0, IB_PATH_RECORD_RATE_10_GBS};
constexpr Tenant blue{0x8020, 3, IB_PATH_RECORD_RATE_40_GBS};

struct SitePort {
    std::string node;
    ib_net16_t lid = 0;
    ib_gid_t gid{};

    bool is_switch() const { return !node.starts_with('h'); }
};

struct Site {
    explicit Site(const Ibsim& fabric);
    const SitePort& operator[](const std::string& node) const;

    std::vector<SitePort> ports;
};

ib_gid_t make_gid(std::uint64_t high, std::uint64_t low);

}  // namespace weft::test::differential
