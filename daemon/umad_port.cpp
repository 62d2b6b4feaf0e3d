#include "daemon/umad_port.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>

#include <endian.h>
#include <fcntl.h>
#include <infiniband/umad.h>

#include "wire/smp.hpp"

namespace weft::daemon {
namespace {

using wire::MadClass;

// Every class that is sent from a manager's port or addressed to it.
constexpr std::array port_classes{MadClass::subnet, MadClass::subnet_directed,
                                  MadClass::subnet_administration, MadClass::performance};

constexpr std::uint64_t method_bit(wire::Method method) {
    return std::uint64_t{1} << static_cast<unsigned>(method);
}

Failure cannot_open(const LocalPort& port, int error_number) {
    if (error_number == EACCES || error_number == EPERM) {
        return fail(ErrorCode::permission_denied,
                    "no permission to manage {}; run weftd as root, or let its user read and write the umad "
                    "and issm devices in /dev/infiniband",
                    port.name());
    }
    if (error_number == ENOENT) {
        return fail(ErrorCode::not_found,
                    "{} has no management device in /dev/infiniband; run modprobe ib_umad, or pass the "
                    "devices into the container",
                    port.name());
    }
    return fail_with_errno(error_number, "cannot open " + port.name());
}

Arrival to_arrival(void* buffer, std::size_t length) {
    const ib_mad_addr_t& from = *umad_get_mad_addr(buffer);
    Arrival arrival{.is_returned = umad_status(buffer) != 0};
    mad::Address& peer = arrival.packet.peer;
    peer.lid = Lid{be16toh(from.lid)};
    peer.queue_pair = be32toh(from.qpn);
    // The kernel does not report the Q_Key, and an answer needs it.
    peer.qkey = peer.queue_pair == 0 ? 0 : mad::general_services_qkey;
    peer.pkey_index = static_cast<std::uint16_t>(umad_get_pkey(buffer));
    peer.service_level = from.sl;
    peer.path_bits = from.path_bits;
    std::memcpy(arrival.packet.mad.bytes.data(), umad_get_mad(buffer), std::min(length, wire::mad_size));
    return arrival;
}

}  // namespace

Result<std::unique_ptr<UmadPort>> UmadPort::open(const LocalPort& port) {
    // libibumad would find this missing too, but it prints a complaint of its own.
    if (!FileDescriptor{::open(IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE, O_RDONLY | O_CLOEXEC)}) {
        return cannot_open(port, errno);
    }
    const int handle = umad_open_port(port.device.c_str(), static_cast<int>(port.number));
    if (handle < 0) return cannot_open(port, handle == -EIO ? errno : -handle);

    std::unique_ptr<UmadPort> opened{new UmadPort{port, handle}};
    for (const MadClass mad_class : port_classes) {
        opened->agents_[mad_class] = WEFT_TRY(opened->register_agent(mad_class, 0));
    }
    return opened;
}

// umad_size() is right only once a port is open.
UmadPort::UmadPort(LocalPort local, int handle)
    : local_(std::move(local)),
      handle_(handle),
      outgoing_(umad_size() + wire::mad_size),
      incoming_(umad_size() + wire::mad_size) {}

UmadPort::~UmadPort() {
    give_up_claim();
    umad_close_port(handle_);
}

Result<std::uint32_t> UmadPort::register_agent(MadClass mad_class, std::uint64_t methods) const {
    umad_reg_attr wanted{};
    wanted.mgmt_class = static_cast<std::uint8_t>(mad_class);
    wanted.mgmt_class_version = mad_class == MadClass::subnet_administration ? 2 : 1;
    wanted.method_mask[0] = methods;
    std::uint32_t agent = 0;
    const int error_number = umad_register2(handle_, &wanted, &agent);
    if (error_number == 0) return agent;
    // The kernel gives each method on a port to one agent only.
    if (error_number == EINVAL && methods != 0) return taken();
    return fail(
        ErrorCode::unavailable,
        "{} refuses management class {:#04x} ({}); choose another port with port.device and port.number",
        local_.name(), wanted.mgmt_class, std::generic_category().message(error_number));
}

Failure UmadPort::taken() const {
    return fail(ErrorCode::conflict,
                "another subnet manager is running on {}; stop it, choose another port with port.device and "
                "port.number, or watch beside it with --observe",
                local_.name());
}

Result<> UmadPort::check_unclaimed() {
    if (!local_.has_manager) return {};
    // The bit may have outlived its manager, so ask.
    const wire::Mad question = wire::directed_smp({}, wire::Method::get, wire::AttributeId::sm_info, 0);
    constexpr auto patience = 500ms;
    WEFT_TRY(send({mad::Address::directed(), question}, patience));
    const std::optional<Arrival> answer = receive(patience).value_or(std::nullopt);
    if (answer && !answer->is_returned) {
        const wire::Header header = answer->packet.mad.header();
        if (header.is_response() && header.status == wire::Status::ok) return taken();
    }
    return {};
}

Result<> UmadPort::claim() {
    if (issm_) return {};
    // Opening issm raises a trap at once, so the agents come first.
    constexpr std::uint64_t served =
        method_bit(wire::Method::get) | method_bit(wire::Method::set) | method_bit(wire::Method::trap);
    WEFT_TRY(register_agent(MadClass::subnet, served));
    WEFT_TRY(register_agent(MadClass::subnet_directed, served));

    std::array<char, PATH_MAX> path{};
    if (umad_get_issm_path(local_.device.c_str(), static_cast<int>(local_.number), path.data(), PATH_MAX) <
        0) {
        return cannot_open(local_, ENOENT);
    }
    const int issm = ::open(path.data(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (issm < 0) return errno == EAGAIN ? taken() : cannot_open(local_, errno);
    issm_ = FileDescriptor{issm};
    return {};
}

Result<> UmadPort::send(const mad::Packet& packet, Duration answer_within) {
    const std::uint8_t mad_class = packet.mad.bytes[1];
    const auto agent = agents_.find(MadClass{mad_class});
    if (agent == agents_.end()) return fail(ErrorCode::unsupported, "no agent for class {:#04x}", mad_class);

    const mad::Address& to = packet.peer;
    void* buffer = outgoing_.data();
    umad_set_addr_net(buffer, htobe16(to.lid.value()), htobe32(to.queue_pair), to.service_level,
                      htobe32(to.qkey));
    umad_set_pkey(buffer, to.pkey_index);
    umad_get_mad_addr(buffer)->path_bits = to.path_bits;
    std::memcpy(umad_get_mad(buffer), packet.mad.bytes.data(), wire::mad_size);

    // Rounded up, because the kernel drops the answer to a request that was sent with no time-out.
    const auto timeout =
        static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(answer_within).count());
    if (umad_send(handle_, static_cast<int>(agent->second), buffer, wire::mad_size, timeout, 0) < 0) {
        const int error_number = errno;
        return fail_with_errno(error_number, "cannot send on " + local_.name());
    }
    return {};
}

Result<std::optional<Arrival>> UmadPort::receive(std::chrono::milliseconds patience) {
    while (true) {
        auto length = static_cast<int>(incoming_.size() - umad_size());
        const int returned =
            umad_recv(handle_, incoming_.data(), &length, static_cast<int>(patience.count()));
        if (returned >= 0) return to_arrival(incoming_.data(), length);
        if (returned == -ETIMEDOUT || returned == -EAGAIN || errno == EINTR) return std::nullopt;
        if (returned != -ENOSPC) return fail_with_errno(-returned, "cannot receive on " + local_.name());
        // A message that does not fit stays at the head of the queue until it is read whole.
        incoming_.resize(umad_size() + length);
    }
}

}  // namespace weft::daemon
