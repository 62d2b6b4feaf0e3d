#include "daemon/http_server.hpp"

#include <array>
#include <cerrno>
#include <map>
#include <optional>
#include <vector>

#include <netdb.h>
#include <sys/socket.h>

#include "base/task_group.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "daemon/early_reject.hpp"
#include "daemon/microhttpd.hpp"
#include "daemon/paced_job.hpp"
#include "daemon/request_lines.hpp"

namespace weft::daemon {
namespace {

// A body that is too large is read and thrown away, so that its sender gets to hear why. But not for ever.
constexpr std::size_t most_bytes_read = 16 * api::limits::body_bytes;
constexpr int accepts_per_turn = 16;
constexpr std::size_t most_closing = accepts_per_turn;  // dropped, but not yet closed by the library

// One request and its reply.
struct Exchange {
    api::Request request;
    std::size_t bytes_read = 0;
    bool is_suspended = false;
    std::optional<api::Response> response;
    std::size_t bytes_streamed = 0;  // of that response's body
};

class MicroHttpServer;

struct Connection {
    MicroHttpServer* server = nullptr;
    api::Caller caller;         // as its socket shows it
    tls::IdentityPtr identity;  // that its session uses
    MHD_Connection* handle = nullptr;
    std::optional<Exchange> exchange;
    Timer deadline;  // for the client
    bool has_been_answered = false;
    bool has_shown_token = false;
    bool is_dropped = false;
};

// A client that waits for leave to send its body can be refused before it starts.
std::optional<api::Response> refusal_of_announced_body(MHD_Connection* handle) {
    const auto header = [&](const char* name) {
        return MHD_lookup_connection_value(handle, MHD_HEADER_KIND, name);
    };
    const char* length = header(MHD_HTTP_HEADER_CONTENT_LENGTH);
    const std::size_t most =
        header(MHD_HTTP_HEADER_EXPECT) != nullptr ? api::limits::body_bytes : most_bytes_read;
    if (length == nullptr || parse_digits(length, 10).value_or(0) <= most) return std::nullopt;
    return api::error_response(api::body_too_long(), MHD_HTTP_CONTENT_TOO_LARGE);
}

Result<api::Caller> stranger_at(int socket) {
    sockaddr_storage storage{};
    auto* address = reinterpret_cast<sockaddr*>(&storage);
    socklen_t size = sizeof storage;
    std::array<char, NI_MAXHOST> host{};
    if (::getpeername(socket, address, &size) != 0 ||
        ::getnameinfo(address, size, host.data(), host.size(), nullptr, 0, NI_NUMERICHOST) != 0) {
        return fail(ErrorCode::io_error, "cannot tell a caller's address");
    }
    return api::Caller{.name = host.data()};
}

class MicroHttpServer final : public HttpServer {
public:
    using IdentifyPeer = std::function<Result<api::Caller>(int socket)>;

    MicroHttpServer(SystemLoop& loop, int listening, IdentifyPeer identify, Handler handler,
                    HttpLimits limits, std::optional<Tls> tls = std::nullopt)
        : loop_(loop),
          listening_(listening),
          identify_(std::move(identify)),
          handler_(std::move(handler)),
          limits_(limits),
          tls_(std::move(tls)) {}

    ~MicroHttpServer() override {
        tasks_.reset();
        turns_.reset();
        for (auto& [socket, connection] : connections_) resume(connection);  // the library insists
        if (library_ != nullptr) MHD_stop_daemon(library_);
    }

