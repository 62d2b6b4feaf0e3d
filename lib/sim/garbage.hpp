// MADs that no sound device or host would send. A link's CRC rules out silent corruption, so an answer is
// never left with a good header over a wrong payload.
#pragma once

#include "sim/random.hpp"
#include "wire/mad.hpp"

namespace weft::sim {

// The answer with its header cut short or one field of it wrong, and noise for a payload.
wire::Mad malformed(const wire::Mad& answer, Random& random);

// A request or a trap for a manager, near enough to a real one to get past the first checks. It is never one
// that the port's own agent would carry out.
wire::Mad garbage_for_a_manager(Random& random);

}  // namespace weft::sim
