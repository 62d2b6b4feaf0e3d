// The admin socket and the metrics port of a running weftd, under many clients and under bad ones.
#include <thread>

#include "interop/rig/ibsim.hpp"
#include "interop/rig/matchers.hpp"
#include "interop/rig/weftd.hpp"
#include "support/raw_client.hpp"

namespace weft::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

bool pump_to_the_end(std::vector<RawClient>& clients) {
    return eventually(
        [&] { return std::ranges::count_if(clients, &RawClient::pump) == std::ssize(clients); });
}

std::string reply_to(RawClient client) {
    EXPECT_TRUE(eventually([&] { return client.pump(); }));
    return client.received;
}

// Clients of every bad kind, which come back whenever they are thrown out.
class Nuisances {
public:
    using Connect = std::function<RawClient(std::string)>;

    Nuisances(Connect connect, std::size_t count) : connect_(std::move(connect)) {
        for (std::size_t index = 0; index < count; ++index)
            clients_.push_back(connect_(habit_of(index).text));
        thread_ = std::jthread{[this](const std::stop_token& stop) { pester(stop); }};
    }

private:
    struct Habit {
        std::string text;
        std::size_t bytes_at_once = std::string::npos;
        bool reads = true;
    };

    static std::string repeated(const std::string& text, int times) {
        return fmt::to_string(fmt::join(std::vector(times, text), ""));
    }

    const Habit& habit_of(std::size_t index) const { return habits_[index % habits_.size()]; }

