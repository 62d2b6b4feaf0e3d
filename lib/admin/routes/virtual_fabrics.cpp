// Virtual fabrics: their statistics, their ports, and their share of one port's counters.

#include "admin/describe.hpp"
#include "admin/images.hpp"
#include "admin/port_sets.hpp"
#include "admin/routes/families.hpp"
#include "admin/user_counters.hpp"
#include "fabric/names.hpp"
#include "history/measures.hpp"
#include "history/port_report.hpp"

namespace weft::admin {
namespace {

Json describe_tenant(Json json, const Scope& scope, const fabric::VirtualFabric& tenant,
                     bool with_statistics) {
    std::size_t others_on_level = 0;
    for (const fabric::VirtualFabric& other : virtual_fabrics_of(*scope.image)) {
        if (&other != &tenant && other.service_level == tenant.service_level) ++others_on_level;
    }
    json.add("name", tenant.name);
    json.add("pkey", tenant.pkey);
    json.add("service_level", tenant.service_level);
    json.add("bandwidth_percent", tenant.bandwidth_percent);
    json.add("shared_level", others_on_level > 0);
    add_summary(json, scope, scope.narrowed(ports_of(*scope.image, tenant)), with_statistics);
    return json;
}

Result<Reply> get_virtual_fabrics(const Call& call) {
    return answer_in_scope(call, [](const Scope& scope) {
        std::vector<const fabric::VirtualFabric*> tenants;
        for (const fabric::VirtualFabric& tenant : virtual_fabrics_of(*scope.image))
            tenants.push_back(&tenant);
        return describe_page(scope, "virtual_fabrics", tenants, [&](const fabric::VirtualFabric* tenant) {
            return describe_tenant(Json::object(), scope, *tenant, scope.arguments.flag("statistics"));
        });
    });
}

Result<Reply> get_virtual_fabric(const Call& call) {
    return answer_in_scope(call, [](const Scope& scope) {
        return describe_tenant(scope.describe(), scope, *scope.tenant, true);
    });
}

// Each counter that devices can keep apart. One that this device does not is the whole port's, and says so.
void add_shares(Json& json, const Scope& scope, fabric::PortIndex port, const history::PortReport& whole) {
    const history::Scorer scorer{*scope.image, scope.criteria->weights, scope.tenant->service_level};
    const history::Reading& reading = whole.reading;
    Json counters = Json::object();
    Json per_second = Json::object();
    Json whole_port = Json::array();
    Json saturated = Json::array();
    for (const history::Split split : history::all_splits) {
        const history::CounterInfo& info = describe(whole_of(split));
        std::optional<std::uint64_t> count = whole.counters[info.counter];
        std::optional<double> rate = whole.per_second[info.counter];
        const history::PartColumns* part = scorer.part_at(port, split);
        if (part && !scope.arguments.flag("delta")) {
            count = part->totals[port];
        } else if (part && reading.status == history::ReadingStatus::ok) {
            count = part->deltas[port];
        }
        if (part && reading.has_deltas())
            rate = static_cast<double>(part->deltas[port]) / to_seconds(reading.period);
        counters.add(info.name, count);
        per_second.add(info.name, rate);
        if (!part) whole_port.push(info.name);
        if (part ? part->saturated[port] != 0 : reading.saturated.contains(info.counter))
            saturated.push(info.name);
    }
    json.add("counters", counters);
    json.add("per_second", per_second);
    json.add("whole_port", whole_port);
    json.add("saturated", saturated);
}

Result<Json> describe_tenant_counters(const Scope& scope) {
    const history::Image& image = *scope.image;
    const fabric::PortIndex port =
        WEFT_TRY(resolve_port(scope.fabric(), scope.arguments.text("port").value()));
    const bool delta = scope.arguments.flag("delta");
    const history::PortReport whole =
        WEFT_TRY(report_port(image, port, delta ? history::Quantity::delta : history::Quantity::total));
    if (!is_in(image, *scope.tenant, port)) {
        return fail(ErrorCode::not_found, "{} is not in the virtual fabric {}",
                    port_label(scope.fabric(), port), scope.tenant->name);
    }
    const history::Sharing sharing = sharing_at(image, *scope.tenant, port);
    const std::optional<wire::Lane> lane = image.lane_of(port, scope.tenant->service_level);
    Json json = scope.describe();
    json.add("port", describe_port(scope.fabric(), port));
    json.add("service_level", scope.tenant->service_level);
    json.add("lane", lane ? Json(lane->value()) : Json());
    json.add("shared_lane", !sharing.lane.empty());
    json.add("lane_shared_with", Json::array(sharing.lane));
    json.add("level_shared_with", Json::array(sharing.level));
    json.add("delta", delta);
    json.add("user", scope.arguments.flag("user"));
    add_shares(json, scope, port, whole);
    json.add("period_seconds", to_seconds(whole.reading.period));
    json.add("status", to_string(whole.reading.status));
    json.add("flags", Json::array(flag_names(whole.reading)));
    return json;
}

Result<Response> tenant_user_response(Scope scope) {
    scope.tenant =
        WEFT_TRY(find_virtual_fabric(*scope.image, scope.arguments.text("virtual_fabric").value()));
    return json_response(WEFT_TRY(describe_tenant_counters(scope)));
}

Task<Result<Response>> get_tenant_user_counters(const Call& call) {
    const std::optional<std::string> name = call.arguments.text("virtual_fabric");
    const Result<history::ImagePtr> image = co_await call.control.user_counters(name);
    if (!image) co_return fail(image.error());
    Scope scope{.image = *image, .criteria = call.control.criteria(), .arguments = call.arguments};
    co_return tenant_user_response(std::move(scope));
}

Result<Reply> get_tenant_counters(const Call& call) {
    if (call.arguments.flag("user")) {
        WEFT_TRY(check_fit_for_user_counters(call));
        return get_tenant_user_counters(call);
    }
    return answer_in_scope(call, describe_tenant_counters);
}

}  // namespace

Routes virtual_fabric_routes() {
    const Parameter tenant = virtual_fabric_parameter(true);
    const Parameter port{.name = "port", .summary = "one of its ports", .required = true};
    const Parameter delta{
        .name = "delta", .summary = "deltas in place of totals", .type = Parameter::Type::flag};
    return {
        {.method = "GET",
         .pattern = "/v1/virtual-fabrics",
         .access = Access::read,
         .summary = "List the virtual fabrics",
         .parameters = scope_parameters(
             {statistics_parameter(), whole_port_parameter(), limit_parameter(), offset_parameter()}),
         .handler = get_virtual_fabrics},
        {.method = "GET",
         .pattern = "/v1/virtual-fabrics/{virtual_fabric}",
         .access = Access::read,
         .summary = "Sum up a virtual fabric's traffic and errors",
         .parameters = scope_parameters({tenant, whole_port_parameter()}),
         .handler = get_virtual_fabric},
        {.method = "GET",
         .pattern = "/v1/virtual-fabrics/{virtual_fabric}/ports",
         .access = Access::read,
         .summary = "List a virtual fabric's ports",
         .parameters = scope_parameters({tenant, limit_parameter(), offset_parameter()}),
         .handler = get_member_ports},
        {.method = "GET",
         .pattern = "/v1/virtual-fabrics/{virtual_fabric}/counters",
         .access = Access::read,
         .summary = "Read a virtual fabric's share of one port's counters",
         .parameters = image_parameters({tenant, port, delta, user_parameter()}),
         .handler = get_tenant_counters},
    };
}

}  // namespace weft::admin
