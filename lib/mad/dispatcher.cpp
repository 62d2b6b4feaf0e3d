#include "mad/dispatcher.hpp"

namespace weft::mad {
namespace {

// With another version or method, the payload may have any layout.
bool is_sound_answer(const wire::Header& header) {
    return header.base_version == 1 && (header.method == wire::Method::get_response ||
                                        header.mad_class == wire::MadClass::subnet_administration);
}

}  // namespace

Dispatcher::Dispatcher(Transport& transport) : transport_(transport) {
    transport_.deliver_to(this);
}

Dispatcher::~Dispatcher() {
    transport_.deliver_to(nullptr);
}

void Dispatcher::serve(wire::MadClass mad_class, Server server) {
    servers_[mad_class] = std::move(server);
}

void Dispatcher::respond(const Packet& response) {
    std::ignore = transport_.send(response, Duration::zero());
}

bool Dispatcher::allows(const wire::Header& request) const {
    const bool is_for_a_manager = request.mad_class == wire::MadClass::replication ||
                                  (request.is_smp() && request.attribute == wire::AttributeId::sm_info);
    return request.method != wire::Method::set || is_for_a_manager || !may_write_ || may_write_();
}

Result<TransactionId> Dispatcher::ask(Packet request, Duration answer_within, OnAnswer on_answer) {
    const TransactionId transaction{++last_transaction_};
    wire::Header header = request.mad.header();
    header.transaction = transaction.value();
    request.mad.set_header(header);
    WEFT_TRY(transport_.send(request, answer_within));
    questions_[transaction] = {header.mad_class, header.attribute, request.peer.lid, std::move(on_answer)};
    return transaction;
}

void Dispatcher::abandon(TransactionId transaction) {
    questions_.erase(transaction);
}

void Dispatcher::on_packet(const Packet& packet) {
    const wire::Header header = packet.mad.header();
    if (header.is_response()) {
        settle(header, &packet);
    } else if (const auto found = servers_.find(header.mad_class); found != servers_.end() && found->second) {
        found->second(packet);
    }
}

void Dispatcher::on_unanswered(const wire::Header& request) {
    settle(request, nullptr);
}

void Dispatcher::settle(const wire::Header& header, const Packet* response) {
    const auto found = questions_.find(TransactionId{header.transaction});
    if (found == questions_.end() || found->second.mad_class != header.mad_class) return;
    if (response != nullptr) {
        // A redirection carries ClassPortInfo in place of what was asked for.
        const bool on_topic =
            header.attribute == found->second.attribute || header.status != wire::Status::ok;
        // Any host can send to QP1, so it must not be able to answer for another.
        const bool from_peer = header.is_smp() || response->peer.lid == found->second.asked;
        if (!on_topic || !from_peer || !is_sound_answer(header)) return;
    }
    const OnAnswer on_answer = std::move(found->second.on_answer);
    questions_.erase(found);
    on_answer(response != nullptr ? &response->mad : nullptr);
}

}  // namespace weft::mad
