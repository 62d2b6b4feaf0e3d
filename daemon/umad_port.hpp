// One local port, opened through libibumad. One thread may receive while another does all the rest.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/file.hpp"
#include "daemon/local_ports.hpp"
#include "mad/transport.hpp"

namespace weft::daemon {

struct Arrival {
    mad::Packet packet;
    bool is_returned = false;  // one of our own requests, which got no answer; only its header counts
};

class UmadPort {
public:
    // It can ask at once, beside any other manager on the port. Requests come only after `claim`.
    static Result<std::unique_ptr<UmadPort>> open(const LocalPort& port);
    UmadPort(const UmadPort&) = delete;
    UmadPort& operator=(const UmadPort&) = delete;
    ~UmadPort();

    const LocalPort& local() const { return local_; }

    // Fails if a subnet manager answers on this very port. It receives, so nothing else may.
    Result<> check_unclaimed();
    Result<> claim();
    void give_up_claim() { issm_ = {}; }

    Result<> send(const mad::Packet& packet, Duration answer_within);
    // Nothing, if nothing came in time.
    Result<std::optional<Arrival>> receive(std::chrono::milliseconds patience);

private:
    UmadPort(LocalPort local, int handle);

    Result<std::uint32_t> register_agent(wire::MadClass mad_class, std::uint64_t methods) const;
    Failure taken() const;

    LocalPort local_;
    int handle_;
    std::map<wire::MadClass, std::uint32_t> agents_;
    FileDescriptor issm_;
    std::vector<std::uint8_t> outgoing_;
    std::vector<std::uint8_t> incoming_;
};

}  // namespace weft::daemon
