#include "state/receiver.hpp"

#include "base/text.hpp"
#include "state/codec.hpp"

namespace weft::state {

using wire::AttributeId;
using wire::ReplicaFrame;

std::optional<Parties> Receiver::parties() const {
    const std::optional<Guid> master = shared_.peers.master();
    if (!master || !shared_.peers.secret()) return std::nullopt;
    return Parties{*master, shared_.peers.own_port()};
}

void Receiver::review() {
    if (!talk_ || parties() == talk_->parties) return;
    talk_.reset();
    shared_.peers.set_has_copy(false);
}

void Receiver::serve(const mad::Packet& request) {
    const wire::Header header = request.mad.header();
    if (header.method != wire::Method::set) return;
    review();
    const std::optional<ReplicaFrame> frame = answer(header.attribute, request.mad.payload<ReplicaFrame>());
    mad::Packet response{request.peer,
                         response_to(request.mad, frame ? wire::Status::ok : wire::Status::invalid_field)};
    response.mad.set_payload(frame.value_or(ReplicaFrame{}));
    shared_.dispatcher.respond(response);
}

std::optional<ReplicaFrame> Receiver::answer(AttributeId attribute, const ReplicaFrame& sealed) {
    if (attribute == AttributeId::replica_hello) return greet(sealed);
    const std::optional<ReplicaFrame> frame = talk_ ? talk_->session.open(attribute, sealed) : std::nullopt;
    if (!frame) return std::nullopt;
    if (attribute == AttributeId::replica_part)
        return take_part(*frame) ? std::optional{talk_->session.seal(attribute, {}, sealed.nonce)}
                                 : std::nullopt;
    if (talk_->progress == Progress::not_stored && is_stored()) talk_->progress = Progress::stored;
    const std::string_view reply = talk_->reply;
    ReplicaFrame receipt{.message = talk_->complete_messages,
                         .offset = static_cast<std::uint32_t>(talk_->progress),
                         .length = static_cast<std::uint32_t>(reply.size())};
    if (attribute == AttributeId::replica_fetch && frame->offset < reply.size())
        std::ranges::copy(reply.substr(frame->offset, ReplicaFrame::most_bytes), receipt.bytes.begin());
    return talk_->session.seal(attribute, receipt, sealed.nonce);
}

std::optional<ReplicaFrame> Receiver::greet(const ReplicaFrame& hello) {
    const std::optional<Parties> between = parties();
    if (!between ||
        !Session::for_hello(*shared_.peers.secret(), *between, hello.session, Session::End::standby)
             .open(AttributeId::replica_hello, hello))
        return std::nullopt;
    if (!talk_ || talk_->session.id() != hello.session) {
        const std::uint64_t number = shared_.nonces.next();
        talk_ = std::make_shared<Talk>(
            Talk{*between,
                 number,
                 {*shared_.peers.secret(), *between, hello.session, number, Session::End::standby}});
    }
    return talk_->session.seal(AttributeId::replica_hello, frame_with_standbys_number(talk_->own_number),
                               hello.nonce);
}

bool Receiver::take_part(const ReplicaFrame& part) {
    Talk& talk = *talk_;
    if (part.message <= talk.complete_messages) return true;
    const bool is_in_turn = part.message == talk.complete_messages + 1 &&
                            talk.progress != Progress::working && talk.progress != Progress::refused;
    if (!is_in_turn || part.length > longest_message || part.offset >= part.length ||
        part.offset % ReplicaFrame::most_bytes != 0)
        return false;
    if (talk.message.empty()) {
        talk.message.resize(part.length);
        talk.parts_missing = (part.length + ReplicaFrame::most_bytes - 1) / ReplicaFrame::most_bytes;
        talk.has_part.assign(talk.parts_missing, false);
    }
    if (part.length != talk.message.size()) return false;
    if (talk.has_part[part.offset / ReplicaFrame::most_bytes]) return true;
    talk.has_part[part.offset / ReplicaFrame::most_bytes] = true;
    std::copy_n(part.bytes.begin(), std::min<std::size_t>(part.bytes.size(), part.length - part.offset),
                &talk.message[part.offset]);
    if (--talk.parts_missing > 0) return true;
    ++talk.complete_messages;
    talk.progress = Progress::working;
    digesting_.spawn(digest(std::exchange(talk.message, {}), talk_));
    return true;
}

Task<> Receiver::digest(std::string message, std::shared_ptr<Talk> talk) {
    auto job = [message = std::move(message)] { return unpack<Delta>(message); };
    Result<Delta> delta = co_await compute_on(*shared_.packer, std::move(job));
    const Turns::Turn turn = co_await shared_.replica.log.take_turn();
    review();
    if (talk != talk_) co_return;
    talk->reply.clear();
    Result<> outcome = delta ? Result<>{} : fail(delta.error());
    if (delta) {
        Task<Result<>> step = delta->wanted_after ? reply_with_state(*delta->wanted_after, *talk)
                                                  : adopt(*std::move(delta), *talk);
        outcome = co_await step;
    }
    if (outcome) {
        talk->progress = is_stored() ? Progress::stored : Progress::not_stored;
        last_refusal_.clear();
        co_return;
    }
    talk->progress = Progress::refused;
    if (std::exchange(last_refusal_, outcome.error().message) != outcome.error().message)
        shared_.log.warning("refused the master's state: {}", printable(last_refusal_));
    if (talk == talk_) shared_.peers.set_has_copy(false);
}

Task<Result<>> Receiver::reply_with_state(Included known, Talk& talk) {
    Result<Delta> whole = co_await shared_.replica.whole(std::move(known));
    if (whole && shared_.replica.is_copy()) whole->marks.awaited.insert(lost_entries);
    if (!whole) co_return fail(whole.error());
    auto job = [delta = *std::move(whole)] { return pack(delta); };
    talk.reply = co_await compute_on(*shared_.packer, std::move(job));
    co_return Result<>{};
}

// The registrations come first, since this manager may be master after the first wait.
Task<Result<>> Receiver::adopt(Delta delta, const Talk& talk) {
    const bool is_whole = delta.state.has_value();
    shared_.peers.adopt(delta.registrations, is_whole);
    const Result<> adopted = co_await shared_.replica.adopt(std::move(delta), talk.parties.master);
    if (adopted && is_whole && &talk == talk_.get()) shared_.peers.set_has_copy(true);
    co_return adopted;
}

}  // namespace weft::state
