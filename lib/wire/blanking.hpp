// Makes a MAD fit to be shown to others. P_Keys and Q_Keys stay: they name things, and open nothing.
#pragma once

#include "wire/mad.hpp"

namespace weft::wire {

// Zeroes M_Keys, SM_Keys, the SA's key, service keys and CC_Keys, and all that managers tell each other. The
// message is a MAD, or a whole table of the SA.
void blank_keys(Bytes message);

}  // namespace weft::wire
