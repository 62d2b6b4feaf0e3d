#include "rdma/connection.hpp"

#include <algorithm>
#include <cerrno>
#include <random>

#include <endian.h>
#include <infiniband/verbs.h>
#include <unistd.h>

#include "base/byte_size.hpp"
#include "base/file.hpp"
#include "rdma/devices.hpp"

namespace weft::rdma {
namespace {

// 4.096 us times 2 to this power is 0.27 s. With the retries, silence fails a request in about 2 s.
constexpr std::uint8_t acknowledgement_timeout = 16;
constexpr std::uint8_t most_retries = 6;            // soft-RoCE takes 7 to mean for ever
constexpr std::uint8_t most_not_ready_retries = 6;  // and here every adapter does
constexpr std::uint8_t not_ready_pause = 12;        // 0.64 ms
constexpr int most_reads_at_once = 16;
constexpr int remote_access = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;

std::uint8_t reads_within(int device_limit) {
    return static_cast<std::uint8_t>(std::clamp(device_limit, 0, most_reads_at_once));
}

}  // namespace

Connection::Connection(local::Port port, ConnectionSettings settings)
    : port_(std::move(port)),
      settings_(std::move(settings)),
      endpoint_{.lid = port_.lid,
                .gid = settings_.gid.gid,
                .gid_type = settings_.gid.type,
                .mtu = port_.mtu,
                .pkey = settings_.pkey.key,
                .first_packet = PacketNumber{std::random_device{}() & largest_24_bit_number}} {}

Result<Connection> Connection::open(const local::Port& port, const ConnectionSettings& settings) {
    Connection connection{port, settings};
    connection.context_ = WEFT_TRY(open_device(port.device));
    WEFT_TRY(connection.read_limits());
    WEFT_TRY(connection.register_buffer());
    WEFT_TRY(connection.create_queues());
    WEFT_TRY(connection.join_partition());
    return connection;
}

Failure Connection::cannot(std::string_view what, int error_number) const {
    return fail_with_errno(error_number, fmt::format("cannot {} on {}", what, port_.name()));
}

Result<> Connection::read_limits() {
    ibv_device_attr device{};
    if (const int error_number = ibv_query_device(context_.get(), &device); error_number != 0)
        return cannot("read the limits", error_number);
    const Capacity& wanted = settings_.capacity;
    if (std::cmp_greater(wanted.requests, device.max_qp_wr)) {
        return fail(ErrorCode::limit_exceeded, "a send queue of {} holds at most {} requests, not {}",
                    port_.device, device.max_qp_wr, wanted.requests);
    }
    // Reads may have a lower limit than writes. Zero says that they have none of their own.
    const int segments = device.max_sge_rd > 0 ? std::min(device.max_sge, device.max_sge_rd) : device.max_sge;
    if (std::cmp_greater(wanted.segments, segments)) {
        return fail(ErrorCode::limit_exceeded, "too many segments: {} takes {} in a request, not {}",
                    port_.device, segments, wanted.segments);
    }
    endpoint_.reads_served = reads_within(device.max_qp_rd_atom);
    reads_asked_ = reads_within(device.max_qp_init_rd_atom);
    return {};
}

Result<> Connection::register_buffer() {
    domain_.reset(ibv_alloc_pd(context_.get()));
    if (!domain_) return cannot("make a protection domain", errno);

    // Whole pages, so that the adapter is given none that holds anything else.
    const std::size_t size = settings_.capacity.buffer_bytes;
    const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
    memory_.reset(static_cast<std::uint8_t*>(std::aligned_alloc(page, (size + page - 1) / page * page)));
    if (!memory_) return cannot("allocate a buffer", ENOMEM);
    std::ranges::fill(buffer(), 0);

    const int access = IBV_ACCESS_LOCAL_WRITE | (settings_.exposes_buffer ? remote_access : 0);
    region_.reset(ibv_reg_mr(domain_.get(), memory_.get(), size, access));
    if (region_) return {};
    if (errno != ENOMEM && errno != EPERM) return cannot("register a buffer", errno);
    return fail(ErrorCode::limit_exceeded, "cannot lock a buffer of {} in memory; raise ulimit -l",
                rounded_byte_size(size));
}

Result<> Connection::create_queues() {
    // After a failure every request completes, signalled or not.
    const Capacity& capacity = settings_.capacity;
    completions_.reset(
        ibv_create_cq(context_.get(), static_cast<int>(capacity.requests), nullptr, nullptr, 0));
    if (!completions_) return cannot("make a completion queue", errno);

    ibv_qp_init_attr_ex wanted{.send_cq = completions_.get(),
                               .recv_cq = completions_.get(),
                               .cap = {.max_send_wr = capacity.requests,
                                       .max_recv_wr = 1,
                                       .max_send_sge = capacity.segments,
                                       .max_recv_sge = 1},
                               .qp_type = IBV_QPT_RC,
                               .comp_mask = IBV_QP_INIT_ATTR_PD,
                               .pd = domain_.get()};
    if (settings_.interface == Interface::extended) {
        ibv_qp_init_attr_ex extended = wanted;
        extended.comp_mask |= IBV_QP_INIT_ATTR_SEND_OPS_FLAGS;
        extended.send_ops_flags = IBV_QP_EX_WITH_RDMA_WRITE | IBV_QP_EX_WITH_RDMA_READ;
        queue_pair_.reset(ibv_create_qp_ex(context_.get(), &extended));
    }
    if (!queue_pair_ || ibv_qp_to_qp_ex(queue_pair_.get()) == nullptr) {
        settings_.interface = Interface::post_send;
        queue_pair_.reset(ibv_create_qp_ex(context_.get(), &wanted));
    }
    if (!queue_pair_) return cannot("make a queue pair of that size", errno);
    endpoint_.queue_pair = QueuePairNumber{queue_pair_->qp_num};
    return {};
}

Result<> Connection::join_partition() {
    ibv_qp_attr change{};
    change.qp_state = IBV_QPS_INIT;
    change.qp_access_flags = settings_.exposes_buffer ? remote_access : 0;
    change.pkey_index = settings_.pkey.index.value();
    change.port_num = port_.number.value();
    const int error_number = ibv_modify_qp(
        queue_pair_.get(), &change, IBV_QP_STATE | IBV_QP_ACCESS_FLAGS | IBV_QP_PKEY_INDEX | IBV_QP_PORT);
    if (error_number != 0) return cannot(fmt::format("use the P_Key {}", endpoint_.pkey), error_number);
    return {};
}

Result<> Connection::connect(const Endpoint& peer, ServiceLevel service_level) {
    WEFT_TRY(start_receiving(peer, service_level));
    return start_sending(peer);
}

Result<> Connection::start_receiving(const Endpoint& peer, ServiceLevel service_level) {
    if (!std::in_range<std::uint8_t>(settings_.gid.index.value()))
        return fail(ErrorCode::unsupported,
                    "a queue pair cannot use a GID past index 255; choose an earlier one");
    ibv_qp_attr change{};
    change.qp_state = IBV_QPS_RTR;
    change.path_mtu = static_cast<ibv_mtu>(std::min(endpoint_.mtu, peer.mtu));
    change.dest_qp_num = peer.queue_pair.value();
    change.rq_psn = peer.first_packet.value();
    change.max_dest_rd_atomic = endpoint_.reads_served;
    change.min_rnr_timer = not_ready_pause;

    ibv_ah_attr& path = change.ah_attr;
    path.dlid = peer.lid.value();
    path.sl = service_level.value();
    path.port_num = port_.number.value();
    path.is_global = 1;
    path.grh.dgid.global = {htobe64(peer.gid.high), htobe64(peer.gid.low)};
    path.grh.sgid_index = static_cast<std::uint8_t>(settings_.gid.index.value());
    path.grh.hop_limit = port_.is_infiniband() ? 1 : 64;  // RoCE v2 may cross IP routers

    const int error_number =
        ibv_modify_qp(queue_pair_.get(), &change,
                      IBV_QP_STATE | IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
                          IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    if (error_number != 0) return cannot(fmt::format("find a path to {}", peer.gid), error_number);
    return {};
}

Result<> Connection::start_sending(const Endpoint& peer) {
    ibv_qp_attr change{};
    change.qp_state = IBV_QPS_RTS;
    change.sq_psn = endpoint_.first_packet.value();
    change.timeout = acknowledgement_timeout;
    change.retry_cnt = most_retries;
    change.rnr_retry = most_not_ready_retries;
    change.max_rd_atomic = std::min(reads_asked_, peer.reads_served);
    const int error_number = ibv_modify_qp(queue_pair_.get(), &change,
                                           IBV_QP_STATE | IBV_QP_SQ_PSN | IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT |
                                               IBV_QP_RNR_RETRY | IBV_QP_MAX_QP_RD_ATOMIC);
    if (error_number != 0) return cannot("start the queue pair", error_number);
    return {};
}

RemoteMemory Connection::exposed() const {
    return {reinterpret_cast<std::uintptr_t>(memory_.get()), RemoteKey{region_->rkey}};
}

}  // namespace weft::rdma
