// This machine's RDMA ports, and which of them to manage the fabric through.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "config/settings.hpp"

namespace weft::daemon {

struct LocalPort {
    std::string device;
    unsigned number = 0;  // 0 on a switch
    bool is_infiniband = true;
    bool is_up = false;        // physically, which it is before any manager has run
    bool carries_smps = true;  // not so on a virtual function, or the GSI half of a split adapter
    bool has_manager = false;  // its IsSM bit

    std::string name() const;  // "mlx5_0 port 1"
    bool operator==(const LocalPort&) const = default;
};

// By device name, then by number.
std::vector<LocalPort> list_local_ports();

// Of the ports that the settings allow and that can manage a fabric: the first that is up, else the first.
Result<LocalPort> choose_port(std::span<const LocalPort> ports, const config::PortSettings& wanted);

}  // namespace weft::daemon
