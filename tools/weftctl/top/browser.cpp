#include "weftctl/top/browser.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "weftctl/format.hpp"
#include "weftctl/top/pages.hpp"

namespace weft::ctl::top {
namespace {

constexpr std::array<std::string_view, 7> rankings{"utilization", "integrity",   "congestion",    "security",
                                                   "routing",     "packet_rate", "sma_congestion"};
constexpr std::uint64_t most_rows = 100;
constexpr Duration long_step = 10min;

void append(Rows& rows, Rows more) {
    if (!rows.empty()) rows.emplace_back();
    std::ranges::move(more, std::back_inserter(rows));
}

}  // namespace

std::optional<Outcome> Browser::check_daemon() {
    const auto answer = CallRoute{.method = "GET", .pattern = "/v1/"}.ask(invocation_, send_);
    return answer ? std::nullopt : std::optional{answer.error()};
}

std::optional<JsonValue> Browser::call(std::string_view method, std::string_view pattern,
                                       Arguments arguments) {
    Invocation invocation = invocation_;
    invocation.arguments = std::move(arguments);
    auto answer = CallRoute{.method = method, .pattern = pattern}.ask(invocation, send_);
    if (answer) return std::move(answer->value);
    complaint_ = printable(trim(answer.error().err));
    return std::nullopt;
}

// Every query of a page names the same image, though a newer one may come meanwhile.
std::optional<JsonValue> Browser::query(std::string_view pattern, Arguments arguments) {
    arguments.emplace_back("image", freeze_.empty() ? std::string{image_["image"].text()} : freeze_);
    return call("GET", pattern, std::move(arguments));
}

void Browser::release() {
    if (!freeze_.empty()) call("DELETE", "/v1/freezes/{id}", {{"id", std::exchange(freeze_, {})}});
}

void Browser::go_to(const std::string& image) {
    const std::optional<JsonValue> hold =
        freeze_.empty() ? call("POST", "/v1/freezes", {{"image", image}})
                        : call("POST", "/v1/freezes/{id}/move", {{"id", freeze_}, {"image", image}});
    if (hold) freeze_ = (*hold)["id"].text();
}

void Browser::go_to(std::optional<WallTime> time, Duration shift) {
    if (!time) return;
    const std::string quoted = admin::Json{*time + shift}.text();
    go_to(quoted.substr(1, quoted.size() - 2));
}

std::vector<std::size_t> Browser::choices() const {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (rows_[row].opens) rows.push_back(row);
    }
    return rows;
}

void Browser::press(Key key) {
    complaint_.clear();
    std::size_t& choice = trail_.back().choice;
    const std::vector<std::size_t> rows = choices();
    rows_are_stale_ = rows_are_stale_ || (key != Key::up && key != Key::down);
    switch (key) {
        case Key::up: choice -= choice > 0 ? 1 : 0; break;
        case Key::down: choice += choice + 1 < rows.size() ? 1 : 0; break;
        case Key::open:
            if (choice < rows.size()) trail_.push_back({*rows_[rows[choice]].opens});
            break;
        case Key::back:
            if (trail_.size() > 1) trail_.pop_back();
            break;
        case Key::next_ranking:
            ranking_ = (ranking_ + 1) % rankings.size();
            choice = 0;
            break;
        // An image covers the time after its start, up to its end.
        case Key::earlier: go_to(image_["image_start"].time(), 0ms); break;
        case Key::later: go_to(image_["image_end"].time(), 1ms); break;
        case Key::much_earlier: go_to(image_["image_end"].time(), -long_step); break;
        case Key::much_later: go_to(image_["image_end"].time(), long_step); break;
        case Key::hold: go_to(image_["image_end"].time(), 0ms); break;
        case Key::live: release(); break;
    }
}

Rows Browser::overview_rows() {
    const Arguments with_statistics{{"statistics", true}, {"limit", most_rows}};
    Rows rows;
    if (const auto reply = query("/v1/groups", with_statistics)) {
        append(rows, summary_rows((*reply)["groups"], Place::Kind::group, canvas_));
    }
    if (const auto reply = query("/v1/virtual-fabrics", with_statistics)) {
        append(rows, summary_rows((*reply)["virtual_fabrics"], Place::Kind::virtual_fabric, canvas_));
    }
    append(rows, {{"The last columns count ports over the threshold of integrity, congestion,"},
                  {"SMA congestion, security and routing."}});
    return rows;
}

Rows Browser::member_rows(const Place& place) {
    const bool is_group = place.kind == Place::Kind::group;
    Arguments arguments{{is_group ? "group" : "virtual_fabric", place.name}};
    Rows rows;
    if (const auto reply =
            query(is_group ? "/v1/groups/{group}" : "/v1/virtual-fabrics/{virtual_fabric}", arguments)) {
        append(rows, statistics_rows(*reply, canvas_));
    }
    arguments.emplace_back("by", std::string{rankings.at(ranking_)});
    arguments.emplace_back("limit", most_rows);
    if (const auto reply = query("/v1/focus", arguments)) {
        for (const JsonValue& ranking : (*reply)["rankings"].items())
            append(rows, link_rows(ranking, canvas_));
    }
    return rows;
}

Rows Browser::fetch_rows() {
    const Place& place = trail_.back().place;
    if (place.kind == Place::Kind::overview) return overview_rows();
    if (place.kind != Place::Kind::port) return member_rows(place);
    const auto deltas = query("/v1/counters", {{"port", place.name}, {"delta", true}});
    const auto totals = query("/v1/counters", {{"port", place.name}});
    return deltas && totals ? port_rows(*deltas, *totals) : Rows{};
}

std::string Browser::title() const {
    const Place& place = trail_.back().place;
    std::string where = printable(place.name);
    if (place.kind == Place::Kind::overview) {
        where = fmt::format("{}, {}", as_counted(image_["hosts"], "host port"),
                            as_counted(image_["switches"], "switch", "switches"));
    } else if (place.kind == Place::Kind::port) {
        where = "one port";
    }
    return fmt::format("Weft  {}  {} over {}  {}", freeze_.empty() ? "LIVE" : "HELD",
                       as_time(image_["image_end"]), as_span(image_["image_seconds"]), where);
}

Screen Browser::look(const Canvas& canvas) {
    // A query through the freeze also renews its lease.
    if (auto image = call("GET", "/v1/image", {{"image", freeze_.empty() ? "live" : freeze_}})) {
        if ((*image)["image"].text() != image_["image"].text()) {
            rows_are_stale_ = true;
            complaint_.clear();
        }
        image_ = *std::move(image);
    } else {
        freeze_.clear();  // it has expired, or the daemon has restarted
    }
    rows_are_stale_ = std::exchange(canvas_, canvas) != canvas || rows_are_stale_;
    if (!image_.is_null() && std::exchange(rows_are_stale_, false)) rows_ = fetch_rows();

    Screen screen{.title = image_.is_null() ? "Weft" : title(), .rows = rows_, .footer = complaint_};
    if (const std::vector<std::size_t> rows = choices(); !rows.empty()) {
        std::size_t& choice = trail_.back().choice;
        choice = std::min(choice, rows.size() - 1);
        screen.cursor = rows[choice];
    }
    return screen;
}

}  // namespace weft::ctl::top
