#include "wire/between_managers.hpp"

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, SmInfoWithCard& both) {
    field.nested(0, both.info);
    ManagerCard& card = both.card;
    field(192, 32, card.mark);
    field(224, 8, card.version);
    field(232, 4, card.state);
    field(236, 1, card.has_secret);
    field(237, 1, card.declines);
    field(238, 1, card.has_copy);
    field(256, 32, card.policy_changes);
    field(288, 64, card.policy_change_id);
    field(352, 64, card.policy_digest);
    field(416, 64, card.seal);
}
template struct Codec<SmInfoWithCard>;

void layout(auto& field, ReplicaFrame& frame) {
    field(8, 24, frame.oui);
    field(32, 64, frame.session);
    field(96, 64, frame.nonce);
    field(160, 32, frame.message);
    field(192, 32, frame.offset);
    field(224, 32, frame.length);
    array_layout(field, 256, 8, frame.seal);
    array_layout(field, 384, 8, frame.bytes);
}
template struct Codec<ReplicaFrame>;

}  // namespace weft::wire
