// All that a manager reads from the administrator's files, but the policy.
#pragma once

#include "config/node_names.hpp"
#include "config/secrets.hpp"
#include "config/settings.hpp"
#include "config/sources.hpp"
#include "health/expected_fabric.hpp"
#include "tls/identity.hpp"

namespace weft::manager {

struct ConfigFiles {
    config::Settings settings;
    config::Secrets secrets;
    std::shared_ptr<const config::NodeNames> given_names;
    health::Plan plan;
    tls::IdentityPtr identity;  // null without api.listen
};

// Both block. A certificate that Weft makes is kept in the state folder, unless that is empty.
Result<ConfigFiles> read_config_files(const config::Sources& sources,
                                      const std::filesystem::path& state_folder);
Result<ConfigFiles> read_files_beside(config::Settings settings, const config::Sources& sources,
                                      const std::filesystem::path& state_folder);

std::optional<Problem> review_certificate(const tls::IdentityPtr& identity, WallTime now);

}  // namespace weft::manager
