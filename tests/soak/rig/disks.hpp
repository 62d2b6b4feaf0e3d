// Disks that can fill up. While this lives it stands between SQLite and the files. Its program leaves out
// fsync: a simulated crash ends a program, not its machine's page cache.
#pragma once

#include <filesystem>
#include <memory>

namespace weft::soak {

class Disks {
public:
    Disks();
    Disks(const Disks&) = delete;
    Disks& operator=(const Disks&) = delete;
    ~Disks();  // after every database has been closed

    // For the databases right in that folder.
    void set_full(const std::filesystem::path& folder, bool is_full);

private:
    struct Shim;
    std::unique_ptr<Shim> shim_;
};

}  // namespace weft::soak
