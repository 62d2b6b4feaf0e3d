// What a command declares. Parsing, help, the request, --json, errors and the exit status all follow from it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "api/endpoint.hpp"
#include "weftctl/client.hpp"
#include "weftctl/progress.hpp"

namespace weft::ctl {

using api::JsonValue;

enum class ExitStatus : std::uint8_t { done = 0, refused = 1, usage = 2, no_daemon = 3 };

// What the program prints, and how it ends.
struct Outcome {
    ExitStatus status = ExitStatus::done;
    std::string out;
    std::string err;
};

struct Argument {
    using Type = api::Parameter::Type;

    std::string_view name;  // "--image", or "PORT" for one known by its position
    std::string_view help;
    std::string_view value_name;  // "IMAGE", for the help of an option
    Type type = Type::text;
    bool required = false;
    std::vector<std::string_view> choices;

    bool is_option() const { return name.starts_with('-'); }
};

// For a command that prints as it goes.
struct Stream {
    std::function<bool(const std::string& text)> print;  // false once nobody reads
    std::function<void(Duration)> pause;
    ShowProgress show_progress;
};

struct Invocation {
    Daemon daemon;
    bool json = false;
    // Those given, by the API's name for them: "image" for --image, "dry_run" for --dry-run, "port" for PORT.
    api::Arguments arguments;
    Stream stream;

    // Removes an argument that is for weftctl itself, and not for the route.
    std::optional<api::Value> take(std::string_view name);
};

using Action = std::function<Outcome(const Invocation&, const Send&)>;

struct Command {
    std::string_view name;        // "status", or "freeze create" after "freeze"
    std::string_view also_under;  // "partition", to make "partition undo" the same as "undo"
    std::string_view summary;
    std::string_view details;  // the end of its help
    std::vector<Argument> arguments;
    Action action;  // none if it only gathers other commands
};

using Commands = std::vector<Command>;

// A sentence on standard error, or with --json the API's form of an error on standard output.
Outcome failure(ExitStatus status, std::string_view code, std::string_view message, bool json);
Outcome failure(const Error& refusal, bool json);

// A query's own arguments, followed by --image, --from and --to.
std::vector<Argument> image_arguments(std::vector<Argument> own = {});
std::vector<Argument> range_arguments(std::vector<Argument> own = {});  // --from and --to alone
Argument image_argument(bool required = false);                         // for a command that takes no range

Argument partition_argument();
Argument dry_run_argument();
Argument limit_argument();  // of the commands that list what has happened

}  // namespace weft::ctl
