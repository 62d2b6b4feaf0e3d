// weftctl m-key. The daemon is asked only which port is meant: the key is made here, so that it is in no
// reply and only those who can read the secret get it.
#include "sm/m_key.hpp"

#include "base/text.hpp"
#include "config/secrets.hpp"
#include "config/usual_places.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::ctl {
namespace {

struct KeyHolder {
    std::string guid;
    std::string node_type;
};

tl::expected<KeyHolder, Outcome> find_key_holder(Invocation invocation, const Send& send) {
    if (const auto type = invocation.take("type"))
        return KeyHolder{std::get<std::string>(*invocation.take("port")), std::get<std::string>(*type)};
    const auto answer = CallRoute{.method = "GET", .pattern = "/v1/links"}.ask(invocation, send);
    if (!answer) return tl::unexpected{answer.error()};
    const std::span<const JsonValue> links = answer->value["links"].items();
    if (links.empty()) {
        return tl::unexpected{failure(ExitStatus::refused, to_string(ErrorCode::not_found),
                                      "that port has no link; a switch has one key, so name the switch alone",
                                      invocation.json)};
    }
    const JsonValue& port = links.front()["from"];
    return KeyHolder{std::string{port["guid"].text()}, std::string{port["node_type"].text()}};
}

Result<std::uint64_t> m_key_of(const KeyHolder& holder, const config::Sources& sources) {
    const Guid guid = WEFT_TRY(parse_guid(holder.guid));
    const config::Secrets secrets = WEFT_TRY(config::load_secrets(sources));
    if (secrets.shared) return sm::derive_m_key(*secrets.shared, guid, holder.node_type == "switch");
    if (const auto file = sources.find_secrets_file())
        return fail(ErrorCode::not_found, "{} has no shared_secret", file->native());
    return fail(ErrorCode::not_found, "there is no secrets.yaml in {}; name the daemon's with --secrets",
                sources.default_folder.native());
}

Outcome print_m_key(Invocation invocation, const Send& send) {
    config::Sources sources{.default_folder = config::usual_config_folder,
                            .credentials_folder = "/run/credentials/weft.service"};
    if (const auto file = invocation.take("secrets")) sources.secrets_file = std::get<std::string>(*file);
    const tl::expected<KeyHolder, Outcome> holder = find_key_holder(invocation, send);
    if (!holder) return holder.error();
    const Result<std::uint64_t> key = m_key_of(*holder, sources);
    if (!key) return failure(key.error(), invocation.json);
    const std::string text = fmt::format("{:#018x}", *key);
    return {.out = (invocation.json ? admin::Json::object({{"m_key", text}}).text() : text) + '\n'};
}

}  // namespace

Commands m_key_commands() {
    return {
        {.name = "m-key",
         .summary = "Print a port's M_Key, for a tool that changes it",
         .details = "The key is made here from the file of secrets, which you must be able to read.\n"
                    "Tools that only read need no key. Example:\n"
                    "  ibportstate -y $(weftctl m-key leaf01) 12 7 reset",
         .arguments = {{.name = "PORT", .help = "A host's port, or a switch", .required = true},
                       {.name = "--secrets",
                        .help = "Otherwise the credential of weft.service,\nor /etc/weft/secrets.yaml",
                        .value_name = "FILE"},
                       {.name = "--type",
                        .help = "Ask no daemon: PORT is a port GUID of\na node of this type",
                        .value_name = "TYPE",
                        .choices = {"host", "switch", "router"}}},
         .action = print_m_key},
    };
}

}  // namespace weft::ctl
