// A control plane's HTTP client, on the socket or over TLS.
#pragma once

#include <memory>
#include <string>

#include <curl/curl.h>

namespace weft::compare {

struct ApiAddress {
    std::string socket;
    std::string url = "http://localhost";
    std::string certificate_file;
    std::string token;
};

class ApiClient {
public:
    ApiClient(ApiAddress address, bool keeps_connection);

    bool post(const std::string& path, const std::string& body);  // true for status 200

private:
    ApiAddress address_;
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace weft::compare
