// Ports as people read them: whole hosts in Slurm's notation, and single cards by their labels.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "api/common.hpp"

namespace weft::admin {

class HostList {
public:
    struct Port {
        Guid guid;
        std::string label;
        std::string host;  // empty if it has no name
        std::size_t ports_of_host = 0;
    };

    void add(Port port);
    api::HostList describe() const;

private:
    std::map<std::string, std::vector<Port>> by_host_;
};

}  // namespace weft::admin
