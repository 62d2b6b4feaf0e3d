// The way to the congestion control agents of the fabric, each named by the GUID of its end port.
#pragma once

#include <memory>
#include <optional>

#include "fabric/snapshot.hpp"
#include "mad/client.hpp"
#include "wire/congestion.hpp"

namespace weft::cc {

using SnapshotPtr = std::shared_ptr<const fabric::Snapshot>;

constexpr std::size_t agents_at_once = 128;

class Agents {
public:
    Agents(EventLoop& loop, mad::Dispatcher& dispatcher);

    void follow(SnapshotPtr snapshot) { snapshot_ = std::move(snapshot); }
    const SnapshotPtr& snapshot() const { return snapshot_; }
    void set_key(std::uint64_t key) { key_ = key; }
    std::uint64_t key() const { return key_; }

    // The answer if its status is good. An agent drops a request with the wrong key.
    Task<Result<wire::Mad>> ask(Guid end_port, wire::Mad request, std::optional<std::uint64_t> key = {});

    template <class Attribute>
    Task<Result<Attribute>> get(Guid end_port, std::uint32_t modifier = 0,
                                std::optional<std::uint64_t> key = {}) {
        const wire::Mad request = wire::congestion_request(wire::Method::get, Attribute::id, modifier);
        const Result<wire::Mad> answer = co_await ask(end_port, request, key);
        if (!answer) co_return fail(answer.error());
        co_return answer->payload<Attribute>();
    }

private:
    mad::Client client_;
    SnapshotPtr snapshot_;
    std::uint64_t key_ = 0;
};

}  // namespace weft::cc
