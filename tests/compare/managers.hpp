// A master and a standby of one kind on a three-level fat tree.
#pragma once

#include "compare/contender.hpp"
#include "sim/topology.hpp"

namespace weft::compare {

class TwoManagers {
public:
    // Returns once the standby is ready. Weft's has been enrolled, and has no other setting.
    TwoManagers(const sim::Topology& topology, const std::optional<std::string>& engine,
                const std::string& partitions);

    Contender& master() { return master_; }
    Contender& standby() { return standby_; }
    Duration cold_start() const { return cold_start_; }
    // By saquery on the last host, which a new master turns to last. It asks for a path in its tenant.
    bool is_served() const;

private:
    test::Ibsim fabric_;
    std::string last_host_;
    std::string last_hosts_gid_;
    Contender master_;
    Contender standby_;
    Duration cold_start_{};
};

}  // namespace weft::compare
