#include "weftctl/command_line.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "admin/file_api.hpp"
#include "base/file.hpp"
#include "base/spelling.hpp"
#include "base/text.hpp"
#include "config/usual_places.hpp"

namespace weft::ctl {
namespace {

// Help without the parser's notes on types and checks: each argument's own words say more.
class PlainHelp : public CLI::Formatter {
public:
    PlainHelp() {
        column_width(22);
        label("SUBCOMMAND", "COMMAND");
        label("Positionals", "Arguments");
    }

    std::string make_option_usage(const CLI::Option* option) const override {
        const std::string name = option->get_name() + (option->get_expected_max() > 1 ? "..." : "");
        return option->get_required() ? name : '[' + name + ']';
    }

    std::string make_option_opts(const CLI::Option* option) const override {
        return option->get_option_text().empty() ? "" : ' ' + option->get_option_text();
    }
};

std::string parameter_name(const Argument& argument) {
    std::string name = to_lower(argument.name.substr(argument.name.find_first_not_of('-')));
    std::ranges::replace(name, '-', '_');
    return name;
}

Result<api::Value> value_of(const Argument& argument, const CLI::Option& option) {
    if (argument.type == Argument::Type::flag) return true;
    if (argument.type == Argument::Type::list) return option.results();
    const std::string& text = option.results().back();
    if (argument.type == Argument::Type::count) {
        if (const auto count = parse_digits(text, 10)) return *count;
        return fail(ErrorCode::invalid_argument, "{} takes a whole number, not {}", argument.name,
                    in_quotes(text));
    }
    if (argument.choices.empty() || std::ranges::count(argument.choices, text) > 0) return text;
    return fail(ErrorCode::invalid_argument, "{} takes one of {}, not {}", argument.name,
                fmt::join(argument.choices, ", "), in_quotes(text));
}

void declare_argument(CLI::App& app, const Argument& argument) {
    const std::string name{argument.name};
    std::string help{argument.help};
    constexpr std::size_t choices_in_a_line = 3;
    for (std::size_t at = 0; at < argument.choices.size(); ++at) {
        const bool starts_line = argument.choices.size() > choices_in_a_line && at % choices_in_a_line == 0;
        help += fmt::format("{}{}{}", at == 0 ? ':' : ',', starts_line ? '\n' : ' ', argument.choices[at]);
    }
    if (argument.required && argument.is_option()) help += "; required";

    CLI::Option* option = argument.type == Argument::Type::flag ? app.add_flag(name)->disable_flag_override()
                                                                : app.add_option(name);
    if (argument.type == Argument::Type::list) option->expected(1, -1)->allow_extra_args()->take_all();
    option->description(help)->required(argument.required)->option_text(std::string{argument.value_name});
}

Outcome run_on_file(const Action& action, const Invocation& invocation, const std::string& file) {
    const Result<admin::AnswerNow> answer = admin::serve_history_file(file);
    if (!answer) return failure(answer.error(), invocation.json);
    return action(invocation, [&](const auto& /*daemon*/, const auto& request, Duration /*patience*/) {
        return (*answer)(request);
    });
}

struct NetworkOption {
    const char* name;
    const char* value_name;
    const char* variable;
    const char* help;
};

constexpr auto network_options = std::to_array<NetworkOption>({
    {"--url", "URL", "WEFT_URL", "Or its https://HOST:PORT; $WEFT_URL"},
    {"--token", "TOKEN", "WEFT_TOKEN", "With a URL; $WEFT_TOKEN, which ps does not show"},
    {"--token-file", "FILE", "WEFT_TOKEN_FILE", "The same from a file; $WEFT_TOKEN_FILE"},
    {"--ca-file", "FILE", "WEFT_CA_FILE", "Who may sign its certificate; $WEFT_CA_FILE"},
    {"--fingerprint", "HEX", "WEFT_FINGERPRINT", "Trust only this certificate; $WEFT_FINGERPRINT"},
});

// What is typed comes before what the environment says.
Result<Daemon> daemon_named_in(const CLI::App& app) {
    constexpr std::size_t longest_token_file = 4096;
    const auto value = [&](const char* name) {
        const CLI::Option& option = *app.get_option(name);
        return option.empty() ? "" : option.results().back();
    };
    const auto is_typed = [&](const char* name) {
        return std::ranges::count(app.parse_order(), app.get_option(name)) > 0;
    };
    if (is_typed("--socket") && is_typed("--url"))
        return fail(ErrorCode::invalid_argument, "give --socket or --url, not both");
    if (is_typed("--socket") || value("--url").empty()) {
        // The socket would give this user's own rights, and not the token's.
        if (is_typed("--token") || is_typed("--token-file"))
            return fail(ErrorCode::invalid_argument, "a token needs --url");
        return Daemon{.socket = app.get_option("--socket")->empty() ? std::string{config::usual_socket}
                                                                    : value("--socket")};
    }
    Daemon daemon{.url = value("--url"),
                  .token = value("--token"),
                  .fingerprint = value("--fingerprint"),
                  .ca_file = value("--ca-file")};
    if (!to_lower(daemon.url).starts_with("https://"))
        return fail(ErrorCode::invalid_argument, "--url is https://HOST:PORT, not {}", in_quotes(daemon.url));
    if (const std::string file = value("--token-file"); !file.empty() && !is_typed("--token")) {
        daemon.token = WEFT_TRY(read_text_file(file, longest_token_file));
        if (trim(daemon.token).empty()) return fail(ErrorCode::invalid_argument, "{} holds no token", file);
    }
    daemon.token = std::string{trim(daemon.token)};
    if (daemon.token.empty())
        return fail(ErrorCode::invalid_argument, "a URL needs --token-file, --token or $WEFT_TOKEN");
    if (printable(daemon.token) != daemon.token)
        return fail(ErrorCode::invalid_argument, "a token is one word, alone in its file");
    return daemon;
}

class Parser {
public:
    explicit Parser(const Commands& commands) {
        root_.formatter(std::make_shared<PlainHelp>());
        root_.require_subcommand(0, 1)->fallthrough()->group("Commands");
        root_.set_help_flag("-h,--help", "Show this help");
        root_.set_version_flag("--version", "weftctl " WEFT_VERSION, "Show the version");
        root_.add_option("--socket")
            ->description(
                fmt::format("The daemon's socket; otherwise $WEFT_SOCKET,\nor {}", config::usual_socket))
            ->option_text("PATH")
            ->envname("WEFT_SOCKET")
            ->take_last();
        for (const NetworkOption& option : network_options) {
            root_.add_option(option.name)
                ->description(option.help)
                ->option_text(option.value_name)
                ->envname(option.variable)
                ->take_last();
        }
        root_.add_option("--history")
            ->description("Ask an exported history, not a daemon")
            ->option_text("FILE");
        root_.add_flag("--json")
            ->description("Print one JSON value, also for an error")
            ->disable_flag_override();
        for (const Command& command : commands) declare(command, command.name);
        for (const Command& command : commands) {
            if (!command.also_under.empty())
                declare(command, fmt::format("{} {}", command.also_under, command.name));
        }
        root_.footer(
            "weftctl COMMAND --help says more. Exit status: 0 done or healthy, 1 refused or\n"
            "unhealthy, 2 usage, 3 no daemon.");
    }

