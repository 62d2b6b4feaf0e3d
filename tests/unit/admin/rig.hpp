// The API over a made-up manager, in virtual time. The fabric:
//
//   gpu2 (LID 12) --1 leaf1 (LID 1) 3--3 leaf10 (LID 2) 1-- gpu10 (LID 20)
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "admin/api.hpp"
#include "base/virtual_loop.hpp"
#include "base/waiting.hpp"
#include "fabric/builder.hpp"
#include "fabric/names.hpp"
#include "history/history.hpp"
#include "support/await.hpp"
#include "support/idle_control.hpp"

namespace weft::test {

inline std::shared_ptr<const fabric::Fabric> two_leaves(const std::string& last_host_name) {
    fabric::FabricBuilder builder;
    const auto add = [&](Guid guid, wire::NodeType type, const std::string& name, Lid lid) {
        const bool is_switch = type == wire::NodeType::switch_node;
        builder.add_node({.guid = guid,
                          .type = type,
                          .description = name,
                          .port_count = static_cast<std::uint8_t>(is_switch ? 4 : 1)});
        fabric::Port& port = builder.port({guid, PortNumber{is_switch ? 0 : 1}});
        port.guid = Guid{guid.value() + (is_switch ? 0 : 1)};
        port.lid = lid;
        port.state = wire::PortState::active;
    };
    const auto connect = [&](fabric::PortId one, fabric::PortId other) {
        for (const fabric::PortId end : {one, other}) {
            builder.port(end).state = wire::PortState::active;
            builder.port(end).rate = {wire::Speed::edr, 4};
            builder.port(end).mtu = wire::Mtu::bytes_4096;
        }
        builder.connect(one, other);
    };
    add(Guid{0x400}, wire::NodeType::switch_node, "MF0;leaf1:MQM8700/U1", Lid{1});
    add(Guid{0x300}, wire::NodeType::switch_node, "MF0;leaf10:MQM8700/U1", Lid{2});
    add(Guid{0x200}, wire::NodeType::host, "gpu2 mlx5_0", Lid{12});
    add(Guid{0x100}, wire::NodeType::host, last_host_name, Lid{20});
    connect({Guid{0x400}, PortNumber{1}}, {Guid{0x200}, PortNumber{1}});
    connect({Guid{0x400}, PortNumber{3}}, {Guid{0x300}, PortNumber{3}});
    connect({Guid{0x300}, PortNumber{1}}, {Guid{0x100}, PortNumber{1}});
    builder.set_manager_port({Guid{0x200}, PortNumber{1}});
    return std::make_shared<fabric::Fabric>(builder.build());
}

struct Counted {
    std::string port;
    history::Counter counter;
    std::uint64_t amount = 0;
};

struct AdminRig : test::IdleControl {
    AdminRig() {
        manager.subnet.role = sm::Role::master;
        manager.started = loop.wall_now();
        publish(two_leaves("gpu10 mlx5_0"));
    }

    void publish(const std::shared_ptr<const fabric::Fabric>& fabric) {
        const fabric::PKeyTable keys{{PKey{0x7fff}, PKey{}, PKey{0x8010}}};
        published = std::make_shared<fabric::Snapshot>(fabric::Snapshot{
            .fabric = fabric, .keys = std::make_shared<fabric::PKeyTables>(fabric->ports().size(), keys)});
    }

    // Ten seconds pass, in which the ports count these. Returns the new image's id.
    std::string sweep(const std::vector<Counted>& counted = {}) {
        const history::ImagePtr last = history.images().empty() ? nullptr : history.images().back();
        auto image = std::make_shared<history::Image>();
        image->start = loop.wall_now();
        loop.run_for(10s);
        image->end = loop.wall_now();
        image->id = next_id(history::ImageId{}, image->end);
        image->fabric = published->fabric;

        history::Reading reading{.time = image->end, .period = 10s, .status = history::ReadingStatus::ok};
        for (const history::CounterInfo& info : history::all_counters) {
            if (info.counter != history::Counter::qp1_dropped) reading.supported.insert(info.counter);
            fabric::PerPort<std::uint64_t> values(image->fabric->ports().size());
            for (const auto& [port, counter, amount] : counted) {
                if (counter == info.counter) values[resolve_port(*image->fabric, port).value()] = amount;
            }
            image->deltas[info.counter] = history::Column{values};
            for (const auto port : values.indices())
                values[port] += last ? last->totals[info.counter][port] : 0;
            image->totals[info.counter] = history::Column{values};
        }
        image->readings.assign(image->fabric->ports().size(), reading);
        history.add(image, {loop.now(), loop.wall_now()});
        return history::to_string(image->id);
    }

    api::Response send(api::Request request) {
        request.caller = caller;
        return finish(loop, api.handle(std::move(request)));
    }

    admin::ManagerStatus status() const override { return manager; }
    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return published; }
    Task<Result<admin::ReloadReport>> reload(policy::Requester requested_by, bool /*force*/) override {
        co_await sleep_for(loop, 1s);
        reloaded_by.push_back(std::move(requested_by.name));
        co_return reload_result;
    }
    Task<Result<sm::Verification>> verify() override { co_return verification; }

    api::Caller caller{"alice", api::Access::change};
    admin::ManagerStatus manager;
    std::shared_ptr<const fabric::Snapshot> published;
    Result<admin::ReloadReport> reload_result;
    std::vector<std::string> reloaded_by;
    sm::Verification verification;
    history::History history{{.images = 3, .frozen_images = 2, .lease = 5min}};
    admin::Api api{loop, *this, history};
};

}  // namespace weft::test
