#include "pm/channel.hpp"

#include "wire/optional_counters.hpp"

namespace weft::pm {
namespace {

constexpr unsigned most_redirections = 3;

}  // namespace

wire::Mad performance_request(wire::Method method, wire::AttributeId attribute) {
    wire::Mad mad;
    mad.set_header({.mad_class = wire::MadClass::performance, .method = method, .attribute = attribute});
    return mad;
}

// Every attribute of counters names its port in the same place.
wire::Mad port_question(wire::AttributeId attribute, PortNumber port) {
    wire::Mad mad = performance_request(wire::Method::get, attribute);
    set_row(mad, wire::RowAttribute{}, {.port = port});
    return mad;
}

Task<Result<wire::Mad>> Channel::ask(const Polling& polling, wire::Mad question, Attempts attempts) {
    for (unsigned followed = 0; followed <= most_redirections; ++followed) {
        const std::optional<mad::Address> peer = address(*polling.sweep.snapshot);
        if (!peer) break;
        mad::Request request{.packet = {*peer, question}, .gate = node_};
        if (attempts == Attempts::one) request.retries = 0;
        Result<wire::Mad> response = co_await polling.client.exchange(request);
        if (!response) co_return response;
        // It says nothing about what the agent supports.
        if (response->header().status == wire::Status::busy) co_return fail(ErrorCode::timeout, "busy");
        if (response->header().status != wire::Status::redirect) {
            if (const Result<> status = mad::check_status(*response); !status) co_return fail(status.error());
            co_return response;
        }
        redirection_ = response->payload<wire::ClassPortInfo>();
    }
    redirection_.reset();
    co_return fail(ErrorCode::refused, "redirected in a circle, or to where we cannot follow");
}

// Nothing for a redirection by GID alone, or with a key that our port does not hold.
std::optional<mad::Address> Channel::address(const fabric::Snapshot& snapshot) const {
    if (!redirection_) return mad::Address::general_services(lid_, snapshot.default_pkey_index);
    const wire::ClassPortInfo& target = *redirection_;
    const std::optional<fabric::PortIndex> own_port = snapshot.fabric->manager_port();
    if (!is_unicast(target.redirect_lid) || target.redirect_queue_pair == 0 ||
        target.redirect_qkey != mad::general_services_qkey || !own_port || !snapshot.keys) {
        return std::nullopt;
    }
    const fabric::PKeyTable& table = (*snapshot.keys)[*own_port];
    const std::optional<PKey> key = table.key_for(target.redirect_pkey);
    if (!key) return std::nullopt;
    return mad::Address{.lid = target.redirect_lid,
                        .queue_pair = target.redirect_queue_pair,
                        .qkey = target.redirect_qkey,
                        .pkey_index = static_cast<std::uint16_t>(table.index_of(*key).value_or(0)),
                        .service_level = target.redirect_service_level};
}

}  // namespace weft::pm
