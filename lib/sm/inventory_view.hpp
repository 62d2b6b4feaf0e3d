// The inventory as the election sees it.
#pragma once

#include "election/subnet_view.hpp"
#include "sm/discover/inventory.hpp"

namespace weft::sm {

class InventoryView final : public election::SubnetView {
public:
    explicit InventoryView(const Inventory& inventory) : inventory_(inventory) {}

    std::optional<election::EndPort> own_port() const override {
        return end_port_at(inventory_.local_port());
    }
    std::optional<election::EndPort> find(Guid port) const override {
        return end_port_at(inventory_.find_end_port(port));
    }
    std::vector<Guid> other_sm_ports() const override;
    election::Origin origin_by_path(const wire::Mad& request) const override;
    bool crosses_silent_link(const wire::DirectedRoute& route) const override;
    std::string label_of(Guid port) const override;

private:
    std::optional<election::EndPort> end_port_at(std::optional<PortId> id) const;

    const Inventory& inventory_;
};

}  // namespace weft::sm
