// The parts of a bug report that come from Weft's files, as Weft understands them.
#include "config/policy_file.hpp"
#include "config/policy_writer.hpp"
#include "config/secrets.hpp"
#include "config/setting_table.hpp"
#include "config/settings_file.hpp"
#include "weftctl/bug_report/sections.hpp"

namespace weft::ctl {
namespace {

std::string changed_settings(const config::Settings& settings) {
    std::string text;
    for (const config::Setting& row : config::setting_table()) {
        const std::string value = row.value.show(settings);
        if (value != row.value.show({})) text += fmt::format("{}: {}\n", row.key, value);
    }
    return text.empty() ? "All have their defaults." : text;
}

std::string policy_or_none(const std::optional<config::Policy>& policy) {
    return policy ? config::to_yaml(*policy) : "There is no policy file.";
}

std::string which_secrets_are_set(const config::Secrets& secrets) {
    const config::Secrets none;
    return fmt::format("shared_secret: {}\nprevious_shared_secret: {}\nsm_key: {}\nsa_key: {}\ncc_key: {}\n",
                       secrets.shared.has_value(), secrets.previous_shared.has_value(),
                       secrets.sm_key != none.sm_key, secrets.sa_key != none.sa_key,
                       secrets.cc_key != none.cc_key);
}

}  // namespace

ReportSections configuration_sections(const config::Sources& sources) {
    return {{"settings", config::load_settings(sources).map(changed_settings)},
            {"policy files", config::load_policy(sources).map(policy_or_none)},
            {"which secrets are set", config::load_secrets(sources).map(which_secrets_are_set)}};
}

}  // namespace weft::ctl
