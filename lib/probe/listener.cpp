#include "probe/listener.hpp"

namespace weft::probe {
namespace {

// The reason that the prober is given goes by these codes.
constexpr ErrorCode not_a_member_code = ErrorCode::refused;
constexpr ErrorCode other_gid_code = ErrorCode::conflict;

Refusal refusal_for(const Error& error) {
    if (error.code == not_a_member_code) return {Refusal::Reason::not_a_member};
    return {error.code == other_gid_code ? Refusal::Reason::other_kind_of_gid
                                         : Refusal::Reason::cannot_connect};
}

// Rounds must come in order, and their numbers have a limit, so this ends.
Result<bool> check_rounds(Channel& channel, std::span<std::uint8_t> buffer) {
    const TimePoint deadline = time_now() + longest_session;
    bool is_intact = true;
    for (std::uint64_t round = 0;; ++round) {
        const Message message = WEFT_TRY(channel.receive(deadline));
        if (const auto* farewell = std::get_if<Farewell>(&message))
            return farewell->passed && is_intact && round > 0;
        if (message != Message{Written{round}}) return channel.out_of_turn();
        const Damage damage = compare(buffer, {round, rdma::Operation::write});
        is_intact = is_intact && damage.wrong_bytes == 0;
        fill(buffer, {round, rdma::Operation::read});
        WEFT_TRY(channel.send(damage));
    }
}

}  // namespace

Result<rdma::Connection> answer_with_connection(const LocalEnd& local_end, const Request& request) {
    const PKey partition = request.endpoint.pkey.base();
    const std::optional<local::PKeyEntry> key = local::key_of_partition(local_end.port, partition);
    if (!key) {
        return fail(not_a_member_code, "the prober asked for partition {}, of which {} is not a member",
                    partition, local_end.port.name());
    }
    if (!local_end.can_address(request.endpoint)) {
        return fail(other_gid_code, "the prober's GID {} ({}) and this end's {} ({}) are of different kinds",
                    request.endpoint.gid, to_string(request.endpoint.gid_type), local_end.gid.gid,
                    to_string(local_end.gid.type));
    }
    rdma::Connection connection =
        WEFT_TRY(rdma::Connection::open(local_end.port, {.gid = local_end.gid,
                                                         .pkey = *key,
                                                         .capacity = {.buffer_bytes = request.buffer_bytes},
                                                         .exposes_buffer = true}));
    WEFT_TRY(connection.connect(request.endpoint, request.service_level));
    return connection;
}

Result<Session> serve(Admission admission, const LocalEndFilter& filter) {
    Channel& channel = admission.channel;
    const Result<rdma::Connection> connection = find_local_end(filter).and_then(
        [&](const LocalEnd& local_end) { return answer_with_connection(local_end, admission.request); });
    if (!connection) {
        std::ignore = channel.send(refusal_for(connection.error()));
        return fail(connection.error());
    }
    WEFT_TRY(channel.send(Offer{connection->endpoint(), connection->exposed()}));
    const bool passed = WEFT_TRY(check_rounds(channel, connection->buffer()));
    return Session{channel.socket().address, admission.request.endpoint.pkey.base(), admission.turned_away,
                   passed};
}

}  // namespace weft::probe
