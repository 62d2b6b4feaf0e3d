// Builds the tree from yaml-cpp's events. Its own tree would allow a field twice, and sets no limits.
#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include "base/text.hpp"
#include "config/yaml.hpp"

namespace weft::config::yaml {
namespace {

Failure too_deep(const Place& place) {
    return place.refuse_excess("nested deeper than the limit of {} levels", most_depth);
}

// yaml-cpp keeps every token of a bracketed collection before it reports the first, so a flood must be
// stopped ahead of it. It also takes one control character for the end of the file.
Result<> screen(std::string_view text, Place place) {
    constexpr std::size_t most_unclosed = 1000;  // comments and quoted text count too, hence the slack
    std::size_t unclosed = 0;
    std::size_t marks = 0;
    for (const char letter : text) {
        const bool opens = letter == '[' || letter == '{';
        if (opens && ++unclosed > most_unclosed) return too_deep(place);
        if ((letter == ']' || letter == '}') && unclosed > 0) --unclosed;
        const bool brings_value = opens || letter == ',' || letter == ':' || letter == '?';
        if (brings_value && ++marks > most_values) return too_many_values(place);
        if (static_cast<unsigned char>(letter) < ' ' && letter != '\n' && letter != '\t' && letter != '\r') {
            return place.refuse("control character {}; remove it", printable({&letter, 1}));
        }
        place.line += letter == '\n' ? 1 : 0;
        place.column = letter == '\n' ? 1 : place.column + 1;
    }
    return {};
}

// Slips that cannot be seen, or that come with pasting. yaml-cpp would misread them or blame something else.
Result<> refuse_slips(std::string_view text, Place place) {
    for (std::size_t start = 0; start < text.size(); ++place.line) {
        const std::string_view line = text.substr(start, text.find('\n', start) - start);
        start += line.size() + 1;
        const std::string_view words = line.substr(0, line.find('#'));
        if (trim(words).empty()) continue;

        const auto refuse_at = [&](std::size_t offset, std::string_view cause) {
            place.column = static_cast<int>(offset) + 1;
            return place.refuse("{}", cause);
        };
        if (const std::size_t tab = words.find('\t'); tab < words.find_first_not_of(" \t")) {
            return refuse_at(tab, "a tab in the indentation; YAML takes only spaces there");
        }
        if (const std::size_t space = words.find("\u00a0"); space != std::string_view::npos) {
            return refuse_at(space, "a no-break space; type an ordinary one in its place");
        }
        if (words.starts_with("```")) return refuse_at(0, "a Markdown fence; remove the lines with ```");
    }
    return {};
}

// "<<: *other" or "<<: [*one, *other]" lends a map the fields that it lacks.
Result<std::vector<Field>> lent_fields(const Field& merge) {
    std::vector<Field> fields;
    for (const ValuePtr& lender :
         merge.value->kind == Kind::list ? merge.value->items : std::vector{merge.value}) {
        if (lender->kind != Kind::map) return merge.place.refuse("<< takes the alias of a map");
        fields.insert(fields.end(), lender->fields.begin(), lender->fields.end());
    }
    return fields;
}

std::string mention(std::string_view word, Contents contents) {
    return contents == Contents::secret ? "this" : in_quotes(word);
}

Result<std::vector<Field>> pair_up(std::span<const ValuePtr> names_and_values, Contents contents) {
    std::vector<Field> fields;
    std::vector<Field> lent;
    std::map<std::string, int> line_of;
    for (std::size_t at = 0; at + 1 < names_and_values.size(); at += 2) {
        const Value& name = *names_and_values[at];
        if (name.kind != Kind::scalar) return name.place.refuse("expected a field's name before the colon");
        if (const auto [first, is_new] = line_of.emplace(name.text, name.place.line); !is_new) {
            return name.place.refuse("{} is already given on line {}", mention(name.text, contents),
                                     first->second);
        }
        Field field{.name = name.text, .place = name.place, .value = names_and_values[at + 1]};
        if (field.name == "<<") {
            lent = WEFT_TRY(lent_fields(field));
        } else {
            fields.push_back(std::move(field));
        }
    }
    for (Field& field : lent) {
        if (line_of.emplace(field.name, field.place.line).second) fields.push_back(std::move(field));
    }
    return fields;
}

// An exception is the only way for an event handler to stop the parser.
struct Refusal : std::runtime_error {
    explicit Refusal(const Error& error) : std::runtime_error(error.message), code(error.code) {}
    explicit Refusal(const Failure& failure) : Refusal(failure.value()) {}

    ErrorCode code;
};

class TreeBuilder final : public YAML::EventHandler {
public:
    TreeBuilder(std::string_view file, Contents contents)
        : file_(file), contents_(contents), root_(std::make_shared<Value>(Value{.place = {.file = file}})) {}

