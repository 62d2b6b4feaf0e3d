#include "soak/rig/disks.hpp"

#include <map>

#include <sqlite3.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): they take the place of the C library's
int fsync(int /*file*/) {
    return 0;
}

int fdatasync(int /*file*/) {
    return 0;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace weft::soak {
namespace {

// Each open file has its own copy, in the room after SQLite's own data.
struct FileMethods : sqlite3_io_methods {
    const sqlite3_io_methods* real;
    const bool* is_full;
};

int write_unless_full(sqlite3_file* file, const void* bytes, int size, sqlite3_int64 offset) {
    const auto* methods = static_cast<const FileMethods*>(file->pMethods);
    return *methods->is_full ? SQLITE_FULL : methods->real->xWrite(file, bytes, size, offset);
}

}  // namespace

struct Disks::Shim : sqlite3_vfs {
    sqlite3_vfs* real = nullptr;
    std::map<std::filesystem::path, bool> is_full;

    static int open(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags, int* flags_out) {
        auto* shim = static_cast<Shim*>(vfs);
        const int status = shim->real->xOpen(shim->real, name, file, flags, flags_out);
        if (status != SQLITE_OK || name == nullptr) return status;
        auto* methods = new (reinterpret_cast<char*>(file) + shim->real->szOsFile) FileMethods{
            *file->pMethods, file->pMethods, &shim->is_full[std::filesystem::path{name}.parent_path()]};
        methods->xWrite = write_unless_full;
        file->pMethods = methods;
        return status;
    }
};

Disks::Disks() : shim_(std::make_unique<Shim>(Shim{*sqlite3_vfs_find(nullptr), sqlite3_vfs_find(nullptr)})) {
    shim_->zName = "weft-soak";
    shim_->szOsFile += sizeof(FileMethods);
    shim_->xOpen = Shim::open;
    sqlite3_vfs_register(shim_.get(), 1);
}

Disks::~Disks() {
    sqlite3_vfs_unregister(shim_.get());
    sqlite3_vfs_register(shim_->real, 1);
}

void Disks::set_full(const std::filesystem::path& folder, bool is_full) {
    shim_->is_full[weakly_canonical(folder)] = is_full;
}

}  // namespace weft::soak
