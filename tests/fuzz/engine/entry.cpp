// The program that libFuzzer makes of one target. With --seeds=FOLDER it first writes the made seeds there.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>

#include "fuzz/target.hpp"

namespace {

// Starting a manager costs as much as a hundred inputs, but one that lives on drifts away from the seeds.
constexpr unsigned inputs_per_trial = 256;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
    constexpr std::string_view flag = "--seeds=";
    for (const std::string_view word : std::span{*words, static_cast<std::size_t>(*count)}) {
        if (!word.starts_with(flag)) continue;
        const std::filesystem::path folder = word.substr(flag.size());
        for (const auto& [name, seed] : weft::fuzz::WEFT_FUZZ_TARGET().make_seeds())
            std::ofstream{folder / name, std::ios::binary} << seed;
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    // Prepared before it is constructed, so that it is destroyed before the statics that it uses.
    static weft::fuzz::Trial trial = weft::fuzz::WEFT_FUZZ_TARGET().prepare();
    static unsigned tried = 0;
    if (++tried % inputs_per_trial == 0) trial = weft::fuzz::WEFT_FUZZ_TARGET().prepare();
    trial({reinterpret_cast<const char*>(bytes), size});
    return 0;
}
