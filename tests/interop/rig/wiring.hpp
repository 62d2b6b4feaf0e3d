// Fabrics for ibsim. Programs attach to the first node unless they are told otherwise.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/ids.hpp"

namespace weft::test {

class Wiring {
public:
    struct End {
        std::string node;
        unsigned port = 1;
    };

    void add_host(std::string name, unsigned ports = 1) { nodes_.push_back({std::move(name), false, ports}); }
    void add_switch(std::string name, unsigned ports) { nodes_.push_back({std::move(name), true, ports}); }
    void connect(const End& one, const End& other, const std::string& rate = {});  // such as "4xEDR"

    Guid port_guid(const End& end) const;
    std::size_t cable_count() const;
    std::string text() const;

private:
    struct Node {
        std::string name;
        bool is_switch;
        unsigned ports;
        std::map<unsigned, End> peers;
        std::map<unsigned, std::string> rates;
    };

    std::size_t index_of(const std::string& name) const;

    std::vector<Node> nodes_;
};

// Hosts h1, h2... fill the lowest ports of leaf1, leaf2... The next ports lead to spine1, spine2...
Wiring leaves_and_spines(unsigned leaves, unsigned spines, unsigned hosts_per_leaf);

// Switches s1, s2... in a circle, with host hN on port 1 of sN.
Wiring ring_of_switches(unsigned switches);

}  // namespace weft::test
