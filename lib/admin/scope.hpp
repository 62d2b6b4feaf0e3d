// How any query chooses its ports: a group or a virtual fabric of one image, narrowed by a list of hosts.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "admin/route.hpp"
#include "history/port_set.hpp"

namespace weft::admin {

struct Scope {
    history::ImagePtr image;
    history::CriteriaPtr criteria;
    Arguments arguments;
    std::shared_ptr<const policy::Hosts> known_hosts = std::make_shared<const policy::Hosts>();
    const config::PortGroup* group = nullptr;       // if the call names one, and likewise
    const fabric::VirtualFabric* tenant = nullptr;  //
    std::optional<history::PortSet> hosts;
    std::vector<std::string> hosts_not_found;

    const fabric::Fabric& fabric() const { return *image->fabric; }
    history::PortSet ports() const;                         // those that are in all that the call names
    history::PortSet narrowed(history::PortSet set) const;  // by the hosts, and to whole ports if asked
    // The image's fields and what was chosen, for a reply to add its own to.
    Json describe() const;
};

// A route's own parameters, followed by `hosts` and those of the image.
std::vector<Parameter> scope_parameters(std::vector<Parameter> own = {});
Parameter group_parameter(bool required);
Parameter virtual_fabric_parameter(bool required);
Parameter whole_port_parameter();
Parameter limit_parameter();
Parameter offset_parameter();

// Finds the scope and answers, both off the loop.
Result<Reply> answer_in_scope(const Call& call, std::function<Result<Json>(const Scope&)> answer);

// A port with its `status` and `flags` in the image.
Json describe_read_port(const history::Image& image, fabric::PortIndex port);

}  // namespace weft::admin
