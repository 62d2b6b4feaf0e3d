// A client's port, through libibumad. Anything that goes wrong is thrown.
#pragma once

#include <cstdint>
#include <vector>

#include "wire/mad.hpp"

namespace weft::compare {

// How many requests a client keeps in flight.
constexpr std::size_t client_window = 16;

class ClientPort {
public:
    // Directed routes, or subnet administration.
    explicit ClientPort(wire::MadClass mad_class);
    ClientPort(const ClientPort&) = delete;
    ClientPort& operator=(const ClientPort&) = delete;
    ~ClientPort();

    void send(wire::Mad request, std::uint32_t number);

    struct Answer {
        std::uint32_t number;
        wire::Mad mad;
        bool is_good;  // neither lost nor refused
    };
    Answer receive();

private:
    bool is_directed_;
    int manager_lid_ = 0;
    int handle_ = -1;
    int agent_ = -1;
    std::vector<std::uint8_t> buffer_;
};

}  // namespace weft::compare
