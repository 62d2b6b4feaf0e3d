// The way to one agent of general services, which may have redirected us (IBA 13.5.2).
#pragma once

#include <optional>
#include <span>

#include "mad/client.hpp"
#include "wire/performance.hpp"

namespace weft::mad {

// The local port's P_Key table.
struct OwnKeys {
    std::uint16_t default_index = 0;
    std::span<const PKey> table;
};

class Channel {
public:
    Channel() = default;
    Channel(Guid node, Lid lid) : node_(node), lid_(lid) {}

    Lid lid() const { return lid_; }
    void forget_redirection() { redirection_.reset(); }

    // The answer if its status is good; otherwise `timeout`, `unsupported` or `refused`.
    Task<Result<wire::Mad>> ask(Client& client, OwnKeys keys, wire::Mad question,
                                std::optional<unsigned> retries = {});

private:
    Guid node_;
    Lid lid_;
    std::optional<wire::ClassPortInfo> redirection_;
};

}  // namespace weft::mad
