// Weft's own transport on the soft-RoCE port of the virtual machine, with a plain client beside it.
#pragma once

#include <memory>

#include "daemon/umad_transport.hpp"
#include "kernel/plain_client.hpp"
#include "support/matchers.hpp"

namespace weft::test {

Result<std::unique_ptr<daemon::UmadPort>> open_soft_port(
    daemon::Interfaces interfaces = daemon::Interfaces::general_services);

struct SoftPort : testing::Test {
    SoftPort();

    // These run the loop, and throw if nothing comes.
    void await(const std::function<bool()>& condition) const;
    RawMessage next_message(const PlainClient& receiver) const;

    Gid own_gid() const { return {client.gid_prefix(), client.gid_guid()}; }

    PlainClient client;
    std::unique_ptr<daemon::SystemLoop> loop;
    daemon::UmadTransport transport;  // claimed
};

}  // namespace weft::test
