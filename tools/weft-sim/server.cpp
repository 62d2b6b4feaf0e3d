#include "weft-sim/server.hpp"

#include <algorithm>

#include "weft-sim/output.hpp"

namespace weft::weft_sim {
namespace {

// A datagram socket gives no sign when its peer closes.
constexpr Duration reaping_interval = 200ms;

}  // namespace

Result<std::unique_ptr<Server>> Server::start(daemon::SystemLoop& loop, sim::Network& network,
                                              std::string name) {
    WEFT_TRY(SocketName::of(name + ":ctl4194304"));  // the longest that a client may need
    Socket control = WEFT_TRY(Socket::bind(name + ":ctl"));
    std::unique_ptr<Server> server{new Server{loop, network, std::move(name), std::move(control)}};
    server->watch_ = WEFT_TRY(
        loop.watch(server->control_.descriptor(), [self = server.get()] { self->take_control_message(); }));
    network.replace_mad_layer(server.get());
    return server;
}

void Server::reap_the_dead() {
    std::erase_if(clients_, [](const auto& entry) { return !entry.second->is_alive(); });
    if (!clients_.empty()) next_reaping_ = loop_.after(reaping_interval, [this] { reap_the_dead(); });
}

bool Server::deliver(const sim::Delivery& delivery) {
    const wire::Header& header = delivery.header;
    const sim::PortIndex port = network_.hardware().end_port_of(delivery.arrival);
    const bool is_answer = header.is_response() || header.method == wire::Method::trap_repress;
    const Client* asker = is_answer ? asker_of(header) : nullptr;
    for (const auto& [slot, client] : clients_) {
        if (client->arrival().port != port) continue;
        if (is_answer ? client.get() != asker : !client->takes_requests(header)) continue;
        client->deliver(delivery);
        return true;
    }
    return false;
}

// A lost response comes back too, to whoever asked.
void Server::on_lost(const mad::Packet& packet) {
    const wire::Header header = packet.mad.header();
    if (header.method == wire::Method::trap_repress) return;
    if (Client* asker = asker_of(header)) asker->hand_back(packet.mad);
}

Client* Server::asker_of(const wire::Header& header) const {
    for (const auto& [slot, client] : clients_) {
        if (client->arrival().tag == tag_of(header) && client->takes_answers(header)) return client.get();
    }
    return nullptr;
}

void Server::take_control_message() {
    ControlMessage message;
    const auto received = control_.receive(bytes_of(message));
    if (!received) return;
    const bool is_sound = received->size == sizeof message && message.magic == ControlMessage::right_magic;
    const Result<> outcome = is_sound ? answer(message, received->sender)
                                      : fail(ErrorCode::invalid_argument, "{} that are no control message",
                                             counted(received->size, "byte"));
    if (!outcome) {
        say_refused(outcome.error().message);
        message = {.type = Control::refusal};
    }
    control_.send(bytes_of(message), received->sender);
}

Result<> Server::answer(ControlMessage& message, const SocketName& sender) {
    if (message.type == Control::connect) return admit(message, sender);
    const auto found = clients_.find(message.slot);
    if (found == clients_.end() || found->second->arrival().control != sender) {
        if (message.type == Control::disconnect) return {};
        return fail(ErrorCode::not_found, "a control message from a program that is not client {}",
                    message.slot);
    }
    const sim::PortIndex port = found->second->arrival().port;
    const sim::Model& model = network_.hardware().node_of(port).model;
    switch (message.type) {
        case Control::disconnect: clients_.erase(found); return {};
        case Control::get_vendor: message.put(Vendor{model.vendor_id, model.device_id}); return {};
        case Control::get_node_info: describe(port, wire::AttributeId::node_info, message); return {};
        case Control::get_port_info: describe(port, wire::AttributeId::port_info, message); return {};
        case Control::get_pkeys: describe(port, wire::AttributeId::pkey_table, message); return {};
        case Control::set_is_sm: return found->second->set_is_manager(message.get<std::uint32_t>() != 0);
        default:
            return fail(ErrorCode::unsupported, "a control message of type {}",
                        static_cast<std::uint32_t>(message.type));
    }
}

Result<> Server::admit(ControlMessage& message, const SocketName& sender) {
    auto greeting = message.get<Greeting>();
    // A process that greets again has run another program.
    std::erase_if(clients_, [&](const auto& entry) { return entry.second->arrival().control == sender; });
    reap_the_dead();
    if (clients_.size() == most_clients) {
        return fail(ErrorCode::limit_exceeded, "there are {} clients already", most_clients);
    }
    std::uint32_t slot = 0;
    while (clients_.contains(slot)) ++slot;

    const sim::PortIndex port =
        WEFT_TRY(port_at({greeting.node.begin(), std::ranges::find(greeting.node, '\0')}));
    const SocketName input = WEFT_TRY(SocketName::of(fmt::format("{}:in{}", name_, greeting.id)));
    const Arrival arrival{.tag = unused_tag(),
                          .process = greeting.id,
                          .port = port,
                          .control = sender,
                          .input = input,
                          .serves_every_class = greeting.is_sm != 0};
    Socket socket = WEFT_TRY(Socket::bind(fmt::format("{}:out{}", name_, slot)));
    clients_.emplace(slot, WEFT_TRY(Client::start(loop_, network_, std::move(socket), arrival)));
    next_reaping_ = loop_.after(reaping_interval, [this] { reap_the_dead(); });

    greeting = {.id = slot};
    network_.hardware().node_of(arrival.port).id.copy(greeting.node.data(), greeting.node.size() - 1);
    message.put(greeting);
    return {};
}

Result<sim::PortIndex> Server::port_at(std::string_view node) const {
    const sim::Hardware& hardware = network_.hardware();
    if (node.empty()) return hardware.default_port();
    if (!hardware.find_node(node)) {
        return fail(ErrorCode::not_found, "SIM_HOST is {}, and no node has that name", in_quotes(node));
    }
    return hardware.port_named({std::string{node}});
}

// Tag 0 is left to the devices' own traps.
ClientTag Server::unused_tag() {
    const auto has_it = [this](const auto& entry) { return entry.second->arrival().tag == last_tag_; };
    while (true) {
        last_tag_ = ClientTag{last_tag_.value() + 1};
        if (last_tag_ != ClientTag{} && std::ranges::none_of(clients_, has_it)) return last_tag_;
    }
}

void Server::describe(sim::PortIndex port, wire::AttributeId attribute, ControlMessage& message) {
    const wire::Mad answer = network_.ask_own_agent(port, attribute);
    std::copy_n(&answer.bytes[wire::payload_offset<wire::PortInfo>], message.data.size(),
                message.data.begin());
}

}  // namespace weft::weft_sim
