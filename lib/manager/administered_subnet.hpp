// The subnet manager as the subnet administrator sees it. Neither module knows the other.
#pragma once

#include "sa/subnet.hpp"
#include "sm/subnet_manager.hpp"

namespace weft::manager {

class AdministeredSubnet final : public sa::Subnet {
public:
    explicit AdministeredSubnet(sm::SubnetManager& manager) : manager_(manager) {}

    void set_multicast(std::shared_ptr<const fabric::MulticastDemand> demand) override {
        manager_.set_multicast(std::move(demand));
    }
    void set_aliases(std::shared_ptr<const fabric::AliasGuids> aliases) override {
        manager_.set_aliases(std::move(aliases));
    }
    void ask_to_reregister(const std::vector<Guid>& ports) override { manager_.ask_to_reregister(ports); }
    // This one first, then the others as they last answered.
    std::vector<wire::SmInfo> managers() const override {
        std::vector<election::SmRecord> records = manager_.election().others();
        records.insert(records.begin(), manager_.election().self());
        std::vector<wire::SmInfo> all;
        for (const election::SmRecord& one : records) {
            if (one.presence == election::Presence::answering)
                all.push_back({one.guid, 0, one.activity, one.priority, one.state});
        }
        return all;
    }
    Task<Result<wire::Sl2VlTable>> peek_sl2vl(fabric::PortId output, PortNumber input) override {
        return manager_.peek_sl2vl(output, input);
    }
    Task<Result<wire::VlArbBlock>> peek_vlarb(fabric::PortId port, wire::VlArbBlock::Part part) override {
        return manager_.peek_vlarb(port, part);
    }

private:
    sm::SubnetManager& manager_;
};

}  // namespace weft::manager