    Result<> begin() {
        // The library insists on a pair of its own, though each session is given the one of its moment.
        tls::KeyPair pair = tls_ ? tls_->identity()->pair() : tls::KeyPair{};
        std::string versions = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
        std::vector<MHD_OptionItem> tls_options{{MHD_OPTION_END, 0, nullptr}};
        if (tls_)
            tls_options.insert(tls_options.begin(), {{MHD_OPTION_HTTPS_MEM_CERT, 0, pair.certificate.data()},
                                                     {MHD_OPTION_HTTPS_MEM_KEY, 0, pair.key.data()},
                                                     {MHD_OPTION_HTTPS_PRIORITIES, 0, versions.data()}});
        const unsigned flags =
            MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | (tls_ ? MHD_USE_TLS : 0);
        // clang-format off
        library_ = MHD_start_daemon(
            flags, 0, nullptr, nullptr,
            &on_request, this,
            MHD_OPTION_NOTIFY_COMPLETED, &on_completed, this,
            MHD_OPTION_NOTIFY_CONNECTION, &on_connection, this,
            MHD_OPTION_CONNECTION_LIMIT, static_cast<unsigned>(most_connections()),
            MHD_OPTION_CONNECTION_MEMORY_LIMIT, limits_.header_bytes,
            MHD_OPTION_ARRAY, tls_options.data(),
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
        return limits_.strangers + limits_.tenants + limits_.readers + limits_.changers + most_closing;
    }

    void take_turn() {
        accept_callers();
        MHD_run(library_);
        retired_identities_.clear();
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

    api::Response refusal_for_now(const Error& error) const {
        api::Response response = api::error_response(error);
        const auto grace = std::chrono::ceil<std::chrono::seconds>(limits_.grace);
        response.headers.emplace_back("Retry-After", std::to_string(grace.count()));
        return response;
    }

    void admit(FileDescriptor socket) {
        Result<api::Caller> caller = identify_(socket.get());
        if (!caller) return;
        if (const Result<> place = connection_limits_.admit(socket.get(), *caller, loop_.now()); !place) {
            if (!tls_) early_rejects_.add(std::move(socket), refusal_for_now(place.error()));
            return;
        }

        // The library closes it from here on, even if it declines the connection.
        const int number = socket.release();
        connections_[number] = {.server = this, .caller = *std::move(caller)};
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
        const bool is_unanswered =
            connection.exchange ? !connection.exchange->response : !connection.has_been_answered;
        if (is_unanswered && !tls_) {
            const Failure late =
                fail(ErrorCode::timeout, "a request must arrive whole within {}, or {} if others wait",
                     format_duration(limits_.to_ask), format_duration(limits_.grace));
            send_last_reply(socket, api::error_response(late.value(), MHD_HTTP_REQUEST_TIMEOUT));
        }
        ::shutdown(socket, SHUT_RDWR);
        connection_limits_.leave(socket);
    }

    static void on_connection(void* self, MHD_Connection* handle, void** /*context*/,
                              MHD_ConnectionNotificationCode event) {
        auto& server = *static_cast<MicroHttpServer*>(self);
        if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
            // The library ends the session just after this.
            server.retired_identities_.push_back(server.connections_.at(socket_of(handle)).identity);
            server.forget(socket_of(handle));
        } else if (server.tls_) {
            const tls::IdentityPtr& identity = server.connections_.at(socket_of(handle)).identity =
                server.tls_->identity();
            identity->present_in(session_of(handle));
        }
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
            if (!connection.exchange->response) {
                if (server.tls_) server.authenticate(socket, connection);
                return MHD_YES;
            }
        }
        Exchange& exchange = *connection.exchange;
        if (*piece_size > 0)
            return server.take_body(socket, exchange, {piece, std::exchange(*piece_size, 0)});
        if (!exchange.response) {
            server.put_in_line(socket, connection);
            return MHD_YES;
        }
        return exchange.response->sequel ? begin_stream(handle, *exchange.response, &read_stream, &connection)
                                         : send_response(handle, *exchange.response);
    }

    // Before the body, so that none is kept for a stranger.
    void authenticate(int socket, Connection& connection) {
        Exchange& exchange = *connection.exchange;
        exchange.response = tls_->answer_publicly(exchange.request);
        if (exchange.response) return;
        auto caller = tls_->identify(exchange.request, [&] {
            return tls_->identity()->names_of_client(session_of(connection.handle));
        });
        const Result<> place =
            connection_limits_.admit(socket, caller.value_or(connection.caller), loop_.now());
        if (!caller) {
            exchange.response = std::move(caller.error());
        } else if (!place) {
            exchange.response = refusal_for_now(place.error());
        } else {
            exchange.request.caller = *std::move(caller);
            connection.has_shown_token = true;
        }
    }

