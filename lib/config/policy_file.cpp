#include "config/policy_file.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "config/opensm_policy.hpp"
#include "config/policy_builder.hpp"
#include "config/policy_yaml.hpp"
#include "config/yaml.hpp"

namespace weft::config {
namespace {

// Reads the files of one policy, and counts the limits over all of them.
class PolicyFiles {
public:
    Result<> read_main(std::string_view text, std::string_view name) {
        WEFT_TRY(admit(text, name));
        if (is_opensm_format(text)) return read_opensm_policy(text, name, builder_);
        return read_yaml_policy(*WEFT_TRY(parse_yaml(text, name)), builder_);
    }

    Result<> read_drop_in(std::string_view text, std::string_view name) {
        WEFT_TRY(admit(text, name));
        if (is_opensm_format(text))
            return latest_.refuse("a drop-in is YAML, but this is in OpenSM's format");
        const yaml::ValuePtr root = WEFT_TRY(parse_yaml(text, name));
        // Comments alone are a partition that someone switched off. No text at all is a failed write.
        if (root->kind == yaml::Kind::nothing && !trim(text).empty()) return {};
        if (const yaml::Field* qos = root->find("qos"))
            return qos->place.refuse("qos belongs in the main policy file");
        return read_yaml_policy(*root, builder_);
    }

    Result<Policy> finish() && { return std::move(builder_).finish(latest_); }

private:
    Result<> admit(std::string_view text, std::string_view name) {
        latest_ = {.file = name};
        bytes_ += text.size();
        if (bytes_ <= yaml::most_bytes) return {};
        return latest_.refuse_excess("the policy is larger than the limit of {} KiB",
                                     yaml::most_bytes / 1024);
    }

    Result<yaml::ValuePtr> parse_yaml(std::string_view text, std::string_view name) {
        yaml::ValuePtr root = WEFT_TRY(yaml::parse(text, name));
        values_ += root->weight;
        if (values_ > yaml::most_values) return yaml::too_many_values(latest_);
        return root;
    }

    PolicyBuilder builder_;
    Place latest_;
    std::size_t bytes_ = 0;
    std::size_t values_ = 0;
};

Result<std::string> read_policy_text(const std::filesystem::path& file) {
    return read_text_file(file, yaml::most_bytes);
}

}  // namespace

Result<std::optional<Policy>> load_policy(const Sources& sources) {
    const std::optional<std::filesystem::path> file = sources.find_policy_file();
    const std::vector<std::filesystem::path> drop_ins = WEFT_TRY(sources.find_drop_ins());
    if (!file && drop_ins.empty()) return std::nullopt;
    // A file that has gone missing must not pass for the end of its tenants.
    if (!file) {
        return fail(ErrorCode::not_found,
                    "{}: there is no partitions.yaml beside this folder; write one, if only `partitions: []`",
                    drop_ins.front().parent_path().native());
    }

    PolicyFiles files;
    const std::string main_text = WEFT_TRY(read_policy_text(*file));
    WEFT_TRY(files.read_main(main_text, file->native()));
    for (const std::filesystem::path& drop_in : drop_ins) {
        const std::string text = WEFT_TRY(read_policy_text(drop_in));
        WEFT_TRY(files.read_drop_in(text, drop_in.native()));
    }
    return WEFT_TRY(std::move(files).finish());
}

Result<Policy> load_policy(const std::filesystem::path& file) {
    const std::string text = WEFT_TRY(read_policy_text(file));
    return parse_policy(text, file.native());
}

Result<Policy> parse_policy(std::string_view text, std::string_view file_name) {
    PolicyFiles files;
    WEFT_TRY(files.read_main(text, file_name));
    return std::move(files).finish();
}

Result<> validate(const Policy& policy) {
    PolicyBuilder builder;
    for (const Partition& partition : policy.partitions) WEFT_TRY(builder.add(partition, {}));
    builder.set_qos(policy.qos, {});
    WEFT_TRY(std::move(builder).finish({}));
    return {};
}

}  // namespace weft::config
