// One local port, opened through libibumad. One thread may receive while another does all the rest.
#pragma once

#include <bitset>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/file.hpp"
#include "daemon/inbox.hpp"
#include "local/choice.hpp"
#include "mad/transport.hpp"

namespace weft::daemon {

// What a port is opened for. Soft-RoCE has no queue pair 0, and some adapters split the two over two devices.
enum class Interfaces : std::uint8_t {
    both,
    subnet_management,  // queue pair 0: SMPs, and the IsSM bit
    general_services,   // queue pair 1: subnet administration and counters
};

class UmadPort {
public:
    // It can ask at once, beside any other manager on the port. Requests come only after `claim`.
    static Result<std::unique_ptr<UmadPort>> open(const local::Port& port,
                                                  Interfaces interfaces = Interfaces::both);
    UmadPort(const UmadPort&) = delete;
    UmadPort& operator=(const UmadPort&) = delete;
    ~UmadPort();

    bool has_agent(wire::MadClass mad_class) const { return agents_.contains(mad_class); }

    // Fails if a subnet manager answers on this very port. It receives, so nothing else may.
    Result<> check_unclaimed();
    Result<> claim();
    void give_up_claim() { issm_ = {}; }

    Result<> send(const mad::Packet& packet, Duration answer_within);
    Result<> send_rmpp(const mad::Address& peer, wire::ConstBytes message);
    // Nothing, if nothing came in time. A message of any other length than a MAD's is cut or padded with
    // zeros.
    Result<std::optional<Arrival>> receive(std::chrono::milliseconds patience);

private:
    using Methods = std::bitset<128>;

    // The one that sends its class.
    struct Agent {
        std::uint32_t id = 0;
        bool serves = false;
    };

    struct Persistence {
        Duration answer_within{};
        int retries = 0;
    };

    UmadPort(local::Port port, int handle);

    Result<> register_agent(wire::MadClass mad_class, const Methods& served);
    Result<> raise_is_sm();
    Result<> transmit(const mad::Address& peer, wire::ConstBytes message, Persistence persistence);
    Failure taken() const;

    local::Port local_;
    int handle_;
    std::map<wire::MadClass, Agent> agents_;
    FileDescriptor issm_;
    std::vector<std::uint8_t> outgoing_;
    std::vector<std::uint8_t> incoming_;
};

// The devices of one port: one for all, or one for each interface. That of subnet management comes last,
// so that IsSM is raised only when the other's agents are there.
using PortDevices = std::vector<std::unique_ptr<UmadPort>>;

Result<PortDevices> open_devices(const local::ManagementPort& port);

}  // namespace weft::daemon
