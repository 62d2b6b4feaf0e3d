// Asks each NVIDIA device once, by Gets alone, which of its vendor's features it uses. It runs beside the
// sweeps, with a client of its own, so a device that does not answer delays nothing.
#pragma once

#include <deque>

#include "base/task_group.hpp"
#include "base/waiting.hpp"
#include "sm/discover/inventory.hpp"
#include "sm/discover/vendor_features.hpp"

namespace weft::sm {

class VendorSurvey {
public:
    VendorSurvey(EventLoop& loop, mad::Dispatcher& dispatcher)
        : loop_(loop), smp_(loop, dispatcher, {.window = 4}) {}

    // After a sweep: forgets the nodes that are gone, and asks the new ones a moment later.
    void follow(const Inventory& inventory, std::shared_ptr<const fabric::Fabric> fabric);
    // Those that answered are asked again.
    void forget_answers();
    // Asks the rest at once. It gives up after some seconds.
    Task<> finish();
    bool is_complete() const { return waiting_.empty() && !is_asking_; }
    void stop() { asking_.cancel(); }

    const VendorFeatures& features() const { return features_; }
    const std::set<Guid>& silent() const { return silent_; }  // they left a question unanswered
    std::vector<VendorAnswer> samples() const;                // the first few of each attribute and model

private:
    struct Node {
        Guid guid;
        wire::DirectedRoute route;
        Guid gate;
        std::uint16_t device_id = 0;
        std::uint8_t port_count = 0;
        bool is_switch = false;
        PortNumber port;  // one that has a cable
        bool has_hierarchy_info = false;
    };

    Task<> ask_all();
    Task<> ask(Node node);
    Task<bool> has_sharp_on(const Node& node);
    template <class Attribute>
    Task<Attribute> get(const Node& node, std::uint32_t modifier);

    EventLoop& loop_;
    mad::SmpClient smp_;
    std::shared_ptr<const fabric::Fabric> followed_;
    std::map<Guid, bool> has_answered_;  // every node that has been asked, or waits to be
    std::deque<Node> waiting_;
    VendorFeatures features_;
    std::set<Guid> silent_;
    std::map<std::pair<wire::AttributeId, std::uint16_t>, std::vector<VendorAnswer>> samples_;
    bool is_asking_ = false;
    Signal hurry_{loop_};
    Signal done_{loop_};
    TaskGroup asking_;
};

}  // namespace weft::sm
