#include "replica/feed.hpp"

namespace weft::replica {
namespace {

using wire::AttributeId;
using wire::ReplicaFrame;

constexpr Duration first_pause = 50ms;
constexpr Duration longest_pause = 2s;
constexpr Duration longest_wait_for_receipt = 1min;
constexpr Duration interval_while_not_stored = 5s;
constexpr Duration time_for_a_card_to_arrive = 1s;
constexpr std::size_t parts_at_once = 8;

}  // namespace

Feed::Feed(const FeedSource& source, Guid standby)
    : source_(source), standby_(standby), behind_since_(source.loop.now()), woken_(source.loop) {
    running_.spawn(run());
}

void Feed::wake() {
    is_woken_ = true;
    woken_.notify_all();
}

std::string Feed::trouble() const {
    if (!trouble_.empty()) return trouble_;
    return behind_since_ ? "it has not confirmed yet" : "its disk does not take the policy";
}

void Feed::note(const store::Registration::Name& name, const std::optional<store::Registration>& row) {
    if (session_) unsent_[name] = row;
    wake();
}

bool Feed::is_contradicted_by(const sm::ManagerRecord& standby) const {
    return !standby.has_copy && copied_at_ && standby.last_heard > *copied_at_ + time_for_a_card_to_arrive;
}

Task<> Feed::run() {
    for (Duration pause = first_pause;; pause = std::min(2 * pause, longest_pause)) {
        Result<> outcome = co_await open_session();
        while (outcome) {
            outcome = co_await send_news();
            if (!outcome) break;
            pause = first_pause;
            if (!is_woken_)
                co_await woken_.wait_until(is_stored_ ? TimePoint::max()
                                                      : source_.loop.now() + interval_while_not_stored);
        }
        trouble_ = outcome.error().message;
        if (!behind_since_) behind_since_ = source_.loop.now();
        session_.reset();
        copied_at_.reset();
        unsent_.clear();
        co_await sleep_for(source_.loop, pause);
    }
}

Task<Result<>> Feed::open_session() {
    const std::optional<SecretKey> secret = source_.keepers.secret();
    if (!secret) co_return fail(ErrorCode::unavailable, "there is no shared secret");
    const Parties parties{source_.keepers.subnet.election().self().guid, standby_};
    Session greeting = Session::for_hello(*secret, parties, source_.uniques.next(), Session::End::master);
    const ReplicaFrame hello = greeting.seal(AttributeId::replica_hello, {});
    const Result<ReplicaFrame> answer = co_await exchange(AttributeId::replica_hello, hello);
    if (!answer) co_return fail(answer.error());
    const Session session{*secret, parties, greeting.id(), standbys_number_in(*answer), Session::End::master};
    if (!session.open(AttributeId::replica_hello, *answer, hello.nonce))
        co_return fail(ErrorCode::permission_denied, "its answer is not sealed with the shared secret");
    session_ = session;
    messages_ = 0;
    confirmed_.reset();
    const store::Registrations& rows = source_.keepers.administrator.registry().journal.rows();
    unsent_ = {rows.begin(), rows.end()};
    co_return Result<>{};
}

Task<Result<>> Feed::send_news() {
    is_woken_ = false;
    const std::uint64_t mark = source_.mark;
    const State now = source_.keepers.state();
    Result<> outcome;
    const bool has_news = confirmed_ != now || !unsent_.empty();
    if (has_news) {
        if (!behind_since_) behind_since_ = source_.loop.now();
        auto job = [before = confirmed_, now, registrations = std::exchange(unsent_, {})]() mutable {
            News news = difference(before, now);
            news.registrations = std::move(registrations);
            return pack(news);
        };
        const std::string message = co_await compute_on(source_.packer, std::move(job));
        outcome = co_await send_parts(message);
    }
    if (outcome && (has_news || !is_stored_)) outcome = co_await await_receipt();
    if (!outcome) co_return outcome;
    if (!confirmed_) copied_at_ = source_.loop.now();
    confirmed_ = now;
    confirmed_mark_ = mark;
    behind_since_.reset();
    trouble_.clear();
    source_.progress.notify_all();
    co_return outcome;
}

Task<Result<>> Feed::send_parts(const std::string& message) {
    ++messages_;
    std::vector<std::size_t> offsets;
    for (std::size_t offset = 0; offset < message.size(); offset += ReplicaFrame::most_bytes)
        offsets.push_back(offset);
    Result<> outcome;
    const auto step = [&](std::size_t offset) { return send_part(message, offset, outcome); };
    co_await for_each_concurrently(offsets, parts_at_once, step);
    co_return outcome;
}

Task<> Feed::send_part(std::string_view message, std::size_t offset, Result<>& outcome) {
    if (!outcome) co_return;
    ReplicaFrame part{.message = messages_,
                      .offset = static_cast<std::uint32_t>(offset),
                      .length = static_cast<std::uint32_t>(message.size())};
    std::ranges::copy(message.substr(offset, ReplicaFrame::most_bytes), part.bytes.begin());
    const Result<ReplicaFrame> answer = co_await ask(AttributeId::replica_part, part);
    if (!answer) outcome = fail(answer.error());
}

Task<Result<>> Feed::await_receipt() {
    const TimePoint deadline = source_.loop.now() + longest_wait_for_receipt;
    const ReplicaFrame question{.message = messages_};
    for (Duration pause = 1ms; source_.loop.now() < deadline; pause = std::min(2 * pause, first_pause)) {
        const Result<ReplicaFrame> receipt = co_await ask(AttributeId::replica_receipt, question);
        if (!receipt) co_return fail(receipt.error());
        const auto progress = static_cast<Progress>(receipt->offset);
        if (receipt->message != messages_ || progress >= Progress::refused)
            co_return fail(ErrorCode::refused, "it refused what it was sent; its log says why");
        is_stored_ = progress == Progress::working ? is_stored_ : progress == Progress::stored;
        if (progress != Progress::working) co_return Result<>{};
        co_await sleep_for(source_.loop, pause);
    }
    co_return fail(ErrorCode::timeout, "it does not finish with what it was sent");
}

Task<Result<ReplicaFrame>> Feed::exchange(AttributeId attribute, ReplicaFrame sealed) {
    const sm::SnapshotPtr snapshot = source_.keepers.subnet.snapshot();
    const std::optional<fabric::PortIndex> port = snapshot->fabric->find_end_port(standby_);
    if (!port || !is_unicast(snapshot->fabric->lid_of(*port)))
        co_return fail(ErrorCode::unavailable, "it has no LID");
    mad::Request request{.packet = {.peer = mad::Address::general_services(snapshot->fabric->lid_of(*port),
                                                                           snapshot->default_pkey_index)},
                         .gate = standby_};
    request.packet.mad.set_header(
        {.mad_class = wire::MadClass::replication, .method = wire::Method::set, .attribute = attribute});
    request.packet.mad.set_payload(sealed);
    const Result<wire::Mad> response = co_await source_.client.exchange(request);
    if (!response) co_return fail(response.error());
    if (!mad::check_status(*response)) co_return fail(ErrorCode::refused, "it does not follow this master");
    co_return response->payload<ReplicaFrame>();
}

Task<Result<ReplicaFrame>> Feed::ask(AttributeId attribute, ReplicaFrame frame) {
    const ReplicaFrame sealed = session_->seal(attribute, frame);
    const Result<ReplicaFrame> answer = co_await exchange(attribute, sealed);
    if (!answer) co_return answer;
    if (const std::optional<ReplicaFrame> opened = session_->open(attribute, *answer, sealed.nonce))
        co_return *opened;
    co_return fail(ErrorCode::permission_denied, "its answer is not sealed with the shared secret");
}

}  // namespace weft::replica
