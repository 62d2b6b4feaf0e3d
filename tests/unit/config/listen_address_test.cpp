#include "config/listen_address.hpp"

#include <gmock/gmock.h>

namespace weft::config {
namespace {

TEST(ListenAddresses, AreOfIpv4OrIpv6WithAPort) {
    EXPECT_EQ(parse_listen_address("127.0.0.1:9315"), (ListenAddress{"127.0.0.1", 9315}));
    EXPECT_EQ(parse_listen_address(" [FD00::1]:65535 "), (ListenAddress{"FD00::1", 65535}));
    for (const char* text : {"0.0.0.0:0", "[::]:9315"}) {
        EXPECT_EQ(to_string(parse_listen_address(text).value()), text);
    }
}

TEST(ListenAddresses, AnythingElseIsShownAnExample) {
    for (const char* text :
         {"9315", ":9315", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1", "localhost:9315",
          "::1:9315", "[::1]", "[127.0.0.1]:9315", "[:1", "[]:1", "http://127.0.0.1:9315"}) {
        const Result<ListenAddress> address = parse_listen_address(text);
        ASSERT_FALSE(address) << text;
        EXPECT_THAT(address.error().message, testing::HasSubstr("such as 127.0.0.1:9315"));
    }
}

}  // namespace
}  // namespace weft::config
