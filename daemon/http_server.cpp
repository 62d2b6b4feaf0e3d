#include "daemon/http_server.hpp"

#include <algorithm>
#include <cerrno>
#include <map>
#include <optional>
#include <vector>

#include <microhttpd.h>
#include <sys/socket.h>

#include "base/task_group.hpp"

namespace weft::daemon {
namespace {

constexpr std::size_t header_bytes = 32U << 10;
// A body that is too large is read and thrown away, so that its sender gets to hear why. But not for ever.
constexpr std::size_t most_bytes_read = 16 * admin::limits::body_bytes;
constexpr int accepts_per_turn = 32;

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
};

int socket_of(MHD_Connection* handle) {
    return MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

admin::NamedValues query_of(MHD_Connection* handle) {
    const auto add = [](void* query, MHD_ValueKind, const char* name, std::size_t name_size,
                        const char* value, std::size_t value_size) {
        static_cast<admin::NamedValues*>(query)->emplace_back(std::string_view{name, name_size},
                                                              std::string_view{value, value_size});
        return MHD_YES;
    };
    admin::NamedValues query;
    MHD_get_connection_values_n(handle, MHD_GET_ARGUMENT_KIND, add, &query);
    return query;
}

MHD_Result take_body(Exchange& exchange, std::string_view piece) {
    std::string& body = exchange.request.body;
    if (exchange.request.caller.access != admin::Access::none) {
        body += piece.substr(0, admin::limits::body_bytes + 1 - body.size());
    }
    exchange.bytes_read += piece.size();
    return exchange.bytes_read <= most_bytes_read ? MHD_YES : MHD_NO;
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
        library_watch_.reset();
        for (auto& [socket, connection] : connections_) wake(connection);  // the library insists
        if (library_ != nullptr) MHD_stop_daemon(library_);
    }

    Result<> begin() {
        const auto most_connections =
            static_cast<unsigned>(limits_.strangers + limits_.readers + limits_.changers);
        // clang-format off
        library_ = MHD_start_daemon(
            MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr,
            &on_request, this,
            MHD_OPTION_NOTIFY_COMPLETED, &on_completed, this,
            MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this,
            MHD_OPTION_CONNECTION_LIMIT, most_connections,
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, header_bytes,
            MHD_OPTION_CONNECTION_TIMEOUT, static_cast<unsigned>(limits_.idle.count()),
            MHD_OPTION_END);
        // clang-format on
        if (library_ == nullptr) return fail_with_errno(errno, "cannot start an HTTP server");
        const int events = MHD_get_daemon_info(library_, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
        library_watch_ = WEFT_TRY(loop_.watch(events, [this] { run_library(); }));
        return watch_for_callers();
    }

private:
    Result<> watch_for_callers() {
        listening_watch_ = WEFT_TRY(loop_.watch(listening_, [this] { accept_callers(); }));
        return {};
    }

    void accept_callers() {
        for (int count = 0; count < accepts_per_turn; ++count) {
            FileDescriptor socket{::accept4(listening_, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)};
            if (!socket) {
                if (errno != EAGAIN) pause_ = loop_.after(0s, [this] { pause_accepting(); });
                break;
            }
            admit(std::move(socket));
        }
        run_library();
    }

    // Out of descriptors, the socket stays readable, and watching it would spin.
    void pause_accepting() {
        listening_watch_.reset();
        pause_ = loop_.after(100ms, [this] {
            if (!watch_for_callers()) pause_accepting();
        });
    }

    void admit(FileDescriptor socket) {
        Result<admin::Caller> caller = identify_(socket.get());
        if (!caller || !has_room_for(caller->access)) return;

        // The library closes it from here on, even if it declines the connection.
        const int number = socket.release();
        connections_[number].caller = *std::move(caller);
        const sockaddr unnamed{.sa_family = AF_UNIX};
        if (MHD_add_connection(library_, number, &unnamed, sizeof unnamed) != MHD_YES)
            connections_.erase(number);
    }

    bool has_room_for(admin::Access access) const {
        const auto open = static_cast<std::size_t>(std::ranges::count(
            connections_, access, [](const auto& entry) { return entry.second.caller.access; }));
        switch (access) {
            case admin::Access::none: return open < limits_.strangers;
            case admin::Access::read: return open < limits_.readers;
            case admin::Access::change: break;
        }
        return open < limits_.changers;
    }

    void run_library() {
        MHD_run(library_);
        MHD_UNSIGNED_LONG_LONG milliseconds = 0;
        if (MHD_get_timeout(library_, &milliseconds) == MHD_YES) {
            run_library_after(std::chrono::milliseconds{milliseconds});
        }
    }

    void run_library_after(Duration delay) {
        if (next_run_.is_pending() && next_run_.deadline() <= loop_.now() + delay) return;
        next_run_ = loop_.after(delay, [this] { run_library(); });
    }

    static void on_connection(void* self, MHD_Connection* handle, void** /*context*/,
                              MHD_ConnectionNotificationCode event) {
        if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
            static_cast<MicroHttpServer*>(self)->connections_.erase(socket_of(handle));
        }
    }

    static void on_completed(void* self, MHD_Connection* handle, void** /*context*/,
                             MHD_RequestTerminationCode /*why*/) {
        static_cast<MicroHttpServer*>(self)->connections_.at(socket_of(handle)).exchange.reset();
    }

    // Called with the headers, with each piece of the body, at the body's end, and after a suspension.
    static MHD_Result on_request(void* self, MHD_Connection* handle, const char* path, const char* method,
                                 const char* /*version*/, const char* piece, std::size_t* piece_size,
                                 void** /*context*/) {
        auto& server = *static_cast<MicroHttpServer*>(self);
        Connection& connection = server.connections_.at(socket_of(handle));
        if (!connection.exchange) {
            connection.handle = handle;
            connection.exchange = Exchange{
                .request = {
                    .method = method, .path = path, .query = query_of(handle), .caller = connection.caller}};
            return MHD_YES;
        }
        if (*piece_size > 0) return take_body(*connection.exchange, {piece, std::exchange(*piece_size, 0)});
        return server.reply(connection);
    }

    MHD_Result reply(Connection& connection) {
        Exchange& exchange = *connection.exchange;
        if (!exchange.response) tasks_->spawn(answer(connection));
        if (exchange.response) return send_response(connection.handle, *exchange.response);
        // The library leaves a suspended connection alone, even if its client goes, so the task can refer to
        // it.
        exchange.is_suspended = true;
        MHD_suspend_connection(connection.handle);
        return MHD_YES;
    }

    Task<> answer(Connection& connection) {
        Task<admin::Response> handling = handler_(std::move(connection.exchange->request));
        connection.exchange->response = co_await handling;
        wake(connection);
    }

    void wake(Connection& connection) {
        if (!connection.exchange || !std::exchange(connection.exchange->is_suspended, false)) return;
        MHD_resume_connection(connection.handle);
        run_library_after(0s);
    }

    SystemLoop& loop_;
    int listening_;
    IdentifyPeer identify_;
    Handler handler_;
    HttpLimits limits_;
    MHD_Daemon* library_ = nullptr;
    std::map<int, Connection> connections_;  // by socket
    std::optional<Watch> listening_watch_;
    std::optional<Watch> library_watch_;
    Timer next_run_;
    Timer pause_;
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
    const auto as_stranger = [](int /*socket*/) { return admin::Caller{.name = "a stranger"}; };
    auto server = std::make_unique<MicroHttpServer>(loop, listening, as_stranger, std::move(handler), limits);
    WEFT_TRY(server->begin());
    return server;
}

}  // namespace weft::daemon
