// The passive end of a probe. It serves one prober, and then it is over.
#pragma once

#include "probe/local_end.hpp"
#include "probe/pending_connections.hpp"

namespace weft::probe {

// Time for verification and for four of the longest measurements.
constexpr Duration longest_session = 15min;

struct Session {
    TcpAddress prober;
    PKey partition;
    std::uint64_t turned_away = 0;
    bool passed = false;  // by the prober's word, and by the listener's own checks
};

// The connection for that request, ready for the prober's writes and reads.
Result<rdma::Connection> answer_with_connection(const LocalEnd& local_end, const Request& request);

// The port is read only now: its keys may have changed while the listener waited.
Result<Session> serve(Admission admission, const LocalEndFilter& filter);

}  // namespace weft::probe
