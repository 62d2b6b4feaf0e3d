// weftd on its built-in fabric, with the API on loopback at a port that the kernel picks, and curl to call
// it.
#pragma once

#include <regex>

#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"

namespace weft::test {

struct HttpReply {
    unsigned status = 0;  // 0 if none came
    std::string body;
};

// A method with its target, such as "GET /v1/status", and a body.
struct HttpCall {
    std::string route;
    std::string body;
};

inline Words bearer(const std::string& secret) {
    return {"--header", "Authorization: Bearer " + secret};
}

class ListeningWeftd : public Weftd {
public:
    void listen(const Words& flags = {}) {
        start(Words{"--simulate", "--set", "counters.interval=200ms", "--set", "history.reserve=0B", "--set",
                    "api.listen=127.0.0.1:0"} +
              flags);
        const std::string log = process().errors();
        std::smatch said;
        if (!std::regex_search(log, said,
                               std::regex{R"((https://127\.0\.0\.1:(\d+)), .* fingerprint is (\S+))"}))
            throw std::runtime_error{"the log has no address"};
        url = said[1];
        port = static_cast<std::uint16_t>(std::stoul(said[2]));
        logged_fingerprint = said[3];
    }

    std::string make_token(const Words& words) const {
        return ask(Words{"token", "create"} + words).at("token");
    }

    Command curl(const HttpCall& call, const Words& options) const {
        const std::size_t space = call.route.find(' ');
        Words words{"curl",
                    "--silent",
                    "--globoff",
                    "--no-buffer",
                    "--cacert",
                    authority,
                    "--write-out",
                    "%{http_code}",
                    "--request",
                    call.route.substr(0, space),
                    url + call.route.substr(space + 1)};
        if (!call.body.empty()) words = words + Words{"--data-raw", call.body};
        return {words + options, home().path()};
    }
    HttpReply send(const HttpCall& call, const Words& options = {}) const {
        const std::string output = run(curl(call, options)).output;
        const std::size_t status_at = output.size() - 3;
        return {static_cast<unsigned>(std::stoul(output.substr(status_at))), output.substr(0, status_at)};
    }
    Outcome control_remotely(const Words& words, const Environment& environment = {}) const {
        return run({Words{"weftctl", "--url", url} + words, home().path(), environment});
    }

    std::string url;
    std::uint16_t port = 0;
    std::string logged_fingerprint;
    std::string authority = state_folder / "api-certificate.pem";
};

}  // namespace weft::test
