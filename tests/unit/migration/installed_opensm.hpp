// A machine with OpenSM's files in their usual places, and empty folders for Weft's.
#pragma once

#include "config/policy_file.hpp"
#include "config/secrets.hpp"
#include "config/settings_file.hpp"
#include "migration/installation.hpp"
#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::migration {

using test::FailsWith;
using test::Succeeds;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class InstalledOpenSm : public testing::Test {
protected:
    void write_conf(std::string_view text) const { root.write("etc/opensm/opensm.conf", text); }
    void write_partitions(std::string_view text) const { root.write("etc/opensm/partitions.conf", text); }
    void write_lids(std::string_view text) const { root.write("cache/guid2lid", text); }

    Result<Import> read() const {
        return read_opensm(named,
                           {{root.path() / "etc/opensm", root.path() / "etc/rdma"}, root.path() / "cache"});
    }
    Result<Import> import() const {
        Import found = WEFT_TRY(read());
        const std::vector<Draft> drafts = WEFT_TRY(draft_files(found, destination.config_folder));
        WEFT_TRY(install(drafts, found.leases, destination));
        return found;
    }

    // As the daemon reads them.
    config::Sources sources() const { return {.default_folder = destination.config_folder}; }
    config::Settings settings() const { return config::load_settings(sources()).value(); }
    config::Secrets secrets() const { return config::load_secrets(sources()).value(); }
    config::Policy policy() const { return config::load_policy(sources()).value().value(); }

    test::ScratchFolder root;
    OpenSmFiles named;
    Destination destination{root.path() / "etc/weft", root.path() / "state"};
};

}  // namespace weft::migration
