// What programs that were written for a release rely on.
#include <set>
#include <span>
#include <sstream>

#include "base/text.hpp"
#include "interop/network/listener.hpp"

namespace weft::test {
namespace {

std::vector<std::string> released(const char* file) {
    std::istringstream text{contents_of(std::filesystem::path{"tests/interop/network/released"} / file)};
    std::vector<std::string> lines;
    for (std::string line; std::getline(text, line);) {
        if (!line.starts_with('#')) lines.push_back(line);
    }
    EXPECT_FALSE(lines.empty());
    return lines;
}

// Past references, and lists and objects by name to their items.
Json object_of(const Json& schema, const Json& file) {
    if (schema.contains("$ref"))
        return file.at(Json::json_pointer{schema["$ref"].get<std::string>().substr(1)});
    if (schema.contains("allOf")) return object_of(schema["allOf"][0], file);
    for (const char* inner : {"items", "additionalProperties"}) {
        if (schema.contains(inner)) return object_of(schema[inner], file);
    }
    return schema;
}

std::set<std::string> parameters_of(const Json& operation) {
    std::set<std::string> names;
    for (const Json& parameter : operation.value("parameters", Json::array()))
        names.insert(parameter.value("name", ""));
    const Json body = operation.value("/requestBody/content/application~1json/schema/properties"_json_pointer,
                                      Json::object());
    for (const auto& [name, schema] : body.items()) names.insert(name);
    return names;
}

TEST(Released, EveryRouteParameterAndFieldIsStillThere) {
    const Json file = Json::parse(contents_of(WEFT_OPENAPI));
    for (const std::string& line : released("fields.txt")) {
        SCOPED_TRACE(line);
        const std::vector<std::string_view> words = split(line, ' ');
        const Json& operation = file["paths"].at(words[1]).at(to_lower(words[0]));
        const std::vector<std::string> names(words.begin() + 3, words.end());
        if (words[2] == "takes:") {
            EXPECT_THAT(parameters_of(operation), testing::IsSupersetOf(names));
            continue;
        }
        Json object =
            object_of(operation.at("/responses/2XX/content/application~1json/schema"_json_pointer), file);
        for (const std::string_view step : split(words[2].substr(0, words[2].size() - 1), '.')) {
            if (!step.empty()) object = object_of(object.at("properties").at(step), file);
        }
        for (const std::string& name : names) EXPECT_TRUE(object.at("properties").contains(name)) << name;
    }
}

TEST(Released, EveryFieldOfCongestionControlIsStillThere) {
    ListeningWeftd weftd;
    weftd.listen();
    for (const std::string& line : released("congestion.txt")) {
        const std::vector<std::string_view> words = split(line, ' ');
        const std::string fields =
            weftd.ask({"cc", std::string{words[0]}, std::string{words[1]}})["fields"].dump();
        for (const std::string_view name : std::span{words}.subspan(2))
            EXPECT_THAT(fields, testing::HasSubstr(fmt::format("\"{}\":", name)));
    }
}

TEST(Released, EveryMetricIsStillThere) {
    ListeningWeftd weftd;
    weftd.write_policy("partitions: [{name: red, pkey: 0x10, full: [gpu002, absent]}]\n");
    weftd.listen();
    weftd.wait_for_next_image();
    const std::string metrics =
        weftd.send({"GET /metrics?detail=full"}, bearer(weftd.make_token({"r", "--role", "read"}))).body;

    for (const std::string& name : released("metrics.txt"))
        EXPECT_NE(metrics.find("# TYPE " + name + " "), std::string::npos) << name;
}

TEST(ApiReference, IsWhatTheDeclarationsGive) {
    EXPECT_TRUE(contents_of("docs/api-reference.md") == contents_of(WEFT_API_REFERENCE))
        << "docs/api-reference.md is stale; copy " WEFT_API_REFERENCE " there";
}

}  // namespace
}  // namespace weft::test
