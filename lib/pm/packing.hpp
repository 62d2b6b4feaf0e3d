// Numbers as bytes, for the state files: seven bits a byte, the lowest first.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "fabric/fabric.hpp"
#include "pm/slot.hpp"

namespace weft::pm {

class Packer {
public:
    void put(std::uint64_t number) {
        for (; number >= 0x80; number >>= 7) bytes_.push_back(static_cast<char>(number | 0x80));
        bytes_.push_back(static_cast<char>(number));
    }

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
        std::uint64_t value = 0;
        for (unsigned shift = 0; shift < 64 && has_more(); shift += 7) {
            const auto byte = static_cast<std::uint8_t>(rest_.front());
            rest_.remove_prefix(1);
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value <= most ? value : give_up();
        }
        return give_up();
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
