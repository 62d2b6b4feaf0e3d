// The details of trap 256 (IBA 14.2.5.1), which lie in the same payload as its Notice.
#pragma once

#include <array>
#include <cstdint>

#include "base/ids.hpp"
#include "wire/mad.hpp"

namespace weft::wire {

struct BadMKey {
    Lid source;  // of a packet that was routed by LID
    Method method{};
    AttributeId attribute{};
    std::uint32_t modifier = 0;
    std::uint64_t m_key = 0;  // the one that was tried

    bool is_directed = false;
    bool is_truncated = false;
    std::uint8_t hop_count = 0;
    std::array<PortNumber, 30> return_path{};  // as in the packet: entry 0 is unused
};

}  // namespace weft::wire
