#include "wire/bad_m_key.hpp"

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, BadMKey& details) {
    field(96, 16, details.source);
    field(128, 8, details.method);
    field(144, 16, details.attribute);
    field(160, 32, details.modifier);
    field(192, 64, details.m_key);
    field(264, 1, details.is_directed);
    field(265, 1, details.is_truncated);
    field(266, 6, details.hop_count);
    array_layout(field, 272, 8, details.return_path);
}
template struct Codec<BadMKey>;

}  // namespace weft::wire
