// Where callers wait until one shows that it holds the token. Until then a caller can cost only one place,
// for a short time, and the bytes of one greeting and one frame.
#pragma once

#include "probe/channel.hpp"

namespace weft::probe {

constexpr std::size_t most_waiting_callers = 16;  // one more takes the place of the oldest
constexpr Duration time_to_show_token = 10s;

struct Admission {
    Channel channel;
    Request request;
    std::uint64_t turned_away = 0;  // before this one
};

// It takes the socket and closes it, so nobody comes after the one who is admitted.
Result<Admission> admit_one(Socket listening, const SecretKey& token, TimePoint deadline);

}  // namespace weft::probe
