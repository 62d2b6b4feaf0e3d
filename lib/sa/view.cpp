#include "sa/view.hpp"

#include <algorithm>

namespace weft::sa {
namespace {

const fabric::VirtualFabric* find_virtual_fabric(const fabric::VirtualFabrics& all, PKey partition) {
    const auto found = std::ranges::lower_bound(all, partition.base(), {}, &fabric::VirtualFabric::pkey);
    return found != all.end() && found->pkey == partition.base() ? &*found : nullptr;
}

}  // namespace

bool View::has_left(Guid port, PKey partition) const {
    const std::optional<PortIndex> index = fabric().find_end_port(port);
    return index && (snapshot->has_all_keys || !keys(*index).entries().empty()) && !holds(*index, partition);
}

bool View::trusts_well_known_key(PortIndex port) const {
    if (snapshot->virtual_fabrics->size() > 1)
        return port == fabric().manager_port() || fabric()[port].is_listed_manager;
    return keys(port).index_of(default_partition.as_full()).has_value();
}

std::uint8_t View::service_level_of(PKey partition) const {
    const fabric::VirtualFabric* found = find_virtual_fabric(*snapshot->virtual_fabrics, partition);
    return found != nullptr ? found->service_level : 0;
}

std::string View::partition_label(PKey partition) const {
    const fabric::VirtualFabric* found = find_virtual_fabric(*snapshot->virtual_fabrics, partition);
    return found != nullptr ? found->name : to_string(partition.base());
}

}  // namespace weft::sa
