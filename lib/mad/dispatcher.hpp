// Shares one transport: responses go to the client that asked, requests to the server of their class.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <unordered_map>

#include "mad/failure_log.hpp"
#include "mad/transport.hpp"

namespace weft::mad {

using TransactionId = Id<struct TransactionTag, std::uint32_t>;

class Dispatcher final : private Receiver {
public:
    using Server = std::function<void(const Packet& request)>;
    using OnAnswer = std::function<void(const wire::Mad* response)>;  // null if none will come

    explicit Dispatcher(Transport& transport);
    Dispatcher(const Dispatcher&) = delete;
    Dispatcher& operator=(const Dispatcher&) = delete;
    ~Dispatcher() override;

    // An empty server ends the service.
    void serve(wire::MadClass mad_class, Server server);
    // A response that cannot be sent is as good as lost on the way: the peer asks again.
    void respond(const Packet& response);
    Result<> respond_with_table(const Address& peer, wire::ConstBytes message) {
        return transport_.send_rmpp(peer, message);
    }

    // Every Set to a device needs this to be true as it is sent, whichever part of the manager sends it.
    void require_for_sets(std::function<bool()> may_write) { may_write_ = std::move(may_write); }
    bool allows(const wire::Header& request) const;

    // Sends under a fresh transaction id. `on_answer` is called at most once, and not after `abandon`.
    Result<TransactionId> ask(Packet request, Duration answer_within, OnAnswer on_answer);
    void abandon(TransactionId transaction);

    FailureLog& failures() { return failures_; }
    const FailureLog& failures() const { return failures_; }

private:
    struct Question {
        wire::MadClass mad_class;
        wire::AttributeId attribute;
        Lid asked;
        OnAnswer on_answer;
    };

    void on_packet(const Packet& packet) override;
    void on_unanswered(const wire::Header& request) override;
    void settle(const wire::Header& header, const Packet* response);

    Transport& transport_;
    std::function<bool()> may_write_;
    std::map<wire::MadClass, Server> servers_;
    std::unordered_map<TransactionId, Question> questions_;
    std::uint32_t last_transaction_ = 0;
    FailureLog failures_;
};

}  // namespace weft::mad
