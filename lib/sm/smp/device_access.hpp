// Reads and writes devices for a sweep, and records their answers in the inventory.
#pragma once

#include <cstddef>
#include <optional>

#include "sm/smp/requester.hpp"

namespace weft::sm {

// Enough tasks under way to keep the client's window full, although each switch takes only a few at a time.
constexpr std::size_t task_width = 256;

class DeviceAccess {
public:
    // Without a permit it only reads.
    DeviceAccess(mad::SmpClient& smp, Inventory& inventory, WritePermit* permit = nullptr,
                 mad::Patience patience = mad::Patience::usual)
        : smp_(smp), inventory_(inventory), requester_(smp, inventory, permit, patience) {}

    Inventory& inventory() { return inventory_; }

    // Nodes and ports, in port_access.cpp.
    Task<Result<wire::NodeInfo>> identify_local_port();
    Task<Result<wire::NodeInfo>> identify_far_end(PortId id, mad::Patience patience);
    // A directed route leads wherever its cables are plugged now, which need not be to this switch.
    Task<Result<>> confirm_dr_path_to(Guid relay);
    // The one that is known, if the node will not tell. It is not recorded.
    Task<Result<wire::NodeDescription>> ask_for_description(PortId id);
    Task<Result<>> read_host_port(PortId id);  // with its description

    // A state that is not the one expected puts the link in doubt, for discovery to look at. A switch's port
    // that refuses is recorded as not Active.
    Task<Result<>> read_port(PortId id);
    Task<Result<>> write_port(PortId id, wire::PortInfo wanted);
    // Once, and whatever comes of it.
    Task<> write_port_blindly(PortId id, wire::PortInfo wanted);

    // These two are for a locked end port, and record nothing but what it shows of its M_Key.
    Task<Result<>> try_m_key(PortId id, std::uint64_t m_key);
    // A Set that changes nothing and has no key. That starts the port's lease.
    Task<> start_m_key_lease(PortId id);

    // SwitchInfo and tables, in device_access.cpp.
    Task<Result<>> read_switch(Guid node);
    // What the switch refuses of these two is a workaround and no failure, unless groups are cut off by it.
    Task<Result<>> clear_port_state_change(Guid node);
    Task<Result<>> write_multicast_fdb_top(Guid node, std::size_t blocks);
    Task<Result<>> write_linear_fdb_top(Guid node, Lid top);

    Task<Result<>> read_unknown_pkeys(PortId id);
    Task<Result<>> write_pkey_block(PortId id, std::size_t block, wire::PKeyBlock wanted);

    // Each of the rest is a Set if there is a value, else a Get. It takes many answers to confirm a port's
    // lanes, so the caller keeps that record.
    Task<Result<wire::Sl2VlTable>> exchange_sl2vl(PortId id, std::uint32_t modifier,
                                                  std::optional<wire::Sl2VlTable> value);
    Task<Result<wire::VlArbBlock>> exchange_vlarb(PortId id, wire::VlArbBlock::Part part,
                                                  std::optional<wire::VlArbBlock> value);
    Task<Result<>> exchange_lft_block(Guid node, std::size_t block, std::optional<wire::LftBlock> value);
    // The index is one of the switch's ConfirmedMft.
    Task<Result<>> exchange_mft_block(Guid node, std::size_t index, std::optional<wire::MftBlock> value);
    Task<Result<>> exchange_guid_block(PortId id, std::size_t block, std::optional<wire::GuidBlock> value);

private:
    template <class Attribute>
    Task<Result<Attribute>> ask(PortId id, std::uint32_t modifier, std::optional<Attribute> value);
    template <class Attribute>
    Task<Result<Attribute>> set_and_confirm(PortId id, std::uint32_t modifier, Attribute value);
    template <class Block>
    Task<Result<>> exchange_block(PortId id, ConfirmedBlocks<Block>& blocks, std::size_t block,
                                  std::uint32_t modifier, std::optional<Block> wanted = {});
    template <class Field>
    Task<Result<>> write_switch(Guid node, wire::SwitchInfo wanted, Field wire::SwitchInfo::* field,
                                Field expected);

    Task<Result<wire::PortInfo>> get_port_info(PortId id);
    Task<> assume_inactive(PortId id, std::string refusal);
    Task<Result<wire::PortInfo>> change_m_key(PortId id, wire::PortInfo wanted);
    Task<> tell_fdr10_from_qdr(PortId id);
    std::uint32_t port_modifier(PortId id) const;
    std::uint32_t key_modifier(PortId id, std::size_t block) const;

    mad::SmpClient& smp_;
    Inventory& inventory_;
    Requester requester_;
};

}  // namespace weft::sm
