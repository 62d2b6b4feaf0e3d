#include "tls/identity.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <fmt/ranges.h>

#include "base/file.hpp"
#include "tls/gnutls.hpp"
#include "tls/self_signed.hpp"

namespace weft::tls {
namespace {

constexpr std::size_t longest_pem_file = 1U << 20;

Result<KeyPair> read_pair(const std::filesystem::path& certificate, const std::filesystem::path& key) {
    KeyPair pair;
    pair.certificate = WEFT_TRY(read_text_file(certificate, longest_pem_file));
    pair.key = WEFT_TRY(read_text_file(key, longest_pem_file));
    return pair;
}

// A full disk must not keep the manager from starting, so a pair that cannot be stored is used all the same.
// The certificate is written last, so a crash leaves no half of a pair in use.
Result<KeyPair> own_pair(const config::ListenAddress& listener, const std::filesystem::path& certificate,
                         const std::filesystem::path& key) {
    if (!certificate.has_parent_path()) return make_self_signed(listener);
    if (std::error_code ignored; exists(certificate, ignored) && exists(key, ignored))
        return read_pair(certificate, key);
    KeyPair pair = WEFT_TRY(make_self_signed(listener));
    if (write_private_file(key, pair.key)) std::ignore = write_private_file(certificate, pair.certificate);
    return pair;
}

Result<Certificate> first_certificate_in(std::string_view pem) {
    Certificate certificate = blank_certificate();
    const gnutls_datum_t bytes = datum_of(pem);
    WEFT_TRY(
        checked(gnutls_x509_crt_import(certificate.get(), &bytes, GNUTLS_X509_FMT_PEM), "a certificate"));
    return certificate;
}

std::vector<std::string> names_in(gnutls_x509_crt_t certificate) {
    constexpr unsigned most_names = 64;
    std::vector<std::string> names;
    for (unsigned place = 0; place < most_names; ++place) {
        std::array<char, 1024> name{};
        std::size_t size = name.size();
        const int type =
            gnutls_x509_crt_get_subject_alt_name(certificate, place, name.data(), &size, nullptr);
        if (type == GNUTLS_E_REQUESTED_DATA_NOT_AVAILABLE) break;
        if (type == GNUTLS_SAN_DNSNAME || type == GNUTLS_SAN_URI) names.emplace_back(name.data(), size);
    }
    return names;
}

}  // namespace

Result<std::string> fingerprint_of(std::string_view pem) {
    const Certificate certificate = WEFT_TRY(first_certificate_in(pem));
    std::array<unsigned char, 32> digest{};
    std::size_t size = digest.size();
    WEFT_TRY(
        checked(gnutls_x509_crt_get_fingerprint(certificate.get(), GNUTLS_DIG_SHA256, digest.data(), &size),
                "a fingerprint"));
    return fmt::format("{:02X}", fmt::join(digest, ":"));
}

Result<IdentityPtr> Identity::load(const config::ApiSettings& settings,
                                   const std::filesystem::path& own_folder) {
    std::filesystem::path certificate_file = settings.certificate_file;
    std::filesystem::path key_file =
        settings.key_file.empty() ? settings.certificate_file : settings.key_file;
    auto identity = std::make_shared<Identity>();
    if (certificate_file.empty()) {
        if (!key_file.empty())
            return fail(ErrorCode::invalid_argument, "api.key_file is set, but api.certificate_file is not");
        certificate_file = own_folder / "api-certificate.pem";
        key_file = own_folder / "api-key.pem";
        identity->pair_ = WEFT_TRY(
            own_pair(settings.listen.value_or(config::ListenAddress{"::1"}), certificate_file, key_file));
    } else {
        identity->pair_ = WEFT_TRY(read_pair(certificate_file, key_file));
    }

    gnutls_certificate_credentials_t credentials = nullptr;
    WEFT_TRY(checked(gnutls_certificate_allocate_credentials(&credentials), "TLS"));
    identity->credentials_.reset(credentials, gnutls_certificate_free_credentials);
    const gnutls_datum_t chain = datum_of(identity->pair_.certificate);
    const gnutls_datum_t key = datum_of(identity->pair_.key);
    WEFT_TRY(checked(
        gnutls_certificate_set_x509_key_mem(credentials, &chain, &key, GNUTLS_X509_FMT_PEM),
        key_file == certificate_file
            ? fmt::format(
                  "{} is not a certificate with its unencrypted key, in PEM, and api.key_file is empty",
                  key_file.native())
            : fmt::format("{} and {} are not a certificate and its unencrypted key, in PEM",
                          certificate_file.native(), key_file.native())));
    identity->fingerprint_ = WEFT_TRY(fingerprint_of(identity->pair_.certificate));
    const Certificate first = WEFT_TRY(first_certificate_in(identity->pair_.certificate));
    const std::time_t end = gnutls_x509_crt_get_expiration_time(first.get());
    constexpr std::time_t latest =
        std::chrono::floor<std::chrono::seconds>(WallTime::duration::max()).count();
    identity->expires_ = WallTime{std::chrono::seconds{end < 0 ? latest : std::min(end, latest)}};

    if (settings.client_ca_file.empty()) return identity;
    const std::string text = WEFT_TRY(read_text_file(settings.client_ca_file, longest_pem_file));
    const gnutls_datum_t authorities = datum_of(text);
    if (gnutls_certificate_set_x509_trust_mem(credentials, &authorities, GNUTLS_X509_FMT_PEM) <= 0)
        return fail(ErrorCode::invalid_argument, "{} holds no certificate in PEM", settings.client_ca_file);
    identity->takes_clients_ = true;
    return identity;
}

void Identity::present_in(gnutls_session_t session) const {
    gnutls_credentials_set(session, GNUTLS_CRD_CERTIFICATE, credentials_.get());
    gnutls_certificate_server_set_request(session, takes_clients_ ? GNUTLS_CERT_REQUEST : GNUTLS_CERT_IGNORE);
}

std::vector<std::string> Identity::names_of_client(gnutls_session_t session) const {
    constexpr unsigned longest_chain = 8;
    unsigned length = 0;
    const gnutls_datum_t* sent = gnutls_certificate_get_peers(session, &length);
    if (!takes_clients_ || sent == nullptr || length == 0 || length > longest_chain) return {};
    std::vector<Certificate> owned;
    std::vector<gnutls_x509_crt_t> chain;
    for (const gnutls_datum_t& bytes : std::span{sent, length}) {
        chain.push_back(owned.emplace_back(blank_certificate()).get());
        if (gnutls_x509_crt_import(chain.back(), &bytes, GNUTLS_X509_FMT_DER) < 0) return {};
    }
    gnutls_x509_trust_list_t trusted = nullptr;
    gnutls_certificate_get_trust_list(credentials_.get(), &trusted);
    gnutls_typed_vdata_st purpose{GNUTLS_DT_KEY_PURPOSE_OID, datum_of(GNUTLS_KP_TLS_WWW_CLIENT).data, 0};
    unsigned faults = 0;
    const int outcome =
        gnutls_x509_trust_list_verify_crt2(trusted, chain.data(), length, &purpose, 1, 0, &faults, nullptr);
    return outcome == 0 && faults == 0 ? names_in(chain.front()) : std::vector<std::string>{};
}

}  // namespace weft::tls
