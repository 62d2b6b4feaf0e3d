// A standby's end: it puts the parts of its master's messages together, and takes each in. Any host can send
// it frames, and none that is not sealed by that master changes anything.
#pragma once

#include "state/peers.hpp"

namespace weft::state {

class Receiver {
public:
    explicit Receiver(Replication& shared) : shared_(shared) {}

    void serve(const mad::Packet& request);
    // Ends the session unless this manager still follows its master.
    void review();

private:
    struct Talk {
        Parties parties;
        std::uint64_t own_number = 0;
        Session session;
        std::uint32_t complete_messages = 0;
        Progress progress = Progress::stored;
        std::string message;  // the next one
        std::vector<bool> has_part;
        std::size_t parts_missing = 0;
        std::string reply;  // to the last one
    };

    std::optional<Parties> parties() const;
    std::optional<wire::ReplicaFrame> answer(wire::AttributeId attribute, const wire::ReplicaFrame& sealed);
    std::optional<wire::ReplicaFrame> greet(const wire::ReplicaFrame& hello);
    bool is_stored() const { return !shared_.replica.log.save_failure(); }
    bool take_part(const wire::ReplicaFrame& part);
    Task<> digest(std::string message, std::shared_ptr<Talk> talk);
    Task<Result<>> reply_with_state(Included known, Talk& talk);
    Task<Result<>> adopt(Delta delta, const Talk& talk);

    Replication& shared_;
    std::shared_ptr<Talk> talk_;
    std::string last_refusal_;
    TaskGroup digesting_;
};

}  // namespace weft::state
