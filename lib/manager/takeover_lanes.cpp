#include "manager/takeover_lanes.hpp"

#include "base/task_group.hpp"
#include "fabric/changes.hpp"
#include "fabric/names.hpp"

namespace weft::manager {
namespace {

using fabric::PortIndex;
using wire::VlArbBlock;

class LaneComparison {
public:
    LaneComparison(sm::Takeover& takeover, sm::SubnetManager& subnet)
        : takeover_(takeover), seen_(*takeover.survey.seen), subnet_(subnet) {}

    // Returns how many ports differ.
    Task<std::size_t> run() {
        constexpr std::size_t ports_at_once = 256;
        fabric::PortList ports = all_ports(fabric());
        std::erase_if(ports, [&](PortIndex port) { return !would_be_written(port); });
        const auto step = [this](PortIndex port) { return compare(port); };
        co_await for_each_concurrently(ports, ports_at_once, step);

        const auto label = [&](PortIndex port) { return port_label(fabric(), port); };
        report(takeover_.disruptions,
               {"lanes_change", "ports get other SL-to-VL or arbitration tables; see qos in the policy"},
               changed_, label);
        report(takeover_.not_compared, {"lanes", "the lane tables of ports that did not answer"}, silent_,
               label);
        report(
            takeover_.not_compared,
            {"high_limit", "VLHighLimit, which is to be above 0, on ports that show 0 and may not keep it"},
            without_limit_, label);
        if (!takeover_.lanes.in_use && takeover_.master && takeover_.master->kind != election::PeerKind::peer)
            takeover_.not_compared.push_back(
                {"unmanaged_lanes",
                 "lane tables: the policy has no QoS, so Weft leaves them, and writes none after a reboot"});
        co_return changed_.size();
    }

private:
    const fabric::Fabric& fabric() const { return *seen_.fabric; }

    bool would_be_written(PortIndex port) const {
        const std::optional<wire::PortInfo>& info = sm::shown_info(seen_, port);
        const bool is_port0 = fabric()[port].number == PortNumber{0};
        return info && fabric()[port].is_active() && (!is_port0 || fabric().node_of(port).enhanced_port0) &&
               (takeover_.lanes.in_use || info->high_priority_limit == sm::managed_lanes_mark);
    }

    // A switch has a table for each input too. One that traffic uses stands for the rest.
    PortNumber input_for(PortIndex output) const {
        if (fabric()[output].number == PortNumber{0}) return PortNumber{0};
        for (const PortIndex port : fabric().ports_of(fabric()[output].node)) {
            if (port != output && fabric()[port].peer) return fabric()[port].number;
        }
        return PortNumber{0};
    }

    // A port that refuses the Get has no such table.
    void judge(PortIndex port, const Result<bool>& is_same) {
        if (is_same && !*is_same) changed_.insert(port);
        if (!is_same && is_same.error().code != ErrorCode::unsupported &&
            is_same.error().code != ErrorCode::refused)
            silent_.insert(port);
    }

    Task<> compare(PortIndex port) {
        using enum VlArbBlock::Part;
        const fabric::PortId id = fabric().id_of(port);
        const wire::PortInfo& info = *sm::shown_info(seen_, port);
        const partition::LaneLayout& layout = sm::layout_for(takeover_.lanes, fabric(), port, info);
        const Result<wire::Sl2VlTable> map = co_await subnet_.peek_sl2vl(id, input_for(port));
        judge(port, map.map([&](const wire::Sl2VlTable& held) { return held == layout.map; }));
        if (!sm::arbitrates(info)) co_return;

        static constexpr std::array parts{low_first, low_second, high_first, high_second};
        for (const VlArbBlock::Part part : parts) {
            const std::size_t capacity = capacity_of(info, part);
            if (capacity == 0 || changed_.contains(port) || silent_.contains(port)) continue;
            VlArbBlock wanted = layout.given ? (*layout.given)[part] : VlArbBlock{};
            if (!layout.given && part == low_first) wanted = partition::arbitrate(layout.shares, capacity);
            const Result<VlArbBlock> block = co_await subnet_.peek_vlarb(id, part);
            judge(port, block.map([&](const VlArbBlock& held) {
                return sm::arbitrate_alike(held, wanted, capacity);
            }));
        }
        if (layout.given && layout.given->high_limit != info.high_priority_limit)
            (info.high_priority_limit == 0 ? without_limit_ : changed_).insert(port);
    }

    sm::Takeover& takeover_;
    const fabric::Snapshot& seen_;
    sm::SubnetManager& subnet_;
    std::set<PortIndex> changed_;
    std::set<PortIndex> silent_;
    std::set<PortIndex> without_limit_;
};

}  // namespace

Task<> compare_lanes(admin::TakeoverPlan& plan, sm::SubnetManager& subnet) {
    LaneComparison comparison{plan.fabric, subnet};
    plan.lane_ports_changed = co_await comparison.run();
}

}  // namespace weft::manager