    static ssize_t read_stream(void* context, std::uint64_t /*position*/, char* buffer, std::size_t room) {
        Connection& connection = *static_cast<Connection*>(context);
        Exchange& exchange = *connection.exchange;
        if (exchange.is_suspended) return 0;
        const api::Response& piece = *exchange.response;
        if (!piece.sequel || connection.is_dropped) return MHD_CONTENT_READER_END_OF_STREAM;
        const std::size_t count = piece.body.copy(buffer, room, exchange.bytes_streamed);
        exchange.bytes_streamed = count == 0 ? 0 : exchange.bytes_streamed + count;
        if (count == 0) {
            exchange.request = *piece.sequel;
            connection.server->put_in_line(socket_of(connection.handle), connection);
        }
        return static_cast<ssize_t>(count);
    }

    MHD_Result take_body(int socket, Exchange& exchange, std::string_view piece) {
        exchange.bytes_read += piece.size();
        if (exchange.bytes_read > most_bytes_read) return MHD_NO;
        std::string& body = exchange.request.body;
        piece = piece.substr(0, api::limits::body_bytes + 1 - body.size());
        if (piece.empty() || exchange.response || exchange.request.caller.access == api::Access::none)
            return MHD_YES;
        if (const Result<> room = connection_limits_.hold(socket, {body.size() + piece.size()}, loop_.now());
            room) {
            body += piece;
        } else {
            std::string{}.swap(body);
            exchange.response = api::error_response(room.error());
        }
        return MHD_YES;
    }

    // The library leaves a suspended connection alone, even if its client goes, so a task can refer to it.
    void put_in_line(int socket, Connection& connection) {
        connection.exchange->is_suspended = true;
        MHD_suspend_connection(connection.handle);
        connection.deadline = {};
        connection_limits_.set_awaited_since(socket, std::nullopt);
        lines_.add(connection.exchange->request.caller.access, socket);
    }

    void answer_waiting() {
        lines_.start_some(loop_, [this](int socket) { tasks_->spawn(answer(socket)); });
        if (!lines_.empty()) turns_->run_soon();
    }

    Task<> answer(int socket) {
        Connection& connection = connections_.at(socket);
        const std::string& method = connection.exchange->request.method;
        const bool can_be_repeated = method == "GET" || method == "HEAD";
        Task<api::Response> handling = handler_(std::move(connection.exchange->request));
        api::Response response = co_await handling;
        const Result<> room =
            connection_limits_.hold(socket, {response.body.size(), response.shared_tail}, loop_.now());
        // A change has been made by now, and must not seem to have been refused.
        if (!room && can_be_repeated) response = api::error_response(room.error());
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
        await_client(socket, connection.has_shown_token ? limits_.to_ask_again : limits_.to_ask);
    }

    SystemLoop& loop_;
    int listening_;
    IdentifyPeer identify_;
    Handler handler_;
    HttpLimits limits_;
    std::optional<Tls> tls_;
    std::vector<tls::IdentityPtr> retired_identities_;
    MHD_Daemon* library_ = nullptr;
    std::map<int, Connection> connections_;  // by socket
    RequestLines<int> lines_;                // the sockets of whole requests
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

Result<std::unique_ptr<HttpServer>> HttpServer::start_with_tls(SystemLoop& loop, int listening, Tls tls,
                                                               Handler handler, HttpLimits limits) {
    auto server = std::make_unique<MicroHttpServer>(loop, listening, stranger_at, std::move(handler), limits,
                                                    std::move(tls));
    WEFT_TRY(server->begin());
    return server;
}

}  // namespace weft::daemon
