#include "daemon/umad_port.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstring>
#include <memory>

#include <endian.h>
#include <fcntl.h>
#include <infiniband/umad.h>
#include <sys/mman.h>
#include <unistd.h>

#include "wire/between_managers.hpp"
#include "wire/smp.hpp"

namespace weft::daemon {
namespace {

using wire::MadClass;

// Every class that is sent from a manager's port or addressed to it.
constexpr std::array port_classes{
    MadClass::subnet,      MadClass::subnet_directed,    MadClass::subnet_administration,
    MadClass::performance, MadClass::congestion_control, MadClass::nvidia,
    MadClass::replication};

// How often the kernel sends a window of an RMPP message again. It waits up to two seconds each time.
constexpr int rmpp_retries = 3;

bool carries(Interfaces interfaces, MadClass mad_class) {
    const bool is_smp = wire::Header{.mad_class = mad_class}.is_smp();
    return interfaces != (is_smp ? Interfaces::general_services : Interfaces::subnet_management);
}

std::bitset<128> methods_served(MadClass mad_class) {
    using enum wire::Method;
    const auto bit = [](wire::Method method) {
        return std::bitset<128>{}.set(static_cast<std::size_t>(method));
    };
    // Unknown methods too, since they are owed an error. Reports are for the subscribers on this port.
    if (mad_class == MadClass::subnet_administration) return ~bit(report);
    if (mad_class == MadClass::performance || mad_class == MadClass::congestion_control ||
        mad_class == MadClass::nvidia)
        return {};
    if (mad_class == MadClass::replication) return bit(set);
    return bit(get) | bit(set) | bit(trap);
}

Failure cannot_open(const local::Port& port, int error_number) {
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

mad::Address read_address(const ib_mad_addr_t& from) {
    mad::Address peer{.lid = Lid{be16toh(from.lid)},
                      .queue_pair = be32toh(from.qpn),
                      // The kernel does not report the Q_Key, and an answer needs it.
                      .qkey = from.qpn == 0 ? 0 : mad::general_services_qkey,
                      .pkey_index = from.pkey_index,
                      .service_level = from.sl,
                      .path_bits = from.path_bits};
    if (from.grh_present != 0) {
        peer.global = {
            .peer = {be64toh(from.ib_gid.global.subnet_prefix), be64toh(from.ib_gid.global.interface_id)},
            .flow_label = be32toh(from.flow_label),
            .local_gid_index = from.gid_index,
            .hop_limit = from.hop_limit,
            .traffic_class = from.traffic_class};
    }
    return peer;
}

ib_mad_addr_t write_address(const mad::Address& peer) {
    ib_mad_addr_t to{};
    to.lid = htobe16(peer.lid.value());
    to.qpn = htobe32(peer.queue_pair);
    to.qkey = htobe32(peer.qkey);
    to.pkey_index = peer.pkey_index;
    to.sl = peer.service_level;
    to.path_bits = peer.path_bits;
    if (peer.global) {
        to.grh_present = 1;
        to.ib_gid.global.subnet_prefix = htobe64(peer.global->peer.high);
        to.ib_gid.global.interface_id = htobe64(peer.global->peer.low);
        to.flow_label = htobe32(peer.global->flow_label);
        to.gid_index = peer.global->local_gid_index;
        to.hop_limit = peer.global->hop_limit;
        to.traffic_class = peer.global->traffic_class;
    }
    return to;
}

// To fault in 64 MiB by small pages would keep other requests waiting for tens of milliseconds.
void reserve_in_huge_pages(std::vector<std::uint8_t>& buffer, std::size_t size) {
    buffer.reserve(size);
    const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    void* start = buffer.data();
    if (std::align(page, page, start, size) != nullptr) ::madvise(start, size - (size % page), MADV_HUGEPAGE);
}

// One long message must not keep its memory for good.
void shrink(std::vector<std::uint8_t>& buffer) {
    const std::size_t usual = umad_size() + wire::mad_size;
    if (buffer.size() > usual) buffer = std::vector<std::uint8_t>(usual);
}

Arrival to_arrival(void* buffer, std::size_t length) {
    Arrival arrival{.packet = {.peer = read_address(*umad_get_mad_addr(buffer))},
                    .is_returned = umad_status(buffer) != 0};
    std::memcpy(arrival.packet.mad.bytes.data(), umad_get_mad(buffer), std::min(length, wire::mad_size));
    return arrival;
}

}  // namespace

Result<std::unique_ptr<UmadPort>> UmadPort::open(const local::Port& port, Interfaces interfaces) {
    // libibumad would find this missing too, but it prints a complaint of its own.
    if (!FileDescriptor{::open(IB_UMAD_ABI_DIR "/" IB_UMAD_ABI_FILE, O_RDONLY | O_CLOEXEC)}) {
        return cannot_open(port, errno);
    }
    const int handle = umad_open_port(port.device.c_str(), port.number.value());
    if (handle < 0) return cannot_open(port, handle == -EIO ? errno : -handle);

    std::unique_ptr<UmadPort> opened{new UmadPort{port, handle}};
    for (const MadClass mad_class : port_classes) {
        if (carries(interfaces, mad_class)) WEFT_TRY(opened->register_agent(mad_class, {}));
    }
    return opened;
}

// umad_size() is right only once a port is open.
UmadPort::UmadPort(local::Port port, int handle)
    : local_(std::move(port)),
      handle_(handle),
      outgoing_(umad_size() + wire::mad_size),
      incoming_(umad_size() + wire::mad_size) {}

UmadPort::~UmadPort() {
    give_up_claim();
    umad_close_port(handle_);
}

// The new agent sends its class from now on. That matters for RMPP: its acknowledgements come as
// requests, and the kernel looks for the transfer only at the agent that serves them.
Result<> UmadPort::register_agent(MadClass mad_class, const Methods& served) {
    const bool is_administration = mad_class == MadClass::subnet_administration;
    umad_reg_attr wanted{};
    wanted.mgmt_class = static_cast<std::uint8_t>(mad_class);
    wanted.mgmt_class_version = is_administration || mad_class == MadClass::congestion_control ? 2 : 1;
    wanted.rmpp_version = is_administration ? 1 : 0;
    if (mad_class == MadClass::replication) wanted.oui = wire::replication_oui;
    wanted.method_mask[0] = (served << 64 >> 64).to_ullong();
    wanted.method_mask[1] = (served >> 64).to_ullong();
    std::uint32_t id = 0;
    const int error_number = umad_register2(handle_, &wanted, &id);
    if (error_number == 0) {
        agents_[mad_class] = {.id = id, .serves = served.any()};
        return {};
    }
    // The kernel gives each method on a port to one agent only.
    if (error_number == EINVAL && served.any()) return taken();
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
    if (!local_.has_manager() || !has_agent(MadClass::subnet_directed)) return {};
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
    // IsSM raises a trap at once, so the agents come first.
    for (const auto& [mad_class, agent] : agents_) {
        const Methods served = methods_served(mad_class);
        if (served.any() && !agent.serves) WEFT_TRY(register_agent(mad_class, served));
    }
    if (issm_ || !has_agent(MadClass::subnet)) return {};
    return raise_is_sm();
}

Result<> UmadPort::raise_is_sm() {
    std::array<char, PATH_MAX> path{};
    if (umad_get_issm_path(local_.device.c_str(), local_.number.value(), path.data(), PATH_MAX) < 0) {
        return cannot_open(local_, ENOENT);
    }
    const int issm = ::open(path.data(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (issm < 0) return errno == EAGAIN ? taken() : cannot_open(local_, errno);
    issm_ = FileDescriptor{issm};
    return {};
}

Result<> UmadPort::send(const mad::Packet& packet, Duration answer_within) {
    return transmit(packet.peer, packet.mad.bytes, {.answer_within = answer_within});
}

Result<> UmadPort::send_rmpp(const mad::Address& peer, wire::ConstBytes message) {
    if (message.size() < wire::mad_header_size)
        return fail(ErrorCode::invalid_argument, "an RMPP message needs a MAD header");
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    if (message.size() > huge_page) reserve_in_huge_pages(outgoing_, umad_size() + message.size());
    Result<> sent = transmit(peer, message, {.retries = rmpp_retries});
    shrink(outgoing_);
    return sent;
}

Result<> UmadPort::transmit(const mad::Address& peer, wire::ConstBytes message, Persistence persistence) {
    const std::uint8_t mad_class = message[1];
    const auto agent = agents_.find(MadClass{mad_class});
    if (agent == agents_.end()) return fail(ErrorCode::unsupported, "no agent for class {:#04x}", mad_class);

    outgoing_.resize(umad_size());
    outgoing_.insert(outgoing_.end(), message.begin(), message.end());
    void* buffer = outgoing_.data();
    *umad_get_mad_addr(buffer) = write_address(peer);

    // Rounded up, because the kernel drops the answer to a request that was sent with no time-out.
    const auto timeout = std::chrono::ceil<std::chrono::milliseconds>(persistence.answer_within);
    if (umad_send(handle_, static_cast<int>(agent->second.id), buffer, static_cast<int>(message.size()),
                  static_cast<int>(timeout.count()), persistence.retries) < 0) {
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
        if (returned >= 0) {
            const Arrival arrival = to_arrival(incoming_.data(), length);
            shrink(incoming_);
            return arrival;
        }
        if (returned == -ETIMEDOUT || returned == -EAGAIN || errno == EINTR) return std::nullopt;
        if (returned != -ENOSPC) return fail_with_errno(-returned, "cannot receive on " + local_.name());
        // A message that does not fit stays at the head of the queue until it is read whole.
        incoming_.resize(umad_size() + length);
    }
}

Result<PortDevices> open_devices(const local::ManagementPort& port) {
    PortDevices devices;
    if (port.gsi) devices.push_back(WEFT_TRY(UmadPort::open(*port.gsi, Interfaces::general_services)));
    devices.push_back(
        WEFT_TRY(UmadPort::open(port.smi, port.gsi ? Interfaces::subnet_management : Interfaces::both)));
    return devices;
}

}  // namespace weft::daemon
