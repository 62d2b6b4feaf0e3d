#include "sa/matcher.hpp"

#include <algorithm>
#include <bit>

#include "wire/selection.hpp"

namespace weft::sa {

bool Matcher::matches(wire::ConstBytes record) const {
    for (std::uint64_t left = mask_.value(); left != 0; left &= left - 1) {
        const auto index = static_cast<std::size_t>(std::countr_zero(left));
        if (index < components_.size() && !agrees(index, record)) return false;
    }
    return true;
}

template <class Code>
bool Matcher::is_selected(std::size_t index, std::uint64_t offered) const {
    const wire::Selected<Code> wish{static_cast<Code>(components_[index].read(wanted_)),
                                    static_cast<wire::Selector>(components_[index - 1].read(wanted_))};
    return !mask_.has(index - 1) || wish.accepts(static_cast<Code>(offered));
}

bool Matcher::agrees(std::size_t index, wire::ConstBytes record) const {
    using enum wire::MatchRule;
    const wire::Component& component = components_[index];
    if (component.width > 64) {
        const auto part = [&](wire::ConstBytes all) {
            return all.subspan(component.offset / 8U, component.width / 8U);
        };
        return std::ranges::equal(part(wanted_), part(record));
    }
    const std::uint64_t wanted = component.read(wanted_);
    const std::uint64_t offered = component.read(record);
    const auto has_bits = [&](unsigned modifier_bit) {
        return ((modifier_ >> modifier_bit & 1U) != 0 ? offered & wanted : offered) == wanted;
    };
    switch (component.rule) {
        case exact: return offered == wanted;
        case partition: return PKey{offered}.base() == PKey{wanted}.base();
        case at_least: return offered >= wanted;
        case capabilities: return has_bits(31);
        case capabilities2: return has_bits(30);
        case mtu: return is_selected<wire::Mtu>(index, offered);
        case rate: return is_selected<wire::RateCode>(index, offered);
        case life: return is_selected<wire::PacketLife>(index, offered);
        case ignored: break;
    }
    return true;
}

}  // namespace weft::sa
