// Turns sweeps into images, by keeping totals for each port.
//
// No I/O and no clock: it may live on a worker, as long as one thread uses it at a time.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "history/image.hpp"
#include "pm/port_totals.hpp"
#include "pm/sweep.hpp"

namespace weft::pm {

// What a counter stood at when it was first read, if not zero.
struct Origin {
    fabric::PortId port;
    Slot slot;
    std::uint64_t total = 0;
};

class Accumulator {
public:
    // A port that has been gone from the fabric for this long starts again with a first reading.
    static constexpr Duration memory_of_absent_ports = 30 * 24h;

    struct Recorded {
        history::ImagePtr image;
        std::vector<Origin> origins;
        bool forgot_ports = false;
    };

    void continue_after(history::ImageId last_stored) { last_stored_ = last_stored; }
    Recorded record(const Sweep& sweep);
    const history::ImagePtr& live() const { return previous_; }  // null before the first sweep
    bool knows(fabric::PortId port) const { return port_totals_.contains(port); }

    std::string pack(WallTime now) const;
    static std::optional<Accumulator> unpack(std::string_view bytes);

private:
    history::Image blank_image(const Sweep& sweep);
    void date(history::Image& image, const Sweep& sweep);

    // By GUID and port number, so totals outlast a change of LID, a reboot and an absence.
    std::map<fabric::PortId, PortTotals> port_totals_;
    history::ImagePtr previous_;
    std::vector<history::Part> previous_parts_;
    TimePoint previous_finished_;
    history::RoutesPtr routes_;   // at the last sweep
    WallTime wall_time_of_zero_;  // of the steady clock
    history::ImageId last_stored_;
};

}  // namespace weft::pm