    // Throws what CLI11 throws, requests for help among it.
    void parse(const std::vector<std::string>& words) {
        root_.parse(std::vector(words.rbegin(), words.rend()));
    }

    // Of the deepest command that the words named.
    std::string help() const { return chosen().help(parent_words()); }
    std::string words() const { return std::string{trim(parent_words() + ' ' + chosen().get_name())}; }

    Outcome run(bool json, const Send& send, const Stream& stream) const {
        const auto found = commands_.find(&chosen());
        if (found == commands_.end() || !found->second->action) {
            if (!json) return {.status = ExitStatus::usage, .err = help()};
            return usage_error("a command is needed", json);
        }
        const Result<Daemon> daemon = daemon_named_in(root_);
        if (!daemon) return usage_error(daemon.error().message, json);
        Invocation invocation{.daemon = *daemon, .json = json, .stream = stream};
        for (const Argument& argument : found->second->arguments) {
            const CLI::Option& option = *chosen().get_option(std::string{argument.name});
            if (option.empty()) continue;
            Result<api::Value> value = value_of(argument, option);
            if (!value) return usage_error(value.error().message, json);
            invocation.arguments.emplace_back(parameter_name(argument), *std::move(value));
        }
        const CLI::Option& file = *root_.get_option("--history");
        if (file.empty()) return found->second->action(invocation, send);
        return run_on_file(found->second->action, invocation, file.results().back());
    }

