// Preloaded in front of libibumad: shows the simulator's one port as the devices of another host.
//
// The file that MOCK_HOST names has a line "NAME KIND LINK" for each device, and is read at every call, so
// that devices can come and go. LINK is up or down. KIND is one of:
//
//   whole      the simulator's port
//   smi, gsi   its two halves, each of which refuses the other's classes
//   ethernet   a RoCE port
//   spare      an InfiniBand port with another GUID, which leads nowhere
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <endian.h>
#include <infiniband/umad.h>

#define ORIGINAL(function) reinterpret_cast<decltype(&(function))>(::dlsym(RTLD_NEXT, #function))

namespace {

constexpr const char* simulated_device = "ibsim0";

struct Device {
    std::string name;
    std::string kind;
    std::string link;
};

std::vector<Device> devices() {
    std::ifstream file{::secure_getenv("MOCK_HOST")};
    std::vector<Device> all;
    for (Device each; file >> each.name >> each.kind >> each.link;) all.push_back(each);
    return all;
}

// Of no kind, if it is not there.
Device device_named(const std::string& name) {
    const std::vector<Device> all = devices();
    const auto found = std::ranges::find(all, name, &Device::name);
    return found == all.end() ? Device{} : *found;
}

struct Opening {
    Device device;
    int real_handle = -1;

    bool is_gone() const { return device_named(device.name).kind.empty(); }
    bool takes(std::uint8_t mad_class) const {
        return device.kind != ((mad_class & 0x7f) == 0x01 ? "gsi" : "smi");
    }
};

// Our handles are places in here.
Opening& opening_of(int handle) {
    static std::array<Opening, 64> openings;
    return openings.at(handle);
}

int fail_with(int error_number) {
    errno = error_number;
    return -error_number;
}

}  // namespace

extern "C" {

umad_device_node* umad_get_ca_device_list() {
    umad_device_node* list = nullptr;
    for (const Device& device : devices()) list = new umad_device_node{list, ::strdup(device.name.c_str())};
    return list;
}

void umad_free_ca_device_list(umad_device_node* head) {
    while (head != nullptr) {
        std::free(const_cast<char*>(head->ca_name));
        delete std::exchange(head, head->next);
    }
}

int umad_get_ca(const char* ca_name, umad_ca_t* ca) {
    const Device device = device_named(ca_name);
    if (device.kind.empty() || ORIGINAL(umad_get_ca)(simulated_device, ca) < 0) return fail_with(ENODEV);
    constexpr std::uint32_t sm_disabled = 1U << 10;
    umad_port_t& port = *ca->ports[1];
    ::strncpy(port.ca_name, ca_name, sizeof port.ca_name - 1);
    port.phys_state = device.link == "up" ? 5 : 2;
    if (device.kind == "gsi") port.capmask |= htobe32(sm_disabled);
    if (device.kind == "ethernet") ::strncpy(port.link_layer, "Ethernet", sizeof port.link_layer);
    if (device.kind == "spare") port.port_guid = ~port.port_guid;
    return 0;
}

int umad_get_issm_path(const char* ca_name, int portnum, char path[],
                       int max) {  // NOLINT(modernize-avoid-c-arrays)
    if (device_named(ca_name).kind == "gsi") return fail_with(ENODEV);
    return ORIGINAL(umad_get_issm_path)(simulated_device, portnum, path, max);
}

int umad_open_port(const char* ca_name, int portnum) {
    static int handles = 0;
    opening_of(handles) = {device_named(ca_name), ORIGINAL(umad_open_port)(simulated_device, portnum)};
    return handles++;
}

int umad_close_port(int portid) {
    return ORIGINAL(umad_close_port)(opening_of(portid).real_handle);
}

int umad_register2(int port_fd, umad_reg_attr* attr, std::uint32_t* agent_id) {
    const Opening& opening = opening_of(port_fd);
    return opening.takes(attr->mgmt_class) ? ORIGINAL(umad_register2)(opening.real_handle, attr, agent_id)
                                           : EPROTONOSUPPORT;
}

int umad_send(int portid, int agentid, void* umad, int length, int timeout_ms, int retries) {
    const Opening& opening = opening_of(portid);
    if (opening.is_gone() || !opening.takes(static_cast<std::uint8_t*>(umad_get_mad(umad))[1]))
        return fail_with(EIO);
    if (opening.device.kind == "spare") return 0;
    return ORIGINAL(umad_send)(opening.real_handle, agentid, umad, length, timeout_ms, retries);
}

int umad_recv(int portid, void* umad, int* length, int timeout_ms) {
    const Opening& opening = opening_of(portid);
    if (opening.is_gone()) return fail_with(EIO);
    return ORIGINAL(umad_recv)(opening.real_handle, umad, length, timeout_ms);
}
}
