#include "wire/between_managers.hpp"

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, SmInfoWithCard& both) {
    field.nested(0, both.info);
    ManagerCard& card = both.card;
    field(192, 32, card.mark);
    field(224, 4, card.state);
    field(228, 1, card.has_given_secret);
    field(229, 1, card.declines);
    field(230, 1, card.has_copy);
    field(231, 1, card.has_claim);
    field(232, 1, card.applies_policy);
    field(256, 64, card.head.writer);
    field(320, 64, card.head.index);
    field(384, 64, card.policy_digest);
    field(448, 64, card.seal);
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
