#include "migration/import.hpp"

#include <algorithm>
#include <ranges>

#include "base/file.hpp"
#include "base/text.hpp"
#include "config/node_names.hpp"
#include "config/opensm_policy.hpp"
#include "config/policy_file.hpp"
#include "config/yaml.hpp"
#include "migration/guid2lid.hpp"
#include "migration/qos_policy.hpp"
#include "partition/grants.hpp"

namespace weft::migration {
namespace {

using Path = std::filesystem::path;

// One that cannot be looked at counts, so that it gives an error and does not pass for "no partitions".
std::optional<Path> first_present(const std::vector<Path>& candidates) {
    const auto found = std::ranges::find_if(candidates, [](const Path& file) {
        std::error_code ignored;
        return symlink_status(file, ignored).type() != std::filesystem::file_type::not_found;
    });
    return found != candidates.end() ? std::optional{*found} : std::nullopt;
}

std::vector<Path> in_each(const std::vector<Path>& folders, const Path& name) {
    std::vector<Path> files;
    files.reserve(folders.size());
    for (const Path& folder : folders) files.push_back(folder / name);
    return files;
}

bool are_different_files(const Path& one, const Path& other) {
    const Result<std::string> first = read_text_file(one, config::yaml::most_bytes);
    const Result<std::string> second = read_text_file(other, config::yaml::most_bytes);
    return first && second && *first != *second;
}

void take_last_levels(config::Policy& policy, const std::map<PKey, std::uint8_t>& levels,
                      std::vector<std::string>& notes) {
    policy.partitions.edit_each([&](config::Partition& partition) {
        const auto level = levels.find(partition.pkey);
        if (level == levels.end()) return;
        partition.service_level = level->second;
        notes.push_back(
            fmt::format("{} is defined with several service levels; its paths keep the last, {}, and its "
                        "IPoIB group gets that too",
                        partition.name, level->second));
    });
}

// With a file of comments alone, OpenSM runs as with none.
Result<std::optional<config::Policy>> read_partitions(const Path& file, const OpenSmConf& conf,
                                                      std::vector<std::string>& notes) {
    const std::string text = WEFT_TRY(read_text_file(file, config::yaml::most_bytes));
    const auto is_remark = [](std::string_view line) {
        return trim(line).empty() || trim(line).starts_with('#');
    };
    if (!trim(text).empty() && std::ranges::all_of(split(text, '\n'), is_remark)) return std::nullopt;
    config::Policy policy = WEFT_TRY(config::parse_policy(text, file.native()));
    if (conf.flag("qos") && config::is_opensm_format(text))
        take_last_levels(policy, WEFT_TRY(config::last_of_differing_levels(text)), notes);
    return policy;
}

class FileFinder {
public:
    FileFinder(const OpenSmConf& conf, const UsualPlaces& usual, std::vector<std::string>& notes)
        : conf_(conf), usual_(usual), notes_(notes) {}

    Result<OpenSmFiles> find_the_rest(OpenSmFiles files) {
        folders_ = files.conf ? std::vector{files.conf->parent_path()} : usual_.folders;
        if (!files.guid2lid) files.guid2lid = first_present(in_each(folders_, "guid2lid"));
        if (!files.guid2lid) files.guid2lid = first_present({usual_.cache_folder / "guid2lid"});
        if (!files.node_name_map)
            files.node_name_map = WEFT_TRY(by_option("node_name_map_name", "--node-name-map"));
        if (!files.node_name_map) files.node_name_map = first_present(in_each(folders_, "ib-node-name-map"));
        if (!files.partitions)
            files.partitions = WEFT_TRY(by_option("partition_config_file", "--partitions"));
        if (!files.qos_policy) files.qos_policy = WEFT_TRY(by_option("qos_policy_file", "--qos-policy"));
        if (files.conf || files.partitions || files.guid2lid || files.node_name_map) return files;
        return fail(ErrorCode::not_found,
                    "none of OpenSM's files is in {} or {}; name opensm.conf or the others",
                    fmt::join(usual_.folders | std::views::transform(&Path::native), ", "),
                    usual_.cache_folder.native());
    }

private:
    // Where the option says, or else by the same name in one of the folders: a copy of another machine's
    // files has them all side by side. OpenSM runs without any of them.
    Result<std::optional<Path>> by_option(std::string_view option, std::string_view flag) {
        const Path written{conf_.text(option)};
        if (written.empty() || written == no_value) return std::nullopt;
        std::vector<Path> candidates = in_each(folders_, written.filename());
        if (written.is_absolute()) {
            const std::optional<Path> copy = first_present(candidates);
            if (copy && are_different_files(*copy, written)) {
                return fail(ErrorCode::ambiguous,
                            "{} and {} differ; name the one that OpenSM runs with, with {}",
                            printable(written.native()), printable(copy->native()), flag);
            }
            candidates.insert(candidates.begin(), written);
        } else {
            // Unless it is told otherwise, OpenSM looks in its own folder wherever its options came from.
            std::ranges::copy(in_each(usual_.folders, written.filename()), std::back_inserter(candidates));
        }
        std::optional<Path> found = first_present(candidates);
        if (!found && conf_.is_changed(option)) {
            notes_.push_back(fmt::format("there is no {} here; if OpenSM has one, import again with {}",
                                         printable(written.native()), flag));
        }
        return found;
    }

