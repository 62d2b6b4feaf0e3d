// Inputs hold what is inside zstd frames, since a changed frame would tell of nothing but zstd.
#pragma once

#include <string>
#include <string_view>

#include <zstd.h>

namespace weft::fuzz {

inline std::string compressed(std::string_view content) {
    std::string frame(ZSTD_compressBound(content.size()), '\0');
    frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), 1));
    return frame;
}

inline std::string decompressed(std::string_view sound_frame) {
    std::string content(ZSTD_getFrameContentSize(sound_frame.data(), sound_frame.size()), '\0');
    ZSTD_decompress(content.data(), content.size(), sound_frame.data(), sound_frame.size());
    return content;
}

}  // namespace weft::fuzz
