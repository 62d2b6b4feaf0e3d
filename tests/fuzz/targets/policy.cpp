// A policy file, in OpenSM's format or in YAML.
#include "base/text.hpp"
#include "config/policy_writer.hpp"
#include "fuzz/target.hpp"

namespace weft::fuzz {
namespace {

// The store keeps a policy as YAML, so one that does not come back from that is lost at the next start.
void try_policy(std::string_view text) {
    const Result<config::Policy> policy = config::parse_policy(text, "policy");
    if (!policy) {
        const std::string& message = policy.error().message;
        require(message.starts_with("policy:"), "a refusal gives the place", message);
        require(printable(message) == message, "a refusal is safe to print", printable(message));
        return;
    }
    const std::string written = config::to_yaml(*policy);
    const Result<config::Policy> read = config::parse_policy(written, "written");
    require(read.has_value(), "a written policy can be read", read ? "" : read.error().message);
    require(config::to_yaml(*read) == written, "a written policy reads as itself", written);
}

}  // namespace

Target policy_target() {
    return {"policy", [] { return try_policy; }};
}

}  // namespace weft::fuzz
