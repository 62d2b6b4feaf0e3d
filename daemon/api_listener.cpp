#include "daemon/api_listener.hpp"

#include "daemon/thread_worker.hpp"
#include "daemon/web_page.hpp"

namespace weft::daemon {
namespace {

// The fabric must not go without a manager for want of a page.
WebPage load_web_page(const Log& log) {
    const std::filesystem::path folder = WebPage::folder_beside_program();
    const Result<WebPage> page = WebPage::load(folder);
    if (!page) {
        log.warning("there is no web page: {}", page.error().message);
    } else if (!page->is_installed()) {
        log.info("there is no web page, since {} does not exist", folder.native());
    }
    return page.value_or(WebPage{});
}

}  // namespace

ApiListener::ApiListener(SystemLoop& loop, const Log& log, std::unique_ptr<SystemLoop> own_loop,
                         manager::Manager& manager)
    : manager_(manager),
      own_loop_(std::move(own_loop)),
      relay_(loop, *own_loop_,
             [&manager](api::Request request) { return manager.handle(std::move(request)); }),
      auth_([&loop, log](std::string sentence) {
          loop.post([log, sentence = std::move(sentence)] { log.warning("{}", sentence); });
      }),
      identity_(manager.credentials().identity) {
    auth_.set_tokens(manager.credentials().tokens);
}

Result<std::unique_ptr<ApiListener>> ApiListener::start(SystemLoop& loop, const Log& log,
                                                        const TcpSocket& socket, manager::Manager& manager) {
    std::unique_ptr<SystemLoop> own_loop = WEFT_TRY(SystemLoop::create(SystemLoop::Watchdog::not_fed));
    std::unique_ptr<ApiListener> listener{new ApiListener{loop, log, std::move(own_loop), manager}};
    ApiListener& self = *listener;
    const HttpServer::Tls tls{
        .identity = [&self] { return self.identity_; },
        .identify =
            [&self](const api::Request& request, const TokenAuth::CertificateNames& names) {
                return self.auth_.identify(request, names, self.own_loop_->now(), self.own_loop_->wall_now());
            },
        .answer_publicly = std::bind_front(&WebPage::answer, load_web_page(log))};
    const auto handle = [&self](api::Request request) { return self.relay_.handle(std::move(request)); };
    self.server_ = WEFT_TRY(
        HttpServer::start_with_tls(*self.own_loop_, socket.descriptor.get(), tls, handle, network_limits));
    log.info("the API is at https://{}, with a certificate whose SHA-256 fingerprint is {}",
             to_string(socket.address), self.identity_->fingerprint());

    manager.on_new_credentials([&self](const manager::Credentials& credentials) {
        self.own_loop_->post([&self, credentials] {
            self.identity_ = credentials.identity;
            self.auth_.set_tokens(credentials.tokens);
        });
    });
    self.thread_ = std::jthread{[&self, &loop] {
        if (const Result<> ended = self.own_loop_->run(); !ended)
            loop.post([&loop, ended] { loop.stop(ended); });
    }};
    name_thread(self.thread_, "https");
    return listener;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only a lack of memory throws
ApiListener::~ApiListener() {
    manager_.on_new_credentials(nullptr);
    own_loop_->post([this] { own_loop_->stop(); });
}

}  // namespace weft::daemon
