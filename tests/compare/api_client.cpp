#include "compare/api_client.hpp"

namespace weft::compare {
namespace {

std::size_t discard(const char* /*bytes*/, std::size_t /*one*/, std::size_t size, void* /*context*/) {
    return size;
}

}  // namespace

ApiClient::ApiClient(ApiAddress address, bool keeps_connection) : address_(std::move(address)) {
    CURL* const curl = curl_.get();
    if (!address_.socket.empty()) curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, address_.socket.c_str());
    curl_easy_setopt(curl, CURLOPT_CAINFO, address_.certificate_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, address_.token.c_str());
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, keeps_connection ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 60L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
}

bool ApiClient::post(const std::string& path, const std::string& body) {
    curl_easy_setopt(curl_.get(), CURLOPT_URL, (address_.url + path).c_str());
    curl_easy_setopt(curl_.get(), CURLOPT_POSTFIELDS, body.c_str());
    if (curl_easy_perform(curl_.get()) != CURLE_OK) return false;
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status == 200;
}

}  // namespace weft::compare
