#include "pm/channel.hpp"

#include "wire/optional_counters.hpp"

namespace weft::pm {

wire::Mad performance_request(wire::Method method, wire::AttributeId attribute) {
    wire::Mad mad;
    mad.set_header({.mad_class = wire::MadClass::performance, .method = method, .attribute = attribute});
    return mad;
}

// Every attribute of counters names its port in the same place.
wire::Mad port_question(wire::AttributeId attribute, PortNumber port) {
    wire::Mad mad = performance_request(wire::Method::get, attribute);
    set_row(mad, wire::RowAttribute{}, {.port = port});
    return mad;
}

Task<Result<wire::Mad>> Channel::ask(const Polling& polling, const wire::Mad& question, Attempts attempts) {
    const fabric::Snapshot& snapshot = *polling.sweep.snapshot;
    return mad::Channel::ask(polling.client, {snapshot.default_pkey_index, snapshot.own_keys()}, question,
                             attempts == Attempts::one ? std::optional{0U} : std::nullopt);
}

}  // namespace weft::pm
