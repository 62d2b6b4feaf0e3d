#include "admin/file_api.hpp"

#include <algorithm>

#include "archive/reader.hpp"
#include "base/task_group.hpp"
#include "base/virtual_loop.hpp"
#include "history/history.hpp"

namespace weft::admin {
namespace {

Failure fail_without_daemon() {
    return fail(ErrorCode::unavailable,
                "a history file holds only the fabric and its counters; this needs a daemon");
}

template <class T>
Task<Result<T>> refuse_without_daemon() {
    co_return fail_without_daemon();
}

std::shared_ptr<const fabric::Snapshot> snapshot_of(const history::Image& image) {
    const auto or_empty = []<class Table>(const std::shared_ptr<const Table>& table, std::size_t size) {
        return table ? table : std::make_shared<const Table>(size);
    };
    const std::size_t ports = image.fabric->ports().size();
    return std::make_shared<const fabric::Snapshot>(fabric::Snapshot{
        .fabric = image.fabric,
        .routes = std::make_shared<const fabric::ForwardingTables>(image.fabric->nodes().size()),
        .keys = or_empty(image.keys, ports),
        .virtual_fabrics = or_empty(image.virtual_fabrics, 0),
        .lane_maps = or_empty(image.lane_maps, ports)});
}

class FileManager final : public Control {
public:
    FileManager(archive::CatalogPtr catalog, const history::ImagePtr& last)
        : catalog_(std::move(catalog)), snapshot_(snapshot_of(*last)) {
        loop_.run_for(last->end - loop_.wall_now());  // nothing is waiting yet, so this only sets the clock
        history_.add(last, {loop_.now(), loop_.wall_now()});
    }

    Response answer(Request request) {
        request.caller = {"weftctl", Access::change};  // so that a refusal gives the true reason
        std::optional<Response> response;
        TaskGroup group;
        group.spawn(answer_into(std::move(request), response));
        if (!loop_.run_until([&] { return response.has_value(); }))
            return error_response(fail_without_daemon().value());
        return std::move(response).value_or(Response{});
    }

    ManagerStatus status() const override {
        return {.subnet = {.role = sm::Role::observing},
                .problems = {{"history_file", "this is the end of a history file, not a running manager",
                              Problem::Severity::warning}},
                .started = loop_.wall_now()};
    }
    std::shared_ptr<const fabric::Snapshot> snapshot() const override { return snapshot_; }
    const Events& events() const override { return events_; }
    history::CriteriaPtr criteria() const override { return history::criteria_of({}); }
    archive::CatalogPtr catalog() const override { return catalog_; }
    policy::PolicyPtr policy() const override { return nullptr; }

    Task<Result<ReloadReport>> reload(policy::Requester /*requested_by*/, bool /*force*/) override {
        return refuse_without_daemon<ReloadReport>();
    }
    Task<Result<policy::Outcome>> change_policy(policy::Change /*change*/,
                                                policy::Requester /*requested_by*/) override {
        return refuse_without_daemon<policy::Outcome>();
    }
    Task<Result<policy::Outcome>> preview_policy(policy::Change /*change*/) override {
        return refuse_without_daemon<policy::Outcome>();
    }
    Task<Result<std::vector<policy::AuditEntry>>> audit_trail(std::size_t /*most*/) override {
        return refuse_without_daemon<std::vector<policy::AuditEntry>>();
    }
    Task<Result<sm::Verification>> verify() override { return refuse_without_daemon<sm::Verification>(); }
    fabric::LinkHolds link_holds() const override { return {}; }
    Task<Result<links::LinkOutcome>> change_link(links::LinkRequest /*request*/) override {
        return refuse_without_daemon<links::LinkOutcome>();
    }
    Task<Result<links::Rebalancing>> rebalance(bool /*dry_run*/, std::string /*requested_by*/) override {
        return refuse_without_daemon<links::Rebalancing>();
    }
    Task<Result<election::SmRecord>> hand_over(sm::HandoverRequest /*request*/) override {
        return refuse_without_daemon<election::SmRecord>();
    }
    Task<Result<history::ImagePtr>> user_counters(std::optional<std::string> /*name*/) override {
        return refuse_without_daemon<history::ImagePtr>();
    }
    Task<Result<std::size_t>> clear_user_counters(history::Clearing /*clearing*/) override {
        return refuse_without_daemon<std::size_t>();
    }

private:
    Task<> answer_into(Request request, std::optional<Response>& response) {
        response = co_await api_.handle(std::move(request));
    }

    archive::CatalogPtr catalog_;
    std::shared_ptr<const fabric::Snapshot> snapshot_;
    VirtualLoop loop_;
    Events events_{loop_, Log{}};
    history::History history_{
        {.images = 1, .frozen_images = config::CounterSettings{}.frozen_images, .lease = 24h}};
    Api api_{loop_, *this, history_};
};

}  // namespace

Result<AnswerNow> serve_history_file(const std::filesystem::path& path) {
    const archive::CatalogPtr catalog = WEFT_TRY(archive::read_catalog(path));
    if (catalog->entries.empty()) return fail(ErrorCode::not_found, "{} holds no image", path.native());
    const WallTime end = std::ranges::max(catalog->entries, {}, &archive::Entry::end).end;
    const history::ImagePtr last = WEFT_TRY(read_image(WEFT_TRY(archive::Timeline{catalog, {}}.select(end))));
    return AnswerNow{std::bind_front(&FileManager::answer, std::make_shared<FileManager>(catalog, last))};
}

}  // namespace weft::admin
