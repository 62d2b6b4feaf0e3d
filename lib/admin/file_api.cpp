#include "admin/file_api.hpp"

#include <algorithm>

#include "admin/route.hpp"
#include "archive/reader.hpp"
#include "base/task_group.hpp"
#include "base/virtual_loop.hpp"
#include "history/history.hpp"

namespace weft::admin {
namespace {

class HistoryFileView final : public View {
public:
    HistoryFileView(archive::CatalogPtr catalog, const history::ImagePtr& last, WallTime end)
        : catalog_(std::move(catalog)),
          snapshot_(std::make_shared<const fabric::Snapshot>(snapshot_of(*last))) {
        loop_.step_wall_clock(end - loop_.wall_now());
        history_.add(last, {loop_.now(), loop_.wall_now()});
    }

    Response answer(api::Request request) {
        request.caller = {"weftctl", api::Access::change};  // so that a refusal gives the true reason
        std::optional<Response> response;
        TaskGroup group;
        group.spawn(answer_into(std::move(request), response));
        if (!loop_.run_until([&] { return response.has_value(); }))
            return api::error_response(fail_without_daemon().value());
        return std::move(response).value_or(Response{});
    }

    ManagerStatus status() const override {
        constexpr auto warning = Problem::Severity::warning;
        ManagerStatus status{
            .subnet = {.role = sm::Role::observing},
            .problems = {{"history_file", "this is the end of a history file, not a running manager",
                          warning}},
            .started = loop_.wall_now()};
        if (*catalog_->is_damaged)
            status.problems.push_back(
                {"history_damaged", "the file is damaged; queries say which images they lack", warning});
        return status;
    }
    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return snapshot_; }
    history::CriteriaPtr criteria() const override { return history::criteria_of({}); }
    archive::CatalogPtr catalog() const override { return catalog_; }

private:
    Task<> answer_into(api::Request request, std::optional<Response>& response) {
        response = co_await api_.handle(std::move(request));
    }

    archive::CatalogPtr catalog_;
    std::shared_ptr<const fabric::Snapshot> snapshot_;
    VirtualLoop loop_;
    history::History history_{
        {.images = 1, .frozen_images = config::CounterSettings{}.frozen_images, .lease = 24h}};
    Api api_{loop_, *this, history_};
};

}  // namespace

Result<AnswerNow> serve_history_file(const std::filesystem::path& path) {
    const archive::CatalogPtr catalog = WEFT_TRY(archive::read_catalog(path));
    if (catalog->entries.empty()) return fail(ErrorCode::not_found, "{} holds no image", path.native());
    std::vector<archive::Entry> latest_first = archive::Timeline{catalog, {}}.entries();
    std::ranges::sort(latest_first, [](const archive::Entry& one, const archive::Entry& other) {
        return std::pair{one.end, other.tier} > std::pair{other.end, one.tier};
    });
    archive::CatalogReader reader{*catalog};
    for (const archive::Entry& entry : latest_first) {
        const Result<history::ImagePtr> last = reader.load(entry);
        if (!last && reader.is_damage(entry, last.error())) continue;
        if (!last) return fail(last.error());
        const auto manager = std::make_shared<HistoryFileView>(catalog, *last, latest_first.front().end);
        return AnswerNow{std::bind_front(&HistoryFileView::answer, manager)};
    }
    return fail(ErrorCode::io_error, "{} is damaged, and none of its images can be read", path.native());
}

}  // namespace weft::admin
