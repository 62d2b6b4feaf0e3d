// GnuTLS's handles and results in C++.
#pragma once

#include <memory>
#include <string>

#include <gnutls/gnutls.h>
#include <gnutls/x509.h>

#include "base/result.hpp"

namespace weft::tls {

using Certificate = std::unique_ptr<gnutls_x509_crt_int, decltype(&gnutls_x509_crt_deinit)>;

inline Result<> checked(int outcome, std::string_view what) {
    if (outcome >= 0) return {};
    return fail(ErrorCode::invalid_argument, "{}: {}", what, gnutls_strerror(outcome));
}

// The library only reads what it is given this way.
inline gnutls_datum_t datum_of(std::string_view bytes) {
    return {reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
            static_cast<unsigned>(bytes.size())};
}

inline Certificate blank_certificate() {
    gnutls_x509_crt_t made = nullptr;
    if (gnutls_x509_crt_init(&made) < 0) throw std::bad_alloc{};
    return {made, gnutls_x509_crt_deinit};
}

}  // namespace weft::tls
