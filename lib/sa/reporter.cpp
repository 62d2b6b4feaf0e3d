#include "sa/reporter.hpp"

#include <algorithm>
#include <set>

namespace weft::sa {
namespace {

using wire::TrapNumber;

constexpr std::size_t most_undistributed = 1'024;    // from each origin
constexpr std::size_t most_letters_waiting = 4'096;  // for each mailbox
constexpr std::uint32_t class_manager = 4;           // as a notice's producer
constexpr mad::ClientLimits report_limits{.window = 64, .window_per_gate = 4, .timeout = 300ms, .retries = 3};

}  // namespace

Reporter::Reporter(EventLoop& loop, mad::Dispatcher& dispatcher, Subscriptions& subscriptions,
                   const View& view)
    : loop_(loop), subscriptions_(subscriptions), view_(view), client_(loop, dispatcher, report_limits) {}

void Reporter::report_trap(const wire::Mad& trap) {
    if (!view_.snapshot) return;
    const auto notice = trap.payload<wire::Notice>();
    // Only the administrator itself may say that a port or a group has gone.
    if (notice.is_generic && notice.number <= TrapNumber::group_deleted) return;
    if (const auto issuer = view_.fabric().find_end_port(notice.issuer))
        publish(view_.fabric()[*issuer].guid, trap, *issuer, view_.keys(*issuer));
}

void Reporter::report_port(Guid port, Guid guid, const fabric::PKeyTable& keys, bool exists) {
    raise(port, exists ? TrapNumber::port_came : TrapNumber::port_went, view_.gid_of(guid), keys);
}

void Reporter::report_group(const wire::MemberRecord& group, bool exists) {
    raise(group.pkey.base(), exists ? TrapNumber::group_created : TrapNumber::group_deleted, group.mgid,
          fabric::PKeyTable{{group.pkey.as_full()}});
}

void Reporter::raise(Origin origin, TrapNumber number, Gid gid, fabric::PKeyTable audience) {
    if (!view_.snapshot || !view_.fabric().manager_port()) return;
    const PortIndex own_port = *view_.fabric().manager_port();
    wire::Mad trap;
    trap.set_payload(wire::Notice{.type = wire::NoticeType::subnet_management,
                                  .producer = class_manager,
                                  .number = number,
                                  .issuer = view_.fabric()[own_port].lid,
                                  .gid = gid});
    publish(origin, trap, own_port, std::move(audience));
}

void Reporter::publish(Origin origin, const wire::Mad& trap, PortIndex issuer, fabric::PKeyTable audience) {
    if (subscriptions_.all().empty()) return;
    NotificationQueue& queue = undistributed_[origin];
    if (queue.size() >= most_undistributed) {
        ++lost_;
        return;
    }
    Notification notification{.notice = trap.payload<wire::Notice>(),
                              .report = {.issuer = view_.gid_of(issuer)},
                              .audience = std::move(audience)};
    std::copy_n(trap.bytes.begin() + wire::payload_offset<wire::Notice>, notification.report.notice.size(),
                notification.report.notice.begin());
    notification.about =
        (notification.notice.gid == Gid{} ? notification.report.issuer : notification.notice.gid).guid();
    queue.push_back(std::make_shared<const Notification>(std::move(notification)));
    if (distributing_.size() == 0) distributing_.spawn(distribute());
}

Task<> Reporter::distribute() {
    Origin last;
    while (!undistributed_.empty()) {
        co_await sleep_for(loop_, Duration::zero());
        auto next = undistributed_.upper_bound(last);
        if (next == undistributed_.end()) next = undistributed_.begin();
        last = next->first;
        const std::shared_ptr<const Notification> notification = std::move(next->second.front());
        next->second.pop_front();
        if (next->second.empty()) undistributed_.erase(next);
        if (!view_.snapshot) continue;
        for (const auto& [subscriber, subscriptions] : subscriptions_.all())
            address_to(subscriber, notification);
    }
}

void Reporter::address_to(Guid subscriber, const std::shared_ptr<const Notification>& notification) {
    std::set<std::uint32_t> queue_pairs;
    for (const Subscription& subscription : subscriptions_.of(subscriber)) {
        if (subscription.wants(*notification)) queue_pairs.insert(subscription.info.queue_pair);
    }
    const std::optional<PortIndex> port =
        queue_pairs.empty() ? std::nullopt : view_.fabric().find_end_port(subscriber);
    if (!port || !(subscriber == notification->about || view_.keys(*port).shares_any(notification->audience)))
        return;
    // The subscription may be older than the first tenant.
    if (notification->notice.is_generic && is_security_trap(notification->notice.number) &&
        !subscriptions_.has_secret_key() && !view_.trusts_well_known_key(*port))
        return;

    for (const std::uint32_t queue_pair : queue_pairs) {
        const auto [outbox, is_new] = outboxes_.try_emplace({subscriber, queue_pair});
        if (outbox->second.size() < most_letters_waiting) {
            outbox->second.push_back(notification);
        } else {
            ++lost_;
        }
        if (is_new) sending_.spawn(send_to(outbox->first));
    }
}

std::optional<mad::Request> Reporter::request_for(Mailbox mailbox, const Notification& notification) const {
    if (!view_.snapshot || subscriptions_.of(mailbox.port).empty()) return std::nullopt;
    const std::optional<PortIndex> port = view_.fabric().find_end_port(mailbox.port);
    if (!port) return std::nullopt;
    mad::Packet packet{
        mad::Address::general_services(view_.fabric()[*port].lid, view_.snapshot->default_pkey_index)};
    packet.peer.queue_pair = mailbox.queue_pair;
    packet.mad.set_header({.mad_class = wire::MadClass::subnet_administration,
                           .class_version = wire::administration_version,
                           .method = wire::Method::report,
                           .attribute = wire::AttributeId::notice});
    packet.mad.set_payload(notification.report);
    return mad::Request{.packet = packet, .gate = mailbox.port};
}

Task<> Reporter::send_to(Mailbox mailbox) {
    NotificationQueue& outbox = outboxes_[mailbox];
    while (!outbox.empty()) {
        const std::optional<mad::Request> request = request_for(mailbox, *outbox.front());
        if (!request) break;
        const Result<wire::Mad> answer = co_await client_.exchange(*request);
        subscriptions_.note_silence(mailbox.port, mailbox.queue_pair, !answer);
        if (!answer) break;
        outbox.pop_front();
        ++acknowledged_;
    }
    lost_ += outbox.size();
    outboxes_.erase(mailbox);
}

}  // namespace weft::sa
