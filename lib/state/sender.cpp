#include "state/sender.hpp"

#include "state/codec.hpp"

namespace weft::state {
namespace {

using wire::AttributeId;
using wire::ReplicaFrame;

constexpr Duration first_pause = 50ms;
constexpr Duration longest_pause = 2s;
constexpr Duration longest_wait_for_receipt = 1min;
constexpr std::size_t parts_at_once = 8;

Failure fail_as_unsealed() {
    return fail(ErrorCode::permission_denied, "its answer is not sealed with the shared secret");
}

}  // namespace

Sender::Sender(Replication& shared, Guid standby) : shared_(shared), standby_(standby) {
    running_.spawn(run());
}

Delta& Sender::unsent() {
    if (needs_whole_) unsent_ = {};
    is_woken_ = true;
    woken_.notify_all();
    return unsent_;
}

std::string Sender::trouble() const {
    if (!trouble_.empty()) return trouble_;
    return behind_since_ ? "it has not confirmed yet" : "its disk does not take the policy";
}

Task<> Sender::run() {
    for (Duration pause = first_pause;; pause = std::min(2 * pause, longest_pause)) {
        Result<> outcome = co_await open_session();
        if (outcome) outcome = co_await fetch_and_merge();
        while (outcome) {
            outcome = co_await send_delta();
            if (outcome) pause = first_pause;
            const TimePoint next_look =
                is_stored_ ? TimePoint::max() : shared_.loop.now() + store::pause_after_disk_failure;
            if (outcome && !is_woken_) co_await woken_.wait_until(next_look);
        }
        trouble_ = outcome.error().message;
        if (!behind_since_) behind_since_ = shared_.loop.now();
        session_.reset();
        copied_at_.reset();
        needs_whole_ = true;
        co_await sleep_for(shared_.loop, pause);
    }
}

Task<Result<>> Sender::open_session() {
    const std::optional<SecretKey> secret = shared_.peers.secret();
    if (!secret) co_return fail(ErrorCode::unavailable, "there is no shared secret");
    const Parties parties{shared_.peers.own_port(), standby_};
    Session greeting = Session::for_hello(*secret, parties, shared_.nonces.next(), Session::End::master);
    const ReplicaFrame hello = greeting.seal(AttributeId::replica_hello, {});
    const Result<ReplicaFrame> answer = co_await exchange(AttributeId::replica_hello, hello);
    if (!answer) co_return fail(answer.error());
    const Session session{*secret, parties, greeting.id(), standbys_number_in(*answer), Session::End::master};
    if (!session.open(AttributeId::replica_hello, *answer, hello.nonce)) co_return fail_as_unsealed();
    session_ = session;
    messages_ = 0;
    co_return Result<>{};
}

Task<Result<>> Sender::fetch_and_merge() {
    Delta question{.wanted_after = shared_.replica.log.state()->included};
    const Result<std::size_t> length = co_await send(std::move(question));
    if (!length) co_return fail(length.error());
    std::string reply(std::min(*length, longest_message), '\0');
    const Result<> fetched = co_await transfer(AttributeId::replica_fetch, reply);
    if (!fetched) co_return fetched;
    auto job = [reply = std::move(reply)] { return unpack<Delta>(reply); };
    Result<Delta> theirs = co_await compute_on(*shared_.packer, std::move(job));
    if (!theirs || !theirs->state)
        co_return fail(ErrorCode::refused, "its state cannot be read: {}",
                       theirs ? "it is missing" : theirs.error().message);
    sent_ = theirs->state->included;

    const Turns::Turn turn = co_await shared_.replica.log.take_turn();
    if (!shared_.peers.may_write()) co_return fail(ErrorCode::unavailable, "this manager is not master");
    const Result<> merged =
        co_await shared_.replica.merge(*std::move(theirs), shared_.peers.meeting_with(standby_));
    if (merged) shared_.peers.on_merged();
    co_return merged;
}

Task<Result<>> Sender::send_delta() {
    is_woken_ = false;
    const Wait wait = shared_.last_wait;
    const bool is_whole = std::exchange(needs_whole_, false);
    const Included known = std::exchange(sent_, shared_.replica.log.state()->included);
    Result<Delta> delta = std::exchange(unsent_, {});
    delta->marks = shared_.replica.marks.get();
    const bool has_news = std::exchange(sent_marks_, delta->marks) != delta->marks || is_whole ||
                          !delta->entries.empty() || !delta->assignments.empty() ||
                          !delta->registrations.empty();
    if (has_news && !behind_since_) behind_since_ = shared_.loop.now();
    if (is_whole) {
        store::RegistrationChanges rows{shared_.peers.registrations().begin(),
                                        shared_.peers.registrations().end()};
        delta = co_await shared_.replica.whole(known);
        if (!delta) co_return fail(delta.error());
        delta->registrations = std::move(rows);
    }
    Result<std::size_t> receipt = 0;
    if (has_news) receipt = co_await send(*std::move(delta));
    if (!has_news && !is_stored_) receipt = co_await await_receipt();
    if (!receipt) co_return fail(receipt.error());
    if (!copied_at_) copied_at_ = shared_.loop.now();
    confirmed_wait_ = wait;
    behind_since_.reset();
    trouble_.clear();
    shared_.progress.notify_all();
    co_return Result<>{};
}

Task<Result<std::size_t>> Sender::send(Delta delta) {
    auto job = [delta = std::move(delta)] { return pack(delta); };
    std::string message = co_await compute_on(*shared_.packer, std::move(job));
    ++messages_;
    const Result<> sent = co_await transfer(AttributeId::replica_part, message);
    if (!sent) co_return fail(sent.error());
    co_return co_await await_receipt();
}

Task<Result<>> Sender::transfer(AttributeId attribute, std::string& message) {
    std::vector<std::size_t> offsets;
    for (std::size_t offset = 0; offset < message.size(); offset += ReplicaFrame::most_bytes)
        offsets.push_back(offset);
    Result<> outcome;
    const auto step = [&](std::size_t offset) { return transfer_part(attribute, message, offset, outcome); };
    co_await for_each_concurrently(offsets, parts_at_once, step);
    co_return outcome;
}

Task<> Sender::transfer_part(AttributeId attribute, std::string& message, std::size_t offset,
                             Result<>& outcome) {
    if (!outcome) co_return;
    ReplicaFrame part{.message = messages_,
                      .offset = static_cast<std::uint32_t>(offset),
                      .length = static_cast<std::uint32_t>(message.size())};
    const std::span bytes =
        std::span{message}.subspan(offset, std::min(part.bytes.size(), message.size() - offset));
    std::ranges::copy(bytes, part.bytes.begin());
    const Result<ReplicaFrame> answer = co_await ask(attribute, part);
    if (!answer) outcome = fail(answer.error());
    if (answer && attribute == AttributeId::replica_fetch)
        std::copy_n(answer->bytes.begin(), bytes.size(), bytes.begin());
}

Task<Result<std::size_t>> Sender::await_receipt() {
    const TimePoint deadline = shared_.loop.now() + longest_wait_for_receipt;
    const ReplicaFrame question{.message = messages_};
    for (Duration pause = 1ms; shared_.loop.now() < deadline; pause = std::min(2 * pause, first_pause)) {
        const Result<ReplicaFrame> receipt = co_await ask(AttributeId::replica_receipt, question);
        if (!receipt) co_return fail(receipt.error());
        const auto progress = static_cast<Progress>(receipt->offset);
        if (receipt->message != messages_ || progress >= Progress::refused)
            co_return fail(ErrorCode::refused, "it refused what it was sent; its log says why");
        if (progress != Progress::working) {
            is_stored_ = progress == Progress::stored;
            co_return receipt->length;
        }
        co_await sleep_for(shared_.loop, pause);
    }
    co_return fail(ErrorCode::timeout, "it does not finish with what it was sent");
}

Task<Result<ReplicaFrame>> Sender::exchange(AttributeId attribute, ReplicaFrame sealed) {
    const std::optional<mad::Address> address = shared_.peers.address_of(standby_);
    if (!address) co_return fail(ErrorCode::unavailable, "it has no LID");
    mad::Request request{.packet = {.peer = *address}, .gate = standby_};
    request.packet.mad.set_header(
        {.mad_class = wire::MadClass::replication, .method = wire::Method::set, .attribute = attribute});
    request.packet.mad.set_payload(sealed);
    const Result<wire::Mad> response = co_await shared_.client.exchange(request);
    if (!response) co_return fail(response.error());
    if (!mad::check_status(*response)) co_return fail(ErrorCode::refused, "it does not follow this master");
    co_return response->payload<ReplicaFrame>();
}

Task<Result<ReplicaFrame>> Sender::ask(AttributeId attribute, ReplicaFrame frame) {
    const ReplicaFrame sealed = session_->seal(attribute, frame);
    const Result<ReplicaFrame> answer = co_await exchange(attribute, sealed);
    if (!answer) co_return answer;
    if (const std::optional<ReplicaFrame> opened = session_->open(attribute, *answer, sealed.nonce))
        co_return *opened;
    co_return fail_as_unsealed();
}

}  // namespace weft::state
