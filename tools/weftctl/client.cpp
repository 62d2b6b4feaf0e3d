#include "weftctl/client.hpp"

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

#include <curl/curl.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.hpp"
#include "base/units.hpp"
#include "tls/identity.hpp"

namespace weft::ctl {
namespace {

// Ten times the list of links of the largest subnet.
constexpr std::size_t most_reply_bytes = 1U << 30;

using Curl = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using CurlHeaders = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

std::string url_escaped(CURL* curl, std::string_view text) {
    if (text.empty()) return {};  // to libcurl, a length of 0 asks for strlen
    const std::unique_ptr<char, decltype(&curl_free)> escaped{
        curl_easy_escape(curl, text.data(), static_cast<int>(text.size())), curl_free};
    return escaped ? escaped.get() : "";
}

std::string url_of(CURL* curl, const Daemon& daemon, const api::Request& request) {
    std::string url =
        daemon.url.empty() ? "http://localhost" : daemon.url.substr(0, daemon.url.find_last_not_of('/') + 1);
    for (const std::string_view segment : split(std::string_view{request.path}.substr(1), '/')) {
        url += '/' + url_escaped(curl, segment);
    }
    char separator = '?';
    for (const auto& [name, value] : request.query) {
        url += fmt::format("{}{}={}", std::exchange(separator, '&'), name, url_escaped(curl, value));
    }
    return url;
}

std::size_t append_to_body(const char* bytes, std::size_t /*one*/, std::size_t size, void* context) {
    auto& body = *static_cast<std::string*>(context);
    if (body.size() + size > most_reply_bytes) return 0;
    body.append(bytes, size);
    return size;
}

Failure fail_to_connect(const std::string& socket, int error) {
    switch (error) {
        case EACCES:
        case EPERM:
            return fail(ErrorCode::permission_denied,
                        "no permission to use {}; run as root, or join the group that may read the fabric "
                        "(weft by default)",
                        socket);
        case 0:
        case ENOENT:
        case ECONNREFUSED:
            return fail(
                ErrorCode::unavailable,
                "no daemon is listening on {}; start it (systemctl start weft), or name its socket with "
                "--socket or WEFT_SOCKET",
                socket);
        default:
            return fail(ErrorCode::unavailable,
                        "cannot connect to {} ({}); check the path given with --socket", socket,
                        std::generic_category().message(error));
    }
}

// Neither the colons nor the letter case count.
std::string digits_of_fingerprint(std::string_view text) {
    std::string digits = to_lower(trim(text.substr(text.rfind('=') + 1)));
    std::erase(digits, ':');
    return digits;
}

struct Pin {
    CURL* curl = nullptr;
    std::string wanted;
    std::string shown;
    std::array<char, CURL_ERROR_SIZE> complaint{};
};

// After the handshake, and before the token is sent.
int check_pin(void* context, char* /*peer*/, char* /*own*/, int /*peer_port*/, int /*own_port*/) {
    constexpr std::string_view label = "Cert:";
    Pin& pin = *static_cast<Pin*>(context);
    curl_certinfo* chain = nullptr;
    curl_easy_getinfo(pin.curl, CURLINFO_CERTINFO, &chain);
    for (const curl_slist* line = chain != nullptr && chain->num_of_certs > 0 ? *chain->certinfo : nullptr;
         line != nullptr; line = line->next) {
        if (const std::string_view text = line->data; text.starts_with(label))
            pin.shown = tls::fingerprint_of(text.substr(label.size())).value_or("");
    }
    const bool fits =
        !pin.shown.empty() && digits_of_fingerprint(pin.shown) == digits_of_fingerprint(pin.wanted);
    return fits ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

// Where Debian, Red Hat and SUSE keep them. The libcurl of the portable package knows none of these places.
void trust_system_authorities(CURL* curl) {
    for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                               "/etc/ssl/ca-bundle.pem"}) {
        if (::access(bundle, R_OK) != 0) continue;
        curl_easy_setopt(curl, CURLOPT_CAINFO, bundle);
        return;
    }
}

void set_up_tls(const Daemon& daemon, Pin& pin) {
    curl_easy_setopt(pin.curl, CURLOPT_ERRORBUFFER, pin.complaint.data());
    curl_easy_setopt(pin.curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(pin.curl, CURLOPT_XOAUTH2_BEARER, daemon.token.c_str());
    if (!daemon.ca_file.empty() || !pin.wanted.empty()) {
        curl_easy_setopt(pin.curl, CURLOPT_CAINFO, daemon.ca_file.empty() ? nullptr : daemon.ca_file.c_str());
        curl_easy_setopt(pin.curl, CURLOPT_CAPATH, nullptr);
    } else {
        trust_system_authorities(pin.curl);
    }
    if (pin.wanted.empty()) return;
    curl_easy_setopt(pin.curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(pin.curl, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(pin.curl, CURLOPT_CERTINFO, 1L);
    curl_easy_setopt(pin.curl, CURLOPT_SSL_SESSIONID_CACHE, 0L);  // a resumed session shows no certificate
    curl_easy_setopt(pin.curl, CURLOPT_PREREQFUNCTION, check_pin);
    curl_easy_setopt(pin.curl, CURLOPT_PREREQDATA, &pin);
}

Failure fail_to_exchange(const Pin& pin, CURLcode code, const Daemon& daemon, Duration patience) {
    const std::string& socket = daemon.place();
    if (code == CURLE_COULDNT_CONNECT && daemon.url.empty()) {
        long error = 0;
        curl_easy_getinfo(pin.curl, CURLINFO_OS_ERRNO, &error);
        return fail_to_connect(socket, static_cast<int>(error));
    }
    if (code == CURLE_COULDNT_CONNECT || code == CURLE_COULDNT_RESOLVE_HOST || code == CURLE_URL_MALFORMAT)
        return fail(ErrorCode::unavailable,
                    "cannot connect to {} ({}); the daemon listens where its api.listen says", socket,
                    curl_easy_strerror(code));
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return fail(ErrorCode::permission_denied,
                    "the certificate of {} has the fingerprint {}, not the one that was given", socket,
                    pin.shown);
    if (code == CURLE_SSL_CACERT_BADFILE && !daemon.ca_file.empty())
        return fail(ErrorCode::permission_denied, "{} holds no certificate in PEM, or cannot be read",
                    daemon.ca_file);
    // A minimal system has no authorities at all.
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
        return fail(ErrorCode::permission_denied,
                    "cannot trust {} ({}); give --ca-file, or the --fingerprint that weftctl status shows on "
                    "that machine",
                    socket, printable(pin.complaint.data()));
    if (code == CURLE_OPERATION_TIMEDOUT) {
        return fail(ErrorCode::timeout, "the daemon on {} did not answer within {}; see journalctl -u weft",
                    socket, format_duration(patience));
    }
    return fail(ErrorCode::unavailable, "the daemon on {} gave no whole reply ({}); see journalctl -u weft",
                socket, curl_easy_strerror(code));
}

// A daemon with no room for a connection has not read its request, and says when it will have made room.
CURLcode perform_when_there_is_room(CURL* curl, std::string& body, Duration patience) {
    const CURLcode code = curl_easy_perform(curl);
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds);
    if (code != CURLE_OK || seconds <= 0 || seconds > patience / 1s) return code;
    std::this_thread::sleep_for(std::chrono::seconds{seconds});
    body.clear();
    return curl_easy_perform(curl);
}

}  // namespace

Result<api::Response> send_request(const Daemon& daemon, const api::Request& request, Duration patience) {
    Pin pin{.wanted = daemon.fingerprint};  // libcurl writes to it until its handle has gone
    const Curl owner{curl_easy_init(), curl_easy_cleanup};
    CURL* const curl = pin.curl = owner.get();
    const std::string& socket = daemon.socket;
    if (!daemon.url.empty()) {
        set_up_tls(daemon, pin);
    } else if (socket.empty()) {
        return fail_to_connect("an empty path", ENOENT);
    } else if (socket.size() >= sizeof(sockaddr_un::sun_path)) {
        return fail_to_connect(socket, ENAMETOOLONG);
    } else if (curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, socket.c_str()) != CURLE_OK) {
        return fail(ErrorCode::unsupported, "this build of libcurl cannot use Unix sockets");
    }

    api::Response response;
    const CurlHeaders headers{curl_slist_append(nullptr, "Content-Type: application/json"),
                              curl_slist_free_all};
    curl_easy_setopt(curl, CURLOPT_PROXY, "");  // whatever the environment says
    curl_easy_setopt(curl, CURLOPT_URL, url_of(curl, daemon, request).c_str());
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(patience / 1ms));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, append_to_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &response.body);
    if (!request.body.empty()) {
        curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
    }

    if (const CURLcode code = perform_when_there_is_room(curl, response.body, patience); code != CURLE_OK) {
        return fail_to_exchange(pin, code, daemon, patience);
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    response.status = static_cast<unsigned>(status);
    return response;
}

}  // namespace weft::ctl