    // The parser's own words for these two say little.
    std::string explain(const CLI::ParseError& error) const {
        const std::string_view what = error.what();
        if (what.ends_with(" missing"))
            return fmt::format("{} needs a value", what.substr(0, what.find(':')));

        std::vector<std::string_view> names;
        for (const CLI::App* command : chosen().get_subcommands({})) names.emplace_back(command->get_name());
        const std::vector<std::string> unknown = root_.remaining(/*recurse=*/true);
        if (names.empty() || unknown.empty() || unknown.front().starts_with('-')) return std::string{what};
        return fmt::format("there is no command {}; {}", in_quotes(unknown.front()),
                           suggest(unknown.front(), names));
    }

    Outcome usage_error(std::string_view cause, bool json) const {
        return failure(ExitStatus::usage, "usage",
                       fmt::format("{} (see {} --help)", printable(cause), words()), json);
    }

private:
    void declare(const Command& command, std::string_view words) {
        const std::vector<std::string_view> names = split(words, ' ');
        CLI::App* parent = &root_;
        for (const std::string_view name : std::span{names}.first(names.size() - 1)) {
            parent = parent->get_subcommand(std::string{name});
        }
        CLI::App* app = parent->add_subcommand(std::string{names.back()}, std::string{command.summary});
        app->footer(fmt::format("{}{}Every command also takes --json, and --socket PATH or --url URL.",
                                command.details, command.details.empty() ? "" : "\n\n"));
        for (const Argument& argument : command.arguments) declare_argument(*app, argument);
        commands_.emplace(app, &command);
    }

    const CLI::App& chosen() const {
        const CLI::App* app = &root_;
        while (!app->get_subcommands().empty()) app = app->get_subcommands().front();
        return *app;
    }

    std::string parent_words() const {
        std::string words;
        for (const CLI::App* app = chosen().get_parent(); app != nullptr; app = app->get_parent()) {
            words.insert(0, app->get_name() + ' ');
        }
        return std::string{trim(words)};
    }

    CLI::App root_{"Look at and control the InfiniBand fabric that weftd manages.", "weftctl"};
    std::map<const CLI::App*, const Command*> commands_;
};

Outcome plain_answer(std::string_view field, std::string_view text, bool json) {
    if (json) return {.out = api::Json::object({{field, trim(text)}}).text() + '\n'};
    return {.out = fmt::format("{}\n", trim(text))};
}

}  // namespace

Outcome run_command_line(const Commands& commands, const std::vector<std::string>& words, const Send& send,
                         const Stream& stream) {
    // Looked for here, so that it holds even if the parser gives up before it gets there.
    const bool json = std::count(words.begin(), std::ranges::find(words, "--"), "--json") > 0;
    Parser parser{commands};
    try {
        parser.parse(words);
    } catch (const CLI::CallForHelp&) {
        return plain_answer("help", parser.help(), json);
    } catch (const CLI::CallForVersion& version) {
        return plain_answer("version", json ? WEFT_VERSION : version.what(), json);
    } catch (const CLI::ParseError& error) {
        return parser.usage_error(parser.explain(error), json);
    }
    return parser.run(json, send, stream);
}

}  // namespace weft::ctl
