// Holds on images. A hold changes nothing on the fabric, so whoever may read may freeze.
#include "admin/images.hpp"
#include "admin/routes/families.hpp"

namespace weft::admin {
namespace {

Json describe_freeze(const Call& call, const history::Freeze& freeze) {
    Json json = describe_image(*freeze.image);
    json.add("id", history::to_string(freeze.id));
    json.add("lease_seconds", to_seconds(freeze.lease));
    json.add("expires_in_seconds", to_seconds(std::max(freeze.lease_ends - call.loop.now(), Duration{})));
    return json;
}

Result<history::FreezeId> freeze_id(const Call& call) {
    return history::parse_freeze_id(call.arguments.text("id").value());
}

Result<Reply> list_freezes(const Call& call) {
    const auto describe = [&](const history::Freeze& freeze) { return describe_freeze(call, freeze); };
    return json_response(
        Json::object({{"freezes", Json::array(call.history.freezes(now_of(call)), describe)}}));
}

Result<Response> hold_image(const Call& call, history::ImagePtr image,
                            std::optional<history::FreezeId> replaced) {
    const history::Freeze freeze = WEFT_TRY(call.history.hold(std::move(image), replaced, now_of(call)));
    return json_response(describe_freeze(call, freeze), replaced ? 200 : 201);
}

// A frozen image is in memory, wherever it came from, so it outlasts the history on disk too.
Task<Result<Response>> load_and_hold(const Call& call, ImageSource source,
                                     std::optional<history::FreezeId> replaced) {
    const auto image = std::make_shared<history::ImagePtr>();
    OffLoop load = [image, source]() -> Result<Response> {
        *image = WEFT_TRY(source());
        return {};
    };
    const Result<Response> loaded = co_await call.run_slowly(std::move(load));
    co_return loaded ? hold_image(call, *image, replaced) : loaded;
}

Result<Reply> freeze_image(const Call& call, std::optional<history::FreezeId> replaced) {
    ImageSource source = WEFT_TRY(image_source(call));
    if (call.is_slow) return load_and_hold(call, std::move(source), replaced);
    return WEFT_TRY(hold_image(call, WEFT_TRY(source()), replaced));
}

Result<Reply> renew_freeze(const Call& call) {
    const history::FreezeId id = WEFT_TRY(freeze_id(call));
    return json_response(describe_freeze(call, WEFT_TRY(call.history.renew(id, now_of(call)))));
}

Result<Reply> move_freeze(const Call& call) {
    const history::FreezeId id = WEFT_TRY(freeze_id(call));
    WEFT_TRY(call.history.renew(id, now_of(call)));  // so that it outlasts the loading
    return freeze_image(call, id);
}

Result<Reply> release_freeze(const Call& call) {
    const history::FreezeId id = WEFT_TRY(freeze_id(call));
    history::Freeze ended = WEFT_TRY(call.history.release(id, now_of(call)));
    ended.lease_ends = call.loop.now();
    return json_response(describe_freeze(call, ended));
}

}  // namespace

Routes freeze_routes() {
    const Parameter id{.name = "id", .summary = "a freeze id", .required = true};
    return {
        {.method = "GET",
         .pattern = "/v1/freezes",
         .access = Access::read,
         .summary = "List the holds on images",
         .handler = list_freezes},
        {.method = "POST",
         .pattern = "/v1/freezes",
         .access = Access::read,
         .summary = "Hold an image, so that it outlasts the ring",
         .parameters = image_parameters(),
         .handler = [](const Call& call) { return freeze_image(call, std::nullopt); }},
        {.method = "POST",
         .pattern = "/v1/freezes/{id}/renew",
         .access = Access::read,
         .summary = "Start a hold's lease again",
         .parameters = {id},
         .handler = renew_freeze},
        {.method = "POST",
         .pattern = "/v1/freezes/{id}/move",
         .access = Access::read,
         .summary = "Trade a hold for one on another image",
         .parameters = {id, image_parameter(/*required=*/true)},
         .handler = move_freeze},
        {.method = "DELETE",
         .pattern = "/v1/freezes/{id}",
         .access = Access::read,
         .summary = "End a hold",
         .parameters = {id},
         .handler = release_freeze},
    };
}

}  // namespace weft::admin
