// What a master tells a standby: its state, or the difference from what that standby has confirmed. These are
// pure, and run off the loop.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "sm/plan.hpp"
#include "store/records.hpp"
#include "tenancy/policy_copy.hpp"

namespace weft::replica {

// Of a message, packed or not. A fabric of 49,151 LIDs needs a tenth of it.
constexpr std::size_t longest_message = 256 << 20;

// All but the registrations, which change too often to be compared.
struct State {
    std::shared_ptr<const sm::Memory> memory;
    tenancy::PolicyPtr policy;
    std::shared_ptr<const tenancy::Pins> pins;
    partition::Lineage lineage;
    fabric::LinkHolds holds;

    bool operator==(const State&) const = default;
};

struct News {
    tenancy::PolicyCopy policy;  // if that is whole, so is the rest
    sm::Memory memory;
    std::optional<fabric::LinkHolds> holds;
    store::RegistrationChanges registrations;
};

News difference(const std::optional<State>& confirmed, const State& now);

// CBOR in a zstd frame. A reader passes over the fields that it does not know.
std::string pack(const News& news);
Result<News> unpack(std::string_view message);

}  // namespace weft::replica
