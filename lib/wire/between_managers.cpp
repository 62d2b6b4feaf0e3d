#include "wire/between_managers.hpp"

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, ExtendedSmInfo& both) {
    field.nested(0, both.info);
    SmInfoExtension& extension = both.extension;
    field(192, 32, extension.mark);
    field(224, 4, extension.state);
    field(228, 1, extension.has_given_secret);
    field(229, 1, extension.declines);
    field(230, 1, extension.has_copy);
    field(231, 1, extension.has_claim);
    field(232, 1, extension.applies_policy);
    field(256, 64, extension.head.writer);
    field(320, 64, extension.head.index);
    field(384, 64, extension.policy_digest);
    field(448, 64, extension.seal);
}
template struct Codec<ExtendedSmInfo>;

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
