// What reading tables back from the hardware showed.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "fabric/fabric.hpp"
#include "fabric/pkey_table.hpp"

namespace weft::sm {

struct Drift {
    fabric::PortId id;
    std::string port;  // its label
    fabric::PKeyTable planned;
    fabric::PKeyTable found;
    bool settings_differ = false;  // its enforcement, its LID or its manager
    bool mended = false;
};

struct Verification {
    std::size_t ports_read = 0;  // end ports, and the switch ports that enforce their partitions
    std::vector<Drift> drift;
    std::vector<std::string> unread;  // ports that did not answer
};

}  // namespace weft::sm