    const ValuePtr& root() const { return root_; }
    Place place_of(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

    void OnDocumentStart(const YAML::Mark& mark) override {
        if (values_ == 0) return;
        throw Refusal{place_of(mark).refuse(
            "a second YAML document starts here; remove the \"---\" or correct the indentation")};
    }
    void OnDocumentEnd() override {}

    void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        open(Kind::nothing, mark, "", anchor);
        close();
    }
    void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  const std::string& text) override {
        open(Kind::scalar, mark, tag, anchor);
        open_.back().value.text = text;
        count(text.size() / bytes_per_value, mark);
        close();
    }
    void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
        const auto found = anchored_.find(anchor);
        if (found == anchored_.end()) throw Refusal{place_of(mark).refuse("an alias inside its own anchor")};
        count(found->second.value->weight, mark);
        attach(found->second.value, found->second.height, place_of(mark));
    }
    void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                         YAML::EmitterStyle::value /*style*/) override {
        open(Kind::list, mark, tag, anchor);
    }
    void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                    YAML::EmitterStyle::value /*style*/) override {
        open(Kind::map, mark, tag, anchor);
    }
    void OnSequenceEnd() override { close(); }
    void OnMapEnd() override { close(); }

private:
    struct Unfinished {
        Value value;
        YAML::anchor_t anchor = YAML::NullAnchor;
        std::size_t values_before = 0;
        std::size_t height = 1;
    };
    struct Anchored {
        ValuePtr value;
        std::size_t height = 0;
    };

    void count(std::size_t values, const YAML::Mark& mark) {
        values_ += values;
        if (values_ > most_values) throw Refusal{too_many_values(place_of(mark))};
    }

    void open(Kind kind, const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor) {
        // Someone who writes "!gpu01" means "all but gpu01", and must not be ignored.
        if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
            throw Refusal{place_of(mark).refuse("{} is a YAML tag, which has no meaning here",
                                                mention(tag, contents_))};
        }
        if (open_.size() == most_depth) throw Refusal{too_deep(place_of(mark))};
        open_.push_back(
            {.value = {.kind = kind, .place = place_of(mark)}, .anchor = anchor, .values_before = values_});
        count(1, mark);
    }

    void close() {
        Unfinished last = std::move(open_.back());
        open_.pop_back();
        if (last.value.kind == Kind::map) {
            Result<std::vector<Field>> fields = pair_up(std::exchange(last.value.items, {}), contents_);
            if (!fields) throw Refusal{fields.error()};
            last.value.fields = *std::move(fields);
        }
        last.value.weight = values_ - last.values_before;
        const ValuePtr value = std::make_shared<Value>(std::move(last.value));
        if (last.anchor != YAML::NullAnchor) anchored_[last.anchor] = {.value = value, .height = last.height};
        attach(value, last.height, value->place);
    }

    void attach(const ValuePtr& value, std::size_t height, const Place& place) {
        if (open_.size() + height > most_depth) throw Refusal{too_deep(place)};
        if (open_.empty()) {
            root_ = value;
            return;
        }
        open_.back().value.items.push_back(value);
        open_.back().height = std::max(open_.back().height, height + 1);
    }

    std::string_view file_;
    Contents contents_;
    ValuePtr root_;
    std::vector<Unfinished> open_;  // outermost first
    std::map<YAML::anchor_t, Anchored> anchored_;
    std::size_t values_ = 0;
};

// yaml-cpp's messages speak of its grammar. These are the slips that lie behind them.
std::string explain(const std::string& message, Contents contents) {
    namespace said = YAML::ErrorMsg;
    if (message == said::END_OF_SEQ_FLOW) {
        return "expected a comma or ]; inside [ ], a host list needs quotes, as in [\"gpu[01-16]\"]";
    }
    if (message == said::END_OF_MAP_FLOW) return "expected a comma or }";
    if (message == said::EOF_IN_SCALAR)
        return "the file ends inside quotes; a closing quote is missing above";
    if (message == said::END_OF_MAP || message == said::END_OF_SEQ || message == said::MAP_VALUE ||
        message == said::BLOCK_ENTRY || message == said::UNKNOWN_TOKEN) {
        return "not valid YAML; check the indentation and the colons here and just above";
    }
    if (contents == Contents::secret) return "not valid YAML; put the value in single quotes";
    return "not valid YAML: " + printable(message);
}

}  // namespace

Result<ValuePtr> parse(std::string_view text, std::string_view file_name, Contents contents) {
    const Place start{.file = file_name};
    if (text.size() > most_bytes) {
        return start.refuse_excess("larger than the limit of {} KiB", most_bytes / 1024);
    }
    WEFT_TRY(screen(text, start));
    WEFT_TRY(refuse_slips(text, start));

    // yaml-cpp overlooks an unclosed quote if the text ends in blank space.
    std::istringstream stream{std::string{text.substr(0, text.find_last_not_of(" \t\r\n") + 1)}};
    TreeBuilder builder{file_name, contents};
    try {
        YAML::Parser parser{stream};
        if (parser.HandleNextDocument(builder)) parser.HandleNextDocument(builder);
    } catch (const Refusal& refusal) {
        return fail(Error{refusal.code, refusal.what()});
    } catch (const YAML::Exception& error) {
        return builder.place_of(error.mark).refuse("{}", explain(error.msg, contents));
    }
    return builder.root();
}

}  // namespace weft::config::yaml
