#include "daemon/check_files.hpp"

#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "config/policy_file.hpp"
#include "manager/config_files.hpp"
#include "policy/checks.hpp"

namespace weft::daemon {
namespace {

Result<std::string> check_policy(const config::Sources& sources) {
    const std::optional<config::Policy> policy = WEFT_TRY(config::load_policy(sources));
    if (!policy) return "There is no policy file.";
    WEFT_TRY(weft::policy::check_exclusive({}, *policy, {}));
    std::vector<std::string> parts;
    if (const auto file = sources.find_policy_file()) parts.push_back(*file);
    const std::size_t drop_ins = WEFT_TRY(sources.find_drop_ins()).size();
    if (drop_ins > 0) parts.push_back(counted(drop_ins, "drop-in"));
    return fmt::format("{} {} valid, with {}.", listed(parts),
                       parts.size() > 1 || drop_ins > 1 ? "are" : "is",
                       counted(policy->partitions.size(), "partition"));
}

}  // namespace

Result<> check_files(const config::Sources& sources, std::ostream& out) {
    const manager::ConfigFiles files = WEFT_TRY(manager::read_config_files(sources, {}));
    const auto settings_file = sources.find_settings_file();
    std::vector<std::string> findings{settings_file ? settings_file->native() + " is valid."
                                                    : "There is no settings file, so the defaults apply."};
    findings.push_back(WEFT_TRY(check_policy(sources)));
    if (const auto file = sources.find_secrets_file()) findings.push_back(file->native() + " is valid.");
    if (const std::string& map = files.settings.names.map_file; !map.empty())
        findings.push_back(
            fmt::format("{} is valid, with {}.", map, counted(files.given_names->size(), "name")));
    if (const std::string& plan = files.settings.topology.plan_file; !plan.empty())
        findings.push_back(
            fmt::format("{} is valid, with {}.", plan, counted(files.plan.fabric->link_count(), "cable")));
    if (const std::string& file = files.settings.api.certificate_file; files.identity && !file.empty())
        findings.push_back(fmt::format("{} lasts until {}, and has the fingerprint {}.", file,
                                       format_local_time(files.identity->expires()),
                                       files.identity->fingerprint()));
    for (const std::string& finding : findings) out << printable(finding) << '\n';
    return {};
}

}  // namespace weft::daemon
