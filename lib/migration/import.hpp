// Reads an installation of OpenSM into what Weft's files are to hold. Nothing is written here.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "fabric/lid_lease.hpp"
#include "migration/translation.hpp"

namespace weft::migration {

constexpr std::size_t most_conf_bytes = 1 << 20;
constexpr std::size_t most_guid2lid_bytes = 8 << 20;

struct OpenSmFiles {
    // A file that is named here must exist.
    std::optional<std::filesystem::path> conf;
    std::optional<std::filesystem::path> partitions;
    std::optional<std::filesystem::path> guid2lid;
    std::optional<std::filesystem::path> node_name_map;
    std::optional<std::filesystem::path> qos_policy;
};

struct UsualPlaces {
    std::vector<std::filesystem::path> folders{"/etc/opensm", "/etc/rdma"};
    std::filesystem::path cache_folder = "/var/cache/opensm";
};

struct Import {
    OpenSmFiles read;
    Translation translation;
    std::vector<std::string> unknown_options;
    std::optional<config::Policy> policy;
    std::vector<fabric::LidLease> leases;
    std::optional<std::string> node_name_map;  // its text, which is known to load
};

// Any error in any file refuses them all, as "FILE:LINE:COLUMN: cause".
Result<Import> read_opensm(const OpenSmFiles& named, const UsualPlaces& usual = {});

}  // namespace weft::migration
