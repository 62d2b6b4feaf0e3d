// The parts of a bug report that come from this machine: its system, its devices and its logs.
#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <fstream>

#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
#include "weftctl/bug_report/sections.hpp"
#include "weftctl/ports_view.hpp"
#include "weftctl/table.hpp"

namespace weft::ctl {
namespace {

constexpr std::size_t longest_system_file = 1 << 20;
constexpr std::streamoff longest_log_tail = 4 << 20;

std::string system_facts() {
    utsname system{};
    ::uname(&system);
    Table facts = Table::of_facts();
    facts.add({"weftctl", WEFT_VERSION});
    facts.add({"Time", format_utc_time(std::chrono::system_clock::now())});
    facts.add({"Host", system.nodename});
    facts.add({"Kernel", fmt::format("{} {}", system.release, system.machine)});
    const std::string release = read_text_file("/etc/os-release", longest_system_file).value_or("");
    for (const std::string_view line : split(release, '\n')) {
        if (line.starts_with("PRETTY_NAME="))
            facts.add({"System", std::string{line.substr(line.find('=') + 1)}});
    }
    const std::string modules = read_text_file("/proc/modules", longest_system_file).value_or("");
    std::vector<std::string> names;
    for (const std::string_view line : split(modules, '\n')) {
        if (line.starts_with("ib_") || line.starts_with("rdma_") || line.starts_with("mlx"))
            names.emplace_back(line.substr(0, line.find(' ')));
    }
    facts.add_list("Modules", names);
    return facts.text();
}

Result<std::vector<std::filesystem::path>> entries_of(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry{folder, error}; !error && entry != end(entry);
         entry.increment(error))
        entries.push_back(entry->path());
    if (error) return fail_with_errno(error.value(), folder.native());
    std::ranges::sort(entries);
    return entries;
}

Result<std::string> adapter_facts() {
    Table table{{{"DEVICE"}, {"TYPE"}, {"BOARD"}, {"FIRMWARE"}}};
    for (const std::filesystem::path& device : WEFT_TRY(entries_of("/sys/class/infiniband"))) {
        const auto fact = [&](const char* name) {
            return std::string{trim(read_text_file(device / name, longest_system_file).value_or("-"))};
        };
        table.add({device.filename(), fact("hca_type"), fact("board_id"), fact("fw_ver")});
    }
    return table.text();
}

Result<std::string> folder_listing(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> entries = WEFT_TRY(entries_of(folder));
    entries.insert(entries.begin(), folder);
    Table table{{{"MODE"}, {"OWNER"}, {"BYTES", Align::right}, {"NAME"}}};
    for (const std::filesystem::path& entry : entries) {
        struct stat facts{};
        if (::lstat(entry.c_str(), &facts) != 0) continue;
        table.add({fmt::format("{:04o}", facts.st_mode & 07777),
                   fmt::format("{}:{}", facts.st_uid, facts.st_gid), std::to_string(facts.st_size), entry});
    }
    return table.text();
}

Result<std::string> journal(std::string_view choice) {
    const std::string command =
        fmt::format("journalctl --no-pager --quiet --output=short-iso-precise {} 2>&1", choice);
    // NOLINTNEXTLINE(bugprone-command-processor): no word of it comes from outside
    std::FILE* pipe = ::popen(command.c_str(), "re");
    if (pipe == nullptr) return fail_with_errno(errno, "journalctl");
    std::string text;
    std::array<char, 1 << 14> buffer{};
    while (std::feof(pipe) == 0 && std::ferror(pipe) == 0)
        text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), pipe));
    if (::pclose(pipe) == 0 && !text.empty()) return text;
    return fail(ErrorCode::unavailable, "{}",
                text.empty() ? "the journal shows this user no entries" : trim(text));
}

Result<std::string> tail_of(const std::filesystem::path& file) {
    std::ifstream stream{file, std::ios::binary | std::ios::ate};
    if (!stream) return fail_with_errno(errno, file.native());
    if (!is_regular_file(file))
        return fail(ErrorCode::invalid_argument, "{}: not a regular file", file.native());
    const std::streamoff size = std::min<std::streamoff>(stream.tellg(), longest_log_tail);
    std::string text(size, '\0');
    stream.seekg(-size, std::ios::end).read(text.data(), size);
    // A line that is cut could hold half of a secret, which would not be recognised.
    return size == longest_log_tail ? text.substr(text.find('\n') + 1) : text;
}

}  // namespace

ReportSections machine_sections(const std::filesystem::path& state_folder) {
    const auto as_lines_of_ports = [](const rdma::PortList& list) { return ports_as_text(list.ports); };
    return {{"system", system_facts()},
            {"adapters", adapter_facts()},
            {"local ports", rdma::list_ports().map(as_lines_of_ports)},
            {"device files", folder_listing("/dev/infiniband")},
            {"state folder", folder_listing(state_folder)}};
}

ReportSections log_sections(const std::optional<std::filesystem::path>& log_file) {
    return {
        {"log", log_file ? tail_of(*log_file) : journal("--unit=weft.service --unit='weft@*' --lines=5000")},
        {"kernel log", journal("--dmesg --grep='infiniband|ib_|mlx|rdma|weftd' --lines=500")}};
}

}  // namespace weft::ctl
