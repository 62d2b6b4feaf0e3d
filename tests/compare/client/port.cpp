#include "compare/client/port.hpp"

#include <cstring>
#include <stdexcept>

#include <infiniband/umad.h>

#include "base/ids.hpp"

namespace weft::compare {
namespace {

// OpenSM answers nothing while it routes, which takes it most of a minute on a large fabric.
constexpr int patience_milliseconds = 120'000;
constexpr std::uint32_t general_qkey = 0x8001'0000;

}  // namespace

ClientPort::ClientPort(wire::MadClass mad_class)
    : is_directed_(mad_class == wire::MadClass::subnet_directed) {
    umad_port_t local{};
    if (umad_get_port(nullptr, 0, &local) != 0) throw std::runtime_error{"there is no port"};
    manager_lid_ = static_cast<int>(local.sm_lid);
    umad_release_port(&local);
    handle_ = umad_open_port(nullptr, 0);
    agent_ = umad_register(handle_, static_cast<int>(mad_class), is_directed_ ? 1 : 2, 0, nullptr);
    if (agent_ < 0) throw std::runtime_error{"cannot open the port"};
    buffer_.resize(umad_size() + wire::mad_size);
}

ClientPort::~ClientPort() {
    umad_close_port(handle_);
}

void ClientPort::send(wire::Mad request, std::uint32_t number) {
    wire::Header header = request.header();
    header.transaction = number;
    request.set_header(header);
    std::memset(buffer_.data(), 0, umad_size());
    std::memcpy(umad_get_mad(buffer_.data()), request.bytes.data(), wire::mad_size);
    if (is_directed_) {
        umad_set_addr(buffer_.data(), permissive_lid.value(), 0, 0, 0);
    } else {
        umad_set_addr(buffer_.data(), manager_lid_, 1, 0, static_cast<int>(general_qkey));
    }
    if (umad_send(handle_, agent_, buffer_.data(), wire::mad_size, patience_milliseconds, 0) != 0)
        throw std::runtime_error{"cannot send"};
}

ClientPort::Answer ClientPort::receive() {
    int length = wire::mad_size;
    if (umad_recv(handle_, buffer_.data(), &length, patience_milliseconds) < 0)
        throw std::runtime_error{"no answer came"};
    wire::Mad mad;
    std::memcpy(mad.bytes.data(), umad_get_mad(buffer_.data()), wire::mad_size);
    const wire::Header header = mad.header();
    return {static_cast<std::uint32_t>(header.transaction), mad,
            umad_status(buffer_.data()) == 0 && header.status == wire::Status::ok};
}

}  // namespace weft::compare
