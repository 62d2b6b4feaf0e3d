#include "daemon/web_page.hpp"

#include "base/file.hpp"

namespace weft::daemon {
namespace {

namespace fs = std::filesystem;

// No script but the page's own can run, and nothing can be sent to another place.
constexpr const char* content_security_policy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; "
    "trusted-types 'none'";

struct PageFile {
    const char* name;
    const char* content_type;
};

constexpr auto page_files = std::to_array<PageFile>({{"index.html", "text/html; charset=utf-8"},
                                                     {"main.js", "text/javascript; charset=utf-8"},
                                                     {"main.css", "text/css; charset=utf-8"},
                                                     {"icon.svg", "image/svg+xml"},
                                                     {"licences.txt", "text/plain; charset=utf-8"}});

}  // namespace

Result<WebPage> WebPage::load(const fs::path& folder) {
    constexpr std::size_t most_bytes = 16U << 20;
    WebPage page;
    if (std::error_code ignored; !fs::exists(folder, ignored)) return page;
    for (const PageFile& file : page_files) {
        std::string text = WEFT_TRY(read_binary_file(folder / file.name, most_bytes));
        page.files_[fmt::format("/{}", file.name)] = {
            .content_type = file.content_type,
            .headers = {{"Content-Security-Policy", content_security_policy},
                        {"X-Content-Type-Options", "nosniff"},
                        {"Referrer-Policy", "no-referrer"},
                        {"Cross-Origin-Opener-Policy", "same-origin"},
                        {"Cache-Control", "no-cache"}},
            .shared_tail = {std::make_shared<const std::string>(std::move(text))}};
    }
    return page;
}

fs::path WebPage::folder_beside_program() {
    std::error_code ignored;
    return (fs::read_symlink("/proc/self/exe", ignored).parent_path() / WEFT_WEB_FOLDER).lexically_normal();
}

std::optional<api::Response> WebPage::answer(const api::Request& request) const {
    if (request.method != "GET" && request.method != "HEAD") return std::nullopt;
    const bool is_index = request.path == "/";
    if (const auto file = files_.find(is_index ? "/index.html" : request.path); file != files_.end())
        return file->second;
    if (!is_index) return std::nullopt;
    return api::Response{.status = 404,
                         .content_type = "text/plain; charset=utf-8",
                         .body = "This weftd has no web page; its log says why. The API is under /v1/.\n"};
}

}  // namespace weft::daemon
