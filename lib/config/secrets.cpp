#include "config/secrets.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

constexpr std::size_t longest_secrets_file = 64 << 10;
// Any host can collect what it needs to try guesses on its own machine.
constexpr std::size_t shortest_secret = 16;
constexpr int fewest_polls_in_a_lease = 4;

Result<SecretKey> parse_secret(std::string_view text) {
    // Pasted from a manual, it would be a secret that everyone knows.
    if (text.starts_with("$(") || text.starts_with("${"))
        return fail(ErrorCode::invalid_argument, "no shell reads this file; write the value itself");
    if (text.size() >= shortest_secret) return SecretKey{text};
    return fail(ErrorCode::invalid_argument,
                "it needs at least {} characters; `openssl rand -hex 32` makes a good one", shortest_secret);
}

Result<std::uint64_t> parse_key(std::string_view text) {
    const std::optional<std::uint64_t> key = parse_unsigned(text);
    if (key && *key != 0) return *key;
    return fail(ErrorCode::invalid_argument,
                "it must be a 64-bit number other than 0, such as 0x and 16 digits");
}

Result<> apply_secret(Secrets& secrets, const yaml::Field& field) {
    if (field.name == "shared_secret") {
        secrets.shared = WEFT_TRY(field.read(parse_secret));
    } else if (field.name == "previous_shared_secret") {
        secrets.previous_shared = WEFT_TRY(field.read(parse_secret));
    } else if (field.name == "sm_key") {
        secrets.sm_key = WEFT_TRY(field.read(parse_key));
    } else if (field.name == "sa_key") {
        secrets.sa_key = WEFT_TRY(field.read(parse_key));
    } else if (field.name == "cc_key") {
        secrets.cc_key = WEFT_TRY(field.read(parse_key));
    } else {
        return field.place.refuse("expected shared_secret, previous_shared_secret, sm_key, sa_key or cc_key");
    }
    return {};
}

Result<std::string> read_secrets_file(const std::filesystem::path& file) {
    Result<std::string> text = read_text_file(file, longest_secrets_file);
    if (text || text.error().code != ErrorCode::permission_denied) return text;
    return fail(ErrorCode::permission_denied,
                "{0}; for the service to read it, run chgrp weftd {1} && chmod 640 {1}", text.error().message,
                file.native());
}

Result<> refuse_if_public(const std::filesystem::path& file) {
    using std::filesystem::perms;
    std::error_code ignored;
    if ((status(file, ignored).permissions() & perms::others_all) == perms::none) return {};
    return fail(ErrorCode::permission_denied, "{0} is open to every user; run chmod o= {0}", file.native());
}

}  // namespace

Result<Secrets> load_secrets(const Sources& sources) {
    Secrets secrets;
    const std::optional<std::filesystem::path> file = sources.find_secrets_file();
    if (!file) return secrets;
    const std::string text = WEFT_TRY(read_secrets_file(*file));
    WEFT_TRY(refuse_if_public(*file));
    const yaml::ValuePtr root = WEFT_TRY(yaml::parse(text, file->native(), yaml::Contents::secret));
    if (root->kind != yaml::Kind::map && root->kind != yaml::Kind::nothing)
        return root->place.refuse(
            "expected lines such as `shared_secret: VALUE`, with a space after the colon");
    for (const yaml::Field& field : root->fields) WEFT_TRY(apply_secret(secrets, field));
    return secrets;
}

Duration m_key_lease_of(const Settings& settings) {
    const Duration lease =
        std::max(settings.protection.m_key_lease, fewest_polls_in_a_lease * settings.sm.poll_interval);
    return settings.protection.m_key_lease == Duration::zero() || lease > longest_m_key_lease
               ? Duration::zero()
               : lease;
}

Result<> check_protection(const Settings& settings) {
    const ProtectionSettings& protection = settings.protection;
    if (protection.m_keys != true || protection.m_key_lease == m_key_lease_of(settings)) return {};
    const Duration shortest_lease = fewest_polls_in_a_lease * settings.sm.poll_interval;
    return fail(ErrorCode::invalid_argument,
                "protection.m_key_lease must be 0s or at least {}, which is {} times sm.poll_interval, or "
                "leases could run out under a live master",
                format_duration(shortest_lease), fewest_polls_in_a_lease);
}

}  // namespace weft::config
