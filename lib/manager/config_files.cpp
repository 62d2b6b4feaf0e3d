#include "manager/config_files.hpp"

#include "base/wall_time.hpp"
#include "config/settings_file.hpp"

namespace weft::manager {

Result<ConfigFiles> read_files_beside(config::Settings settings, const config::Sources& sources,
                                      const std::filesystem::path& state_folder) {
    ConfigFiles files{std::move(settings)};
    files.secrets = WEFT_TRY(config::load_secrets(sources));
    WEFT_TRY(config::check_protection(files.settings));
    config::NodeNames names;
    if (const std::string& map = files.settings.names.map_file; !map.empty())
        names = WEFT_TRY(config::load_node_names(map));
    files.given_names = std::make_shared<const config::NodeNames>(std::move(names));
    if (const std::string& plan = files.settings.topology.plan_file; !plan.empty())
        files.plan = WEFT_TRY(health::read_plan(plan));
    if (files.settings.api.listen)
        files.identity = WEFT_TRY(tls::Identity::load(files.settings.api, state_folder));
    return files;
}

Result<ConfigFiles> read_config_files(const config::Sources& sources,
                                      const std::filesystem::path& state_folder) {
    return read_files_beside(WEFT_TRY(config::load_settings(sources)), sources, state_folder);
}

std::optional<Problem> review_certificate(const tls::IdentityPtr& identity, WallTime now) {
    constexpr Duration notice = 14 * 24h;
    if (!identity || identity->expires() - notice > now) return std::nullopt;
    return Problem{"certificate_expiring",
                   fmt::format("the certificate of api.listen {} at {}; replace it, and reload",
                               identity->expires() > now ? "expires" : "expired",
                               format_local_time(identity->expires())),
                   Problem::Severity::warning};
}

}  // namespace weft::manager
