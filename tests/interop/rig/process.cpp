#include "interop/rig/process.hpp"

#include <array>
#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <thread>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.hpp"

namespace weft::test {
namespace {

std::string search_path() {
    const char* inherited = ::secure_getenv("PATH");
    return fmt::format("{}:{}:{}:/usr/sbin", WEFT_PROGRAMS, WEFT_PEERS, inherited ? inherited : "/usr/bin");
}

std::string find_program(const std::string& name) {
    const std::string path = search_path();
    for (const std::string_view folder : split(path, ':')) {
        const std::filesystem::path program = std::filesystem::path{folder} / name;
        if (::access(program.c_str(), X_OK) == 0) return program;
    }
    throw std::runtime_error{name + " is missing; ./dev test provides it"};
}

std::vector<char*> as_pointers(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

std::string contents(const FileDescriptor& file, std::size_t from = 0) {
    std::string text;
    std::array<char, 1 << 14> buffer{};
    while (true) {
        const auto offset = static_cast<off_t>(from + text.size());
        const ssize_t count = ::pread(file.get(), buffer.data(), buffer.size(), offset);
        if (count <= 0) return text;
        text.append(buffer.data(), count);
    }
}

}  // namespace

bool eventually(const std::function<bool()>& condition, Duration limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    for (auto pause = 1ms; !condition(); pause = std::min(2 * pause, 50ms)) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(pause);
    }
    return true;
}

Words operator+(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
    return out << "exit status " << outcome.status << '\n' << outcome.output << outcome.errors;
}

Process::Process(const Command& command)
    : name_(command.words.front()),
      output_(::memfd_create("output", MFD_CLOEXEC)),
      errors_(::memfd_create("errors", MFD_CLOEXEC)) {
    const std::string program = find_program(name_);
    Words words = command.words;
    Words variables{"PATH=" + search_path()};
    for (const auto& [name, value] : command.environment)
        variables.push_back(fmt::format("{}={}", name, value));
    const std::vector<char*> arguments = as_pointers(words);
    const std::vector<char*> environment = as_pointers(variables);

    // A socket in place of a pipe, because typing at a process that has died must not raise SIGPIPE.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0 || !output_ || !errors_) {
        throw std::runtime_error{"out of descriptors"};
    }
    input_ = FileDescriptor{ends[0]};
    const FileDescriptor keyboard{ends[1]};

    pid_ = ::fork();
    if (pid_ < 0) throw std::runtime_error{"cannot start " + name_};
    ::setpgid(pid_, 0);  // in both processes, so that it holds whichever runs first
    if (pid_ > 0) return;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::dup2(keyboard.get(), STDIN_FILENO);
    ::dup2(output_.get(), STDOUT_FILENO);
    ::dup2(errors_.get(), STDERR_FILENO);
    if (::chdir(command.folder.c_str()) == 0) ::execve(program.c_str(), arguments.data(), environment.data());
    ::_exit(127);
}

Process::~Process() {
    if (status_) return;
    ::kill(-pid_, SIGKILL);
    ::waitpid(pid_, nullptr, 0);
}

void Process::type(const std::string& line) const {
    const std::string text = line + '\n';
    if (::send(input_.get(), text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text)) {
        throw std::runtime_error{name_ + " is not listening: " + errors()};
    }
}

void Process::signal(int number) const {
    if (!status_) ::kill(pid_, number);
}

bool Process::is_running() {
    int status = 0;
    if (!status_ && ::waitpid(pid_, &status, WNOHANG) == pid_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !status_;
}

Outcome Process::wait(Duration limit) {
    if (!eventually([this] { return !is_running(); }, limit)) {
        throw std::runtime_error{name_ + " did not end: " + output() + errors()};
    }
    return {*status_, output(), errors()};
}

std::string Process::output(std::size_t from) const {
    return contents(output_, from);
}

std::size_t Process::output_size() const {
    struct stat file{};
    if (::fstat(output_.get(), &file) != 0) throw std::runtime_error{"cannot read the output of " + name_};
    return static_cast<std::size_t>(file.st_size);
}

std::string Process::errors() const {
    return contents(errors_);
}

Outcome run(const Command& command) {
    return Process{command}.wait();
}

}  // namespace weft::test
