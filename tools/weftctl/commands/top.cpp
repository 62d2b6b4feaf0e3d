// weftctl top.
#include "weftctl/commands/families.hpp"
#include "weftctl/scope.hpp"
#include "weftctl/top/terminal.hpp"

namespace weft::ctl {
namespace {

Outcome browse(Invocation invocation, const Send& send) {
    invocation.stream.show_progress = nullptr;  // it would spoil the screen
    if (invocation.json)
        return failure(ExitStatus::usage, "usage", "top is for a terminal, and has no --json", true);
    const auto image = invocation.take("image");
    const auto job = invocation.take("job");
    top::Browser browser{invocation, send};
    if (const std::optional<Outcome> no_daemon = browser.check_daemon()) return *no_daemon;
    if (const auto no_job = job ? browser.keep_to_job(std::get<std::string>(*job)) : std::nullopt)
        return *no_job;
    if (image) browser.go_to(std::get<std::string>(*image));
    const Result<> ran = run_on_terminal(browser);
    return ran ? Outcome{} : failure(ExitStatus::usage, "usage", ran.error().message, false);
}

}  // namespace

Commands top_commands() {
    return {
        {.name = "top",
         .summary = "Watch groups, links and ports, now or in the past",
         .details = "Keys:\n"
                    "  Up, Down, Enter, Esc   choose a row, open it, go back\n"
                    "  Tab                    rank links by the next measure\n"
                    "  Left, Right            one image earlier or later\n"
                    "  [, ]                   ten minutes earlier or later\n"
                    "  t                      go to a time\n"
                    "  h, l                   hold this image, follow the live one\n"
                    "  q                      quit",
         .arguments = {image_argument(), job_argument()},
         .action = browse},
    };
}

}  // namespace weft::ctl
