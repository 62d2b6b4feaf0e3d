// User counters: what ports have counted since they were first read, or since someone cleared them here. Only
// the totals at those moments are kept, so a clear touches neither hardware nor images.
//
// Each virtual fabric has a set of its own, so that clearing one leaves the others and the ports' alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "history/clearing.hpp"
#include "pm/accumulator.hpp"

namespace weft::pm {

class UserCounters {
public:
    static constexpr std::size_t most_marks = 8'000'000;  // of a counter of a port, over all sets

    void add_origins(std::span<const Origin> origins);
    void keep_ports_of(const Accumulator& accumulator);

    // A copy of the image with user counters for totals.
    Result<history::ImagePtr> view(const history::Image& live,
                                   const std::optional<std::string>& virtual_fabric) const;
    // The number of ports. After a failure, the object is good only for throwing away.
    Result<std::size_t> clear(const history::Image& live, const history::Clearing& clearing);

    std::string pack() const;
    static std::optional<UserCounters> unpack(std::string_view bytes);

private:
    struct Mark {
        Slot slot;
        std::uint64_t total = 0;
    };
    using Marks = std::map<fabric::PortId, std::vector<Mark>>;

    static void set_mark(std::vector<Mark>& marks, Mark mark);
    std::size_t mark_count() const;

    // By a virtual fabric's key, or by one of two numbers that are no key.
    std::map<PKey, Marks> sets_;
};

}  // namespace weft::pm
