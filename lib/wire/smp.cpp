#include "wire/smp.hpp"

#include <algorithm>

#include "wire/layout.hpp"

namespace weft::wire {

void layout(auto& field, SmpEnvelope& envelope) {
    field(192, 64, envelope.m_key);
    field(256, 16, envelope.directed_source);
    field(272, 16, envelope.directed_destination);
    array_layout(field, 1024, 8, envelope.initial_path);
    array_layout(field, 1536, 8, envelope.return_path);
}
template struct Codec<SmpEnvelope>;

std::optional<DirectedRoute> DirectedRoute::then(PortNumber exit) const {
    if (length_ == most_hops) return std::nullopt;
    DirectedRoute longer = *this;
    longer.exits_[longer.length_++] = exit;
    return longer;
}

std::string to_string(const DirectedRoute& route) {
    std::string text = "0";
    for (const PortNumber exit : route.exits()) text += fmt::format(",{}", exit);
    return text;
}

void set_route(Mad& smp, const DirectedRoute& route) {
    Header header = smp.header();
    header.hop_count = static_cast<std::uint8_t>(route.exits().size());
    smp.set_header(header);
    SmpEnvelope envelope;
    std::ranges::copy(route.exits(), envelope.initial_path.begin() + 1);
    smp.set_payload(envelope);
}

Mad directed_smp(const DirectedRoute& route, Method method, AttributeId attribute, std::uint32_t modifier) {
    Mad mad = unrouted_smp(method, attribute, modifier);
    set_route(mad, route);
    return mad;
}

Mad unrouted_smp(Method method, AttributeId attribute, std::uint32_t modifier) {
    Mad mad;
    mad.set_header({.mad_class = MadClass::subnet_directed,
                    .method = method,
                    .attribute = attribute,
                    .modifier = modifier});
    return mad;
}

}  // namespace weft::wire
