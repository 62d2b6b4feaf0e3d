// weft-reference TEMPLATE OUTPUT [HELP]: fills in the template of a manual page, a completion or a schema
// from the declarations of commands, routes and settings. HELP is a file with a program's --help.
#include <cstdio>
#include <fstream>
#include <functional>
#include <map>
#include <span>

#include "base/file.hpp"
#include "weft-reference/api_page.hpp"
#include "weft-reference/completion.hpp"
#include "weft-reference/manual.hpp"
#include "weft-reference/openapi.hpp"
#include "weft-reference/schemas.hpp"

namespace weft::reference {
namespace {

constexpr std::size_t longest_input = 1 << 20;

std::string filled_in(std::string text, const std::string& help) {
    const std::map<std::string_view, std::function<std::string()>> parts{
        {"@VERSION@", [] { return WEFT_VERSION; }},
        {"@HELP@", [&] { return verbatim_in_roff(help); }},
        {"@OPTIONS@", [&] { return options_in_roff(help); }},
        {"@COMMANDS@", commands_in_roff},
        {"@SETTINGS@", settings_in_roff},
        {"@OPTION_WORDS@", [&] { return option_words(help); }},
        {"@COMMAND_WORDS@", command_words},
        {"@SETTING_KEYS@", setting_keys},
        {"@SETTING_PROPERTIES@", setting_properties},
        {"@API_PATHS@", openapi_paths},
        {"@API_SCHEMAS@", openapi_schemas},
        {"@API_ROUTES@", routes_in_markdown},
        {"@API_RECORDS@", records_in_markdown},
    };
    for (const auto& [name, make] : parts) {
        const std::size_t at = text.find(name);
        if (at == std::string::npos) continue;
        const std::string part = make();
        // A part that is whole lines takes the place of a whole line.
        text.replace(at, name.size() + (part.ends_with('\n') ? 1 : 0), part);
    }
    return text;
}

Result<> write_reference(std::span<char*> arguments) {
    if (arguments.size() < 2) return fail(ErrorCode::invalid_argument, "give a template and an output");
    const std::filesystem::path output = arguments[1];
    const std::string help =
        arguments.size() > 2 ? WEFT_TRY(read_text_file(arguments[2], longest_input)) : "";
    std::string text = filled_in(WEFT_TRY(read_text_file(arguments[0], longest_input)), help);
    if (output.extension() == ".json") text = WEFT_TRY(laid_out_as_json(text));
    if (std::ofstream{output} << text << std::flush) return {};
    return fail(ErrorCode::io_error, "cannot write {}", output.native());
}

}  // namespace
}  // namespace weft::reference

// NOLINTNEXTLINE(bugprone-exception-escape): it runs only in the build, which then fails
int main(int argc, char** argv) {
    const weft::Result<> written = weft::reference::write_reference({argv + 1, argv + argc});
    if (!written) fmt::print(stderr, "weft-reference: {}\n", written.error().message);
    return written ? 0 : 1;
}
