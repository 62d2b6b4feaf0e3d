#include "config/yaml.hpp"

#include "support/matchers.hpp"

namespace weft::config::yaml {
namespace {

auto is_malformed(const char* words) {
    return test::FailsWith(ErrorCode::invalid_argument, words);
}

auto is_past_limit(const char* words) {
    return test::FailsWith(ErrorCode::limit_exceeded, words);
}

std::string repeated(std::string_view text, std::size_t times) {
    std::string all;
    while (times-- > 0) all += text;
    return all;
}

TEST(Yaml, ScalarsStayAsWrittenAndKnowTheirPlace) {
    const ValuePtr root = parse("# banner\n---\nlist:\n  - 010\n  - no\n...\n", "f").value();
    const Value& list = *root->find("list")->value;
    ASSERT_EQ(list.items.size(), 2);
    EXPECT_EQ(list.items[0]->text, "010");
    EXPECT_EQ(list.items[1]->text, "no");
    EXPECT_EQ(list.items[1]->place.refuse("why").value().message, "f:5:5: why");
}

TEST(Yaml, NothingWrittenIsSilentlyDropped) {
    EXPECT_THAT(parse("a: 1\nb: 2\na: 3", "f"), is_malformed("f:3:1: \"a\" is already given on line 1"));
    EXPECT_THAT(parse("a: 1\n---\nb: 2", "f"), is_malformed("f:2:1: a second YAML document"));
    EXPECT_THAT(parse("  a: 1\nb: 2", "f"), is_malformed("f:2:1: "));
    EXPECT_THAT(parse("{a: 1}\nb: 2", "f"), is_malformed("f:2:1: "));
    EXPECT_THAT(parse("a: \"open\nb: 2\n", "f"), is_malformed("a closing quote is missing"));
    EXPECT_THAT(parse("a: 1\n\x04\nb: 2", "f"), is_malformed("f:2:1: control character \\x04"));
}

TEST(Yaml, SyntaxErrorsSayWhatToLookFor) {
    EXPECT_THAT(parse("a:\n  b: 1\n c: 2", "f"),
                is_malformed("f:3:2: not valid YAML; check the indentation"));
    EXPECT_THAT(parse("a:\n\tb: 1", "f"), is_malformed("f:2:1: a tab"));
    EXPECT_THAT(parse("a: [1, 2", "f"), is_malformed("expected a comma or ]"));
    EXPECT_THAT(parse("a: *nowhere", "f"), is_malformed("anchor is not defined"));
    EXPECT_THAT(parse("[a]: 1", "f"), is_malformed("expected a field's name"));
}

TEST(Yaml, SlipsFromPastingAreNamed) {
    EXPECT_THAT(parse("a:\u00a01", "f"), is_malformed("f:1:3: a no-break space"));
    EXPECT_THAT(parse("```yaml\na: 1\n```", "f"), is_malformed("f:1:1: a Markdown fence"));
    EXPECT_THAT(parse("a: 1  # 10\u00a0s", "f"), test::Succeeds());
}

TEST(Yaml, AMergeLendsOnlyTheFieldsThatAreMissing) {
    const ValuePtr root =
        parse("- &x {a: x, b: x}\n- &y {b: y, c: y}\n- {<<: [*x, *y], a: own}", "f").value();
    std::vector<std::string> merged;
    for (const Field& field : root->items.at(2)->fields)
        merged.push_back(field.name + "=" + field.value->text);
    EXPECT_THAT(merged, testing::ElementsAre("a=own", "b=x", "c=y"));
    EXPECT_THAT(parse("<<: text", "f"), is_malformed("alias of a map"));
}

TEST(Yaml, DeepNestingIsRefused) {
    EXPECT_THAT(parse(repeated("[", most_depth) + repeated("]", most_depth), "f"), test::Succeeds());
    EXPECT_THAT(parse(repeated("[", most_depth + 1) + repeated("]", most_depth + 1), "f"),
                is_past_limit("16 levels"));
    EXPECT_THAT(parse(repeated("[", 1'000'000), "f"), is_past_limit("16 levels"));
    EXPECT_THAT(parse(repeated("- ", 100'000), "f"), is_past_limit("16 levels"));
    EXPECT_THAT(parse("- &a [[[[[[[[[x]]]]]]]]]\n- [[[[[[[[[*a]]]]]]]]]", "f"), is_past_limit("16 levels"));
    EXPECT_THAT(parse("&a [*a]", "f"), is_malformed("inside its own anchor"));
}

TEST(Yaml, AliasBombsAreRefused) {
    std::string bomb = "- &a0 x\n";
    for (int level = 0; level < 9; ++level) {
        bomb += fmt::format("- &a{} [{}]\n", level + 1, repeated(fmt::format("*a{}, ", level), 10));
    }
    EXPECT_THAT(parse(bomb, "f"), is_past_limit("1000000 values"));
    EXPECT_THAT(parse("- &a " + std::string(100'000, 'x') + repeated("\n- *a", 1000), "f"),
                is_past_limit("1000000 values"));
}

TEST(Yaml, OversizedTextIsRefused) {
    EXPECT_THAT(parse(std::string(most_bytes + 1, '#'), "f"), is_past_limit("8192 KiB"));
    EXPECT_THAT(parse("[" + std::string(most_values, ','), "f"), is_past_limit("1000000 values"));
}

}  // namespace
}  // namespace weft::config::yaml
