#include "daemon/signals.hpp"

#include <cerrno>
#include <csignal>

#include <sys/signalfd.h>
#include <unistd.h>

namespace weft::daemon {
namespace {

sigset_t handled_signals() {
    sigset_t set;
    ::sigemptyset(&set);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM}) ::sigaddset(&set, signal);
    return set;
}

}  // namespace

void hold_signals() {
    const sigset_t set = handled_signals();
    ::pthread_sigmask(SIG_BLOCK, &set, nullptr);
    // A closed pipe or a file past its limit is an error where it is written, not the end of the manager.
    for (const int signal : {SIGPIPE, SIGXFSZ}) std::ignore = std::signal(signal, SIG_IGN);
}

Result<std::unique_ptr<SignalWatch>> SignalWatch::start(SystemLoop& loop, Handlers handlers) {
    auto made = std::make_unique<SignalWatch>();
    made->handlers_ = std::move(handlers);
    const sigset_t set = handled_signals();
    made->signals_ = FileDescriptor{::signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC)};
    if (!made->signals_) return fail_with_errno(errno, "cannot watch for signals");
    made->watch_ = WEFT_TRY(loop.watch(made->signals_.get(), [self = made.get()] { self->dispatch(); }));
    return made;
}

void SignalWatch::dispatch() const {
    signalfd_siginfo signal{};
    if (::read(signals_.get(), &signal, sizeof signal) != sizeof signal) return;
    (signal.ssi_signo == SIGHUP ? handlers_.reload : handlers_.stop)();
}

}  // namespace weft::daemon
