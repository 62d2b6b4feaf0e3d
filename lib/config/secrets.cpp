#include "config/secrets.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

constexpr std::size_t longest_secrets_file = 64 << 10;
// Any host can collect what it needs to try guesses on its own machine.
constexpr std::size_t shortest_secret = 16;

Result<SecretKey> parse_secret(std::string_view text) {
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
    } else if (field.name == "sm_key") {
        secrets.sm_key = WEFT_TRY(field.read(parse_key));
    } else if (field.name == "sa_key") {
        secrets.sa_key = WEFT_TRY(field.read(parse_key));
    } else {
        return field.place.refuse("expected shared_secret, sm_key or sa_key");
    }
    return {};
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
    const std::string text = WEFT_TRY(read_text_file(*file, longest_secrets_file));
    WEFT_TRY(refuse_if_public(*file));
    // The parser's own message may quote the text.
    const Result<yaml::ValuePtr> root = yaml::parse(text, file->native());
    if (!root || ((*root)->kind != yaml::Kind::map && (*root)->kind != yaml::Kind::nothing)) {
        return fail(ErrorCode::invalid_argument,
                    "{}: expected lines such as `shared_secret: \"...\"`, each name once", file->native());
    }
    for (const yaml::Field& field : (*root)->fields) WEFT_TRY(apply_secret(secrets, field));
    return secrets;
}

}  // namespace weft::config
