// The files of the web page. They hold nothing of the fabric, so anyone may have them.
#pragma once

#include <filesystem>
#include <map>
#include <optional>

#include "api/http.hpp"

namespace weft::daemon {

class WebPage {
public:
    // They are read once, so that an upgrade of the package does not give a running daemon the next one's
    // page.
    static Result<WebPage> load(const std::filesystem::path& folder);
    static std::filesystem::path folder_beside_program();

    bool is_installed() const { return !files_.empty(); }
    // Nothing if the request is not for the page.
    std::optional<api::Response> answer(const api::Request& request) const;

private:
    std::map<std::string, api::Response> files_;  // by the path of their URLs
};

}  // namespace weft::daemon
