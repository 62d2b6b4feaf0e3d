// Where `weftctl top` is, in the fabric and in time, and what each key does. It only calls the API. Away from
// the live image it holds a freeze frame, so that the image stays however long it is looked at.
#pragma once

#include <string>
#include <vector>

#include "api/counters.hpp"
#include "weftctl/call.hpp"
#include "weftctl/top/page.hpp"

namespace weft::ctl::top {

enum class Key : std::uint8_t {
    up,
    down,
    open,
    back,
    next_ranking,
    earlier,
    later,
    much_earlier,
    much_later,
    hold,
    live,
};

class Browser {
public:
    Browser(Invocation invocation, Send send) : invocation_(std::move(invocation)), send_(std::move(send)) {}
    Browser(const Browser&) = delete;
    Browser& operator=(const Browser&) = delete;
    // NOLINTNEXTLINE(bugprone-exception-escape): no variant here is ever without a value
    ~Browser() { release(); }

    // How the program ends, if there is no daemon to show.
    std::optional<Outcome> check_daemon();

    // The same, if there is no such job.
    std::optional<Outcome> keep_to_job(const std::string& id);

    void press(Key key);
    void go_to(const std::string& image);  // anything that --image takes
    // Asks for the page again only if the image, the place or the canvas has changed.
    Screen look(const Canvas& canvas);

private:
    struct Visit {
        Place place;
        std::size_t choice = 0;  // among the rows that open something
    };

    template <class R>
    std::optional<typename R::Reply> call(const R& request);
    api::ImageOrRange shown_image() const;
    void release();
    void go_to(WallTime api::ImageSpan::* edge, Duration shift);
    std::vector<std::size_t> choices() const;

    Rows fetch_rows();
    Rows overview_rows();
    Rows member_rows(const Place& place);
    std::string title() const;

    Invocation invocation_;
    Send send_;
    std::vector<Visit> trail_{Visit{}};
    std::size_t ranking_ = 0;
    std::string freeze_;  // empty while live
    std::optional<std::string> job_;
    std::string complaint_;

    std::optional<api::ImageInfo> image_;
    Canvas canvas_;
    Rows page_;  // what the image gives
    Rows rows_;
    bool rows_are_stale_ = true;
};

}  // namespace weft::ctl::top
