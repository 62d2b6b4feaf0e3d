#include "sa/subscriptions.hpp"

#include <algorithm>

namespace weft::sa {
namespace {

using wire::InformInfo;

constexpr std::string_view subscription_kind = "subscription";

store::Registration::Name subscription_name(Guid port, const InformInfo& info) {
    const RecordBytes bytes = bytes_of(info);
    return {std::string{subscription_kind},
            fmt::format("{} {:02x}", port, fmt::join(std::span{bytes}.first(InformInfo::record_size), ""))};
}

bool is_from_wanted_source(const InformInfo& info, const Notification& notification) {
    if (info.gid != Gid{})
        return info.gid == notification.report.issuer || info.gid == notification.notice.gid;
    if (info.first_lid == permissive_lid) return true;
    return notification.notice.issuer >= info.first_lid &&
           notification.notice.issuer <= std::max(info.first_lid, info.last_lid);
}

}  // namespace

bool Subscription::wants(const Notification& notification) const {
    const wire::Notice& notice = notification.notice;
    if (notice.is_generic != (info.is_generic != 0)) return false;
    if (notice.is_generic && is_security_trap(notice.number) && !is_trusted) return false;
    return is_from_wanted_source(info, notification) &&
           (info.type == InformInfo::any || info.type == static_cast<unsigned>(notice.type)) &&
           (info.number == InformInfo::any || info.number == static_cast<unsigned>(notice.number)) &&
           (info.producer == InformInfo::any_producer || info.producer == notice.producer);
}

void Subscriptions::restore(const store::Registrations& stored) {
    for_each_stored<InformInfo>(
        stored, subscription_kind, [&](const store::Registration& row, const InformInfo& info) {
            by_port_[row.owner].push_back({info, static_cast<Trust>(row.detail) == trust_});
        });
}

std::span<const Subscription> Subscriptions::of(Guid port) const {
    const auto found = by_port_.find(port);
    if (found == by_port_.end()) return {};
    return found->second;
}

bool Subscriptions::has(Guid port, const InformInfo& info) const {
    return std::ranges::count(of(port), info, &Subscription::info) > 0;
}

void Subscriptions::put(Guid port, const Subscription& subscription) {
    erase(port, subscription.info);
    by_port_[port].push_back(subscription);
    journal_.put(subscription_name(port, subscription.info), port, subscription.info,
                 static_cast<std::uint8_t>(subscription.is_trusted ? trust_ : Trust::none));
}

void Subscriptions::erase(Guid port, InformInfo info) {
    if (!has(port, info)) return;
    std::erase_if(by_port_[port],
                  [&](const Subscription& subscription) { return subscription.info == info; });
    if (by_port_[port].empty()) by_port_.erase(port);
    journal_.erase(subscription_name(port, info));
}

void Subscriptions::forget(Guid port) {
    while (!of(port).empty()) erase(port, of(port).back().info);
}

void Subscriptions::note_new_key(bool is_secret) {
    trust_ = is_secret ? Trust::by_secret_key : Trust::by_well_known_key;
    for (const auto& [port, subscriptions] : std::map{by_port_}) {
        for (const Subscription& subscription : subscriptions) {
            if (subscription.is_trusted) put(port, {subscription.info});
        }
    }
}

void Subscriptions::note_silence(Guid port, std::uint32_t queue_pair, bool is_silent) {
    if (of(port).empty()) return;
    for (Subscription& subscription : by_port_[port]) {
        if (subscription.info.queue_pair == queue_pair) subscription.is_silent = is_silent;
    }
}

bool Subscriptions::erase_a_silent_one(Guid port) {
    const std::span<const Subscription> held = of(port);
    const auto silent = std::ranges::find_if(held, &Subscription::is_silent);
    if (silent == held.end()) return false;
    erase(port, silent->info);
    return true;
}

}  // namespace weft::sa
