// What stands between the simulated ports and the programs on them.
#pragma once

#include "sim/mad_carrier.hpp"

namespace weft::sim {

class MadLayer {
public:
    virtual ~MadLayer() = default;
    // Hands a MAD to the program that it is for. False if there is none.
    virtual bool deliver(const Delivery& delivery) = 0;
    // A request or a response has come to nothing. No real host would learn of that.
    virtual void on_lost(const mad::Packet& packet) = 0;
};

}  // namespace weft::sim
