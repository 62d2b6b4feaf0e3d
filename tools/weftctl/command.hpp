// What a command declares. Parsing, help, the request, --json, errors and the exit status all follow from it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "admin/json.hpp"
#include "admin/route.hpp"
#include "weftctl/client.hpp"
#include "weftctl/progress.hpp"

namespace weft::ctl {

using admin::JsonValue;

enum class ExitStatus : std::uint8_t { done = 0, refused = 1, usage = 2, no_daemon = 3 };

// What the program prints, and how it ends.
struct Outcome {
    ExitStatus status = ExitStatus::done;
    std::string out;
    std::string err;
};

struct Argument {
    using Type = admin::Parameter::Type;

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
    std::string socket;
    bool json = false;
    // Those given, by the API's name for them: "image" for --image, "dry_run" for --dry-run, "port" for PORT.
    std::vector<std::pair<std::string, admin::Arguments::Value>> arguments;
    Stream stream;

    // Removes an argument that is for weftctl itself, and not for the route.
    std::optional<admin::Arguments::Value> take(std::string_view name);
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

struct Answer {
    std::string body;
    JsonValue value;
};

// The action of most commands: send the arguments to one route, and show the reply.
struct CallRoute {
    std::string_view method;
    std::string_view pattern;
    std::string (*show)(const JsonValue& reply) = nullptr;
    std::string_view verdict;  // a field of the reply that must be true for exit status 0
    Duration patience = 30s;
    bool is_binary = false;  // a good reply is not JSON, so only `ask` can take it

    Outcome operator()(const Invocation& invocation, const Send& send) const;
    // Only the first half: the reply, or how the program ends for want of one.
    tl::expected<Answer, Outcome> ask(const Invocation& invocation, const Send& send) const;
    Outcome present(const Answer& answer, const Invocation& invocation) const;  // the second half
};

// A sentence on standard error, or with --json the API's form of an error on standard output.
Outcome failure(ExitStatus status, std::string_view code, std::string_view message, bool json);
Outcome failure(const Error& refusal, bool json);

// A query's own arguments, followed by --image, --from and --to.
std::vector<Argument> image_arguments(std::vector<Argument> own = {});
std::vector<Argument> range_arguments(std::vector<Argument> own = {});  // --from and --to alone
Argument image_argument(bool required = false);                         // for a command that takes no range

// A change returns only when the hardware has it.
constexpr Duration patience_for_changes = 10min;

Argument partition_argument();
Argument dry_run_argument();
Argument limit_argument();  // of the commands that list what has happened

}  // namespace weft::ctl
