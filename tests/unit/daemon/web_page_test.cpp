#include "daemon/web_page.hpp"

#include "support/matchers.hpp"
#include "support/scratch.hpp"

namespace weft::test {
namespace {

std::optional<api::Response> page_file(const daemon::WebPage& page, std::string method, std::string path) {
    return page.answer({.method = std::move(method), .path = std::move(path)});
}

TEST(WebPage, ServesItsOwnFilesAsTheyWereAtTheStartAndNothingElse) {
    const ScratchFolder folder;
    for (const char* name : {"index.html", "main.js", "main.css", "icon.svg", "licences.txt", "other.txt"})
        folder.write(name, name);
    const daemon::WebPage page = daemon::WebPage::load(folder.path()).value();
    folder.write("index.html", "of the next release");

    EXPECT_EQ(*page_file(page, "GET", "/").value().shared_tail.at(0), "index.html");
    EXPECT_EQ(page_file(page, "HEAD", "/main.js").value().content_type, "text/javascript; charset=utf-8");
    EXPECT_FALSE(page_file(page, "POST", "/"));
    for (const char* path : {"/other.txt", "/../index.html", "/v1/status", ""})
        EXPECT_FALSE(page_file(page, "GET", path)) << path;
}

TEST(WebPage, MayBeAbsentButNotIncomplete) {
    const ScratchFolder folder;
    EXPECT_EQ(page_file(daemon::WebPage::load(folder.path() / "web").value(), "GET", "/").value().status,
              404);
    folder.write("index.html", "");
    EXPECT_THAT(daemon::WebPage::load(folder.path()).error().message, testing::HasSubstr("main.js"));
}

}  // namespace
}  // namespace weft::test
