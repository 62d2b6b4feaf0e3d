#include "wire/optional_counters.hpp"

#include "wire/layout.hpp"

namespace weft::wire {
namespace {

void row_layout(const auto& field, const RowAttribute& attribute, CounterRow& row) {
    field(8, 8, row.port);
    field(16, 16, row.select);
    for (std::size_t at = 0; at < attribute.length; ++at)
        field(32 + (at * attribute.width), attribute.width, row.values.at(at));
}

}  // namespace

CounterRow row_in(const Mad& mad, const RowAttribute& attribute) {
    CounterRow row;
    row_layout(FieldReader{ConstBytes{mad.bytes}.subspan(payload_offset<CounterRow>)}, attribute, row);
    return row;
}

void set_row(Mad& mad, const RowAttribute& attribute, CounterRow row) {
    row_layout(FieldWriter{Bytes{mad.bytes}.subspan(payload_offset<CounterRow>)}, attribute, row);
}

void layout(auto& field, SamplesControl& control) {
    field(8, 8, control.port);
    field(16, 8, control.tick);
}
template struct Codec<SamplesControl>;

}  // namespace weft::wire
