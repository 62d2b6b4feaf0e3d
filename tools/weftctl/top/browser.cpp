#include "weftctl/top/browser.hpp"

#include <algorithm>
#include <array>

#include "api/groups.hpp"
#include "api/history.hpp"
#include "api/jobs.hpp"
#include "api/virtual_fabrics.hpp"
#include "base/text.hpp"
#include "base/wall_time.hpp"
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
    const auto answer = ask(api::ListRoutes{}, invocation_, send_);
    return answer ? std::nullopt : std::optional{answer.error()};
}

template <class R>
std::optional<typename R::Reply> Browser::call(const R& request) {
    auto answer = ask(request, invocation_, send_);
    if (answer) return std::move(answer->value);
    complaint_ = printable(trim(answer.error().err));
    return std::nullopt;
}

// Every query of a page names the same image, though a newer one may come meanwhile.
api::ImageOrRange Browser::shown_image() const {
    return {api::OneImage{freeze_.empty() ? image_.value().span.image : freeze_}};
}

void Browser::release() {
    if (!freeze_.empty()) call(api::ReleaseFreeze{std::exchange(freeze_, {})});
}

// One that has ended is shown over its whole time.
std::optional<Outcome> Browser::keep_to_job(const std::string& id) {
    const OrEnd<Answer<api::Job>> answer = ask(api::GetJob{api::JobChoice{id}}, invocation_, send_);
    if (!answer) return answer.error();
    job_ = id;
    if (!answer->value.ended) return std::nullopt;
    // The daemon knows which images those are, even if the clock has been set since.
    const auto report = ask(api::GetJobReport{api::JobChoice{id}, api::Page{.limit = 1}}, invocation_, send_);
    if (!report) return report.error();
    const std::optional<api::JobFindings>& findings = report->value.findings;
    if (!findings) return failure(Error{ErrorCode::not_found, report->value.verdict}, false);
    const auto freeze =
        ask(api::CreateFreeze{api::ImageOrRange{api::OneImage{findings->span.image}}}, invocation_, send_);
    if (!freeze) return freeze.error();
    freeze_ = freeze->value.id;
    return std::nullopt;
}

void Browser::go_to(const std::string& image) {
    const std::optional<api::Freeze> hold =
        freeze_.empty() ? call(api::CreateFreeze{api::ImageOrRange{api::OneImage{image}}})
                        : call(api::MoveFreeze{freeze_, image});
    if (hold) freeze_ = hold->id;
}

void Browser::go_to(WallTime api::ImageSpan::* edge, Duration shift) {
    if (image_) go_to(format_utc_time(image_->span.*edge + shift));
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
        case Key::earlier: go_to(&api::ImageSpan::image_start, 0ms); break;
        case Key::later: go_to(&api::ImageSpan::image_end, 1ms); break;
        case Key::much_earlier: go_to(&api::ImageSpan::image_end, -long_step); break;
        case Key::much_later: go_to(&api::ImageSpan::image_end, long_step); break;
        case Key::hold: go_to(&api::ImageSpan::image_end, 0ms); break;
        case Key::live: release(); break;
    }
}

Rows Browser::overview_rows() {
    const api::HostsAndTime within{.job = job_, .when = shown_image()};
    const api::Page page{.limit = most_rows};
    Rows rows;
    const auto add = [&](const auto& list, Place::Kind kind) {
        const auto entry_of = [&](const auto& one) { return Entry{{kind, one.name}, one.summary}; };
        append(rows, summary_rows(api::list_of(list, entry_of), kind, canvas_));
    };
    if (const auto reply = call(api::ListGroups{.statistics = true, .page = page, .within = within}))
        add(reply->groups, Place::Kind::group);
    if (const auto reply = call(api::ListVirtualFabrics{.statistics = true, .page = page, .within = within}))
        add(reply->virtual_fabrics, Place::Kind::virtual_fabric);
    append(rows, {{"The last columns count ports over the threshold of integrity, congestion,"},
                  {"SMA congestion, security and routing."}});
    return rows;
}

Rows Browser::member_rows(const Place& place) {
    const api::HostsAndTime within{.job = job_, .when = shown_image()};
    api::GetFocus focus{.page = api::Page{.limit = most_rows}, .within = within};
    focus.by.emplace(rankings.at(ranking_));
    Rows rows;
    const auto add = [&](const auto& reply) {
        if (reply) append(rows, statistics_rows({place, reply->entry.summary}, canvas_));
    };
    if (place.kind == Place::Kind::group) {
        add(call(api::GetGroup{api::GroupChoice{place.name, within}}));
        focus.group = place.name;
    } else {
        add(call(api::GetVirtualFabric{.virtual_fabric = place.name, .within = within}));
        focus.virtual_fabric = place.name;
    }
    for (const api::Ranking& ranking : call(focus).value_or(api::Focus{}).rankings)
        append(rows, link_rows(ranking, canvas_));
    return rows;
}

Rows Browser::fetch_rows() {
    const Place& place = trail_.back().place;
    if (place.kind == Place::Kind::overview) return overview_rows();
    if (place.kind != Place::Kind::port) return member_rows(place);
    const auto deltas =
        call(api::GetCounters{api::CounterChoice{.port = place.name, .delta = true, .when = shown_image()}});
    const auto totals = call(api::GetCounters{api::CounterChoice{.port = place.name, .when = shown_image()}});
    return deltas && totals ? port_rows(*deltas, *totals) : Rows{};
}

std::string Browser::title() const {
    const Place& place = trail_.back().place;
    std::string where = printable(place.name);
    if (place.kind == Place::Kind::overview) {
        where = fmt::format("{}, {}", as_counted(image_->hosts, "host port"),
                            as_counted(image_->switches, "switch", "switches"));
    } else if (place.kind == Place::Kind::port) {
        where = "one port";
    }
    if (job_) where = fmt::format("job {}, {}", printable(*job_), where);
    return fmt::format("Weft  {}  {} over {}  {}", freeze_.empty() ? "LIVE" : "HELD",
                       as_time(image_->span.image_end), as_span(image_->span.image_seconds), where);
}

Screen Browser::look(const Canvas& canvas) {
    // A query through the freeze also renews its lease.
    if (auto image = call(api::GetImage{api::ImageOrRange{api::OneImage{api::unless_empty(freeze_)}}})) {
        if (!image_ || image->span.image != image_->span.image) {
            rows_are_stale_ = true;
            complaint_.clear();
        }
        image_ = std::move(image);
    } else {
        freeze_.clear();  // it has expired, or the daemon has restarted
    }
    rows_are_stale_ = std::exchange(canvas_, canvas) != canvas || rows_are_stale_;
    if (image_ && std::exchange(rows_are_stale_, false)) page_ = fetch_rows();

    // Health changes between images, and matters most when there is none.
    rows_.clear();
    if (trail_.back().place.kind == Place::Kind::overview) {
        if (const auto status = call(api::GetStatus{})) rows_ = health_rows(*status, canvas_);
    }
    if (!page_.empty()) append(rows_, page_);

    Screen screen{.title = image_ ? title() : "Weft", .rows = rows_, .footer = complaint_};
    if (const std::vector<std::size_t> rows = choices(); !rows.empty()) {
        std::size_t& choice = trail_.back().choice;
        choice = std::min(choice, rows.size() - 1);
        screen.cursor = rows[choice];
    }
    return screen;
}

}  // namespace weft::ctl::top
