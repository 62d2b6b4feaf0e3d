// Virtual fabrics: their statistics, their ports, and their share of one port's counters.

#include "api/virtual_fabrics.hpp"

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/port_sets.hpp"
#include "admin/routes/families.hpp"
#include "fabric/names.hpp"
#include "history/measures.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

api::VirtualFabric describe_tenant(const Scope& scope, const fabric::VirtualFabric& tenant,
                                   bool with_statistics) {
    const auto on_level = std::ranges::count(virtual_fabrics_of(*scope.image), tenant.service_level,
                                             &fabric::VirtualFabric::service_level);
    return {
        .name = tenant.name,
        .pkey = tenant.pkey,
        .service_level = tenant.service_level,
        .bandwidth_percent = tenant.bandwidth_percent,
        .shared_level = on_level > 1,
        .summary = describe_summary(scope, scope.narrowed(ports_of(*scope.image, tenant)), with_statistics)};
}

Result<OffLoop<api::VirtualFabricPage>> list_virtual_fabrics(const Call& call,
                                                             const api::ListVirtualFabrics& request) {
    const ScopeChoice choice{.within = request.within, .whole_port = request.whole_port};
    return answer_in_scope<api::VirtualFabricPage>(call, choice, [request](const Scope& scope) {
        const auto tenants =
            list_of(virtual_fabrics_of(*scope.image), [](const fabric::VirtualFabric& one) { return &one; });
        const auto describe = [&](const fabric::VirtualFabric* tenant) {
            return describe_tenant(scope, *tenant, request.statistics);
        };
        return api::VirtualFabricPage{scope.describe(), tenants.size(),
                                      list_of(on_page(tenants, request.page), describe)};
    });
}

Result<OffLoop<api::VirtualFabricDetail>> get_virtual_fabric(const Call& call,
                                                             const api::GetVirtualFabric& request) {
    const ScopeChoice choice{
        .within = request.within, .virtual_fabric = request.virtual_fabric, .whole_port = request.whole_port};
    return answer_in_scope<api::VirtualFabricDetail>(call, choice, [](const Scope& scope) {
        return api::VirtualFabricDetail{scope.describe(), describe_tenant(scope, *scope.tenant, true)};
    });
}

Result<OffLoop<api::PortPage>> list_tenant_ports(const Call& call,
                                                 const api::ListVirtualFabricPorts& request) {
    return list_member_ports(call, {.within = request.within, .virtual_fabric = request.virtual_fabric},
                             request.page);
}

// Each counter that devices can keep apart. One that this device does not is the whole port's, and says so.
void add_shares(api::VirtualFabricCounters& reply, const Scope& scope, fabric::PortIndex port,
                const history::PortReport& whole) {
    const history::Scorer scorer{*scope.image, scope.criteria->weights, {scope.tenant->service_level}};
    const history::Reading& reading = whole.reading;
    api::CounterValues& values = reply.values;
    for (const history::Split split : history::all_splits) {
        const history::CounterInfo& info = describe(whole_of(split));
        std::optional<std::uint64_t> count = whole.counters[info.counter];
        std::optional<double> rate = whole.per_second[info.counter];
        const history::PartColumns* part = scorer.part_at(port, split);
        if (part && !values.delta) {
            count = part->totals[port];
        } else if (part && reading.status == history::ReadingStatus::ok) {
            count = part->deltas[port];
        }
        if (part && reading.has_deltas())
            rate = static_cast<double>(part->deltas[port]) / to_seconds(reading.period);
        values.counters.emplace_back(info.name, count);
        values.per_second.emplace_back(info.name, rate);
        if (!part) reply.whole_port.emplace_back(info.name);
        if (part ? part->saturated[port] != 0 : reading.saturated.contains(info.counter))
            values.saturated.emplace_back(info.name);
    }
}

Result<api::VirtualFabricCounters> describe_tenant_counters(const OffLoop<Scope>& source,
                                                            const api::CounterChoice& choice) {
    const Scope scope = WEFT_TRY(source());
    const history::Image& image = *scope.image;
    const fabric::PortIndex port = WEFT_TRY(resolve_port(scope.fabric(), choice.port));
    const history::PortReport whole = WEFT_TRY(
        report_port(image, port, choice.delta ? history::Quantity::delta : history::Quantity::total));
    if (!is_in(image, *scope.tenant, port)) {
        return fail(ErrorCode::not_found, "{} is not in the virtual fabric {}",
                    port_label(scope.fabric(), port), scope.tenant->name);
    }
    const history::Sharing sharing = sharing_at(image, *scope.tenant, port);
    api::VirtualFabricCounters reply{
        .scope = scope.describe(),
        .port = describe_port(scope.fabric(), port),
        .service_level = scope.tenant->service_level,
        .lane = if_any(image.lane_of(port, scope.tenant->service_level), &wire::Lane::value),
        .shared_lane = !sharing.lane.empty(),
        .lane_shared_with = sharing.lane,
        .level_shared_with = sharing.level,
        .values = api::CounterValues{.delta = choice.delta,
                                     .user = choice.user,
                                     .period_seconds = to_seconds(whole.reading.period),
                                     .reading = describe_reading(whole.reading)}};
    add_shares(reply, scope, port, whole);
    return reply;
}

Later<OffLoop<api::VirtualFabricCounters>> get_tenant_counters(const Call& call,
                                                               const api::GetVirtualFabricCounters& request) {
    const Result<ImageSource> image = co_await counter_source(call, request.choice, request.virtual_fabric);
    if (!image) co_return fail(image.error());
    co_return std::bind_front(describe_tenant_counters,
                              scope_source(call, {.virtual_fabric = request.virtual_fabric}, *image),
                              request.choice);
}

}  // namespace

Routes virtual_fabric_routes() {
    return {route<api::ListVirtualFabrics>(list_virtual_fabrics),
            route<api::GetVirtualFabric>(get_virtual_fabric),
            route<api::ListVirtualFabricPorts>(list_tenant_ports),
            route<api::GetVirtualFabricCounters>(get_tenant_counters)};
}

}  // namespace weft::admin
