// GUIDInfo: the alias GUIDs of end ports.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "fabric/aliases.hpp"
#include "sm/program/writing.hpp"

namespace weft::sm {

class GuidInfoWriter {
public:
    // These may be in the ports' tables already, and are to be cleared when they go.
    void expect(const fabric::AliasGuids& aliases);
    // Returns the labels of the ports that will not take theirs. They are not asked again for the same.
    Task<std::vector<std::string>> write(Writing& writing, const fabric::AliasGuids& aliases);

private:
    struct Job {
        fabric::PortIndex port;
        std::vector<Guid> wanted;
    };

    Task<> write_table(Writing& writing, const Job& job);

    // By port, how many blocks may hold an alias. A port keeps them while its cable is out, and the inventory
    // forgets it then.
    std::map<Guid, std::size_t> extents_;
};

}  // namespace weft::sm
