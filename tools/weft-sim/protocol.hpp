// The datagrams that ibsim's preloaded library, libumad2sim, exchanges with a simulator. They are C structs
// in the host's layout, on abstract Unix sockets:
//
//     client's NAME:ctl<pid>  <->  NAME:ctl          ControlMessage
//     client's NAME:in<pid>   <->  NAME:out<slot>    MadMessage
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "wire/mad.hpp"

namespace weft::weft_sim {

// The library sends no others.
enum class Control : std::uint32_t {  // NOLINT(performance-enum-size): its size on the socket
    refusal = 0,
    connect = 1,
    disconnect = 2,
    get_vendor = 4,
    get_node_info = 7,
    get_port_info = 8,
    set_is_sm = 9,
    get_pkeys = 10,
};

// The answer is the request with its data replaced.
struct ControlMessage {
    static constexpr std::uint32_t right_magic = 0xdead'beef;

    std::uint32_t magic = right_magic;
    std::uint32_t slot = 0;
    Control type{};
    std::uint32_t length = 0;
    std::array<std::uint8_t, 64> data{};

    template <class Data>
    Data get() const {
        static_assert(sizeof(Data) <= sizeof data);
        Data value{};
        std::memcpy(static_cast<void*>(&value), data.data(), sizeof value);
        return value;
    }

    template <class Data>
    void put(const Data& value) {
        static_assert(sizeof(Data) <= sizeof data);
        std::memcpy(data.data(), &value, sizeof value);
    }
};

struct Greeting {
    std::uint32_t id = 0;  // the client's process id; in the answer, its slot
    std::uint32_t queue_pair = 0;
    std::uint32_t is_sm = 0;      // from SIM_SET_ISSM
    std::array<char, 32> node{};  // from SIM_HOST
};

struct Vendor {
    std::uint32_t vendor_id = 0;
    std::uint32_t device_id = 0;
    std::uint32_t revision = 0;
    std::uint64_t firmware = 1;
};

// Every number is big-endian, the LIDs as 16 bits that were then widened.
struct MadMessage {
    std::uint32_t destination_lid = 0;
    std::uint32_t source_lid = 0;
    std::uint32_t destination_queue_pair = 0;
    std::uint32_t source_queue_pair = 0;
    std::uint32_t error_number = 0;
    std::uint64_t length = 0;
    wire::Mad mad;
};

}  // namespace weft::weft_sim
