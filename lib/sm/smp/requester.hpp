// Gets and Sets to a port that is known. It tells a device that will not do one thing from a device that is
// gone: the first is a refusal, and only the second puts anything in doubt.
#pragma once

#include "sm/smp/write_permit.hpp"

namespace weft::sm {

template <class T>
bool is_refusal(const Result<T>& outcome) {
    return !outcome &&
           (outcome.error().code == ErrorCode::refused || outcome.error().code == ErrorCode::unsupported);
}

class Requester {
public:
    // Without a permit it only reads, and uses no M_Key: that would stop a lease which the master may be
    // waiting out.
    Requester(mad::SmpClient& smp, Inventory& inventory, WritePermit* permit, mad::Patience patience)
        : smp_(smp), inventory_(inventory), permit_(permit), patience_(patience) {}

    template <class Attribute>
    Task<Result<Attribute>> get(PortId id, std::uint32_t modifier = 0) {
        return mad::payload_of<Attribute>(
            exchange(id, target_to_get(id), wire::unrouted_smp(wire::Method::get, Attribute::id, modifier),
                     patience_));
    }

    // The attribute as the answer shows it.
    template <class Attribute>
    Task<Result<Attribute>> set(PortId id, std::uint32_t modifier, const Attribute& value) {
        return set(id, target_to_set(id, Attribute::id), modifier, value, patience_);
    }

    template <class Attribute>
    Task<Result<Attribute>> set(PortId id, Result<mad::Target> target, std::uint32_t modifier,
                                const Attribute& value, mad::Patience patience) {
        wire::Mad smp = wire::unrouted_smp(wire::Method::set, Attribute::id, modifier);
        smp.set_payload(value);
        return mad::payload_of<Attribute>(exchange(id, std::move(target), smp, patience));
    }

    Result<mad::Target> target_to_get(PortId id) const;
    Result<mad::Target> target_to_set(PortId id, wire::AttributeId attribute) const;
    mad::Patience patience() const { return patience_; }

private:
    Task<Result<wire::Mad>> exchange(PortId id, Result<mad::Target> target, wire::Mad smp,
                                     mad::Patience patience);
    Task<bool> is_listening(PortId id, mad::Target target, wire::Method method);

    mad::SmpClient& smp_;
    Inventory& inventory_;
    WritePermit* permit_;
    mad::Patience patience_;
};

}  // namespace weft::sm
