#include "mad/channel.hpp"

#include <algorithm>

#include "wire/performance.hpp"

namespace weft::mad {
namespace {

constexpr unsigned most_redirections = 3;

// Nothing for a redirection by GID alone, or with a key that our port does not hold.
std::optional<Address> address_of(const wire::ClassPortInfo& target, OwnKeys keys) {
    auto key = std::ranges::find(keys.table, target.redirect_pkey.as_full());
    if (key == keys.table.end()) key = std::ranges::find(keys.table, target.redirect_pkey.as_limited());
    if (!is_unicast(target.redirect_lid) || target.redirect_queue_pair == 0 ||
        target.redirect_qkey != general_services_qkey || key == keys.table.end() || !key->is_valid())
        return std::nullopt;
    return Address{.lid = target.redirect_lid,
                   .queue_pair = target.redirect_queue_pair,
                   .qkey = target.redirect_qkey,
                   .pkey_index = static_cast<std::uint16_t>(key - keys.table.begin()),
                   .service_level = target.redirect_service_level};
}

}  // namespace

Task<Result<wire::Mad>> Channel::ask(Client& client, OwnKeys keys, wire::Mad question,
                                     std::optional<unsigned> retries) {
    for (unsigned followed = 0; followed <= most_redirections; ++followed) {
        const std::optional<Address> peer = redirection_
                                                ? address_of(*redirection_, keys)
                                                : Address::general_services(lid_, keys.default_index);
        if (!peer) break;
        const Request request{.packet = {*peer, question}, .gate = node_, .retries = retries};
        Result<wire::Mad> response = co_await client.exchange(request);
        if (!response) co_return response;
        if (response->header().status != wire::Status::redirect) {
            if (const Result<> status = check_status(*response); !status) co_return fail(status.error());
            co_return response;
        }
        redirection_ = response->payload<wire::ClassPortInfo>();
    }
    redirection_.reset();
    co_return fail(ErrorCode::refused, "redirected in a circle, or to where we cannot follow");
}

}  // namespace weft::mad
