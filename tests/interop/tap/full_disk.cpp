// Preloaded to fill a disk without root. While the file that FULL_DISK_FLAG names exists, no file in that
// file's folder or below it can grow. Empty files can still be made, as on a real disk.
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

namespace {

template <class Function>
Function* original(Function* /*ours*/, const char* name) {
    return reinterpret_cast<Function*>(::dlsym(RTLD_NEXT, name));
}

bool is_on_full_disk(int file) {
    const char* flag = ::secure_getenv("FULL_DISK_FLAG");
    if (flag == nullptr || ::access(flag, F_OK) != 0) return false;
    std::error_code error;
    const std::string path = std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file), error);
    return path.starts_with(std::filesystem::canonical(flag, error).parent_path().native() + '/');
}

// Sets errno if there is none.
bool has_room(int file, off64_t offset, std::size_t count) {
    struct stat status{};
    if (::fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return true;
    if (offset + static_cast<off64_t>(count) <= status.st_size || !is_on_full_disk(file)) return true;
    errno = ENOSPC;
    return false;
}

off64_t position(int file) {
    return ::lseek64(file, 0, (::fcntl(file, F_GETFL) & O_APPEND) != 0 ? SEEK_END : SEEK_CUR);
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved
extern "C" {

ssize_t write(int file, const void* bytes, size_t count) {
    static const auto next = original(write, "write");
    return has_room(file, position(file), count) ? next(file, bytes, count) : -1;
}

ssize_t writev(int file, const iovec* parts, int part_count) {
    static const auto next = original(writev, "writev");
    std::size_t count = 0;
    for (int part = 0; part < part_count; ++part) count += parts[part].iov_len;
    return has_room(file, position(file), count) ? next(file, parts, part_count) : -1;
}

ssize_t pwrite64(int file, const void* bytes, size_t count, off64_t offset) {
    static const auto next = original(pwrite64, "pwrite64");
    return has_room(file, offset, count) ? next(file, bytes, count, offset) : -1;
}

ssize_t pwrite(int file, const void* bytes, size_t count, off_t offset) {
    return pwrite64(file, bytes, count, offset);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
