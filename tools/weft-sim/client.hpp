// One program under libumad2sim, and the MADs that pass between it and its port.
#pragma once

#include <bitset>
#include <deque>
#include <memory>

#include "daemon/system_loop.hpp"
#include "sim/network.hpp"
#include "weft-sim/protocol.hpp"
#include "weft-sim/socket.hpp"

namespace weft::weft_sim {

// Marks a client's requests, in the top bits of the transaction id. Unlike a slot it is not soon used again,
// so a late answer never reaches a successor.
using ClientTag = Id<struct ClientTagTag, std::uint16_t>;

ClientTag tag_of(const wire::Header& header);

struct Arrival {
    ClientTag tag;
    std::uint32_t process = 0;
    sim::PortIndex port;
    SocketName control;  // where its control messages come from
    SocketName input;
    bool serves_every_class = false;  // it was started with SIM_SET_ISSM
};

class Client {
public:
    static Result<std::unique_ptr<Client>> start(daemon::SystemLoop& loop, sim::Network& network,
                                                 Socket socket, const Arrival& arrival);
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;
    ~Client();

    const Arrival& arrival() const { return arrival_; }
    bool is_alive() const { return socket_.connect(arrival_.input); }
    bool is_manager() const { return is_manager_; }
    Result<> set_is_manager(bool is_manager);

    // The library crashes on a class that the program has not registered, and never says which those are.
    bool takes_answers(const wire::Header& header) const;
    bool takes_requests(const wire::Header& header) const;

    void deliver(const sim::Delivery& delivery);
    // The library has no time-outs, so a program learns of a loss only by getting its MAD back.
    void hand_back(const wire::Mad& mad);

private:
    Client(EventLoop& loop, sim::Network& network, Socket socket, const Arrival& arrival)
        : loop_(loop), network_(network), socket_(std::move(socket)), arrival_(arrival) {}

    void take_input();
    void post(const MadMessage& message);
    void send(const MadMessage& message);
    void send_backlog();

    EventLoop& loop_;
    sim::Network& network_;
    Socket socket_;
    Arrival arrival_;
    bool is_manager_ = false;
    std::bitset<256> classes_sent_;
    std::deque<MadMessage> backlog_;
    Timer next_try_;
    daemon::Watch watch_;
};

}  // namespace weft::weft_sim
