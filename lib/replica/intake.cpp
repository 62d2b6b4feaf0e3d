#include "replica/intake.hpp"

#include "base/text.hpp"

namespace weft::replica {

using wire::AttributeId;
using wire::ReplicaFrame;

std::optional<Parties> Intake::parties() const {
    const sm::Election& election = keepers_.subnet.election();
    if (!election.follows_peer() || !keepers_.secret()) return std::nullopt;
    return Parties{election.leader()->guid, election.self().guid};
}

void Intake::review() {
    if (!talk_ || parties() == talk_->parties) return;
    talk_.reset();
    keepers_.subnet.set_has_copy(false);
}

void Intake::serve(const mad::Packet& request) {
    const wire::Header header = request.mad.header();
    if (header.method != wire::Method::set) return;
    review();
    const std::optional<ReplicaFrame> frame = answer(header.attribute, request.mad.payload<ReplicaFrame>());
    mad::Packet response{request.peer,
                         response_to(request.mad, frame ? wire::Status::ok : wire::Status::invalid_field)};
    response.mad.set_payload(frame.value_or(ReplicaFrame{}));
    dispatcher_.respond(response);
}

std::optional<ReplicaFrame> Intake::answer(AttributeId attribute, const ReplicaFrame& sealed) {
    if (attribute == AttributeId::replica_hello) return greet(sealed);
    const std::optional<ReplicaFrame> frame = talk_ ? talk_->session.open(attribute, sealed) : std::nullopt;
    if (!frame) return std::nullopt;
    if (attribute == AttributeId::replica_part)
        return take_part(*frame) ? std::optional{talk_->session.seal(attribute, {}, sealed.nonce)}
                                 : std::nullopt;
    if (talk_->progress == Progress::not_stored && is_stored()) talk_->progress = Progress::stored;
    return talk_->session.seal(
        attribute,
        {.message = talk_->complete_messages, .offset = static_cast<std::uint32_t>(talk_->progress)},
        sealed.nonce);
}

std::optional<ReplicaFrame> Intake::greet(const ReplicaFrame& hello) {
    const std::optional<Parties> between = parties();
    if (!between || !Session::for_hello(*keepers_.secret(), *between, hello.session, Session::End::standby)
                         .open(AttributeId::replica_hello, hello))
        return std::nullopt;
    if (!talk_ || talk_->session.id() != hello.session) {
        const std::uint64_t number = uniques_.next();
        talk_ = std::make_shared<Talk>(Talk{
            *between, number, {*keepers_.secret(), *between, hello.session, number, Session::End::standby}});
    }
    return talk_->session.seal(AttributeId::replica_hello, frame_with_standbys_number(talk_->own_number),
                               hello.nonce);
}

bool Intake::take_part(const ReplicaFrame& part) {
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

Task<> Intake::digest(std::string message, std::shared_ptr<Talk> talk) {
    auto job = [message = std::move(message)] { return unpack(message); };
    Result<News> news = co_await compute_on(unpacker_, std::move(job));
    review();
    if (talk != talk_) co_return;
    Result<> outcome = news ? Result<>{} : fail(news.error());
    if (news && news->policy.is_whole != (talk->complete_messages == 1))
        outcome = fail(ErrorCode::invalid_argument, "only the first message is to be whole");
    if (outcome) outcome = co_await adopt(*std::move(news));

    if (outcome) {
        talk->progress = is_stored() ? Progress::stored : Progress::not_stored;
        last_refusal_.clear();
    } else {
        talk->progress = Progress::refused;
        if (std::exchange(last_refusal_, outcome.error().message) != outcome.error().message)
            log_.warning("refused the master's state: {}", printable(last_refusal_));
    }
    if (talk == talk_) keepers_.subnet.set_has_copy(outcome.has_value());
}

// All that needs no wait comes first, since this manager may be master after one.
Task<Result<>> Intake::adopt(News news) {
    if (news.policy.lineage.changes < keepers_.policy.lineage().changes)
        co_return fail(ErrorCode::conflict, "its policy is older than this manager's");
    keepers_.subnet.adopt(news.memory);
    if (news.holds) keepers_.subnet.adopt(*std::move(news.holds));
    keepers_.administrator.adopt(news.registrations, news.policy.is_whole);
    const Result<> adopted = co_await keepers_.policy.adopt(std::move(news.policy));
    co_await keepers_.subnet.store_link_holds();
    co_return adopted;
}

}  // namespace weft::replica
