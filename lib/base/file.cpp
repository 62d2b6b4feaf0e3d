#include "base/file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace weft {
namespace {

std::string with_plain_line_ends(std::string_view text) {
    std::string plain;
    plain.reserve(text.size());
    char previous = 0;
    for (const char letter : text) {
        if (letter != '\n' || previous != '\r') plain += letter == '\r' ? '\n' : letter;
        previous = letter;
    }
    return plain;
}

}  // namespace

FileDescriptor::~FileDescriptor() {
    if (number_ >= 0) ::close(number_);
}

Failure fail_with_errno(int error_number, std::string_view what) {
    ErrorCode code = ErrorCode::io_error;
    if (error_number == ENOENT) code = ErrorCode::not_found;
    if (error_number == EACCES || error_number == EPERM) code = ErrorCode::permission_denied;
    return fail(code, "{}: {}", what, std::generic_category().message(error_number));
}

Result<std::string> read_binary_file(const std::filesystem::path& path, std::size_t most_bytes) {
    // Without O_NONBLOCK, opening a named pipe would wait for a writer.
    const FileDescriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat status{};
    if (!file || ::fstat(file.get(), &status) != 0) return fail_with_errno(errno, path.native());
    if (!S_ISREG(status.st_mode)) {
        return fail(ErrorCode::invalid_argument, "{}: not a regular file", path.native());
    }

    std::string bytes;
    std::array<char, 1 << 16> buffer{};
    while (bytes.size() <= most_bytes) {
        const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
        if (count < 0) return fail_with_errno(errno, path.native());
        if (count == 0) return bytes;
        bytes.append(buffer.data(), count);
    }
    return fail(ErrorCode::limit_exceeded, "{}: larger than the limit of {} KiB", path.native(),
                most_bytes / 1024);
}

Result<std::string> read_text_file(const std::filesystem::path& path, std::size_t most_bytes) {
    const std::string bytes = WEFT_TRY(read_binary_file(path, most_bytes));
    std::string_view text = bytes;
    if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        return fail(ErrorCode::invalid_argument, "{}: saved as UTF-16; save it as UTF-8", path.native());
    }
    if (text.find('\0') != std::string_view::npos) {
        return fail(ErrorCode::invalid_argument, "{}: holds NUL bytes, so it is not UTF-8 text",
                    path.native());
    }
    constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    return with_plain_line_ends(text);
}

Result<> write_private_file(const std::filesystem::path& path, std::string_view bytes) {
    std::string draft = path.native() + ".XXXXXX";
    const FileDescriptor file{::mkostemp(draft.data(), O_CLOEXEC)};
    for (ssize_t count = 0; file && count >= 0 && !bytes.empty();
         bytes.remove_prefix(std::max<ssize_t>(count, 0)))
        count = ::write(file.get(), bytes.data(), bytes.size());
    if (!file || !bytes.empty() || ::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
        const int cause = errno;
        if (file) ::unlink(draft.c_str());
        return fail_with_errno(cause, "cannot write " + path.native());
    }
    sync_folder(path.has_parent_path() ? path.parent_path() : ".");
    return {};
}

void sync_folder(const std::filesystem::path& folder) {
    const FileDescriptor opened{::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (opened) ::fsync(opened.get());
}

}  // namespace weft
