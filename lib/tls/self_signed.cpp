#include "tls/self_signed.hpp"

#include <array>
#include <set>
#include <span>

#include <arpa/inet.h>
#include <fmt/ranges.h>
#include <gnutls/crypto.h>
#include <unistd.h>

#include "tls/gnutls.hpp"

namespace weft::tls {
namespace {

constexpr std::string_view cannot_make = "cannot make a certificate";

std::string text_taken_from(gnutls_datum_t datum) {
    std::string text{reinterpret_cast<const char*>(datum.data), datum.size};
    gnutls_free(datum.data);
    return text;
}

int add_name(gnutls_x509_crt_t certificate, const std::string& name) {
    const auto add = [&](gnutls_x509_subject_alt_name_t type, const void* bytes, std::size_t size) {
        return gnutls_x509_crt_set_subject_alt_name(certificate, type, bytes, static_cast<unsigned>(size),
                                                    GNUTLS_FSAN_APPEND);
    };
    in6_addr address{};
    if (::inet_pton(AF_INET, name.c_str(), &address) == 1)
        return add(GNUTLS_SAN_IPADDRESS, &address, sizeof(in_addr));
    if (::inet_pton(AF_INET6, name.c_str(), &address) == 1)
        return add(GNUTLS_SAN_IPADDRESS, &address, sizeof address);
    return add(GNUTLS_SAN_DNSNAME, name.data(), name.size());
}

}  // namespace

Result<KeyPair> make_self_signed(const config::ListenAddress& listener) {
    gnutls_x509_privkey_t key = nullptr;
    WEFT_TRY(checked(gnutls_x509_privkey_init(&key), cannot_make));
    const std::unique_ptr<gnutls_x509_privkey_int, decltype(&gnutls_x509_privkey_deinit)> owner{
        key, gnutls_x509_privkey_deinit};
    WEFT_TRY(checked(gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA,
                                                  GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1), 0),
                     cannot_make));
    std::array<char, 256> host{};
    ::gethostname(host.data(), host.size() - 1);
    std::array<unsigned char, 16> serial{};
    WEFT_TRY(checked(gnutls_rnd(GNUTLS_RND_NONCE, serial.data(), serial.size()), cannot_make));
    serial.front() = 1;  // it must be positive

    const Certificate made = blank_certificate();
    gnutls_x509_crt_t certificate = made.get();
    for (const std::string& name :
         std::set<std::string>{host.data(), "localhost", "127.0.0.1", "::1", listener.host})
        WEFT_TRY(checked(add_name(certificate, name), cannot_make));
    // The clock may be wrong at a first boot, so the start is a fixed time in the past.
    constexpr std::time_t start_of_2020 = 1'577'836'800;
    constexpr std::time_t never = -1;
    const std::string subject = fmt::format("CN=weftd {:02x}", fmt::join(std::span{serial}.last(4), ""));
    gnutls_datum_t certificate_pem{};
    gnutls_datum_t key_pem{};
    for (const int outcome : {
             gnutls_x509_crt_set_version(certificate, 3),
             gnutls_x509_crt_set_serial(certificate, serial.data(), serial.size()),
             gnutls_x509_crt_set_dn(certificate, subject.c_str(), nullptr),
             gnutls_x509_crt_set_activation_time(certificate, start_of_2020),
             gnutls_x509_crt_set_expiration_time(certificate, never),
             gnutls_x509_crt_set_key(certificate, key),
             gnutls_x509_crt_set_basic_constraints(certificate, 0, -1),
             gnutls_x509_crt_set_key_purpose_oid(certificate, GNUTLS_KP_TLS_WWW_SERVER, 0),
             gnutls_x509_crt_sign2(certificate, certificate, key, GNUTLS_DIG_SHA256, 0),
             gnutls_x509_crt_export2(certificate, GNUTLS_X509_FMT_PEM, &certificate_pem),
             gnutls_x509_privkey_export2(key, GNUTLS_X509_FMT_PEM, &key_pem),
         })
        WEFT_TRY(checked(outcome, cannot_make));
    return KeyPair{text_taken_from(certificate_pem), text_taken_from(key_pem)};
}

}  // namespace weft::tls
