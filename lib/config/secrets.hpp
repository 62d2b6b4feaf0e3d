// secrets.yaml. It is apart from the settings so that those can be shown, copied and put under version
// control. No error message quotes anything from this file.
#pragma once

#include <cstdint>
#include <optional>

#include "base/secret_key.hpp"
#include "config/settings.hpp"
#include "config/sources.hpp"

namespace weft::config {

// The SM_Key and SA key that OpenSM and the stock tools use unless told otherwise.
constexpr std::uint64_t well_known_key = 1;

struct Secrets {
    std::optional<SecretKey> shared;  // by all the managers of the fabric
    std::uint64_t sm_key = well_known_key;
    std::uint64_t sa_key = well_known_key;
    std::optional<SecretKey> previous_shared;  // only to open ports that still hold M_Keys made from it
    std::uint64_t cc_key = 0;

    bool operator==(const Secrets&) const = default;
};

// With no file there are no secrets.
Result<Secrets> load_secrets(const Sources& sources);

// protection.m_key_lease, or as much longer as sm.poll_interval needs to keep it running.
Duration m_key_lease_of(const Settings& settings);
// Refuses a lease that has to be made longer, if M_Keys were asked for.
Result<> check_protection(const Settings& settings);

}  // namespace weft::config
