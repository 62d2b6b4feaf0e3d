// One whole manager: the subnet manager and administrator, the counters and the admin API, over one transport
// and one loop. The daemon gives it real adapters; a test gives it virtual time and a simulated fabric.
#pragma once

#include <filesystem>
#include <memory>

#include "admin/api.hpp"
#include "admin/control.hpp"
#include "base/event_loop.hpp"
#include "base/log.hpp"
#include "config/settings.hpp"
#include "config/sources.hpp"
#include "mad/transport.hpp"
#include "manager/oracle.hpp"
#include "tls/identity.hpp"

namespace weft::manager {

struct Options {
    config::Sources sources;    // read again on every reload
    config::Settings settings;  // as first read from them
    std::filesystem::path state_folder;
    bool observe = false;
    std::uint64_t seed =
        0;  // different at every start, so that old messages stay old and entries of the log differ
    bool captures_start = false;  // the first capture begins with the first MAD
    Oracle* oracle = nullptr;     // for tests; it must outlive the manager
};

// What the listener on the network needs.
struct Credentials {
    tls::IdentityPtr identity;  // null without api.listen
    policy::TokensPtr tokens;
};

// Status 401, in the form of the API that was asked.
api::Response refuse_token(const api::Request& request, std::string_view why);

// Destroying a manager stops it where it is and leaves the fabric alone, just as a crash would.
class Manager : public admin::Control {
public:
    // It fails, with a sentence that says what to do, if the state folder or the port is unusable or taken.
    static Result<std::unique_ptr<Manager>> start(EventLoop& loop, mad::Transport& transport, Log log,
                                                  Options options);

    virtual admin::Api& api() = 0;
    // To that API or to UFM's, with the caller's token as it stands now.
    virtual Task<api::Response> handle(api::Request request) = 0;
    virtual Credentials credentials() const = 0;
    virtual void on_new_credentials(std::function<void(const Credentials&)> listener) = 0;
    // The last thing before it is destroyed: a master brings its standbys up to date and hands over.
    virtual Task<> resign() = 0;
};

}  // namespace weft::manager
