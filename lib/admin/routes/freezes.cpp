// Freezes of images.
#include "admin/images.hpp"
#include "admin/routes/families.hpp"
#include "api/history.hpp"

namespace weft::admin {
namespace {

api::Freeze describe_freeze(const Call& call, const history::Freeze& freeze) {
    return {.span = describe_image(*freeze.image),
            .id = history::to_string(freeze.id),
            .owner = freeze.owner,
            .lease_seconds = to_seconds(freeze.lease),
            .expires_in_seconds = to_seconds(std::max(freeze.lease_ends - call.loop.now(), Duration{}))};
}

api::FreezeList list_freezes(const Call& call, const api::ListFreezes& /*request*/) {
    return {list_of(call.history.freezes(now_of(call)),
                    [&](const history::Freeze& freeze) { return describe_freeze(call, freeze); })};
}

// A frozen image is in memory, wherever it came from, so it outlasts the history on disk too.
Later<api::Freeze> load_and_freeze(const Call& call, Result<ImageSource> source,
                                   std::optional<history::FreezeId> replaced) {
    if (!source) co_return fail(source.error());
    const auto image = std::make_shared<history::ImagePtr>();
    OffLoop<Response> load = [image, read = *source]() -> Result<Response> {
        *image = WEFT_TRY(read());
        return {};
    };
    Result<Response> loaded;
    if (call.is_slow) {
        loaded = co_await call.run_slowly(std::move(load));
    } else {
        loaded = load();
    }
    if (!loaded) co_return fail(loaded.error());
    const Result<history::Freeze> freeze =
        call.history.freeze(*image, call.caller.name, replaced, now_of(call));
    if (!freeze) co_return fail(freeze.error());
    co_return describe_freeze(call, *freeze);
}

Later<api::Freeze> create_freeze(const Call& call, const api::CreateFreeze& request) {
    return load_and_freeze(call, image_source(call, request.when), std::nullopt);
}

Result<history::Freeze> renewed(const Call& call, std::string_view id) {
    return call.history.renew(WEFT_TRY(history::parse_freeze_id(id)), now_of(call));
}

Result<api::Freeze> renew_freeze(const Call& call, const api::RenewFreeze& request) {
    return describe_freeze(call, WEFT_TRY(renewed(call, request.id)));
}

// An image that has left the history is lost with its last freeze.
Result<history::FreezeId> own_freeze(const Call& call, std::string_view id) {
    const history::Freeze freeze = WEFT_TRY(renewed(call, id));
    const bool is_admin = call.caller.access == api::Access::change && !call.caller.keys();
    if (is_admin || freeze.owner == call.caller.name) return freeze.id;
    return fail(ErrorCode::permission_denied, "only {} or an admin may end the freeze {}", freeze.owner,
                history::to_string(freeze.id));
}

Later<api::Freeze> move_freeze(const Call& call, const api::MoveFreeze& request) {
    const Result<history::FreezeId> old = own_freeze(call, request.id);  // renewed, to outlast the loading
    if (!old) return load_and_freeze(call, fail(old.error()), std::nullopt);
    return load_and_freeze(call, image_source(call, request.image), *old);
}

Result<api::Freeze> release_freeze(const Call& call, const api::ReleaseFreeze& request) {
    const history::FreezeId id = WEFT_TRY(own_freeze(call, request.id));
    history::Freeze ended = WEFT_TRY(call.history.release(id, now_of(call)));
    ended.lease_ends = call.loop.now();
    return describe_freeze(call, ended);
}

}  // namespace

Routes freeze_routes() {
    return {route<api::ListFreezes>(list_freezes), route<api::CreateFreeze>(create_freeze),
            route<api::RenewFreeze>(renew_freeze), route<api::MoveFreeze>(move_freeze),
            route<api::ReleaseFreeze>(release_freeze)};
}

}  // namespace weft::admin
