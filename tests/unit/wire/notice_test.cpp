#include "wire/notice.hpp"

#include "second_opinion.hpp"

namespace weft::wire {
namespace {

template <unsigned Number>
void as_trap(Mad& mad) {
    mad_set_field(mad.bytes.data(), IB_SMP_DATA_OFFS, IB_NOTICE_IS_GENERIC_F, 1);
    mad_set_field(mad.bytes.data(), IB_SMP_DATA_OFFS, IB_NOTICE_TRAP_NUMBER_F, Number);
}

// libibmad knows the details of only two traps. For the rest, each byte of the details holds its own offset.
template <unsigned Number>
Notice with_numbered_details() {
    Mad mad;
    for (std::uint8_t offset = 0; offset < 54; ++offset) mad.bytes[64 + 10 + offset] = offset;
    as_trap<Number>(mad);
    return mad.payload<Notice>();
}

TEST(Notice, AgreesWithLibibmad) {
    test::expect_agreement<Notice>([](const Notice& notice) {
        return test::FieldValues{
            {IB_NOTICE_IS_GENERIC_F, notice.is_generic}, {IB_NOTICE_TYPE_F, notice.type},
            {IB_NOTICE_PRODUCER_F, notice.producer},     {IB_NOTICE_TRAP_NUMBER_F, notice.number},
            {IB_NOTICE_ISSUER_LID_F, notice.issuer},     {IB_NOTICE_TOGGLE_F, notice.toggle},
            {IB_NOTICE_COUNT_F, notice.count},
        };
    });
}

TEST(Notice, OfALinkChangeAgreesWithLibibmad) {
    test::expect_agreement<Notice>(
        [](const Notice& notice) {
            return test::FieldValues{
                {IB_NOTICE_DATA_LID_F, notice.lid},
            };
        },
        as_trap<128>);
}

TEST(Notice, OfALocalChangeAgreesWithLibibmad) {
    test::expect_agreement<Notice>(
        [](const Notice& notice) {
            return test::FieldValues{
                {IB_NOTICE_DATA_144_LID_F, notice.lid},
                {IB_NOTICE_DATA_144_CAPMASK_F, notice.capabilities},
            };
        },
        as_trap<144>);
}

TEST(Notice, OfLinkTroubleNamesThePort) {
    for (const Notice& notice :
         {with_numbered_details<129>(), with_numbered_details<130>(), with_numbered_details<131>()}) {
        EXPECT_EQ(notice.lid, Lid{0x0203});
        EXPECT_EQ(notice.port, PortNumber{4});
    }
}

TEST(Notice, OfABadKeyNamesBothEnds) {
    const Notice at_host = with_numbered_details<257>();
    EXPECT_EQ(at_host.lid, Lid{0x0203});
    EXPECT_EQ(at_host.destination, Lid{0x0405});
    EXPECT_EQ(at_host.pkey, PKey{0x0809});

    const Notice at_switch = with_numbered_details<259>();
    EXPECT_EQ(at_switch.valid_fields, 0x0001);
    EXPECT_EQ(at_switch.lid, Lid{0x0203});
    EXPECT_EQ(at_switch.destination, Lid{0x0405});
    EXPECT_EQ(at_switch.pkey, PKey{0x0607});
    EXPECT_EQ(at_switch.port, PortNumber{50});
}

TEST(Notice, OfAnUnknownTrapHasNoDetails) {
    EXPECT_EQ(with_numbered_details<999>().lid, Lid{});
}

}  // namespace
}  // namespace weft::wire