    void pester(const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(20ms)) {
            for (std::size_t index = 0; index < clients_.size(); ++index) {
                const Habit& habit = habit_of(index);
                RawClient& client = clients_[index];
                client.send(habit.bytes_at_once);
                if (habit.reads && client.receive()) client = connect_(habit.text);
                client.received.clear();
            }
        }
    }

    Connect connect_;
    std::vector<Habit> habits_{
        {""},
        {"GET /v1/status HTTP/1.1\r\nX: " + std::string(20'000, 'x'), 1},
        {http_request("POST /v1/freezes", std::string(20'000, ' ')), 100},
        {"POST /v1/freezes HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + repeated("1\r\n \r\n", 20'000)},
        {http_request("POST /v1/freezes", std::string(1'100'000, '['))},
        {http_request("GET /" + std::string(50'000, 'x'))},
        {"\x16\x03\x01\x02\xff\r\n\r\n"},
        {.text = repeated("GET /metrics HTTP/1.1\r\n\r\n", 100), .reads = false},
        {repeated("GET /v1/focus?hosts=h[1-9999] HTTP/1.1\r\n\r\n", 100)},
    };
    std::vector<RawClient> clients_;
    std::jthread thread_;
};

class AdminSocket : public testing::Test {
protected:
    AdminSocket() {
        weftd.start({"--set", "counters.interval=200ms", "--set", "metrics.listen=127.0.0.1:0"});
        weftd.wait_for_next_image();
        const std::string log = weftd.process().errors();
        constexpr std::string_view before_port = "http://127.0.0.1:";
        port = static_cast<std::uint16_t>(std::stoi(log.substr(log.find(before_port) + before_port.size())));
    }

    RawClient call(std::string text) const { return RawClient::at_socket(weftd.socket, std::move(text)); }
    RawClient scrape(std::string text) const { return RawClient::at_loopback(port, std::move(text)); }

    void expect_only_so_many_kept(std::vector<RawClient>& clients, int kept) {
        const auto is_refused = [](RawClient& client) { return client.pump() && !client.received.empty(); };
        ASSERT_TRUE(eventually(
            [&] { return std::ranges::count_if(clients, is_refused) >= std::ssize(clients) - kept; }));
        EXPECT_THAT(std::ranges::find_if(clients, is_refused)->body(), HasSubstr(R"({"error":{"code":)"));
        const std::filesystem::directory_iterator open{fmt::format("/proc/{}/fd", weftd.process().id())};
        EXPECT_LT(std::ranges::distance(open), kept + 100);
    }

    Ibsim fabric{leaves_and_spines(3, 2, 2)};
    Weftd weftd{fabric.environment()};
    std::uint16_t port = 0;
};

TEST_F(AdminSocket, TwoHundredClientsAtOnceEachGetTheirOwnAnswer) {
    const auto host_of = [](std::size_t client) { return fmt::format("h{}", 1 + client % 6); };
    const auto request_of = [&](std::size_t client) {
        if (client % 20 == 0)
            return http_request("POST /v1/partitions", fmt::format(R"({{"name": "p{}"}})", client));
        return http_request(
            fmt::format("GET /v1/{}?port={}", client % 2 == 0 ? "links" : "counters", host_of(client)));
    };
    std::vector<RawClient> clients(200);
    for (std::size_t index = 0; index < clients.size(); ++index) clients[index] = call(request_of(index));
    ASSERT_TRUE(pump_to_the_end(clients));

    for (std::size_t index = 0; index < clients.size(); ++index) {
        ASSERT_THAT(clients[index].received, StartsWith("HTTP/1.1 20"));
        Json reply = Json::parse(clients[index].body());
        if (index % 20 == 0) {
            EXPECT_THAT(weftd.control({"partition", "show", fmt::format("p{}", index)}), ExitsWith(0));
        } else {
            EXPECT_EQ((index % 2 == 0 ? reply["links"][0]["from"] : reply["port"])["node"], host_of(index));
        }
    }
}

TEST_F(AdminSocket, ALostLinkIsMendedAndImagesKeepComingAmongBadClients) {
    const auto lids = fabric.lids();
    const auto path = [&] { return fabric.trace(lids.at("h3"), lids.at("h5")); };
    const bool uses_first = path().at(1) == "spine1";
    const Nuisances callers{[this](std::string text) { return call(std::move(text)); }, 200};
    const Nuisances scrapers{[this](std::string text) { return scrape(std::move(text)); }, 100};

    fabric.console(uses_first ? R"(Unlink "leaf2"[3])" : R"(Unlink "leaf2"[4])");
    const Words detour{"leaf2", uses_first ? "spine2" : "spine1", "leaf3", "h5"};
    EXPECT_TRUE(eventually([&] { return path() == detour; }));
    weftd.wait_for_next_image();
    EXPECT_EQ(weftd.ask({"image"})["no_response_ports"], 0);
    EXPECT_THAT(weftd.control({"partition", "create", "late", "--full", "h2"}), ExitsWith(0));
    EXPECT_EQ(weftd.ask({"status"})["state"], "master");
}

TEST_F(AdminSocket, TwoHundredScrapersAtOnceAreServed) {
    ASSERT_TRUE(eventually([&] { return weftd.ask({"image"})["no_response_ports"] == 0; }));
    std::vector<RawClient> scrapers(200);
    for (RawClient& scraper : scrapers) scraper = scrape(http_request("GET /metrics"));
    ASSERT_TRUE(pump_to_the_end(scrapers));

    for (const RawClient& scraper : scrapers)
        ASSERT_THAT(scraper.received, AllOf(StartsWith("HTTP/1.1 200"), HasSubstr("symbol_error_total")));
}

TEST_F(AdminSocket, SilentCallersPastTheLimitAreToldWhyAndTheRestMakeWay) {
    std::vector<RawClient> silent(600);
    for (RawClient& client : silent) client = call("");

    expect_only_so_many_kept(silent, 448);
    EXPECT_THAT(weftd.control({"status"}), ExitsWith(0));
}

TEST_F(AdminSocket, SilentScrapersPastTheLimitAreToldWhyAndTheRestMakeWay) {
    std::vector<RawClient> silent(600);
    for (RawClient& client : silent) client = scrape("");

    expect_only_so_many_kept(silent, 224);
    EXPECT_TRUE(eventually(
        [&] { return reply_to(scrape(http_request("GET /metrics"))).starts_with("HTTP/1.1 200"); }));
}

TEST_F(AdminSocket, SaysWhatIsWrongWithARequest) {
    const auto is_refusal = [](int status, const std::string& words) {
        return AllOf(StartsWith(fmt::format("HTTP/1.1 {}", status)), HasSubstr(words));
    };
    const auto post = [&](const std::string& body) {
        return reply_to(call(http_request("POST /v1/freezes", body)));
    };

    EXPECT_THAT(post(std::string(2U << 20, ' ')), is_refusal(413, "longer than 1048576 bytes"));
    EXPECT_THAT(post(std::string(100'000, '[')), is_refusal(400, "deep"));
    EXPECT_THAT(post("{\"image\": \xff"), is_refusal(400, "invalid_argument"));
    EXPECT_THAT(reply_to(call("POST /v1/reload HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n")),
                is_refusal(413, "limit_exceeded"));
    EXPECT_THAT(reply_to(call(http_request("GET /" + std::string(10'000, 'x')))),
                is_refusal(414, "limit_exceeded"));
    EXPECT_THAT(reply_to(call("GET / HTTP/1.1\r\nX: " + std::string(50'000, 'x'))),
                StartsWith("HTTP/1.1 431"));
    EXPECT_THAT(reply_to(call("POST / HTTP/1.1\r\nContent-Length: -1\r\n\r\n")), StartsWith("HTTP/1.1 400"));
    EXPECT_THAT(weftd.control({"status"}), ExitsWith(0));
}

}  // namespace
}  // namespace weft::test
