#include "admin/refusals.hpp"

#include "admin/describe.hpp"

namespace weft::admin {

std::vector<api::SaRefusal> describe_refusals(const fabric::Fabric& fabric,
                                              std::span<const sa::Refusal> refusals) {
    return api::list_of(refusals, [&](const sa::Refusal& refusal) {
        const bool is_path = refusal.kind == sa::Refusal::Kind::path;
        const auto destination = is_path ? fabric.find_end_port(refusal.subject.guid()) : std::nullopt;
        return api::SaRefusal{.request = is_path ? "path" : "join",
                              .port = describe_port(fabric, refusal.port),
                              .gid = to_string(refusal.subject),
                              .destination = describe_port(fabric, destination),
                              .status = to_string(refusal.status),
                              .reason = refusal.reason,
                              .count = refusal.count,
                              .last_time = refusal.last_time};
    });
}

}  // namespace weft::admin
