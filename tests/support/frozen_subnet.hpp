// For a subnet administrator that has a snapshot, and no subnet manager behind it.
#pragma once

#include "sa/subnet.hpp"

namespace weft::test {

struct FrozenSubnet final : sa::Subnet {
    void set_multicast(std::shared_ptr<const fabric::MulticastDemand> /*demand*/) override {}
    void set_aliases(std::shared_ptr<const fabric::AliasGuids> /*aliases*/) override {}
    void ask_to_reregister(const std::vector<Guid>& /*ports*/) override {}
    std::vector<wire::SmInfo> managers() const override { return {}; }
    Task<Result<wire::Sl2VlTable>> peek_sl2vl(fabric::PortId /*output*/, PortNumber /*input*/) override {
        co_return fail(ErrorCode::unavailable, "there are no devices");
    }
    Task<Result<wire::VlArbBlock>> peek_vlarb(fabric::PortId /*port*/,
                                              wire::VlArbBlock::Part /*part*/) override {
        co_return fail(ErrorCode::unavailable, "there are no devices");
    }
};

}  // namespace weft::test
