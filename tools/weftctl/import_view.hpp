// What an import from OpenSM did, for people and for scripts. Neither form holds a key.
#pragma once

#include <string>

#include "api/json.hpp"
#include "migration/drafts.hpp"

namespace weft::ctl {

struct ImportReport {
    migration::Import import;
    std::vector<migration::Draft> drafts;
    std::filesystem::path state_folder;
    std::size_t lids = 0;  // of the import's, those that Weft remembers afterwards
    bool dry_run = false;
};

std::string import_as_text(const ImportReport& report);
api::Json import_as_json(const ImportReport& report);

}  // namespace weft::ctl
