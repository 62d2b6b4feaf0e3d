#include "kernel/soft_port.hpp"

#include <stdexcept>

#include "daemon/local_ports.hpp"
#include "unit/daemon/real_time.hpp"

namespace weft::test {
namespace {

template <class T>
T or_throw(Result<T> result) {
    if (!result) throw std::runtime_error{result.error().message};
    return *std::move(result);
}

Result<daemon::PortDevices> open_soft_devices() {
    daemon::PortDevices devices;
    devices.push_back(WEFT_TRY(open_soft_port()));
    return devices;
}

}  // namespace

Result<std::unique_ptr<daemon::UmadPort>> open_soft_port(daemon::Interfaces interfaces) {
    for (const local::Port& port : daemon::list_local_ports()) {
        if (port.device == "rxe0") return daemon::UmadPort::open(port, interfaces);
    }
    return fail(ErrorCode::not_found, "there is no rxe0; these tests run by ./dev test kernel");
}

SoftPort::SoftPort()
    : loop(or_throw(daemon::SystemLoop::create())),
      transport(*loop, or_throw(open_soft_devices()), open_soft_devices, Log::to_standard_error()) {
    EXPECT_THAT(transport.claim_subnet_manager(), Succeeds());
}

void SoftPort::await(const std::function<bool()>& condition) const {
    if (!daemon::run_until(*loop, condition)) throw std::runtime_error{"it never came"};
}

RawMessage SoftPort::next_message(const PlainClient& receiver) const {
    std::optional<RawMessage> message;
    await([&] { return (message = receiver.poll()).has_value(); });
    return message.value();
}

}  // namespace weft::test
