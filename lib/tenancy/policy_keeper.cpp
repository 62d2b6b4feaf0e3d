#include "tenancy/policy_keeper.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "config/policy_file.hpp"
#include "fabric/names.hpp"

namespace weft::tenancy {
namespace {

using IntentPtr = std::shared_ptr<const partition::Intent>;

constexpr unsigned passes_to_confirm = 3;

Result<IntentPtr> read_intent(const config::Sources& sources, bool was_ever_given) {
    const std::optional<std::filesystem::path> file = sources.find_policy_file();
    if (!file && was_ever_given) return fail(ErrorCode::not_found, "the policy file is gone");
    config::Policy policy = file ? WEFT_TRY(config::load_policy(*file)) : partition::open_policy();
    return std::make_shared<const partition::Intent>(partition::Intent{.policy = std::move(policy)});
}

}  // namespace

PolicyKeeper::PolicyKeeper(EventLoop& loop, sm::SubnetManager& subnet, config::Sources sources)
    : subnet_(subnet), sources_(std::move(sources)), reader_(loop.make_worker("policy")) {
    const Result<IntentPtr> intent = read_intent(sources_, false);
    if (intent) {
        intent_ = *intent;
    } else {
        refusal_ = intent.error();
    }
}

Task<IntentPtr> PolicyKeeper::intent_for(sm::SnapshotPtr /*seen*/) {
    co_return intent_;
}

Task<Result<Applied>> PolicyKeeper::reload() {
    const bool was_ever_given = !intent_ || intent_->policy != partition::open_policy();
    auto job = [sources = sources_, was_ever_given] { return read_intent(sources, was_ever_given); };
    const Result<IntentPtr> wanted = co_await compute_on(*reader_, std::move(job));
    const sm::SnapshotPtr before = subnet_.snapshot();
    const fabric::Fabric& fabric = *before->fabric;
    const partition::Grants running = resolve(intent_ ? *intent_ : partition::Intent{}, fabric);
    const partition::Grants granted = resolve(wanted ? **wanted : partition::Intent{}, fabric);
    const Result<> fits = wanted ? check_fit(fabric, granted, &running) : fail(wanted.error());
    refusal_ = fits ? std::nullopt : std::optional{fits.error()};
    if (refusal_) co_return fail(*refusal_);

    intent_ = *wanted;
    std::vector<fabric::PortIndex> changed = fabric.end_ports();
    std::erase_if(changed,
                  [&](fabric::PortIndex port) { return granted.ports[port] == running.ports[port]; });
    std::vector<std::string> unconfirmed;
    for (unsigned pass = 0; pass < passes_to_confirm; ++pass) {
        co_await subnet_.run_pass("reload", pass > 0);
        unconfirmed.clear();
        for (const fabric::PortIndex port : changed) {
            if (std::ranges::binary_search(subnet_.unconfirmed_ports(), fabric[port].guid)) {
                unconfirmed.push_back(port_label(fabric, port));
            }
        }
        if (unconfirmed.empty()) co_return Applied{changed.size()};
    }
    co_return fail(ErrorCode::timeout, "the policy is in force, but these ports have not confirmed it: {}",
                   listed(unconfirmed));
}

std::vector<Problem> PolicyKeeper::problems() const {
    if (!refusal_) return {};
    return {
        {"policy_refused", fmt::format("{}; {}", refusal_->message,
                                       intent_ ? "the last good policy stays" : "nothing is configured")}};
}

}  // namespace weft::tenancy
