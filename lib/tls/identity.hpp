// The listener's certificate and key, and the authorities that it trusts for clients. Immutable, so any
// thread may use it.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "config/settings.hpp"

struct gnutls_session_int;
struct gnutls_certificate_credentials_st;

namespace weft::tls {

struct KeyPair {
    std::string certificate;  // both in PEM
    std::string key;
};

class Identity;
using IdentityPtr = std::shared_ptr<const Identity>;

class Identity {
public:
    // Without a certificate in the settings it takes the one in `own_folder`, which it makes the first time.
    // With no folder it stores nothing.
    static Result<IdentityPtr> load(const config::ApiSettings& settings,
                                    const std::filesystem::path& own_folder);

    const KeyPair& pair() const { return pair_; }
    const std::string& fingerprint() const { return fingerprint_; }
    WallTime expires() const { return expires_; }

    // Before the handshake. The identity must outlive the session.
    void present_in(gnutls_session_int* session) const;
    // The DNS names and URIs of the client's certificate, if a trusted authority vouches for it now.
    std::vector<std::string> names_of_client(gnutls_session_int* session) const;

private:
    KeyPair pair_;
    std::string fingerprint_;
    WallTime expires_;
    bool takes_clients_ = false;
    std::shared_ptr<gnutls_certificate_credentials_st> credentials_;
};

// SHA-256 of the first certificate, as `openssl x509 -fingerprint -sha256` spells it.
Result<std::string> fingerprint_of(std::string_view pem);

}  // namespace weft::tls
