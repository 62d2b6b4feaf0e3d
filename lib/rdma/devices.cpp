#include "rdma/devices.hpp"

#include <array>
#include <cerrno>

#include <endian.h>
#include <infiniband/verbs.h>
#include <net/if.h>

#include "base/file.hpp"

namespace weft::rdma {
namespace {

class DeviceList {
public:
    DeviceList() : list_(ibv_get_device_list(&count_), ibv_free_device_list) {}

    std::span<ibv_device* const> devices() const {
        return {list_.get(), list_ ? static_cast<std::size_t>(count_) : 0};
    }

private:
    int count_ = 0;
    std::unique_ptr<ibv_device*, decltype(&ibv_free_device_list)> list_;
};

Result<Handle<ibv_context>> open_context(ibv_device* device) {
    Handle<ibv_context> context{ibv_open_device(device)};
    if (context) return context;
    const int error_number = errno;
    const Error cause = fail_with_errno(error_number, fmt::format("cannot open {}", device->name)).value();
    return fail(cause.code, "{}; it takes read and write access to /dev/infiniband/{}", cause.message,
                device->dev_name);
}

local::LinkLayer link_layer_of(std::uint8_t code) {
    switch (code) {
        case IBV_LINK_LAYER_UNSPECIFIED:  // by drivers from before there was a choice
        case IBV_LINK_LAYER_INFINIBAND: return local::LinkLayer::infiniband;
        case IBV_LINK_LAYER_ETHERNET: return local::LinkLayer::ethernet;
        default: return local::LinkLayer::unknown;
    }
}

local::GidType gid_type_of(std::uint32_t code) {
    switch (code) {
        case IBV_GID_TYPE_IB: return local::GidType::infiniband;
        case IBV_GID_TYPE_ROCE_V1: return local::GidType::roce_v1;
        case IBV_GID_TYPE_ROCE_V2: return local::GidType::roce_v2;
        default: return local::GidType::unknown;
    }
}

// XDR's code needs a wider field, which only later versions of libibverbs have.
std::uint32_t speed_code_of(const auto& attributes) {
    if constexpr (requires { attributes.active_speed_ex; }) {
        if (attributes.active_speed_ex != 0) return attributes.active_speed_ex;
    }
    return attributes.active_speed;
}

std::string interface_name(std::uint32_t index) {
    std::array<char, IF_NAMESIZE> name{};
    return index != 0 && ::if_indextoname(index, name.data()) != nullptr ? name.data() : "";
}

Result<> read_gids(ibv_context* context, int table_size, local::Port& port) {
    for (int index = 0; index < table_size; ++index) {
        ibv_gid_entry entry{};
        const int error_number = ibv_query_gid_ex(context, port.number.value(), index, &entry, 0);
        if (error_number == ENODATA) continue;
        if (error_number != 0) return fail_with_errno(error_number, "cannot read the GIDs of " + port.name());
        const Gid gid{be64toh(entry.gid.global.subnet_prefix), be64toh(entry.gid.global.interface_id)};
        // An empty entry of an InfiniBand port still shows the subnet prefix.
        if (port.is_infiniband() && gid.guid() == Guid{}) continue;
        if (port.is_infiniband() && index == 0) port.guid = gid.guid();
        port.gids.push_back(
            {local::GidIndex{index}, gid, gid_type_of(entry.gid_type), interface_name(entry.ndev_ifindex)});
    }
    return {};
}

Result<> read_pkeys(ibv_context* context, int table_size, local::Port& port) {
    for (int index = 0; index < table_size; ++index) {
        __be16 entry = 0;
        if (ibv_query_pkey(context, port.number.value(), index, &entry) != 0) {
            const int error_number = errno;
            return fail_with_errno(error_number, "cannot read the P_Keys of " + port.name());
        }
        const PKey key{be16toh(entry)};
        if (key.is_valid()) port.pkeys.push_back({local::PKeyIndex{index}, key});
    }
    return {};
}

Result<local::Port> read_port(ibv_context* context, PortNumber number) {
    local::Port port{.device = context->device->name, .number = number};
    ibv_port_attr attributes{};
    if (const int error_number = ibv_query_port(context, number.value(), &attributes); error_number != 0)
        return fail_with_errno(error_number, "cannot read " + port.name());
    port.link_layer = link_layer_of(attributes.link_layer);
    port.state = static_cast<wire::PortState>(attributes.state);
    port.physical_state = static_cast<wire::PhysicalState>(attributes.phys_state);
    port.capabilities = {attributes.port_cap_flags, attributes.port_cap_flags2};
    port.lid = Lid{attributes.lid};
    port.sm_lid = Lid{attributes.sm_lid};
    port.mtu = static_cast<wire::Mtu>(attributes.active_mtu);
    port.rate = local::rate_of_codes(attributes.active_width, speed_code_of(attributes));
    WEFT_TRY(read_gids(context, attributes.gid_tbl_len, port));
    WEFT_TRY(read_pkeys(context, attributes.pkey_tbl_len, port));
    return port;
}

Result<> add_ports_of(ibv_device* device, std::vector<local::Port>& ports) {
    const Handle<ibv_context> context = WEFT_TRY(open_context(device));
    ibv_device_attr attributes{};
    if (const int error_number = ibv_query_device(context.get(), &attributes); error_number != 0)
        return fail_with_errno(error_number, fmt::format("cannot read {}", device->name));
    for (unsigned number = 1; number <= attributes.phys_port_cnt; ++number)
        ports.push_back(WEFT_TRY(read_port(context.get(), PortNumber{number})));
    return {};
}

}  // namespace

Result<PortList> list_ports() {
    const DeviceList all;
    PortList list;
    for (ibv_device* device : all.devices()) {
        if (const Result<> added = add_ports_of(device, list.ports); !added)
            list.unread.push_back(added.error());
    }
    local::sort_by_name(list.ports);
    if (!list.ports.empty()) return list;
    if (!list.unread.empty()) return fail(list.unread.front());
    return fail(ErrorCode::not_found,
                "this machine has no RDMA port; load the adapter's driver and ib_uverbs, and install "
                "ibverbs-providers");
}

Result<Handle<ibv_context>> open_device(const std::string& name) {
    const DeviceList all;
    for (ibv_device* device : all.devices()) {
        if (name == device->name) return open_context(device);
    }
    return fail(ErrorCode::not_found, "the device {} is gone", name);
}

}  // namespace weft::rdma
