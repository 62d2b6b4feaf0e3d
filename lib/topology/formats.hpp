// A fabric written out for other programs. Each function is pure, and one source file.
#pragma once

#include <string>

#include "base/result.hpp"
#include "fabric/fabric.hpp"
#include "fabric/host_names.hpp"
#include "topology/shading.hpp"

namespace weft::topology {

// The manager's node comes first, since that is where simulators attach.
std::string to_ibnetdiscover(const fabric::Fabric& fabric);

// topology.conf for Slurm's tree plugin: a true tree, with each host in it once. Fails if it would be empty.
Result<std::string> to_slurm(const fabric::Fabric& fabric, const fabric::HostNames& known = {});

std::string to_dot(const fabric::Fabric& fabric, const Shading& shading);
std::string to_svg(const fabric::Fabric& fabric, const Shading& shading);

}  // namespace weft::topology
