// What the subnet administrator needs of the subnet manager, beside its snapshots.
#pragma once

#include <memory>
#include <vector>

#include "base/result.hpp"
#include "base/task.hpp"
#include "fabric/aliases.hpp"
#include "fabric/multicast.hpp"
#include "wire/lanes.hpp"

namespace weft::sa {

class Subnet {
public:
    virtual ~Subnet() = default;

    virtual void set_multicast(std::shared_ptr<const fabric::MulticastDemand> demand) = 0;
    virtual void set_aliases(std::shared_ptr<const fabric::AliasGuids> aliases) = 0;
    // These running ports hold registrations that are no longer true, and must make them again.
    virtual void ask_to_reregister(const std::vector<Guid>& ports) = 0;

    virtual std::vector<wire::SmInfo> managers() const = 0;
    // Tables that the manager leaves to the hardware are in no snapshot.
    virtual Task<Result<wire::Sl2VlTable>> peek_sl2vl(fabric::PortId output, PortNumber input) = 0;
    virtual Task<Result<wire::VlArbBlock>> peek_vlarb(fabric::PortId port, wire::VlArbBlock::Part part) = 0;
};

}  // namespace weft::sa
