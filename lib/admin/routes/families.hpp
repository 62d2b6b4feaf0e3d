// Every family of routes. A new family is one source in this folder and one line here.
#pragma once

#include <algorithm>
#include <iterator>

#include "admin/route.hpp"

#define WEFT_ROUTE_FAMILIES(FAMILY)     \
    FAMILY(index_routes)                \
    FAMILY(metrics_routes)              \
    FAMILY(manager_routes)              \
    FAMILY(handover_routes)             \
    FAMILY(token_routes)                \
    FAMILY(evidence_routes)             \
    FAMILY(inventory_routes)            \
    FAMILY(topology_routes)             \
    FAMILY(map_routes)                  \
    FAMILY(link_routes)                 \
    FAMILY(job_routes)                  \
    FAMILY(cabling_routes)              \
    FAMILY(cable_routes)                \
    FAMILY(partition_routes)            \
    FAMILY(partition_edit_routes)       \
    FAMILY(policy_routes)               \
    FAMILY(isolation_routes)            \
    FAMILY(administration_routes)       \
    FAMILY(event_routes)                \
    FAMILY(image_info_routes)           \
    FAMILY(group_routes)                \
    FAMILY(group_series_routes)         \
    FAMILY(virtual_fabric_routes)       \
    FAMILY(focus_routes)                \
    FAMILY(congestion_flow_routes)      \
    FAMILY(congestion_attribute_routes) \
    FAMILY(counter_routes)              \
    FAMILY(history_routes)              \
    FAMILY(user_counter_routes)         \
    FAMILY(freeze_routes)

namespace weft::admin {

#define WEFT_DECLARE_ROUTES(family) Routes family();
WEFT_ROUTE_FAMILIES(WEFT_DECLARE_ROUTES)

inline Routes all_routes() {
    Routes routes;
#define WEFT_ADD_ROUTES(family) std::ranges::move(family(), std::back_inserter(routes));
    WEFT_ROUTE_FAMILIES(WEFT_ADD_ROUTES)
    return routes;
}

}  // namespace weft::admin
