// weftctl m-key. The key is made here, from secrets.yaml or else from the secret that the daemon has made.
#include "api/manager.hpp"
#include "api/topology.hpp"
#include "base/text.hpp"
#include "config/secrets.hpp"
#include "config/usual_places.hpp"
#include "election/credentials.hpp"
#include "weftctl/commands/families.hpp"

namespace weft::ctl {
namespace {

struct KeyHolder {
    std::string guid;
    std::string node_type;
};

OrEnd<KeyHolder> find_key_holder(Invocation invocation, const Send& send) {
    if (const auto type = invocation.take("type"))
        return KeyHolder{std::get<std::string>(*invocation.take("port")), std::get<std::string>(*type)};
    const auto answer = CallRoute<api::ListLinks>{}.fetch(invocation, send);
    if (!answer) return tl::unexpected{answer.error()};
    const std::vector<api::LinkWithHold>& links = answer->value.links;
    if (links.empty()) {
        return tl::unexpected{failure(ExitStatus::refused, to_string(ErrorCode::not_found),
                                      "that port has no link; a switch has one key, so name the switch alone",
                                      invocation.json)};
    }
    const api::Port& port = links.front().link.from;
    return KeyHolder{to_string(port.guid), port.node_type};
}

OrEnd<SecretKey> find_secret(const config::Sources& sources, const Invocation& invocation, const Send& send) {
    const Result<config::Secrets> secrets = config::load_secrets(sources);
    if (!secrets) return tl::unexpected{failure(secrets.error(), invocation.json)};
    if (secrets->shared) return *secrets->shared;
    if (sources.secrets_file)
        return tl::unexpected{
            failure({ErrorCode::not_found, sources.secrets_file->native() + " has no shared_secret"},
                    invocation.json)};
    const auto answer = ask(api::Enrol{}, invocation, send);
    if (!answer) return tl::unexpected{answer.error()};
    return SecretKey::from_token(answer->value.token.value_or("")).map_error([&](const Error& error) {
        return failure(error, invocation.json);
    });
}

Outcome print_m_key(Invocation invocation, const Send& send) {
    config::Sources sources{.default_folder = config::usual_config_folder,
                            .credentials_folder = "/run/credentials/weft.service"};
    if (const auto file = invocation.take("secrets")) sources.secrets_file = std::get<std::string>(*file);
    const OrEnd<KeyHolder> holder = find_key_holder(invocation, send);
    if (!holder) return holder.error();
    const Result<Guid> guid = parse_guid(holder->guid);
    if (!guid) return failure(guid.error(), invocation.json);
    const OrEnd<SecretKey> secret = find_secret(sources, invocation, send);
    if (!secret) return secret.error();
    const std::string text =
        fmt::format("{:#018x}", election::derive_m_key(*secret, *guid, holder->node_type == "switch"));
    return {.out = (invocation.json ? api::Json::object({{"m_key", text}}).text() : text) + '\n'};
}

}  // namespace

Commands m_key_commands() {
    return {
        {.name = "m-key",
         .summary = "Print a port's M_Key, for a tool that changes it",
         .details = "The key is made here from secrets.yaml, or else from the daemon's own secret.\n"
                    "Tools that only read need no key. Example:\n"
                    "  ibportstate -y $(weftctl m-key leaf01) 12 7 reset",
         .arguments =
             {{.name = "PORT", .help = "A host's port, or a switch", .required = true},
              {.name = "--secrets",
               .help = "Otherwise the credential of weft.service,\nor /etc/weft/secrets.yaml",
               .value_name = "FILE"},
              {.name = "--type",
               .help = "PORT is a port GUID of a node of this type.\nWith secrets.yaml it asks no daemon",
               .value_name = "TYPE",
               .choices = api::node_types()}},
         .action = print_m_key},
    };
}

}  // namespace weft::ctl
