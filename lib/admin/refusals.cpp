#include "admin/refusals.hpp"

#include "admin/describe.hpp"
#include "fabric/names.hpp"

namespace weft::admin {

Json describe_end_port(const fabric::Fabric& fabric, Guid guid) {
    const std::optional<fabric::PortIndex> port = fabric.find_end_port(guid);
    return port ? describe_port(fabric, *port) : Json::object({{"name", guid}, {"guid", guid}});
}

Json describe_refusals(const fabric::Fabric& fabric, std::span<const sa::Refusal> refusals) {
    return Json::array(refusals, [&](const sa::Refusal& refusal) {
        const bool is_path = refusal.kind == sa::Refusal::Kind::path;
        const auto destination = is_path ? fabric.find_end_port(refusal.subject.guid()) : std::nullopt;
        return Json::object({
            {"request", is_path ? "path" : "join"},
            {"port", describe_end_port(fabric, refusal.port)},
            {"gid", to_string(refusal.subject)},
            {"destination", destination ? describe_port(fabric, *destination) : Json()},
            {"status", to_string(refusal.status)},
            {"reason", refusal.reason},
            {"count", refusal.count},
            {"last_time", refusal.last_time},
        });
    });
}

}  // namespace weft::admin
