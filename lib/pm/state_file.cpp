#include "pm/state_file.hpp"

#include <cerrno>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "base/file.hpp"

namespace weft::pm {
namespace {

constexpr unsigned state_file_version = 1;
constexpr std::size_t largest_state_file = std::size_t{512} << 20;

std::string format_name(std::string_view kind) {
    return fmt::format("weft {} {} ", kind, state_file_version);
}

std::string first_line(std::string_view kind, std::string_view content) {
    std::uint64_t checksum = 0xcbf2'9ce4'8422'2325;  // FNV-1a
    for (const char byte : content) checksum = (checksum ^ static_cast<std::uint8_t>(byte)) * 0x100'0000'01b3;
    return fmt::format("{}{:016x}\n", format_name(kind), checksum);
}

bool write_whole(const FileDescriptor& file, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(file.get(), bytes.data(), bytes.size());
        if (count < 0) return false;
        bytes.remove_prefix(count);
    }
    return true;
}

}  // namespace

Result<std::string> read_state_file(const std::filesystem::path& path, std::string_view kind) {
    const std::string bytes = WEFT_TRY(read_binary_file(path, largest_state_file));
    if (!bytes.starts_with(format_name(kind))) {
        return fail(ErrorCode::invalid_argument, "{}: damaged, or written by a later version of Weft",
                    path.native());
    }
    std::string content = bytes.substr(bytes.find('\n') + 1);
    if (!bytes.starts_with(first_line(kind, content)))
        return fail(ErrorCode::invalid_argument, "{}: damaged", path.native());
    return content;
}

Result<> write_state_file(const std::filesystem::path& path, std::string_view kind, std::string_view content,
                          Survives survives) {
    const bool syncs = survives == Survives::power_cut;
    const std::string draft = path.native() + ".new";
    const FileDescriptor file{::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)};
    if (!file || !write_whole(file, first_line(kind, content)) || !write_whole(file, content) ||
        (syncs && ::fsync(file.get()) != 0) || std::rename(draft.c_str(), path.c_str()) != 0) {
        const int cause = errno;
        ::unlink(draft.c_str());
        return fail_with_errno(cause, path.native());
    }
    if (!syncs) return {};
    const FileDescriptor folder{::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (!folder || ::fsync(folder.get()) != 0) return fail_with_errno(errno, path.parent_path().native());
    return {};
}

}  // namespace weft::pm
