// Programs in the virtual machine, and a second soft-RoCE device there.
#pragma once

#include <stdexcept>

#include "interop/rig/matchers.hpp"

namespace weft::test {

inline Command in_guest(Words words) {
    return {std::move(words), "/"};
}

inline std::string shell_output(const std::string& script) {
    const Outcome outcome = run(in_guest({"sh", "-ec", script}));
    if (outcome.status != 0) throw std::runtime_error{script + " failed: " + outcome.errors};
    return outcome.output;
}

// Which also proves that this is the virtual machine, before a test changes a device or opens a socket.
inline void require_guest() {
    if (!std::filesystem::exists("/host/command"))
        throw std::runtime_error{"these tests run by ./dev test kernel"};
}

// The device rxe1, on an interface of its own that has no IP address yet.
class SecondDevice {
public:
    SecondDevice() {
        require_guest();
        shell_output("ip link add wire1 address 02:00:00:00:00:02 type dummy; ip link set wire1 up");
        plug();
    }
    SecondDevice(const SecondDevice&) = delete;
    SecondDevice& operator=(const SecondDevice&) = delete;
    ~SecondDevice() { run(in_guest({"sh", "-c", "rdma link delete rxe1; ip link delete wire1"})); }

    static void plug() { shell_output("rdma link add rxe1 type rxe netdev wire1; udevadm settle"); }
    static void unplug() { shell_output("rdma link delete rxe1"); }
};

}  // namespace weft::test
