#include "daemon/http_server.hpp"

#include <array>
#include <cerrno>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include <microhttpd.h>
#include <netdb.h>
#include <sys/socket.h>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "daemon/early_reject.hpp"
#include "daemon/paced_job.hpp"

namespace weft::daemon {
namespace {

constexpr std::size_t header_bytes = 32U << 10;
// A body that is too large is read and thrown away, so that its sender gets to hear why. But not for ever.
constexpr std::size_t most_bytes_read = 16 * admin::limits::body_bytes;
constexpr int accepts_per_turn = 16;
constexpr std::size_t most_closing = accepts_per_turn;  // dropped, but not yet closed by the library
constexpr Duration answering_per_turn = 1ms;

// One request and its reply.
struct Exchange {
    admin::Request request;
    std::size_t bytes_read = 0;
    bool is_suspended = false;
    std::optional<admin::Response> response;
};

struct Connection {
    admin::Caller caller;
    MHD_Connection* handle = nullptr;
    std::optional<Exchange> exchange;
    Timer deadline;  // for the client
    bool has_been_answered = false;
    bool is_dropped = false;
};

int socket_of(MHD_Connection* handle) {
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

admin::NamedValues values_of(MHD_Connection* handle, MHD_ValueKind kind) {
    const auto add = [](void* query, MHD_ValueKind, const char* name, std::size_t name_size,
                        const char* value, std::size_t value_size) {
        static_cast<admin::NamedValues*>(query)->emplace_back(std::string_view{name, name_size},
                                                              std::string_view{value, value_size});
        return MHD_YES;
    };
    admin::NamedValues values;
    MHD_get_connection_values_n(handle, kind, add, &values);
    return values;
}

// A client that waits for leave to send its body can be refused before it starts.
std::optional<admin::Response> refusal_of_announced_body(MHD_Connection* handle) {
    const auto header = [&](const char* name) {
        return MHD_lookup_connection_value(handle, MHD_HEADER_KIND, name);
    };
    const char* length = header(MHD_HTTP_HEADER_CONTENT_LENGTH);
    const std::size_t most =
        header(MHD_HTTP_HEADER_EXPECT) != nullptr ? admin::limits::body_bytes : most_bytes_read;
    if (length == nullptr || parse_digits(length, 10).value_or(0) <= most) return std::nullopt;
    return refusal(
        MHD_HTTP_CONTENT_TOO_LARGE,
        fail(ErrorCode::limit_exceeded, "the body is longer than {} bytes", admin::limits::body_bytes));
}

Result<admin::Caller> stranger_at(int socket) {
    sockaddr_storage storage{};
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    std::array<char, NI_MAXHOST> host{};
    if (::getpeername(socket, address, &size) != 0 ||
        ::getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
        return fail(ErrorCode::io_error, "cannot tell a caller's address");
    }
    return admin::Caller{.name = host.data()};
}

// The body is not copied: it stays in the exchange until the library says that the request is complete.
MHD_Result send_response(MHD_Connection* handle, admin::Response& response) {
    std::vector<MHD_IoVec> pieces{{response.body.data(), response.body.size()}};
    for (const auto& piece : response.shared_tail) pieces.push_back({piece->data(), piece->size()});
    MHD_Response* reply =
        MHD_create_response_from_iovec(pieces.data(), static_cast<unsigned>(pieces.size()), nullptr, nullptr);
    if (reply == nullptr) return MHD_NO;
    MHD_add_response_header(reply, MHD_HTTP_HEADER_CONTENT_TYPE, response.content_type.c_str());
    for (const auto& [name, value] : response.headers) {
        MHD_add_response_header(reply, name.c_str(), value.c_str());
    }
    const MHD_Result queued = MHD_queue_response(handle, response.status, reply);
    MHD_destroy_response(reply);
    return queued;
}

class MicroHttpServer final : public HttpServer {
public:
    using IdentifyPeer = std::function<Result<admin::Caller>(int socket)>;

    MicroHttpServer(SystemLoop& loop, int listening, IdentifyPeer identify, Handler handler,
                    HttpLimits limits)
        : loop_(loop),
          listening_(listening),
          identify_(std::move(identify)),
          handler_(std::move(handler)),
          limits_(limits) {}

    ~MicroHttpServer() override {
        tasks_.reset();
        turns_.reset();
        for (auto& [socket, connection] : connections_) resume(connection);  // the library insists
        if (library_ != nullptr) MHD_stop_daemon(library_);
    }

    Result<> begin() {
        // clang-format off
        library_ = MHD_start_daemon(
            MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr,
            &on_request, this,
            MHD_OPTION_NOTIFY_COMPLETED, &on_completed, this,
            MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this,
            MHD_OPTION_CONNECTION_LIMIT, static_cast<unsigned>(most_connections()),
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, header_bytes,
            MHD_OPTION_END);
        // clang-format on
        if (library_ == nullptr) return fail_with_errno(errno, "cannot start an HTTP server");
        const int events = MHD_get_daemon_info(library_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
        turns_.emplace(loop_, limits_.percent_of_loop, std::vector{listening_, events},
                       [this] { take_turn(); });
        return turns_->start();
    }

private:
    std::size_t most_connections() const {
        return limits_.strangers + limits_.readers + limits_.changers + most_closing;
    }

    void take_turn() {
        accept_callers();
        MHD_run(library_);
        answer_waiting();
        // The library has no time-outs of its own, so it names one only if it has more to do now.
        if (MHD_UNSIGNED_LONG_LONG unused = 0; MHD_get_timeout(library_, &unused) == MHD_YES)
            turns_->run_soon();
    }

    void accept_callers() {
        for (int count = 0; count < accepts_per_turn && connections_.size() < most_connections(); ++count) {
            FileDescriptor socket{::accept4(listening_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
            if (!socket) {
                // Out of descriptors, the socket stays readable, and watching it would spin.
                if (errno != EAGAIN) turns_->rest_for(20ms);
                break;
            }
            admit(std::move(socket));
        }
    }

    void admit(FileDescriptor socket) {
        Result<admin::Caller> caller = identify_(socket.get());
        if (!caller) return;
        if (const Result<> place = connection_limits_.admit(socket.get(), *caller, loop_.now()); !place) {
            admin::Response response = admin::error_response(place.error());
            const auto grace = std::chrono::ceil<std::chrono::seconds>(limits_.grace);
            response.headers.emplace_back("Retry-After", std::to_string(grace.count()));
            early_rejects_.add(std::move(socket), response);
            return;
        }

        // The library closes it from here on, even if it declines the connection.
        const int number = socket.release();
        connections_[number].caller = *std::move(caller);
        await_client(number, limits_.to_ask);
        const sockaddr unnamed{.sa_family = AF_UNIX};
        if (MHD_add_connection(library_, number, &unnamed, sizeof unnamed) != MHD_YES) forget(number);
    }

    void forget(int socket) {
        connection_limits_.leave(socket);
        connections_.erase(socket);
    }

    // The limit is on the whole of a request or a reply, so a byte now and then does not extend it.
    void await_client(int socket, Duration limit) {
        connection_limits_.set_awaited_since(socket, loop_.now());
        connections_.at(socket).deadline = loop_.after(limit, [this, socket] { drop(socket); });
    }

    // The library sees the connection end, and closes it.
    void drop(int socket) {
        Connection& connection = connections_.at(socket);
        if (std::exchange(connection.is_dropped, true)) return;
        if (connection.exchange ? !connection.exchange->response : !connection.has_been_answered) {
            send_last_reply(socket,
                            refusal(MHD_HTTP_REQUEST_TIMEOUT,
                                    fail(ErrorCode::timeout,
                                         "a request must arrive whole within {}, or {} if others wait",
                                         format_duration(limits_.to_ask), format_duration(limits_.grace))));
        }
        ::shutdown(socket, SHUT_RDWR);
        connection_limits_.leave(socket);
    }

    static void on_connection(void* self, MHD_Connection* handle, void** /*context*/,
                              MHD_ConnectionNotificationCode event) {
        if (event == MHD_CONNECTION_NOTIFY_CLOSED)
            static_cast<MicroHttpServer*>(self)->forget(socket_of(handle));
    }

    static void on_completed(void* self, MHD_Connection* handle, void** /*context*/,
                             MHD_RequestTerminationCode /*why*/) {
        static_cast<MicroHttpServer*>(self)->end_exchange(socket_of(handle));
    }

    // Called with the headers, with each piece of the body, at the body's end, and after a suspension.
    static MHD_Result on_request(void* self, MHD_Connection* handle, const char* path, const char* method,
                                 const char* /*version*/, const char* piece, std::size_t* piece_size,
                                 void** /*context*/) {
        auto& server = *static_cast<MicroHttpServer*>(self);
        const int socket = socket_of(handle);
        Connection& connection = server.connections_.at(socket);
        if (connection.is_dropped) return MHD_NO;
        if (!connection.exchange) {
            connection.handle = handle;
            connection.exchange = Exchange{.request = {.method = method,
                                                       .path = path,
                                                       .query = values_of(handle, MHD_GET_ARGUMENT_KIND),
                                                       .caller = connection.caller,
                                                       .headers = values_of(handle, MHD_HEADER_KIND)},
                                           .response = refusal_of_announced_body(handle)};
            if (!connection.exchange->response) return MHD_YES;
        }
        Exchange& exchange = *connection.exchange;
        if (*piece_size > 0)
            return server.take_body(socket, exchange, {piece, std::exchange(*piece_size, 0)});
        if (exchange.response) return send_response(handle, *exchange.response);
        server.put_in_line(socket, connection);
        return MHD_YES;
    }

    MHD_Result take_body(int socket, Exchange& exchange, std::string_view piece) {
        exchange.bytes_read += piece.size();
        if (exchange.bytes_read > most_bytes_read) return MHD_NO;
        std::string& body = exchange.request.body;
        piece = piece.substr(0, admin::limits::body_bytes + 1 - body.size());
        if (piece.empty() || exchange.response || exchange.request.caller.access == admin::Access::none)
            return MHD_YES;
        if (const Result<> room = connection_limits_.hold(socket, {body.size() + piece.size()}, loop_.now());
            room) {
            body += piece;
        } else {
            std::string{}.swap(body);
            exchange.response = admin::error_response(room.error());
        }
        return MHD_YES;
    }

    // The library leaves a suspended connection alone, even if its client goes, so a task can refer to it.
    void put_in_line(int socket, Connection& connection) {
        connection.exchange->is_suspended = true;
        MHD_suspend_connection(connection.handle);
        connection.deadline = {};
        connection_limits_.set_awaited_since(socket, std::nullopt);
        lines_[connection.caller.access].push_back(socket);
    }

    // One from each level's line in turn, so that no request waits for the crowd of another level.
    void answer_waiting() {
        for (const TimePoint end = loop_.now() + answering_per_turn; !lines_.empty() && loop_.now() < end;) {
            for (auto& [access, line] : lines_) {
                tasks_->spawn(answer(line.front()));
                line.pop_front();
            }
            std::erase_if(lines_, [](const auto& entry) { return entry.second.empty(); });
        }
        if (!lines_.empty()) turns_->run_soon();
    }

    Task<> answer(int socket) {
        Connection& connection = connections_.at(socket);
        const std::string& method = connection.exchange->request.method;
        const bool can_be_repeated = method == "GET" || method == "HEAD";
        Task<admin::Response> handling = handler_(std::move(connection.exchange->request));
        admin::Response response = co_await handling;
        const Result<> room =
            connection_limits_.hold(socket, {response.body.size(), response.shared_tail}, loop_.now());
        // A change has been made by now, and must not seem to have been refused.
        if (!room && can_be_repeated) response = admin::error_response(room.error());
        connection.exchange->response = std::move(response);
        await_client(socket, limits_.to_read);
        resume(connection);
        turns_->run_soon();
    }

    static void resume(Connection& connection) {
        if (connection.exchange && std::exchange(connection.exchange->is_suspended, false))
            MHD_resume_connection(connection.handle);
    }

    void end_exchange(int socket) {
        Connection& connection = connections_.at(socket);
        connection.exchange.reset();
        connection.has_been_answered = true;
        std::ignore = connection_limits_.hold(socket, {}, loop_.now());
        await_client(socket, limits_.to_ask);
    }

    SystemLoop& loop_;
    int listening_;
    IdentifyPeer identify_;
    Handler handler_;
    HttpLimits limits_;
    MHD_Daemon* library_ = nullptr;
    std::map<int, Connection> connections_;                           // by socket
    std::map<admin::Access, std::deque<int>, std::greater<>> lines_;  // of whole requests; none is empty
    ConnectionLimits connection_limits_{limits_, [this](int socket) { drop(socket); }};
    EarlyRejects early_rejects_{loop_};
    std::optional<PacedJob> turns_;
    std::optional<TaskGroup> tasks_{std::in_place};
};

}  // namespace

Result<std::unique_ptr<HttpServer>> HttpServer::start(SystemLoop& loop, int listening, Identify identify,
                                                      Handler handler, HttpLimits limits) {
    auto by_credentials = [identify = std::move(identify)](int socket) {
        return credentials_of_peer(socket).map(identify);
    };
    auto server = std::make_unique<MicroHttpServer>(loop, listening, std::move(by_credentials),
                                                    std::move(handler), limits);
    WEFT_TRY(server->begin());
    return server;
}

Result<std::unique_ptr<HttpServer>> HttpServer::start_for_strangers(SystemLoop& loop, int listening,
                                                                    Handler handler, HttpLimits limits) {
    auto server = std::make_unique<MicroHttpServer>(loop, listening, stranger_at, std::move(handler), limits);
    WEFT_TRY(server->begin());
    return server;
}

}  // namespace weft::daemon
