#include "weftctl/client.hpp"

#include <cerrno>
#include <memory>
#include <system_error>
#include <thread>

#include <curl/curl.h>
#include <sys/un.h>

#include "base/text.hpp"
#include "base/units.hpp"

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

std::string url_of(CURL* curl, const admin::Request& request) {
    std::string url = "http://localhost";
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

Failure fail_to_exchange(CURL* curl, CURLcode code, const std::string& socket, Duration patience) {
    if (code == CURLE_COULDNT_CONNECT) {
        long error = 0;
        curl_easy_getinfo(curl, CURLINFO_OS_ERRNO, &error);
        return fail_to_connect(socket, static_cast<int>(error));
    }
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

Result<admin::Response> send_over_socket(const std::string& socket, const admin::Request& request,
                                         Duration patience) {
    if (socket.empty()) return fail_to_connect("an empty path", ENOENT);
    if (socket.size() >= sizeof(sockaddr_un::sun_path)) return fail_to_connect(socket, ENAMETOOLONG);
    const Curl owner{curl_easy_init(), curl_easy_cleanup};
    CURL* const curl = owner.get();
    if (curl == nullptr || curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, socket.c_str()) != CURLE_OK) {
        return fail(ErrorCode::unsupported, "this build of libcurl cannot use Unix sockets");
    }

    admin::Response response;
    const CurlHeaders headers{curl_slist_append(nullptr, "Content-Type: application/json"),
                              curl_slist_free_all};
    curl_easy_setopt(curl, CURLOPT_PROXY, "");  // whatever the environment says
    curl_easy_setopt(curl, CURLOPT_URL, url_of(curl, request).c_str());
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
        return fail_to_exchange(curl, code, socket, patience);
    }
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    response.status = static_cast<unsigned>(status);
    return response;
}

}  // namespace weft::ctl
