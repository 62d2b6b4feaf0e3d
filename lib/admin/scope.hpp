// How any query chooses its ports: a group or a virtual fabric of one image, narrowed by hosts or a job.
#pragma once

#include "admin/images.hpp"
#include "admin/jobs.hpp"
#include "api/focus.hpp"
#include "history/port_set.hpp"

namespace weft::admin {

struct ScopeChoice {
    api::HostsAndTime within;
    std::optional<std::string> group;
    std::optional<std::string> virtual_fabric;
    bool whole_port = false;
};

struct Scope {
    ScopeChoice choice;
    history::CriteriaPtr criteria;
    std::shared_ptr<const policy::Hosts> known_hosts;
    history::ImagePtr image;
    const config::PortGroup* group = nullptr;       // if the call names one, and likewise
    const fabric::VirtualFabric* tenant = nullptr;  //
    std::optional<archive::JobRun> run;             // of the job
    std::optional<history::PortSet> hosts;
    std::optional<history::PortSet> hosts_and_routes;
    std::vector<std::string> hosts_not_found;

    const fabric::Fabric& fabric() const { return *image->fabric; }
    history::PortSet ports() const;                         // those that are in all that the call names
    history::PortSet members() const;                       // the same, without the routes between the hosts
    history::PortSet narrowed(history::PortSet set) const;  // by the hosts, and to whole ports if asked
    api::Scope describe() const;
};

// It finds the scope, so call it off the loop.
OffLoop<Scope> scope_source(const Call& call, ScopeChoice choice, ImageSource image);
// The same, with the image that the choice names, or else that of its job.
Result<OffLoop<Scope>> scope_source(const Call& call, const ScopeChoice& choice);

Result<KnownJobs> known_jobs(const Call& call);
// Up to now, while it runs. It merges images, so call it off the loop.
Result<history::ImagePtr> image_of_job(const archive::JobRun& run, const archive::Timeline& timeline,
                                       WallTime now);

// Finds the scope and answers, both off the loop.
template <class T>
Result<OffLoop<T>> answer_in_scope(const Call& call, const ScopeChoice& choice,
                                   std::function<Result<T>(const Scope&)> answer) {
    OffLoop<Scope> scope = WEFT_TRY(scope_source(call, choice));
    return [scope = std::move(scope), answer = std::move(answer)]() -> Result<T> {
        return answer(WEFT_TRY(scope()));
    };
}

api::ReadPort describe_read_port(const history::Image& image, fabric::PortIndex port);
api::JudgedPort describe_judged_port(const history::Scorer& scorer, fabric::PortIndex port);

}  // namespace weft::admin
