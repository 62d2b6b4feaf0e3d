#include "sim/kernel.hpp"

#include <algorithm>
#include <unordered_map>

#include "wire/smp.hpp"

namespace weft::sim {

class Kernel::Attachment final : public mad::Transport {
public:
    Attachment(Kernel& kernel, PortIndex port)
        : kernel_(kernel), port_(port), id_(++kernel.last_attachment_) {
        kernel_.attachments_[id_] = this;
    }
    Attachment(const Attachment&) = delete;
    Attachment& operator=(const Attachment&) = delete;

    ~Attachment() override {
        kernel_.attachments_.erase(id_);
        if (is_manager_) kernel_.hardware_.set_is_sm(port_, false);
    }

    void deliver_to(mad::Receiver* receiver) override { receiver_ = receiver; }

    Result<> send(const mad::Packet& packet, Duration answer_within) override {
        wire::Header header = packet.mad.header();
        WEFT_TRY(check_first_hop(header, packet.mad));
        mad::Packet outgoing = packet;
        if (!header.is_response() && header.method != wire::Method::trap_repress) {
            header.transaction = std::uint64_t{id_} << 32 | (header.transaction & 0xffff'ffffU);
            outgoing.mad.set_header(header);
            if (answer_within > Duration::zero()) WEFT_TRY(await_answer(header, answer_within));
        }
        // The courier goes by LID, and the receiver is to see where the packet came from.
        if (outgoing.peer.global) outgoing.peer.global->peer = own_gid();
        ++kernel_.sent_[{header.mad_class, header.method, header.attribute}];
        kernel_.carrier_.post(port_, outgoing);
        return {};
    }

    Result<> send_rmpp(const mad::Address& peer, wire::ConstBytes message) override {
        mad::Packet start{.peer = peer};
        std::ranges::copy(message.first(std::min(message.size(), wire::mad_size)), start.mad.bytes.begin());
        const wire::Header header = start.mad.header();
        if (header.mad_class != wire::MadClass::subnet_administration || !header.is_response()) {
            return fail(ErrorCode::invalid_argument, "a table must be a response of subnet administration");
        }
        if (!kernel_.tables_.try_emplace(start.mad.bytes, message.begin(), message.end()).second) {
            return fail(ErrorCode::invalid_argument, "transaction {:#x} is still being answered",
                        header.transaction);
        }
        return send(start, Duration::zero());
    }

    Result<> claim_subnet_manager() override {
        if (is_manager_) return {};
        if (kernel_.hardware_[port_].has_manager()) {
            return fail(ErrorCode::conflict,
                        "another subnet manager holds {}; stop it or choose another port",
                        kernel_.hardware_.name_of(port_));
        }
        is_manager_ = true;
        kernel_.hardware_.set_is_sm(port_, true);
        return {};
    }

    PortIndex port() const { return port_; }
    bool is_manager() const { return is_manager_; }
    bool stop_awaiting(const wire::Header& header) { return awaited_.erase(key_of(header)) > 0; }

    // The receiver may destroy this attachment.
    void receive(const mad::Packet& packet) {
        const auto table = kernel_.tables_.extract(packet.mad.bytes);
        if (receiver_ == nullptr) return;
        if (table) {
            receiver_->on_table(packet, table.mapped());
        } else {
            receiver_->on_packet(packet);
        }
    }

private:
    static std::uint64_t key_of(const wire::Header& header) {
        return header.transaction << 8 | static_cast<std::uint8_t>(header.mad_class);
    }

    Gid own_gid() const {
        const Port& port = kernel_.hardware_[port_];
        return Gid::of_port(port.info.subnet_prefix,
                            kernel_.hardware_.node_of(port_).ports[port.number.value()].guid);
    }

    Result<> check_first_hop(const wire::Header& header, const wire::Mad& mad) const {
        if (header.mad_class != wire::MadClass::subnet_directed || header.returning) return {};
        const PortNumber own = kernel_.hardware_[port_].number;
        const bool starts_here = header.hop_count == 0 || own == PortNumber{0} ||
                                 mad.payload<wire::SmpEnvelope>().initial_path[1] == own;
        if (starts_here && header.hop_pointer == 0) return {};
        return fail(ErrorCode::invalid_argument, "a directed route must start at the local port, {}", own);
    }

    Result<> await_answer(const wire::Header& request, Duration limit) {
        const auto [entry, is_new] = awaited_.try_emplace(key_of(request));
        if (!is_new) {
            return fail(ErrorCode::invalid_argument, "transaction {:#x} is still in flight",
                        request.transaction);
        }
        entry->second = kernel_.loop_.after(limit, [this, request] { give_up(request); });
        return {};
    }

    void give_up(wire::Header request) {
        stop_awaiting(request);
        if (receiver_ != nullptr) receiver_->on_unanswered(request);
    }

    Kernel& kernel_;
    PortIndex port_;
    std::uint32_t id_;
    bool is_manager_ = false;
    mad::Receiver* receiver_ = nullptr;
    std::unordered_map<std::uint64_t, Timer> awaited_;
};

std::unique_ptr<mad::Transport> Kernel::attach(PortIndex end_port) {
    return std::make_unique<Attachment>(*this, end_port);
}

bool Kernel::deliver(const Delivery& delivery) {
    const wire::Header& header = delivery.header;
    Attachment* taker = nullptr;
    if (header.is_response() || header.method == wire::Method::trap_repress) {
        const auto asker = attachments_.find(static_cast<std::uint32_t>(header.transaction >> 32));
        if (asker == attachments_.end()) return false;
        if (asker->second->port() != hardware_.end_port_of(delivery.arrival)) return false;
        // A manager listens for every TrapRepress, whether it waits for one or not.
        const bool is_manager_repress = !header.is_response() && asker->second->is_manager();
        if (asker->second->stop_awaiting(header) || is_manager_repress) taker = asker->second;
    } else {
        taker = server_for(delivery);
    }
    if (taker == nullptr) return false;
    taker->receive(delivery.packet);
    return true;
}

// The port's manager. If it has none, the oldest program there takes the general services.
// Reports are for a subscriber, so a manager leaves them to the others.
Kernel::Attachment* Kernel::server_for(const Delivery& delivery) const {
    Attachment* oldest = nullptr;
    for (const auto& [id, attachment] : attachments_) {
        if (attachment->port() != hardware_.end_port_of(delivery.arrival)) continue;
        if (attachment->is_manager()) {
            if (delivery.header.method != wire::Method::report) return attachment;
        } else if (oldest == nullptr) {
            oldest = attachment;
        }
    }
    return delivery.header.is_smp() ? nullptr : oldest;
}

std::uint64_t Kernel::sent(const MadFilter& filter) const {
    std::uint64_t total = 0;
    for (const auto& [kind, count] : sent_) {
        const auto [mad_class, method, attribute] = kind;
        const bool class_fits =
            filter.mad_class.value_or(mad_class) == mad_class ||
            (filter.mad_class == wire::MadClass::subnet && mad_class == wire::MadClass::subnet_directed);
        if (class_fits && filter.method.value_or(method) == method &&
            filter.attribute.value_or(attribute) == attribute) {
            total += count;
        }
    }
    return total;
}

}  // namespace weft::sim
