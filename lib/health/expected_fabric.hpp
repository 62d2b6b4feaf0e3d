// The nodes and cables that there should be, each cable with the rate that it should have. It grows by
// itself. Only a person takes anything from it, but for a card that another has replaced. Pure, so it may run
// on any thread.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "fabric/snapshot.hpp"
#include "health/cabling_faults.hpp"

namespace weft::health {

using FabricPtr = std::shared_ptr<const fabric::Fabric>;

// A saved topology.
struct Plan {
    FabricPtr fabric;
    std::uint64_t digest = 0;
};
Result<Plan> read_plan(const std::filesystem::path& file);

struct ExpectedFabric {
    FabricPtr fabric = std::make_shared<const fabric::Fabric>();
    std::uint64_t plan = 0;  // the digest of the last one that it was made from
};

std::string encode(const ExpectedFabric& expected);
std::optional<ExpectedFabric> decode_expected_fabric(std::string_view bytes);

// A switch may be taken for another's replacement while little of the fabric is in sight. A cable that it has
// only inherited is no longer expected once a switch that is not expected turns up on it.
FabricPtr without_wrong_guesses(const FabricPtr& expected, const fabric::Fabric& present);

// With what is new in the snapshot, which has no vacant slots: cables, replaced nodes, names and higher
// rates. It gives `expected` back if there is nothing.
FabricPtr with_additions(const FabricPtr& expected, const fabric::Snapshot& snapshot,
                         const topology::Difference& difference, const fabric::HostNames& hosts);
FabricPtr with_accepted(const fabric::Fabric& expected, const fabric::Fabric& present,
                        const CablingFaults& faults);

// The present cables, and each expected one whose ports are free. So a host that is off is at its last leaf.
FabricPtr with_what_is_off(const fabric::Fabric& present, const fabric::Fabric& expected);
// That is no fault, but accepting this forgets the host. Nothing unless all of it is off.
std::optional<CablingFault> host_that_is_off(const std::string& name, const fabric::Fabric& expected,
                                             const fabric::Fabric& present, const fabric::HostNames& hosts);

}  // namespace weft::health