    const OpenSmConf& conf_;
    const UsualPlaces& usual_;
    std::vector<std::string>& notes_;
    std::vector<Path> folders_;
};

// It goes into the policy, so a fabric without partitions gets a policy that leaves it open.
Result<> import_qos(Import& import, const OpenSmConf& conf) {
    std::vector<std::string>& notes = import.translation.notes;
    if (!conf.flag("qos")) {
        if (const std::optional<Path> file = std::exchange(import.read.qos_policy, {}))
            notes.push_back(fmt::format(
                "qos is off, so {} is not imported; if OpenSM runs with -Q, name it with --qos-policy",
                printable(file->native())));
        return {};
    }
    if (!import.policy) import.policy = partition::open_policy();
    config::Qos qos;
    qos.lanes = WEFT_TRY(lane_tables_of(conf, notes));
    if (const std::optional<Path>& file = import.read.qos_policy) {
        const std::string text = WEFT_TRY(read_text_file(*file, config::yaml::most_bytes));
        Result<ImportedRules> imported = parse_qos_policy(text, file->native(), *import.policy);
        if (!imported) {
            return fail(imported.error().code,
                        "{}; correct it, or for no rules give --qos-policy an empty file",
                        imported.error().message);
        }
        qos.rules = std::move(imported->rules);
        std::ranges::move(imported->notes, std::back_inserter(notes));
    }
    notes.push_back(fmt::format("qos in partitions.yaml has OpenSM's lane tables, and {}",
                                import.read.qos_policy ? counted(qos.rules.size(), "rule")
                                                       : "no rule, since no qos-policy.conf was found"));
    import.policy->qos = std::make_shared<const config::Qos>(std::move(qos));
    return {};
}

}  // namespace

Result<Import> read_opensm(const OpenSmFiles& named, const UsualPlaces& usual) {
    OpenSmFiles files = named;
    if (!files.conf) files.conf = first_present(in_each(usual.folders, "opensm.conf"));
    OpenSmConf conf;
    if (files.conf) {
        const std::string text = WEFT_TRY(read_text_file(*files.conf, most_conf_bytes));
        conf = WEFT_TRY(OpenSmConf::parse(text, *files.conf));
    }
    if (named.qos_policy) conf.turn_on("qos");
    Import import{.unknown_options = conf.unknown_names()};
    import.translation = WEFT_TRY(translate(conf));
    import.read = files = WEFT_TRY(FileFinder(conf, usual, import.translation.notes).find_the_rest(files));
    const auto note = [&notes = import.translation.notes](const std::vector<std::string>& more) {
        notes.insert(notes.end(), more.begin(), more.end());
    };
    note(conf.notes());

    if (files.partitions)
        import.policy = WEFT_TRY(read_partitions(*files.partitions, conf, import.translation.notes));
    if (import.policy) {
        note(apply_options(*import.policy, conf));
    } else {
        note({fmt::format(
            "{}, so {}",
            files.partitions ? "partitions.conf has only comments" : "no partitions.conf was found",
            conf.flag("qos") ? "the policy leaves the fabric open" : "no policy is written")});
    }
    WEFT_TRY(import_qos(import, conf));
    if (files.guid2lid) {
        const std::string text = WEFT_TRY(read_text_file(*files.guid2lid, most_guid2lid_bytes));
        LidCache cache = WEFT_TRY(parse_guid2lid(text, files.guid2lid->native()));
        import.leases = std::move(cache.leases);
        note(cache.notes);
    }
    if (files.node_name_map && !WEFT_TRY(config::load_node_names(*files.node_name_map)).empty())
        import.node_name_map =
            WEFT_TRY(read_text_file(*files.node_name_map, config::most_node_name_map_bytes));
    return import;
}

}  // namespace weft::migration
