// Numbers, ports and slots as varints, for the counter files.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "base/varint.hpp"
#include "fabric/fabric.hpp"
#include "pm/slot.hpp"

namespace weft::pm {

class Packer {
public:
    void put(std::uint64_t number) { put_varint(bytes_, number); }

    // Ports come in order, so each is given by its distance from the one before.
    void put(fabric::PortId port) {
        put(port.node.value() - std::exchange(last_node_, port.node.value()));
        put(port.number.value());
    }

    std::string take() { return std::move(bytes_); }

private:
    std::string bytes_;
    std::uint64_t last_node_ = 0;
};

// Past the end, or after nonsense, it gives zeros and is no longer good.
class Unpacker {
public:
    explicit Unpacker(std::string_view bytes) : rest_(bytes) {}

    bool is_good() const { return is_good_; }
    bool has_more() const { return is_good_ && !rest_.empty(); }

    std::uint64_t number(std::uint64_t most = UINT64_MAX) {
        const std::optional<std::uint64_t> value = is_good_ ? take_varint(rest_) : std::nullopt;
        return value && *value <= most ? *value : give_up();
    }

    fabric::PortId port() {
        last_node_ += number();
        return {Guid{last_node_}, PortNumber{number(UINT8_MAX)}};
    }

    Slot slot() {
        const std::uint64_t value = number();
        return Slot{is_slot(value) ? value : give_up()};
    }

private:
    std::uint64_t give_up() {
        is_good_ = false;
        return 0;
    }

    std::string_view rest_;
    std::uint64_t last_node_ = 0;
    bool is_good_ = true;
};

}  // namespace weft::pm
