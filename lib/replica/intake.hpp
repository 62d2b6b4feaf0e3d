// A standby's end: it puts the parts of its master's messages together, and hands each to the keepers. Any
// host can send it frames, and none that is not sealed by that master changes anything.
#pragma once

#include "replica/keepers.hpp"
#include "replica/session.hpp"

namespace weft::replica {

class Intake {
public:
    Intake(const sm::Surroundings& surroundings, Keepers keepers, Worker& unpacker, Uniques& uniques)
        : dispatcher_(surroundings.dispatcher),
          log_(surroundings.log),
          keepers_(keepers),
          unpacker_(unpacker),
          uniques_(uniques) {}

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
    };

    std::optional<Parties> parties() const;
    std::optional<wire::ReplicaFrame> answer(wire::AttributeId attribute, const wire::ReplicaFrame& sealed);
    std::optional<wire::ReplicaFrame> greet(const wire::ReplicaFrame& hello);
    bool is_stored() const { return keepers_.policy.is_stored() && keepers_.subnet.has_stored_link_holds(); }
    bool take_part(const wire::ReplicaFrame& part);
    Task<> digest(std::string message, std::shared_ptr<Talk> talk);
    Task<Result<>> adopt(News news);

    mad::Dispatcher& dispatcher_;
    Log log_;
    Keepers keepers_;
    Worker& unpacker_;
    Uniques& uniques_;
    std::shared_ptr<Talk> talk_;
    std::string last_refusal_;
    TaskGroup digesting_;
};

}  // namespace weft::replica
