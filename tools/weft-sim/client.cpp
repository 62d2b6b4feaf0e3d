#include "weft-sim/client.hpp"

#include <cerrno>

#include <endian.h>

#include "base/text.hpp"
#include "weft-sim/output.hpp"

namespace weft::weft_sim {
namespace {

constexpr unsigned tag_shift = 48;  // the library keeps its agent's number in the sixteen bits below
constexpr int inputs_per_turn = 64;
constexpr std::size_t longest_backlog = 16'384;
constexpr Duration retry_interval = 2ms;

std::size_t class_bit(wire::MadClass mad_class) {
    return static_cast<std::size_t>(mad_class);
}

// The library does not pass on the program's choice, so this is the one that the kernel's own clients make.
std::uint16_t default_key_index(const sim::Port& port) {
    return sim::accepting_index(port, default_partition.as_full()).value_or(0);
}

}  // namespace

ClientTag tag_of(const wire::Header& header) {
    return ClientTag{header.transaction >> tag_shift};
}

Result<std::unique_ptr<Client>> Client::start(daemon::SystemLoop& loop, sim::Network& network, Socket socket,
                                              const Arrival& arrival) {
    if (!socket.connect(arrival.input)) {
        return fail(ErrorCode::not_found, "process {} has no input socket", arrival.process);
    }
    std::unique_ptr<Client> client{new Client{loop, network, std::move(socket), arrival}};
    client->watch_ =
        WEFT_TRY(loop.watch(client->socket_.descriptor(), [self = client.get()] { self->take_input(); }));
    WEFT_TRY(client->set_is_manager(arrival.serves_every_class));
    return client;
}

Client::~Client() {
    take_input();  // what a program sent just before it left still goes out
    if (is_manager_) network_.set_is_sm(arrival_.port, false);
}

Result<> Client::set_is_manager(bool is_manager) {
    if (is_manager == is_manager_) return {};
    if (is_manager && network_.hardware()[arrival_.port].has_manager()) {
        return fail(ErrorCode::conflict, "another subnet manager holds {}",
                    network_.hardware().name_of(arrival_.port));
    }
    is_manager_ = is_manager;
    network_.set_is_sm(arrival_.port, is_manager);
    return {};
}

bool Client::takes_answers(const wire::Header& header) const {
    return classes_sent_[class_bit(header.mad_class)];
}

bool Client::takes_requests(const wire::Header& header) const {
    using enum wire::MadClass;
    if (!is_manager_) return false;
    if (!arrival_.serves_every_class)
        return header.is_smp() || header.mad_class == subnet_administration ||
               header.mad_class == replication;
    // It became a manager before it could register anything, and that alone raises a trap.
    return !header.is_smp() || classes_sent_[class_bit(subnet)] || classes_sent_[class_bit(subnet_directed)];
}

void Client::take_input() {
    MadMessage message;
    for (int count = 0; count < inputs_per_turn; ++count) {
        const auto received = socket_.receive(bytes_of(message));
        if (!received) return;
        const std::uint64_t length = be64toh(message.length);
        if (received->size == sizeof message && length >= wire::mad_header_size && length <= wire::mad_size) {
            post(message);
        } else {
            say_refused(fmt::format("process {} sent {} that hold no MAD", arrival_.process,
                                    counted(received->size, "byte")));
        }
    }
}

void Client::post(const MadMessage& message) {
    const std::size_t length = be64toh(message.length);
    mad::Packet packet{.peer = {.lid = Lid{be16toh(static_cast<std::uint16_t>(message.destination_lid))},
                                .queue_pair = be32toh(message.destination_queue_pair),
                                .qkey = mad::general_services_qkey,
                                .pkey_index = default_key_index(network_.hardware()[arrival_.port])}};
    std::ranges::copy(std::span{message.mad.bytes}.first(length), packet.mad.bytes.begin());

    wire::Header header = packet.mad.header();
    classes_sent_.set(class_bit(header.mad_class));
    if (!header.is_response() && header.method != wire::Method::trap_repress) {
        header.transaction &= (std::uint64_t{1} << tag_shift) - 1;
        header.transaction |= std::uint64_t{arrival_.tag.value()} << tag_shift;
        packet.mad.set_header(header);
    }
    network_.post(arrival_.port, packet, length);
}

void Client::deliver(const sim::Delivery& delivery) {
    const std::uint32_t queue_pair = htobe32(delivery.header.is_smp() ? 0 : 1);
    MadMessage message{.destination_lid = htobe16(network_.hardware()[arrival_.port].info.lid.value()),
                       .source_lid = htobe16(delivery.packet.peer.lid.value()),
                       .destination_queue_pair = queue_pair,
                       .source_queue_pair = queue_pair,
                       .length = htobe64(delivery.length),
                       .mad = delivery.packet.mad};
    if (wire::Header header = delivery.header; header.mad_class == wire::MadClass::subnet_directed) {
        header.hop_pointer = 0;
        message.mad.set_header(header);
    }
    send(message);
}

void Client::hand_back(const wire::Mad& mad) {
    send({.error_number = htobe32(ETIMEDOUT), .length = htobe64(wire::mad_size), .mad = mad});
}

// A program that does not read loses its own MADs, and delays nobody.
void Client::send(const MadMessage& message) {
    if (backlog_.size() < longest_backlog) backlog_.push_back(message);
    if (!next_try_.is_pending()) send_backlog();
}

void Client::send_backlog() {
    for (; !backlog_.empty(); backlog_.pop_front()) {
        if (socket_.send(bytes_of(backlog_.front())) != Sent::not_yet) continue;
        next_try_ = loop_.after(retry_interval, [this] { send_backlog(); });
        return;
    }
}

}  // namespace weft::weft_sim
