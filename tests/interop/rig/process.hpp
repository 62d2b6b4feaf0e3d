// Child processes that always end: at a time limit, with their object, or with the test itself.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <sys/types.h>

#include "base/clock.hpp"
#include "base/file.hpp"

namespace weft::test {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

// Far longer than anything takes. It is there to end a test that has failed, not to time one.
constexpr Duration patience = 60s;

[[nodiscard]] bool eventually(const std::function<bool()>& condition, Duration limit = patience);

Words operator+(Words first, const Words& second);

struct Command {
    Words words;  // the program is looked for among ours, then among the peers, then on the PATH
    std::filesystem::path folder;  // to run in
    Environment environment;       // all that it gets, besides the PATH
};

struct Outcome {
    int status = 0;  // as a shell gives it: 128 and up for a signal
    std::string output;
    std::string errors;
};

std::ostream& operator<<(std::ostream& out, const Outcome& outcome);

class Process {
public:
    explicit Process(const Command& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();  // kills it, and whatever it started

    pid_t id() const { return pid_; }
    void type(const std::string& line) const;
    void signal(int number) const;
    bool is_running();
    Outcome wait(Duration limit = patience);  // throws when that runs out

    std::string output(std::size_t from = 0) const;  // so far, from this byte on
    std::size_t output_size() const;
    std::string errors() const;

private:
    std::string name_;
    FileDescriptor input_;
    FileDescriptor output_;
    FileDescriptor errors_;
    pid_t pid_ = 0;
    std::optional<int> status_;
};

Outcome run(const Command& command);

}  // namespace weft::test
