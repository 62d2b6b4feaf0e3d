// The certificate that Weft makes where it is given none.
#pragma once

#include "tls/identity.hpp"

namespace weft::tls {

// For this machine's name, the loopback addresses and the listener's own. It never expires.
Result<KeyPair> make_self_signed(const config::ListenAddress& listener);

}  // namespace weft::tls
