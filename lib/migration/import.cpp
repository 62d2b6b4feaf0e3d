#include "migration/import.hpp"

#include <algorithm>
#include <ranges>

#include "base/file.hpp"
#include "base/text.hpp"
#include "config/node_names.hpp"
#include "config/policy_file.hpp"
#include "config/yaml.hpp"
#include "migration/guid2lid.hpp"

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

// With a file of comments alone, OpenSM runs as with none.
Result<std::optional<config::Policy>> read_partitions(const Path& file) {
    const std::string text = WEFT_TRY(read_text_file(file, config::yaml::most_bytes));
    const auto is_remark = [](std::string_view line) {
        return trim(line).empty() || trim(line).starts_with('#');
    };
    if (!trim(text).empty() && std::ranges::all_of(split(text, '\n'), is_remark)) return std::nullopt;
    return WEFT_TRY(config::parse_policy(text, file.native()));
}

// Where an option says, or else by the same name in one of the folders: a copy of another machine's files has
// them all side by side. Only a file that OpenSM looks for by default may be missing.
Result<std::optional<Path>> find_by_option(const OpenSmConf& conf, std::string_view option,
                                           const std::vector<Path>& folders, std::string_view flag) {
    const Path written{conf.text(option)};
    if (written.empty() || written == no_value) return std::nullopt;
    std::vector<Path> candidates = in_each(folders, written.filename());
    if (written.is_absolute()) {
        const std::optional<Path> copy = first_present(candidates);
        if (copy && are_different_files(*copy, written)) {
            return fail(ErrorCode::ambiguous, "{} and {} differ; name the one that OpenSM runs with, with {}",
                        printable(written.native()), printable(copy->native()), flag);
        }
        candidates.insert(candidates.begin(), written);
    }
    std::optional<Path> found = first_present(candidates);
    if (found || !conf.is_changed(option)) return found;
    return conf.place_of(option).refuse("{}: there is no {}; name a copy of it with {}", option,
                                        printable(written.native()), flag);
}

Result<OpenSmFiles> find_the_rest(OpenSmFiles files, const OpenSmConf& conf, const UsualPlaces& usual) {
    std::vector<Path> folders = files.conf ? std::vector{files.conf->parent_path()} : usual.folders;
    if (!files.guid2lid) files.guid2lid = first_present(in_each(folders, "guid2lid"));
    if (!files.guid2lid) files.guid2lid = first_present({usual.cache_folder / "guid2lid"});
    if (!files.node_name_map)
        files.node_name_map =
            WEFT_TRY(find_by_option(conf, "node_name_map_name", folders, "--node-name-map"));
    if (!files.node_name_map) files.node_name_map = first_present(in_each(folders, "ib-node-name-map"));
    // Unless it is told otherwise, OpenSM looks in its own folder wherever its options came from.
    if (Path{conf.text("partition_config_file")}.is_relative())
        folders.insert(folders.end(), usual.folders.begin(), usual.folders.end());
    if (!files.partitions)
        files.partitions = WEFT_TRY(find_by_option(conf, "partition_config_file", folders, "--partitions"));
    if (files.conf || files.partitions || files.guid2lid || files.node_name_map) return files;
    return fail(ErrorCode::not_found, "none of OpenSM's files is in {} or {}; name opensm.conf or the others",
                fmt::join(usual.folders | std::views::transform(&Path::native), ", "),
                usual.cache_folder.native());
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
    Import import{.unknown_options = conf.unknown_names()};
    import.read = files = WEFT_TRY(find_the_rest(files, conf, usual));
    import.translation = WEFT_TRY(translate(conf));
    const auto note = [&notes = import.translation.notes](const std::vector<std::string>& more) {
        notes.insert(notes.end(), more.begin(), more.end());
    };
    note(conf.notes());

    if (files.partitions) import.policy = WEFT_TRY(read_partitions(*files.partitions));
    if (import.policy) {
        note(apply_options(*import.policy, conf));
    } else {
        note({files.partitions ? "partitions.conf has only comments, so no policy is written"
                               : "no partitions.conf was found, so no policy is written"});
    }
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
