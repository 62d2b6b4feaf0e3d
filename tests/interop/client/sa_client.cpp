// Sends the requests of a file to the subnet administrator, one after the other, and prints each answer in
// hex on a line of its own. The line is empty if none came. The file holds, for each request, the
// milliseconds to wait and 256 bytes, all in hex.
#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <span>
#include <vector>

#include <infiniband/umad.h>
#include <infiniband/umad_sa.h>

namespace {

constexpr int mad_size = 256;
using Bytes = std::vector<std::uint8_t>;

class Client {
public:
    bool open() {
        umad_port_t local{};
        if (umad_init() != 0 || umad_get_port(nullptr, 0, &local) != 0) return false;
        manager_ = static_cast<int>(local.sm_lid);
        umad_release_port(&local);
        port_ = umad_open_port(nullptr, 0);
        agent_ = umad_register(port_, UMAD_CLASS_SUBN_ADM, UMAD_SA_CLASS_VERSION, 0, nullptr);
        return agent_ >= 0;
    }

    Bytes ask(const Bytes& request, int milliseconds) const {
        Bytes buffer(umad_size() + mad_size);
        const std::span mad{static_cast<std::uint8_t*>(umad_get_mad(buffer.data())), mad_size};
        std::ranges::copy(request, mad.begin());
        umad_set_addr(buffer.data(), manager_, 1, 0, static_cast<int>(UMAD_QKEY));
        if (umad_send(port_, agent_, buffer.data(), mad_size, milliseconds, 0) != 0) return {};
        for (int length = mad_size; umad_recv(port_, buffer.data(), &length, milliseconds) >= 0;
             length = mad_size) {
            // Only the low half of a transaction id is the sender's own.
            const bool is_its_answer =
                std::ranges::equal(mad.subspan(12, 4), std::span{request}.subspan(12, 4));
            if (is_its_answer && umad_status(buffer.data()) == 0) return {mad.begin(), mad.begin() + length};
        }
        return {};
    }

private:
    int manager_ = 0;
    int port_ = -1;
    int agent_ = -1;
};

}  // namespace

int main(int count, char** words) {
    std::ifstream requests{count == 2 ? std::span{words, 2}[1] : ""};
    Client client;
    if (!requests || !client.open()) {
        std::cerr << "sa-client needs a file of requests, and a port\n";
        return 1;
    }
    for (int milliseconds = 0; requests >> std::hex >> milliseconds;) {
        Bytes request;
        for (unsigned byte = 0; request.size() < mad_size && requests >> byte;)
            request.push_back(static_cast<std::uint8_t>(byte));
        request.resize(mad_size);
        for (const unsigned byte : client.ask(request, milliseconds)) std::cout << std::hex << byte << ' ';
        std::cout << '\n';
    }
}
